"""The inventory that a packed or copied domain carries beside its case files."""

from pathlib import Path

from casuist.case_base.cases import (
    CASE_ID,
    INVENTORY_FILE_NAME,
    CaseBase,
    format_alias_hint,
    read_ids,
)
from casuist.diagnostics import CasuistError, Problem, create_error
from casuist.i18n import _
from casuist.tables.facts import read_facts
from casuist.tables.sources import as_table
from casuist.vocabulary.attributes import Vocabulary


def load_inventory_file(case_directory: Path, vocabulary: Vocabulary) -> CaseBase | None:
    if not (path := case_directory / INVENTORY_FILE_NAME).exists():
        return None
    table = as_table(path)
    if CASE_ID.name not in table.frame.columns:
        raise create_error(_("there is no column {column}", column=CASE_ID.name), table.get_place())
    decoded = read_facts(table, vocabulary)
    problems = decoded.list_problems(table) + [
        Problem(
            _("column {name} no longer belongs to any attribute", name=header),
            table.get_place(),
            format_alias_hint(header),
        )
        for header in decoded.unmatched
        if header != CASE_ID.name
    ]
    if problems:
        raise CasuistError(*problems)
    return CaseBase.concatenate([CaseBase(read_ids(table, CASE_ID.name), decoded.facts)])
