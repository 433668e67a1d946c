"""Convert a table to `Facts`, and `Facts` to a frame."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from casuist.diagnostics import CasuistError, Problem, create_error
from casuist.i18n import _
from casuist.identifiers import listing
from casuist.tables.ambiguities import (
    find_misdecoded_text,
    get_encoding_hint,
    resolve_notation,
    resolve_unit,
)
from casuist.tables.cells import as_texts
from casuist.tables.children import ChildRows, find_child_sheet, read_child_sheet, read_nested_rows
from casuist.tables.column_errors import ColumnErrorCounter
from casuist.tables.decoding import SMALL_ROW_COUNT, CellError, Decoder
from casuist.tables.headers import HEAD_ROWS
from casuist.tables.mapping import ColumnMap
from casuist.tables.matching import Match, match_columns
from casuist.tables.table import Table
from casuist.vocabulary.attributes import Attribute, ChildTable, Kind, Vocabulary
from casuist.vocabulary.columns import UNKNOWN_CODE, Children, Column, Facts, IndexArray
from casuist.vocabulary.notation import ParseOptions

__all__ = ["CellError", "DecodedTable", "read_facts", "to_frame"]


@dataclass(frozen=True, eq=False)
class DecodedTable:
    """A table decoded with a vocabulary. A cell with an error is unknown in `facts`."""

    facts: Facts
    faults: list[CellError] = field(default_factory=list)
    matched: dict[str, str] = field(default_factory=dict)
    """The column or sheet name of each matched attribute or child table."""
    unmatched: list[str] = field(default_factory=list)
    absent: list[Attribute] = field(default_factory=list)
    notices: tuple[Problem, ...] = ()
    """The assumptions made in decoding, in addition to `Table.notices`."""
    assumed_units: dict[str, str] = field(default_factory=dict)
    """For each column that states no unit, the attribute's unit in which its numbers are read."""
    stated_units: dict[str, str] = field(default_factory=dict)
    """For each attribute's name, the unit that its header, map entry or caption states."""
    unfilled_facts: Facts | None = None
    """`facts` before constants filled its blanks, if any did."""

    @property
    def cell_facts(self) -> Facts:
        """The values of the table's own cells."""
        return self.unfilled_facts or self.facts

    def take(self, rows: IndexArray) -> "DecodedTable":
        """Return the distinct `rows`, with their cell errors."""
        new_indices = np.full(self.facts.size, -1)
        new_indices[rows] = np.arange(len(rows))
        faults = [
            replace(fault, rows=np.sort(indices[indices >= 0]))
            for fault in self.faults
            if ((indices := new_indices[fault.rows]) >= 0).any()
        ]
        unfilled = self.unfilled_facts and self.unfilled_facts.take(rows)
        return replace(self, facts=self.facts.take(rows), faults=faults, unfilled_facts=unfilled)

    def list_problems(self, table: Table) -> list[Problem]:
        """Return a diagnostic for each cell error, located at its first row."""
        return [Problem(str(fault), table.get_place(int(fault.rows[0]))) for fault in self.faults]


