"""Past cases: their facts and outcomes, and the id, mark and ending of each."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from casuist.case_base.ids import count_earlier_equal, create_content_ids, hash_rows
from casuist.diagnostics import CasuistError, Place, Problem
from casuist.i18n import Label, _
from casuist.identifiers import NameIndex, suggest_name
from casuist.storage.caching import cached_property
from casuist.storage.files import list_files
from casuist.tables.body import get_expected_spellings
from casuist.tables.cells import as_trimmed_texts
from casuist.tables.facts import read_facts, to_frame
from casuist.tables.headers import split_unit
from casuist.tables.mapping import ColumnMap
from casuist.tables.matching import find_matches
from casuist.tables.sources import as_table, filter_table_files, stream_table
from casuist.tables.table import Table
from casuist.vocabulary.attributes import Attribute, Kind, Value, Vocabulary
from casuist.vocabulary.columns import Facts, IndexArray, Mask, create_mask, get_false_mask
from casuist.vocabulary.units import is_unit, same_unit

CASE_ID = Attribute(name="case_id", label=Label(zh="案例编号"), kind=Kind.TEXT)
CASE_NOTE = Attribute(name="case_note", label=Label(zh="案例备注"), kind=Kind.TEXT)
CASE_MARK = Attribute(
    name="case_mark",
    label=Label(zh="案例标记"),
    kind=Kind.CATEGORY,
    values=(
        Value(name="real", label=Label(zh="真实")),
        Value(name="sample", label=Label(zh="示例")),
        Value(name="simulated", label=Label(zh="模拟")),
    ),
)
CASE_ENDING = Attribute(
    name="case_ending",
    label=Label(zh="案例结局"),
    kind=Kind.CATEGORY,
    values=(Value(name="good", label=Label(zh="良好")), Value(name="bad", label=Label(zh="不良"))),
)

HISTORY_FILE_NAME = "case-history.json"
INVENTORY_FILE_NAME = "unlabelled-inventory.parquet"

_AMBIGUOUS_SUFFIXES = (".txt", ".json")
_NOTE_NAME = re.compile(r"(read ?me|notes?|licen[cs]e|说明|备注)\.txt", re.IGNORECASE)
_COMPANION_SUFFIX = re.compile(
    r"\.(md|pdf|docx?|png|jpe?g|ya?ml|cpg|prj|sh[px]|sb[nx]|qix|[fd][pb]t)"
)
"""Documents, and the files that accompany a table."""
_MAX_PROBLEMS = 20


@dataclass(frozen=True, eq=False)
class CaseBase:
    """Cases sorted by id."""

    ids: pl.Series
    facts: Facts
    """Attributes, outcomes and parameters, and the mark, ending and note of each case."""
    notices: tuple[Problem, ...] = ()
    """The warnings from reading the case files. Derived case bases have none."""
    confirmations: pl.DataFrame | None = None
    """The `case`, `time`, `event`, `author` and `reason` of each case that a person confirmed or
    corrected, and whether it was `retained` from advice. It may name cases that `take` has
    removed."""

    @classmethod
    def concatenate(cls, parts: Sequence["CaseBase"]) -> "CaseBase":
        """Concatenate `parts` and sort by id, keeping the order of equal ids."""
        if not (sources := [part for part in parts if len(part)]):
            return cls(pl.Series(dtype=pl.String), Facts(0, {}))
        ids = pl.concat([part.ids for part in sources], rechunk=True)
        facts = Facts.concatenate([p.facts for p in sources]) if sources[1:] else sources[0].facts
        if ids.is_sorted():
            return cls(ids, facts)
        order = _argsort_ids(ids)
        return cls(ids.gather(order), facts.take(order))

    def __len__(self) -> int:
        return self.facts.size

    def find_index(self, case_id: str) -> int | None:
        index = self.ids.search_sorted(case_id, "left")
        return index if index < len(self) and self.ids[index] == case_id else None

    def find_duplicates(self) -> IndexArray:
        """Return the indices whose id equals the preceding one."""
        return np.flatnonzero((self.ids[1:] == self.ids[:-1]).to_numpy()) + 1

    def drop_rows(self, indices: IndexArray) -> "CaseBase":
        return self.take(np.delete(np.arange(len(self)), indices))

    def replace_cases(self, removed: pl.Series, added: "CaseBase") -> "CaseBase":
        """Remove the ids in `removed` and insert `added`, keeping the order without sorting."""
        if not len(self) or not len(removed):
            return self if len(self) else added
        indices = np.minimum(self.ids.search_sorted(removed, "left").to_numpy(), len(self) - 1)
        removed_indices = indices[(self.ids.gather(indices) == removed).to_numpy()]
        kept = np.delete(np.arange(len(self)), removed_indices)
        if not len(added):
            return self.take(kept)
        insert_indices = np.searchsorted(kept, self.ids.search_sorted(added.ids, "left").to_numpy())
        order = np.insert(kept, insert_indices, len(self) + np.arange(len(added)))
        facts = Facts.concatenate([self.facts, added.facts])
        return CaseBase(pl.concat([self.ids, added.ids]).gather(order), facts.take(order))

    @cached_property
    def is_sample(self) -> Mask:
        return self._has_value(CASE_MARK, "sample")

    @cached_property
    def is_simulated(self) -> Mask:
        return self._has_value(CASE_MARK, "simulated")

    @cached_property
    def ended_badly(self) -> Mask:
        return self._has_value(CASE_ENDING, "bad")

    @cached_property
    def is_confirmed(self) -> Mask:
        if self.confirmations is None:
            return get_false_mask(len(self))
        return self.ids.is_in(self.confirmations["case"].implode()).to_numpy()

    @cached_property
    def retentions(self) -> pl.DataFrame:
        """The `case`, and its latest `time` and `event`, of each retained case, oldest first."""
        if self.confirmations is None:
            return pl.DataFrame(schema=dict.fromkeys(("case", "time", "event"), pl.String))
        present = self.confirmations.filter("retained", pl.col("case").is_in(self.ids.implode()))
        return present.select("case", "time", "event").sort("time", "event")

    @cached_property
    def retained_indices(self) -> IndexArray:
        """The indices of the cases in `retentions`."""
        if self.retentions.is_empty():
            return np.zeros(0, np.intp)
        return self.ids.search_sorted(self.retentions["case"]).to_numpy().astype(np.intp)

    @cached_property
    def is_retained(self) -> Mask:
        return create_mask(len(self), self.retained_indices)

    def get_mark(self, index: int) -> str:
        return self.facts.column(CASE_MARK).at(index) or "real"

    def get_note(self, index: int) -> str:
        return self.facts.column(CASE_NOTE).at(index) or ""

    def take(self, rows: IndexArray | Mask) -> "CaseBase":
        indices = np.flatnonzero(rows) if rows.dtype == np.bool_ else np.sort(rows).astype(np.intp)
        if len(indices) == len(self):
            return self
        return CaseBase(self.ids.gather(indices), self.facts.take(indices), (), self.confirmations)

    def to_frame(self, vocabulary: Vocabulary) -> pl.DataFrame:
        """Return a table that loads back as the same cases."""
        table = to_frame(self.facts, add_case_columns(vocabulary))
        return pl.DataFrame({CASE_ID.name: self.ids}).hstack(table)

    def create_file_frame(self, vocabulary: Vocabulary) -> pl.DataFrame:
        """Return `frame` with units in the headers, so that values follow a change of unit."""
        frame = self.to_frame(vocabulary)
        for name, table in vocabulary.tables.items():
            if name in frame.columns:
                headers = list(_get_headers(table.attributes).values())
                renamed = pl.element().struct.rename_fields(headers)
                frame = frame.with_columns(pl.col(name).list.eval(renamed))
        headers_by_name = _get_headers({**vocabulary.attributes, **vocabulary.results})
        return frame.rename(headers_by_name, strict=False)

    def _has_value(self, attribute: Attribute, value: str) -> Mask:
        mask: Mask = self.facts.column(attribute).data == attribute.levels.index(value)
        return mask


def _get_headers(attributes: Mapping[str, Attribute]) -> dict[str, str]:
    headers = {}
    for name, attribute in attributes.items():
        header = f"{name} ({attribute.unit})"
        is_readable = attribute.unit and split_unit(header)[0] == name
        headers[name] = header if is_readable and is_unit(attribute.unit) else name
    return headers


def read_ids(table: Table, column: str) -> pl.Series:
    """Return the cells of `column` as ids, with null for a blank."""
    return as_trimmed_texts(table.frame[column])


def add_case_columns(vocabulary: Vocabulary) -> Vocabulary:
    """Return `vocabulary` with the case-only columns: mark, ending and note."""
    extra = {attribute.name: attribute for attribute in (CASE_MARK, CASE_ENDING, CASE_NOTE)}
    return replace(vocabulary, attributes={**vocabulary.attributes, **extra})


@dataclass(frozen=True, eq=False)
class CaseTable:
    """The rows of a table read as cases, in the table's order."""

    table: Table
    ids: pl.Series
    """Null where none is given."""
    facts: Facts
    unmatched: Sequence[str]
    id_column: str | None
    notices: tuple[Problem, ...]
    """What was dropped or assumed in reading the table and its cells."""

    @classmethod
    def read(
        cls,
        table: Table,
        vocabulary: Vocabulary,
        column_map: ColumnMap | None = None,
        *,
        partial: bool = False,
    ) -> "CaseTable":
        """With `partial`, a table that has ids needs no column for an outcome."""
        header = NameIndex([(name, [name]) for name in table.frame.columns])
        spellings = (*CASE_ID.spellings, *vocabulary.id_columns)
        column = next(filter(None, map(header.get, spellings)), None)
        full_vocabulary = add_case_columns(vocabulary)
        decoded = read_facts(table, full_vocabulary, column_map=column_map, results=True)
        cells = [(row, f) for f in decoded.faults for row in f.rows[:_MAX_PROBLEMS].tolist()]
        problems = [
            Problem(
                _("{subject}: {value}", subject=error.column, value=error.message),
                table.get_place(row),
                error.hint,
            )
            for row, error in sorted(cells, key=lambda cell: cell[0])[:_MAX_PROBLEMS]
        ]
        has_outcome = decoded.matched.keys() & vocabulary.decisions.keys()
        if vocabulary.decisions and not (has_outcome or (partial and column)):
            names = ", ".join(vocabulary.decisions)
            message = _("a table of cases needs a column for the outcome: {names}", names=names)
            problems.append(Problem(message, table.get_place()))
        if problems:
            raise CasuistError(*problems)
        ids = pl.repeat(None, len(table), dtype=pl.String, eager=True)
        if column is not None:
            ids = read_ids(table, column)
        unmatched = [name for name in decoded.unmatched if name != column]
        return cls(table, ids, decoded.facts, unmatched, column, (*table.notices, *decoded.notices))

    def fill_ids(self) -> pl.Series:
        """Return the ids, deriving missing ones from content so that row order is irrelevant."""
        if not self.ids.has_nulls():
            return self.ids
        rows = np.flatnonzero(self.ids.is_null().to_numpy())
        hashes = hash_rows(self.facts)[rows]
        return self.ids.clone().scatter(
            rows, create_content_ids(hashes, count_earlier_equal(hashes))
        )


