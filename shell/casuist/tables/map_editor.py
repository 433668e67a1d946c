"""Edit the column map of a table step by step, for a front end."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from casuist.diagnostics import CasuistError, Problem, create_error
from casuist.i18n import _
from casuist.identifiers import fold
from casuist.tables.body import get_expected_spellings
from casuist.tables.column_errors import is_mostly_invalid
from casuist.tables.map_columns import ColumnPreview, ColumnStatus, preview_column
from casuist.tables.map_files import find_entry_errors, read_map
from casuist.tables.map_guesses import guess_columns
from casuist.tables.map_store import MapStore
from casuist.tables.mapping import ColumnMap, MappedColumn
from casuist.tables.matching import Match, find_matches, match_columns
from casuist.tables.sources import stream_table
from casuist.vocabulary.attributes import Attribute, Vocabulary
from casuist.vocabulary.notation import split_number

PREVIEW_ROWS = 20_000


@dataclass(frozen=True)
class TableSource:
    """A table file with the options that read it."""

    table: Path
    column_map: Path | None = None
    sheet: str | None = None
    encoding: str | None = None
    headers: tuple[str, ...] = ()
    """The table's column names, once it has been read."""

    @property
    def read_options(self) -> dict[str, Any]:
        """The keyword arguments of `Domain.decide` and `Casebook.import_table`."""
        return {"column_map": self.column_map, "sheet": self.sheet, "encoding": self.encoding}