def read_facts(
    table: Table,
    vocabulary: Vocabulary,
    *,
    column_map: ColumnMap | None = None,
    results: bool = False,
    strict_columns: bool = True,
) -> DecodedTable:
    """Decode the columns that `vocabulary` declares; with `results`, also outcomes and parameters.

    With `strict_columns`, a column of mostly invalid cells raises `CasuistError`.
    """
    matches = match_columns(table, vocabulary, column_map, results)
    columns, faults, notices = _read_columns(table, matches, column_map)
    if faults and strict_columns:
        counter = ColumnErrorCounter()
        counter.add_batch(table, Facts(len(table), columns), faults)
        if problems := counter.get_problems():
            raise CasuistError(*problems)
    matched = {match.term.name: match.header for match in matches}
    used = set(matched.values())
    children = {}
    for name, child in vocabulary.tables.items():
        if name in matched:
            rows = read_nested_rows(table, matched[name])
            if table.path and any(a.kind is Kind.DATE for a in child.attributes.values()):
                notation = ParseOptions(date_order=table.get_evidence().get_date_order())
                rows = rows._replace(table=replace(rows.table, notation=notation))
            faults += _check_lists(table, matched[name], child, rows)
        elif sheet := find_child_sheet(table, child):
            rows, matched[name] = read_child_sheet(table, child, sheet), sheet
            used.add(rows.key or "")
        else:
            continue
        children[name], child_faults, child_notices = _read_children(
            rows, child, matched[name], column_map
        )
        faults += child_faults
        notices += [*rows.table.notices, *child_notices]
    if table.frame.width and not matched and (vocabulary.attributes or vocabulary.tables):
        raise _create_match_error(table, vocabulary)
    unmatched = [header for header in table.frame.columns if header not in used]
    absent = [a for name, a in vocabulary.attributes.items() if name not in matched]
    facts = Facts(len(table), columns, children)
    units, stated_units = {}, {}
    for match in matches:
        if isinstance(match.term, Attribute) and match.term.unit:
            if unit := resolve_unit(table, match, match.term)[0]:
                stated_units[match.term.name] = unit
            elif not match.mapped:
                units[match.header] = match.term.unit
    return DecodedTable(
        facts, faults, matched, unmatched, absent, tuple(notices), units, stated_units
    )


def to_frame(facts: Facts, vocabulary: Vocabulary) -> pl.DataFrame:
    """Return a frame that `read_facts` decodes to the same `facts`."""
    terms = {**vocabulary.attributes, **vocabulary.results}
    series = [_build_series(a, facts.columns[n]) for n, a in terms.items() if n in facts.columns]
    child_tables = {n: child for n, child in vocabulary.tables.items() if n in facts.children}
    series += [_build_list_series(child, facts.children[n]) for n, child in child_tables.items()]
    return pl.DataFrame(series) if series else pl.DataFrame(height=facts.size)


def _read_columns(
    table: Table, matches: Sequence[Match], column_map: ColumnMap | None
) -> tuple[dict[str, Column], list[CellError], list[Problem]]:
    decoders, notices = [], []
    for match in matches:
        if isinstance(match.term, Attribute):
            notation, assumptions = resolve_notation(table, match, matches, column_map)
            unit, unit_notices = resolve_unit(table, match, match.term)
            decoders.append(Decoder(match.term, match.header, notation, unit, match.mapped, False))
            notices += assumptions + unit_notices
    frame, overlong = table.frame, table.overlong
    if overlong is not None and overlong.any():
        # The cells of an overlong row may be shifted, so all of them are set to null.
        frame = frame.select(pl.when(pl.Series(~overlong)).then(pl.all()).name.keep())
    columns, faults = {}, []
    for decoder, (column, errors) in zip(decoders, _run_decoders(frame, decoders), strict=True):
        columns[decoder.attribute.name] = column
        faults += errors
    notices += find_misdecoded_text(table, matches, columns)
    if encoding_hint := get_encoding_hint(table, matches):
        faults = [
            replace(fault, message=f"{fault.message}; {encoding_hint}")
            if table.may_be_misdecoded(fault.text)
            else fault
            for fault in faults
        ]
    if overlong is not None and overlong.any() and decoders:
        message = _("the row has more cells than the header")
        hint = _("put quotation marks around a value that contains {mark}", mark=table.separator)
        rows, last = np.flatnonzero(overlong), table.frame.columns[-1]
        faults.append(CellError(rows, last, decoders[-1].attribute, "", message, hint))
    return columns, faults, notices