def format_alias_hint(name: str) -> str:
    return _("if it was renamed, add aliases: [{name}] under its new name", name=name)


def load_cases(directory: Path, vocabulary: Vocabulary, learned: Collection[str] = ()) -> CaseBase:
    """Load all case tables in `directory`. `learned` names the attributes with learned weights."""
    paths, notices = find_case_files(directory, vocabulary)
    cases = read_cases(_read_tables(paths, vocabulary), vocabulary, learned)
    return replace(cases, notices=(*notices, *cases.notices))


def read_case_tables(directory: Path, vocabulary: Vocabulary) -> list[Table]:
    return _read_tables(find_case_files(directory, vocabulary)[0], vocabulary)


def _read_tables(paths: Sequence[Path], vocabulary: Vocabulary) -> list[Table]:
    return [as_table(path, expected=get_expected_spellings(vocabulary)) for path in paths]


def find_case_files(directory: Path, vocabulary: Vocabulary) -> tuple[list[Path], list[Problem]]:
    """Return the case tables, and a warning for each skipped file that may hold cases."""
    reserved = (directory / HISTORY_FILE_NAME, directory / INVENTORY_FILE_NAME)
    files = [path for path in list_files(directory) if path not in reserved]
    table_paths = set(filter_table_files(files))
    paths, notices = [], []
    for path in files:
        suffix = path.suffix.lower()
        if suffix in _AMBIGUOUS_SUFFIXES:
            is_case_table, problem = _inspect_text_file(path, vocabulary)
        elif (is_case_table := path in table_paths) or _COMPANION_SUFFIX.fullmatch(suffix):
            problem = None
        else:
            problem = Problem(_("its extension is not that of a table"), Place(path))
        if is_case_table:
            paths.append(path)
        elif problem:
            message = _("no cases were loaded from this file: {reason}", reason=problem.message)
            hint = problem.hint or _("if it is a note, give it the extension .md")
            notices.append(Problem(message, problem.place or Place(path), hint, "warning"))
    return paths, notices