class MapEditor:
    """The first `PREVIEW_ROWS` rows of `source`, and the map under construction.

    It starts from the map of `source`, or else from the one that `store` has for the same headers.
    Guesses are not part of the map until they are accepted. With `results`, outcomes and
    parameters can be mapped too. Without a `store` there is no domain, and the columns are only
    previewed. The caller reads the columns of `metadata_headers` itself.
    """

    def __init__(
        self,
        source: TableSource,
        store: MapStore | None,
        *,
        results: bool = False,
        metadata_headers: Iterable[str] = (),
    ) -> None:
        self._metadata_headers = frozenset(map(fold, metadata_headers))
        self._store, self._results = store, results
        self._vocabulary = store.vocabulary if store else Vocabulary(attributes={})
        self._stored_maps = list(store.iter_maps()) if store else []
        map_path = source.column_map if store else None
        given_map = read_map(map_path, self._vocabulary) if map_path else None
        expected = get_expected_spellings(self._vocabulary)
        expected += [
            header
            for stored in filter(None, [given_map, *self._stored_maps])
            for header in stored.columns
        ]
        options: dict[str, Any] = {"sheet": source.sheet, "encoding": source.encoding}
        tables: Any = stream_table(source.table, PREVIEW_ROWS, expected=expected, **options)
        with closing(tables):
            self.table = next(tables)
        self._source = replace(source, headers=tuple(self._headers))
        self.notices: list[Problem] = list(self.table.notices)
        stored_map = None if given_map else self._load_stored_map()
        self.is_remembered = stored_map is not None
        base = given_map or stored_map or ColumnMap()
        entries = {h: entry for h in self._headers if (entry := base.headers.get(h))}
        # The other entries may be for the columns of a child table.
        used = set(map(fold, entries))
        others = {h: entry for h, entry in base.columns.items() if fold(h) not in used}
        self._map = replace(base, columns=entries | others)
        self._guesses = self._guess_columns()
        self._previews: dict[str, tuple[object, ColumnPreview]] = {}
        self.columns: list[ColumnPreview] = []
        """Replaced, never mutated, so that another thread can display it."""
        self._update_columns()

    @property
    def attributes(self) -> list[Attribute]:
        """The attributes to which a column can be mapped."""
        results = self._vocabulary.results.values() if self._results else ()
        return [*results, *self._vocabulary.attributes.values()]

    def set_attribute(self, header: str, name: str | None) -> None:
        """Read `header` as the attribute `name`, or leave it unread if `name` is None."""
        entry = self._map.columns.get(header) or self._guesses.get(header)
        is_same = entry is not None and entry.attribute == name
        self._set_entry(header, entry if entry and is_same else MappedColumn(attribute=name))

    def set_unit(self, header: str, text: str) -> None:
        """Set the unit of `header`. A bare number in `text` is a scale factor."""
        number = split_number(text)
        unit, scale = ("", number[0]) if number and not number[1] else (text.strip(), 1.0)
        if not 0 < scale < float("inf"):
            raise create_error(_("the scale must be greater than 0"))
        self._set_entry(header, replace(self._get_entry(header), unit=unit, scale=scale))

    def set_code(self, header: str, text: str, meaning: str | None) -> None:
        """Read the cell `text` of `header` as the value `meaning`, or as blank if it is None."""
        entry = self._get_entry(header)
        codes = {code: value for code, value in entry.codes.items() if code != text}
        if meaning:
            codes, no_value = codes | {text: meaning}, entry.no_value - {fold(text)}
        else:
            no_value = entry.no_value | {fold(text)}
        self._set_entry(header, replace(entry, codes=codes, no_value=no_value))

    def accept_guess(self, header: str, text: str | None = None) -> None:
        """Accept the guesses for the column `header` and its codes, or only for the code `text`."""
        column, entry = self._get_column(header), self._get_entry(header)
        codes = {c.text: c.guess for c in column.codes if c.guess and text in (None, c.text)}
        self._set_entry(header, replace(entry, codes={**entry.codes, **codes}))

    def accept_all_guesses(self) -> None:
        for column in self.columns:
            if self._get_column(column.header).has_guess:
                self.accept_guess(column.header)

    def save_map(self) -> TableSource:
        """Store the map for these headers, or raise `CasuistError` if the table is unusable."""
        if self._store is None:
            return self._source
        if problems := list(self._find_problems()):
            raise CasuistError(*problems)
        match_columns(self.table, self._vocabulary, self._map, self._results)
        if self._map == ColumnMap() and not self.is_remembered:
            return self._source
        return replace(self._source, column_map=self._store.save_map(self._headers, self._map))

    @property
    def _headers(self) -> list[str]:
        headers: list[str] = self.table.frame.columns
        return headers

    def _load_stored_map(self) -> ColumnMap | None:
        try:
            return self._store.load_map(self._headers) if self._store else None
        except CasuistError as error:
            message = _(
                "the remembered matching no longer fits the domain, and is not used: {error}",
                error=error.problems[0].message,
            )
            self.notices.insert(0, Problem(message, error.problems[0].place, severity="warning"))
            return None

    def _find_matches(self, column_map: ColumnMap) -> list[Match]:
        return list(find_matches(self.table, self._vocabulary, column_map, self._results))

    def _guess_columns(self) -> dict[str, MappedColumn]:
        """Guess from the maps of other tables with the same header, then from names and values."""
        matches = self._find_matches(self._map)
        taken = {match.term.name for match in matches}
        absent = {a.name: a for a in self.attributes if a.name not in taken}
        known = find_matches(self.table, self._vocabulary, self._map, results=True)
        decided = {*self._map.columns, *(match.header for match in known)}
        decided.update(h for h in self._headers if fold(h) in self._metadata_headers)
        headers = [header for header in self._headers if header not in decided]
        guesses = {}
        for stored_map in self._stored_maps:
            for header in sorted(headers):
                entry = stored_map.headers.get(header)
                if entry and header not in guesses and absent.pop(entry.attribute or "", None):
                    guesses[header] = entry
        headers = [header for header in headers if header not in guesses]
        return guesses | guess_columns(self.table, headers, list(absent.values()))

    def _get_column(self, header: str) -> ColumnPreview:
        return self.columns[self._headers.index(header)]

    def _get_entry(self, header: str) -> MappedColumn:
        """Return the entry that describes how `header` is previewed now."""
        term = self._get_column(header).term
        entry = self._map.columns.get(header) or self._guesses.get(header)
        return entry or MappedColumn(attribute=term.name if term else None)

    def _set_entry(self, header: str, entry: MappedColumn) -> None:
        """Validate and set `entry`. A column that was mapped to its attribute becomes unread."""
        if attribute := next((a for a in self.attributes if a.name == entry.attribute), None):
            for _keys, problem in find_entry_errors(entry, attribute):
                raise CasuistError(problem)
        entries = {**self._map.columns, header: entry}
        for other in self._headers:
            # An entry would also apply to a header that differs only in case or spacing.
            is_homonym = fold(other) == fold(header) and other not in entries
            is_replaced = other in entries and entries[other].attribute == entry.attribute
            if other != header and (is_homonym or is_replaced):
                entries[other] = MappedColumn(attribute=None)
        self._map = replace(self._map, columns=entries)
        self._update_columns()

    def _update_columns(self) -> None:
        by_term: dict[str, list[Match]] = {}
        for match in self._find_matches(self._map):
            by_term.setdefault(match.term.name, []).append(match)
        states: dict[str, tuple[ColumnStatus, Match | None]] = {}
        for matches in by_term.values():
            best = [match for match in matches if match.fit == min(m.fit for m in matches)]
            cells = [self.table.frame[match.header] for match in best]
            is_ambiguous = not all(map(cells[0].equals, cells[1:]))
            for match in best if is_ambiguous else best[:1]:
                status = ColumnStatus.MAPPED if match.mapped else ColumnStatus.RECOGNIZED
                states[match.header] = ColumnStatus.DUPLICATE if is_ambiguous else status, match
        guesses = {
            header: entry
            for header, entry in self._guesses.items()
            if header not in self._map.columns and entry.attribute not in by_term
        }
        for match in self._find_matches(ColumnMap(columns=guesses)):
            if match.header in guesses:
                states[match.header] = ColumnStatus.GUESSED, match
        for header in self._headers:
            is_metadata = fold(header) in self._metadata_headers
            default = ColumnStatus.METADATA if is_metadata else ColumnStatus.UNUSED
            state = states.get(header, (default, None))
            if header not in self._previews or self._previews[header][0] != state:
                self._previews[header] = (
                    state,
                    preview_column(self.table, header, *state, self._map),
                )
        self.columns = [self._previews[header][1] for header in self._headers]

    def _find_problems(self) -> Iterator[Problem]:
        for column in self.columns:
            invalid_count = column.invalid_count
            valid_count = sum(code.row_count for code in column.codes if code.value is not None)
            is_rejected = is_mostly_invalid(invalid_count, valid_count, len(self.table))
            if column.status is ColumnStatus.DUPLICATE and column.term:
                yield Problem(
                    _(
                        "column {column} is one of several that match {name}; choose one of them",
                        column=column.header,
                        name=column.term.title,
                    )
                )
            # An import can add unknown values to the domain, and reports the cells itself.
            elif column.is_read and not self._results and is_rejected:
                yield Problem(
                    _(
                        "column {column}: {bad} of {count} values cannot be read; "
                        "set its unit or codes, or leave it unused",
                        column=column.header,
                        bad=invalid_count,
                        count=invalid_count + valid_count,
                    )
                )
        if not any(column.term and column.is_read for column in self.columns):
            yield Problem(_("no column is matched yet"))
