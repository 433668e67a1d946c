"""Draft a map file from a table's unmatched columns and invalid cells."""

from collections.abc import Iterator

from casuist.i18n import _
from casuist.identifiers import listing
from casuist.storage.yaml_text import format_scalar
from casuist.tables.cells import as_texts
from casuist.tables.decoding import CellError, Decoder, is_percent_scale
from casuist.tables.headers import split_unit
from casuist.tables.map_files import format_entry
from casuist.tables.map_guesses import guess_columns
from casuist.tables.mapping import MAP_VERSION, MappedColumn
from casuist.tables.matching import find_matches
from casuist.tables.table import Table
from casuist.vocabulary.attributes import Attribute, Kind, Vocabulary
from casuist.vocabulary.notation import clean_text
from casuist.vocabulary.reading import find_conversion

_MAX_CODES = 200


def draft_map(table: Table, vocabulary: Vocabulary) -> str:
    """Return the text of a commented map file for `table`, with guesses for the user to check."""
    matches = {match.header: match.term for match in find_matches(table, vocabulary, None, True)}
    taken = {term.name for term in matches.values()}
    absent = {name: a for name, a in vocabulary.attributes.items() if name not in taken}
    unmatched = [header for header in table.frame.columns if header not in matches]
    guesses = guess_columns(table, unmatched, list(absent.values()))
    lines = []
    for header in table.frame.columns:
        term = matches.get(header)
        if guess := guesses.get(header):
            term = absent.pop(guess.attribute or "")
            lines.append("  # " + _("A guess: check it."))
        if isinstance(term, Attribute):
            lines += _format_entry(table, header, term)
        elif term is None:
            examples = (
                as_texts(table.frame[header].head(200)).drop_nulls().unique(maintain_order=True)
            )
            lines.append(
                f"  # {format_scalar(header)}:  # {clean_text(', '.join(examples.head(4)))[:60]}"
            )
    notes = [
        _("Maps this file's columns, codes and units to the domain's. Use it with --map."),
        _("To use a line that starts with #, remove the # and complete it."),
        _("A column may have: attribute, codes, unit, scale, no_value."),
        *([_("Attributes with no column: {names}", names=listing(absent, 200))] if absent else []),
    ]
    settings = ["# no_value: [-9999]", '# decimal: ","', "# date_order: dmy", "# first_year: 1930"]
    head = [*(f"# {note}" for note in notes), f"version: {MAP_VERSION}", *settings, "columns:"]
    return "\n".join([*head, *lines, ""])


def _format_entry(table: Table, header: str, attribute: Attribute) -> list[str]:
    unit = split_unit(header)[1] if attribute.kind in (Kind.NUMBER, Kind.ANGLE) else ""
    unit = unit if unit and find_conversion(attribute, unit) else ""
    _column, faults = Decoder(attribute, header, table.notation, unit).decode(table.frame[header])
    value_count = len(table) - table.frame[header].null_count()
    fixes = list(_list_fixes(attribute, faults, value_count)) if faults else []
    return format_entry(header, MappedColumn(attribute=attribute.name, unit=unit), fixes)


def _list_fixes(attribute: Attribute, faults: list[CellError], value_count: int) -> Iterator[str]:
    if attribute.kind.is_numeric:
        if is_percent_scale(attribute, faults):
            is_majority = sum(len(fault.rows) for fault in faults) > value_count / 2
            yield ("" if is_majority else "# ") + "scale: 0.01  # " + _("A guess: check it.")
        else:
            yield "# " + clean_text(f"{faults[0].message}. {faults[0].hint}")
            yield f"# no_value: [{', '.join(format_scalar(fault.text) for fault in faults[:10])}]"
        return
    yield "codes:  # " + _("choose from: {names}", names=listing(attribute.levels, 40))
    for fault in sorted(faults, key=lambda fault: -len(fault.rows))[:_MAX_CODES]:
        yield f"  {format_scalar(fault.text)}:  # " + _("rows: {count}", count=len(fault.rows))