def _inspect_text_file(path: Path, vocabulary: Vocabulary) -> tuple[bool, Problem | None]:
    """Return whether it has a column for a decision; if not, the reason, unless it is a note."""
    is_note = bool(_NOTE_NAME.fullmatch(path.name))
    try:
        head = next(stream_table(path, 1, expected=get_expected_spellings(vocabulary)))
    except CasuistError as error:
        return False, None if is_note else error.problems[0]
    matches = list(find_matches(head, vocabulary, column_map=None, results=True))
    required_terms = vocabulary.decisions or vocabulary.attributes
    if any(match.term.name in required_terms for match in matches):
        return True, None
    if not matches and (is_note or head.frame.width < 2 or not len(head)):
        return False, None
    if not vocabulary.decisions:
        return False, Problem(_("none of its columns is an attribute"), Place(path))
    names = ", ".join(vocabulary.decisions)
    return False, Problem(
        _("a table of cases needs a column for the outcome: {names}", names=names), Place(path)
    )


def read_cases(
    tables: Sequence[Table], vocabulary: Vocabulary, learned: Collection[str] = ()
) -> CaseBase:
    """Read the cases in `tables`. Identical rows with the same id count once."""
    case_rows = [CaseTable.read(table, vocabulary) for table in tables]
    notices = tuple(notice for rows in case_rows for notice in _get_notices(rows, vocabulary))
    _check_renamed_columns(case_rows, vocabulary, learned)
    parts = [CaseBase(rows.fill_ids(), rows.facts) for rows in case_rows]
    cases = CaseBase.concatenate(parts)
    if not len(repeats := cases.find_duplicates()):
        return replace(cases, notices=notices)
    hashes, order = hash_rows(cases.facts), _argsort_ids(pl.concat([p.ids for p in parts]))
    problems = [
        Problem(
            _("the id {id} belongs to two different cases", id=cases.ids[index]),
            _locate_row(tables, order[index]),
            _("the other is at {place}", place=_locate_row(tables, order[index - 1])),
        )
        for index in repeats[hashes[repeats] != hashes[repeats - 1]][:_MAX_PROBLEMS].tolist()
    ]
    if problems:
        raise CasuistError(*problems)
    return replace(cases.drop_rows(repeats), notices=notices)


