"""Read, validate and format a map file."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import pydantic

from casuist.diagnostics import CasuistError, Problem
from casuist.i18n import _
from casuist.identifiers import NameIndex, fold, suggest_name
from casuist.storage.documents import Schema, Texts, read_yaml, require_format
from casuist.storage.yaml_text import format_list, format_scalar
from casuist.tables.mapping import MAP_VERSION, ColumnMap, MappedColumn
from casuist.vocabulary.attributes import Attribute, Kind, Term, Vocabulary
from casuist.vocabulary.notation import DateOrder, DecimalMark
from casuist.vocabulary.reading import ValueParseError, find_conversion, read_value


class _Column(Schema):
    attribute: str | None = None
    codes: dict[str, str | None] | None = None
    unit: str | None = None
    no_value: Texts = ()
    scale: float = pydantic.Field(1.0, gt=0)

    @pydantic.model_validator(mode="before")
    @classmethod
    def _expand_shorthand(cls, entry: Any) -> Any:
        return {"attribute": entry} if isinstance(entry, str) else entry


class _File(Schema):
    version: Annotated[int, require_format(MAP_VERSION)] = MAP_VERSION
    no_value: Texts = ()
    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None
    first_year: int | None = pydantic.Field(None, ge=1000, le=9000)
    columns: dict[str, _Column | None] | None = None


def read_map(path: Path, vocabulary: Vocabulary) -> ColumnMap:
    """Return the map in `path`, or raise `CasuistError` with all of its errors."""
    document = read_yaml(path)
    file = document.validate(_File)
    terms: list[Term] = [*vocabulary.attributes.values(), *vocabulary.results.values()]
    for table in vocabulary.tables.values():
        terms += [table, *table.attributes.values()]
    names = NameIndex((term, term.spellings) for term in terms)
    columns = {}
    problems: list[Problem] = []
    for header, entry in (file.columns or {}).items():
        if entry is None:
            columns[header] = MappedColumn(attribute=None)
        elif term := names.get(name := entry.attribute or header):
            columns[header] = _convert_entry(entry, term)
            if isinstance(term, Attribute):
                problems += (
                    replace(problem, place=document.locate("columns", header, *keys))
                    for keys, problem in find_entry_errors(columns[header], term)
                )
        else:
            location = document.locate("columns", header, "attribute")
            hint = suggest_name(name, names.spellings, (term.name for term in terms))
            problems.append(
                Problem(_("the domain has no attribute {name}", name=name), location, hint)
            )
    if problems:
        raise CasuistError(*problems)
    null_tokens = frozenset(map(fold, file.no_value))
    return ColumnMap(
        columns=columns,
        no_value=null_tokens,
        decimal=file.decimal,
        date_order=file.date_order,
        first_year=file.first_year,
    )


def _convert_entry(entry: _Column, term: Term) -> MappedColumn:
    return MappedColumn(
        attribute=term.name,
        codes={code: meaning for code, meaning in (entry.codes or {}).items() if meaning},
        unit=entry.unit or "",
        scale=entry.scale,
        no_value=frozenset(map(fold, entry.no_value)),
    )


def find_entry_errors(
    entry: MappedColumn, attribute: Attribute
) -> Iterator[tuple[tuple[str, ...], Problem]]:
    """Yield each error of `entry`, after the keys that locate it within the entry."""
    if (entry.unit or entry.scale != 1) and attribute.kind not in (Kind.NUMBER, Kind.ANGLE):
        message = _("{name} is not a number, so it has no unit or scale", name=attribute.title)
        yield (), Problem(message)
    elif entry.unit and not find_conversion(attribute, entry.unit):
        unit = attribute.unit or attribute.title
        message = _("{value} cannot be converted to {unit}", value=entry.unit, unit=unit)
        yield ("unit",), Problem(message, hint=_("give a scale instead"))
    for code, meaning in entry.codes.items():
        try:
            read_value(attribute, meaning)
        except ValueParseError as error:
            yield ("codes", code), Problem(error.message, hint=error.hint)


def format_map(column_map: ColumnMap) -> str:
    """Return the text that `read_map` parses back to `column_map`."""
    settings = {
        "no_value": format_list(sorted(column_map.no_value)) if column_map.no_value else None,
        "decimal": column_map.decimal and format_scalar(column_map.decimal),
        "date_order": column_map.date_order,
        "first_year": column_map.first_year,
    }
    lines = [
        f"version: {MAP_VERSION}",
        *(f"{k}: {v}" for k, v in settings.items() if v),
        "columns:",
    ]
    for header, entry in column_map.columns.items():
        lines += format_entry(header, entry)
    return "\n".join([*lines, ""])


def format_entry(header: str, entry: MappedColumn, extra_lines: Sequence[str] = ()) -> list[str]:
    """Return the lines of one item of `columns`, ending with `extra_lines`."""
    key = format_scalar(header)
    if entry.attribute is None:
        return [f"  {key}:"]
    details = [f"unit: {format_scalar(entry.unit)}"] if entry.unit else []
    if entry.scale != 1:
        details.append(f"scale: {entry.scale}")
    if entry.no_value:
        details.append(f"no_value: {format_list(sorted(entry.no_value))}")
    if entry.codes:
        pairs = (f"  {format_scalar(k)}: {format_scalar(v)}" for k, v in entry.codes.items())
        details += ["codes:", *pairs]
    name = format_scalar(entry.attribute)
    if not details and not extra_lines:
        return [f"  {key}: {name}"]
    return [
        f"  {key}:",
        *(f"    {line}" for line in (f"attribute: {name}", *details, *extra_lines)),
    ]
