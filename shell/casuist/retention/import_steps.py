"""The steps of an import around the recording of its rows: extension, inventory and learning."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from casuist.case_base.cases import CaseTable
from casuist.diagnostics import CasuistError, Problem, create_error
from casuist.domain_schema.formatting import is_no_action_name
from casuist.explanation.held_back import count_held_back
from casuist.i18n import _
from casuist.identifiers import listing
from casuist.knowledge_base.knowledge import KnowledgeBase, load_knowledge
from casuist.knowledge_base.learning import Progress
from casuist.knowledge_base.learning_triggers import find_learning_trigger
from casuist.knowledge_base.store import KnowledgeStore
from casuist.logbook.events import PendingEvent
from casuist.models.population import report_mixed_cases
from casuist.retention.extension import (
    Extension,
    add_outcomes,
    apply_extension,
    find_new_values,
    infer_extension,
)
from casuist.retention.importing import Imported
from casuist.retention.inventory import contains_records, create_inventory_event, read_inventory
from casuist.retention.serialization import FactSerializer
from casuist.storage.files import read_text
from casuist.tables.body import get_expected_spellings
from casuist.tables.map_files import read_map
from casuist.tables.mapping import ColumnMap
from casuist.tables.sources import as_table
from casuist.tables.table import Table
from casuist.vocabulary.attributes import Kind
from casuist.workspace.directories import DomainFolders, WorkspaceRoot
from casuist.workspace.editing import ensure_editable

_DEFAULT_NO_ACTION = "no_action"


@dataclass(frozen=True, eq=False)
class ImportRequest:
    table: Table
    inventory: Table | None
    map_path: Path | None

    def read_column_map(self, knowledge: KnowledgeBase) -> ColumnMap | None:
        return read_map(self.map_path, knowledge.vocabulary) if self.map_path else None


def read_request(
    knowledge: KnowledgeBase,
    table: Any,
    inventory: Any,
    column_map: str | os.PathLike[str] | None,
    encoding: str | None,
    sheet: str | None,
) -> ImportRequest:
    """Read both tables. `sheet` applies to `table` only."""
    map_path = None if column_map is None else Path(column_map)
    mapped = read_map(map_path, knowledge.vocabulary).columns if map_path else ()
    expected = [*get_expected_spellings(knowledge.vocabulary), *mapped]
    return ImportRequest(
        as_table(table, encoding=encoding, sheet=sheet, expected=expected),
        None if inventory is None else as_table(inventory, encoding=encoding, expected=expected),
        map_path,
    )


def draft_domain_file(
    knowledge: KnowledgeBase, request: ImportRequest, extend: bool, ignore: Sequence[str]
) -> tuple[str | None, Extension]:
    """Return the new text of domain.yaml, or None if it needs no change, and the additions."""
    extension = Extension()
    if extend:
        column_map = request.read_column_map(knowledge)
        extension = infer_extension(knowledge, request.table, column_map, ignore)
    no_action = None if request.inventory is None else _find_missing_no_action(knowledge, extension)
    if not (extension.attributes or extension.values or no_action):
        return None, extension
    text = read_text(knowledge.directories.domain_file).replace("\r\n", "\n")
    text = apply_extension(text, knowledge, extension)
    if no_action:
        text = add_outcomes(
            text, knowledge, next(iter(knowledge.file.decisions)), [no_action], [no_action]
        )
        message = _(
            "{name} is declared in domain.yaml as the outcome that means no action", name=no_action
        )
        extension = replace(
            extension, notices=[*extension.notices, Problem(message, severity="note")]
        )
    return text, extension


def read_rows(knowledge: KnowledgeBase, request: ImportRequest, *, partial: bool) -> CaseTable:
    """Read the cases. An error about unknown values names the option that adds them."""
    column_map = request.read_column_map(knowledge)
    try:
        rows = CaseTable.read(request.table, knowledge.vocabulary, column_map, partial=partial)
    except CasuistError as error:
        fields = {**knowledge.vocabulary.attributes, **knowledge.vocabulary.results}
        new_values = find_new_values(knowledge, request.table, column_map)
        if not (names := [fields[name].title for name in new_values if not fields[name].open]):
            raise
        message = _("nothing was imported: {names} has unknown values", names=listing(names))
        hint = _("to add them to domain.yaml, import again with --extend")
        raise CasuistError(Problem(message, hint=hint), *error.problems) from None
    return replace(rows, notices=(*rows.notices, *_report_blank_outcomes(knowledge, rows)))


def _report_blank_outcomes(knowledge: KnowledgeBase, rows: CaseTable) -> list[Problem]:
    """Return a note with the lines of the rows that have no outcome, and so become no case."""
    decisions = knowledge.vocabulary.decisions
    is_blank = np.full(rows.facts.size, bool(decisions))
    for decision in decisions.values():
        is_blank &= ~rows.facts.column(decision.outcome).known
    if not rows.facts.columns.keys() >= decisions.keys():
        is_blank &= rows.ids.is_null().to_numpy()  # A row with an id may revise other columns.
    if not is_blank.any():
        return []
    lines = listing(str(rows.table.get_line(row)) for row in np.flatnonzero(is_blank).tolist())
    message = _("rows with no outcome were left out: {rows}", rows=lines)
    return [Problem(message, rows.table.get_place(), severity="note")]


def plan_inventory(
    knowledge: KnowledgeBase,
    serializer: FactSerializer,
    request: ImportRequest,
    replaces_all: bool,
    reason: str,
    author: str | None,
) -> tuple[list[PendingEvent], list[Problem]]:
    """Return the event that stores the inventory, unless it is stored already, and diagnostics."""
    if request.inventory is None:
        if replaces_all:
            raise create_error(_("--replace-inventory needs --inventory TABLE"))
        return [], []
    records, notices = read_inventory(
        knowledge, request.inventory, request.read_column_map(knowledge)
    )
    if not replaces_all and contains_records(knowledge.inventory, records):
        return [], notices
    event = create_inventory_event(
        knowledge.directories.name,
        serializer,
        records,
        replaces_all=replaces_all,
        reason=reason,
        author=author,
    )
    return [event], notices


def learn_if_due(
    store: KnowledgeStore,
    result: Imported,
    extension: Extension,
    file_case_count: int,
    progress: Progress | None,
) -> Imported:
    """Learn if it is due, in a copy of a bundled domain. A failure leaves the import recorded."""
    trigger = find_learning_trigger(
        store.knowledge,
        file_case_count=file_case_count,
        samples_retired=bool(result.samples_retired),
        is_extended=bool(extension.attributes),
    )
    if trigger is None:
        return result
    try:
        directories = ensure_editable(store.knowledge.directories, get_workspace(store))
        store.update_knowledge(replace(store.knowledge, directories=directories))
        store.update_learned(progress)
    except CasuistError as error:
        message = _("the cases were imported, but learning failed")
        hint = _("correct the cause, then run: casuist learn {name}", name=store.name)
        problems = (*error.problems, Problem(message, hint=hint))
        warnings = (replace(problem, severity="warning") for problem in problems)
        return replace(result, notices=(*result.notices, *warnings))
    return replace(result, learned=trigger)


def complete_result(
    result: Imported, original: KnowledgeBase, knowledge: KnowledgeBase, extension: Extension
) -> Imported:
    """Return `result` with the changes from `original` to `knowledge`, and their consequences."""
    directories, decisions = knowledge.directories, list(knowledge.file.decisions)
    action_basis: Literal["cases", "inventory", "rules"] = "cases"
    if knowledge.inventory_decision:
        action_basis = "inventory"
    elif decisions and decisions[0] in knowledge.action_only_decisions:
        action_basis = "rules"
    warnings = [
        problem
        for model in knowledge.models
        for problem in report_mixed_cases(model.population, model.declaration.place)
    ]
    return replace(
        result,
        notices=(*result.notices, *warnings),
        added_attributes=extension.attributes,
        added_values=extension.values,
        excluded_columns=extension.excluded_columns,
        copied_to=None if directories == original.directories else directories.knowledge,
        inventory_count=len(knowledge.inventory or ()),
        action_basis=action_basis,
        held_back=count_held_back(knowledge) if decisions else (),
    )


def get_workspace(store: KnowledgeStore) -> WorkspaceRoot:
    return WorkspaceRoot(store.logbook.path.parent)


def reload_knowledge(
    store: KnowledgeStore, directories: DomainFolders, domain_text: str | None = None
) -> KnowledgeBase:
    return load_knowledge(
        directories, as_of=store.knowledge.as_of, logbook=store.logbook, domain_text=domain_text
    )


def _find_missing_no_action(knowledge: KnowledgeBase, extension: Extension) -> str | None:
    """Return the outcome to declare as `no_action`, which an inventory needs, if there is none."""
    knowledge.require_decision()
    name, entry = next(iter(knowledge.file.decisions.items()))
    if entry.type is not Kind.CATEGORY:
        raise create_error(
            _("an inventory needs a decision of type category, unlike {name}", name=name)
        )
    if entry.no_action or any(map(is_no_action_name, extension.values.get(name, ()))):
        return None
    return next(filter(is_no_action_name, entry.values), _DEFAULT_NO_ACTION)