def _get_notices(rows: CaseTable, vocabulary: Vocabulary) -> Iterator[Problem]:
    """Yield the reader's notices, and a warning for each header that seems to be misspelled."""
    yield from rows.notices
    yield from _find_unit_changes(rows, vocabulary)
    absent = [name for name in vocabulary.attributes if name not in rows.facts.columns]
    for column in rows.unmatched:
        if hint := suggest_name(column, absent):
            message = _("column {column} matches no attribute, and was ignored", column=column)
            yield Problem(message, rows.table.get_place(), hint, "warning")


def _find_unit_changes(rows: CaseTable, vocabulary: Vocabulary) -> Iterator[Problem]:
    """Warn of a column without a unit that `new` copied from a header with another unit."""
    for name, attribute in vocabulary.attributes.items():
        if not (attribute.unit and attribute.seen and name in rows.table.frame.columns):
            continue
        units = [
            unit for _name, unit in map(split_unit, attribute.aliases) if unit and is_unit(unit)
        ]
        if not units or any(same_unit(unit, attribute.unit) for unit in units):
            continue
        column = rows.facts.column(attribute)
        values = column.data[column.known]
        if len(values) and (values.min(), values.max()) == attribute.seen:
            message = _(
                "column {name} was read in {unit}, but seems to be in {original}",
                name=name,
                unit=attribute.unit,
                original=units[0],
            )
            hint = _("state its unit in the header, as in {header}", header=f"{name} ({units[0]})")
            yield Problem(message, rows.table.get_place(), hint, "warning")


def _check_renamed_columns(
    case_rows: Sequence[CaseTable], vocabulary: Vocabulary, learned: Collection[str]
) -> None:
    """Raise if a `learned` column is unmatched and an attribute has no column: a missing alias."""
    given = {name for item in case_rows for name in item.facts.columns}
    if all(name in given or not item.asked for name, item in vocabulary.attributes.items()):
        return
    problems = [
        Problem(
            _("column {name} no longer belongs to any attribute", name=column),
            item.table.get_place(),
            f"{format_alias_hint(column)}; " + _("if it is out of use, delete the column"),
        )
        for item in case_rows
        for column in item.unmatched
        if column in learned and vocabulary.names.get(column) is None
    ]
    if problems:
        raise CasuistError(*problems)


def _argsort_ids(ids: pl.Series) -> IndexArray:
    numbered = ids.alias("id").to_frame().with_row_index()
    return numbered.sort("id", maintain_order=True)["index"].to_numpy().astype(np.intp)


def _locate_row(tables: Sequence[Table], row: int) -> Place | None:
    """Return the location of `row`, an index into the concatenated `tables`."""
    first, *rest = tables
    return first.get_place(row) if row < len(first) else _locate_row(rest, row - len(first))