def _run_decoders(
    frame: pl.DataFrame, decoders: Sequence[Decoder]
) -> Iterator[tuple[Column, list[CellError]]]:
    cells = {column.name: column for column in frame.get_columns()}
    if frame.height <= SMALL_ROW_COUNT:
        for decoder in decoders:
            column = cells[decoder.header]
            dtype = column.dtype
            values = (as_texts(column) if isinstance(dtype, pl.Float32) else column).to_list()
            yield decoder.decode_list(values, isinstance(dtype, pl.String))
        return
    queries = (decoder.build_query(cells[decoder.header].dtype) for decoder in decoders)
    results = frame.select(query for query in queries if query is not None)
    prepared = {column.name: column for column in results.get_columns()}
    for decoder in decoders:
        yield decoder.decode(cells[decoder.header], prepared.get(decoder.header))


def _read_children(
    rows: ChildRows, child: ChildTable, source: str, column_map: ColumnMap | None
) -> tuple[Children, list[CellError], list[Problem]]:
    vocabulary = Vocabulary(attributes=child.attributes)
    matches = match_columns(rows.table, vocabulary, column_map, results=False)
    if rows.table.frame.width and len(rows.table) and not matches:
        raise _create_match_error(rows.table, vocabulary)
    columns, faults, notices = _read_columns(rows.table, matches, column_map)
    children = Children(Facts(len(rows.table), columns), rows.starts, rows.known)
    faults = [
        replace(
            fault, rows=np.unique(children.owners[fault.rows]), column=f"{source}.{fault.column}"
        )
        for fault in faults
    ]
    return children, faults, notices


def _check_lists(table: Table, header: str, child: ChildTable, rows: ChildRows) -> list[CellError]:
    if not len(rows.malformed):
        return []
    example = f'[{{"{next(iter(child.attributes), "name")}": ...}}]'
    message, hint = (
        _("this is not a list of records"),
        _("write it like {example}", example=example),
    )
    attribute = Attribute(name=child.name, label=child.label, kind=Kind.TEXT)
    text = as_texts(table.frame[header][rows.malformed[:1]])[0]
    return [CellError(rows.malformed, header, attribute, text, message, hint)]


def _create_match_error(table: Table, vocabulary: Vocabulary) -> CasuistError:
    terms = [*vocabulary.attributes.values(), *vocabulary.tables.values()]
    names = (t.name if t.title == t.name else f"{t.name} ({t.title})" for t in terms)
    message = _(
        "none of these columns is known to the domain: {names}", names=listing(table.frame.columns)
    )
    hint = _("expected {names}; rename the columns, or use --map", names=listing(names, 40))
    if any(map(table.may_be_misdecoded, table.frame.columns)):
        hint += f"; {get_encoding_hint(table, [])}"
    if table.path:
        hint += "; " + _("the header must be within the first {count} rows", count=HEAD_ROWS)
    return create_error(message, table.get_place(), hint)


def _build_series(attribute: Attribute, column: Column) -> pl.Series:
    if column.levels is None:
        numbers = pl.Series(attribute.name, column.data, nan_to_null=True)
        return numbers.cast(pl.Int32).cast(pl.Date) if attribute.kind is Kind.DATE else numbers
    if attribute.kind is Kind.SET:
        levels = pl.Series([*map(sorted, column.levels), None], dtype=pl.List(pl.String))
    else:
        levels = pl.Series([*column.levels, None], dtype=pl.String)
    indices = np.where(column.data == UNKNOWN_CODE, len(column.levels), column.data)
    return levels.gather(indices).alias(attribute.name)


def _build_list_series(child: ChildTable, children: Children) -> pl.Series:
    columns = [_build_series(a, children.facts.column(a)) for a in child.attributes.values()]
    records = pl.DataFrame(columns).to_struct().implode()
    spans = pl.DataFrame({"start": children.starts[:-1], "size": np.diff(children.starts)})
    lists = spans.select(
        pl.when(pl.Series(children.known)).then(pl.lit(records).first().list.slice("start", "size"))
    )
    return lists.to_series().alias(child.name)
