"""Tucson ring-width files (.rwl), with the quirks that real ones have."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polars as pl

from casuist import CasuistError, Place, Problem
from casuist.frontend import _, create_error
from casuist.plugin_api import check_size, decode_text
from casuist.tables.table import Request, Table

MAX_BYTES = 100_000_000
_STANDARD_HEADER_LINES = 3
_STOP_MARKS = {999: 100, -9999: 1000}
"""By stop mark, the number of the series' units in a millimetre."""
_PADDING = (0, -999, None)
_SITE_ID_OFFSET = 72
_MAX_PROBLEMS = 20
_INTEGER = re.compile(r"\s*-?[0-9]{1,6}\s*")
_SPACED = re.compile(r"\s*(\S+)\s+(-?[0-9]{1,4})((?:\s+-?[0-9]{1,6}){1,11})")
_NUMBERED_HEADER = re.compile(r"\S.{5} [1-9](?: |$)")
_BLANK_BETWEEN_VALUES = re.compile(r"[0-9] {7,}-?[0-9]")


@dataclass(frozen=True)
class _Row:
    series: str
    year: int
    values: list[int | None]
    """None is a blank field."""
    line: int
    is_aligned: bool = True

    @property
    def next_year(self) -> int:
        return self.year + len(self.values)


@dataclass
class _Run:
    """The rows of one series, up to its stop mark."""

    rows: list[_Row] = field(default_factory=list)
    per_mm: int | None = None


def read_table(path: Path, request: Request) -> Iterator[Table]:
    """Yield a row for each ring: `series`, `year` and `width_mm`, null if not measured.

    A file with the headers of several sites also gets the column `site`.
    """
    check_size(path, MAX_BYTES)
    text = decode_text(path.read_bytes(), path, request.encoding)
    reader = _Reader(path)
    # Not splitlines: some files end their lines in CR CR LF, and lines must keep their numbers.
    rows_by_site = defaultdict(list)
    for site, row in reader.iter_rows(re.split(r"\r*\n|\r", text.rstrip("\x1a"))):
        rows_by_site[site].append(row)
    rings = {
        (site, *key): ring
        for site, rows in rows_by_site.items()
        for key, ring in reader.collect_rings(reader.split_runs(rows)).items()
    }
    if errors := [problem for problem in reader.problems if problem.severity == "error"]:
        errors.sort(key=lambda problem: problem.place.line if problem.place else 0)
        raise CasuistError(*errors[:_MAX_PROBLEMS])
    if not rings:
        raise create_error(_("there are no ring widths in the Tucson format here"), Place(path))
    widths, lines = zip(*rings.values(), strict=True)
    sites, series, years = zip(*rings, strict=True)
    frame = pl.DataFrame(
        {"series": series, "year": years, "width_mm": pl.Series(widths, dtype=pl.Float64)}
    )
    if len(rows_by_site) > 1:
        frame.insert_column(0, pl.Series("site", sites))
    yield Table(frame, path, np.array(lines), tuple(reader.problems))


class _Reader:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.problems: list[Problem] = []
        self._reported: set[tuple[str, str]] = set()

    def iter_rows(self, lines: list[str]) -> Iterator[tuple[str, _Row]]:
        """Yield each row with its site: the id in the last header that was numbered 1."""
        header_count, has_rows, site = 0, False, self._path.stem
        for line_number, line in enumerate(self._remove_site_ids(lines), 1):
            if not line or line.lstrip().startswith("#"):
                continue
            is_numbered_header = _NUMBERED_HEADER.match(line) and not _parse_fixed(
                line, line_number
            )
            if is_numbered_header and line[7] == "1" and line[:6].strip() != site:
                header_count, has_rows, site = 0, False, line[:6].strip()
            if not is_numbered_header and (row := self._parse_row(line, line_number)):
                has_rows = True
                yield site, row
            elif is_numbered_header or not (has_rows or _is_data_row(line)):
                header_count += 1
                if has_rows or header_count > _STANDARD_HEADER_LINES:
                    message = _("additional header lines were skipped, beginning with this one")
                    self._add_problem("header", "", message, line_number, is_error=False)
            else:
                series = line[:8].split()[0] if line[:8].strip() else line.split()[0]
                message = _("series {series}: this is not a year and its widths", series=series)
                self._add_problem("row", series, message, line_number)

    def _remove_site_ids(self, lines: list[str]) -> Iterator[str]:
        """Columns 73 to 78 hold an eleventh value, or a site id: text, or one repeated number."""
        suffixes = defaultdict(list)
        for line in lines:
            suffixes[line[:7]].append(line[_SITE_ID_OFFSET:].strip())
        repeated = {key for key, values in suffixes.items() if len(set(values)) == 1 < len(values)}
        for line_number, line in enumerate(lines, 1):
            body, suffix = line[:_SITE_ID_OFFSET], line[_SITE_ID_OFFSET:].strip()
            is_site_id = bool(suffix) and (
                not _INTEGER.fullmatch(suffix)
                or line[:7] in repeated
                or (body.endswith(" ") and int(suffix) not in _STOP_MARKS)
            )
            if is_site_id and len(suffix.split()) == 1 and _parse_fixed(body.rstrip(), line_number):
                message = _("the site id {text} after column 72 was not used", text=suffix)
                self._add_problem("site", "", message, line_number, is_error=False)
                yield body.rstrip()
            else:
                yield line.rstrip()

    def split_runs(self, rows: list[_Row]) -> list[_Run]:
        """Group `rows` into runs, and remove each run's stop mark and any padding after it."""
        runs = [_Run()]
        last_rows = {row.series: row for row in rows}
        for row, following in zip(rows, [*rows[1:], None], strict=False):
            runs[-1].rows.append(row)
            next_year = following.year if following and following.series == row.series else None
            index = _find_stop_mark(row.values, is_continued=next_year == row.next_year)
            last_row = last_rows[row.series]
            if index is not None:
                mark = row.values[index] or 0
                if mark == 999 and row.next_year % 10 == 0 and -9999 in last_row.values:
                    message = _(
                        "series {series}: 999 may be a width or a stop mark", series=row.series
                    )
                    hint = _("give each core its own id, and check the years of its rows")
                    self._add_problem("unit", row.series, message, row.line, hint)
                if index + 1 < len(row.values):
                    message = _("padding after the stop mark was skipped")
                    self._add_problem("padding", "", message, row.line, is_error=False)
                runs[-1].per_mm = _STOP_MARKS[mark]
                del row.values[index:]
            elif next_year is not None and next_year > row.next_year:
                self._report_gap(row, next_year)
            if next_year is None or runs[-1].per_mm:
                runs.append(_Run())
        return runs[:-1]

    def _report_gap(self, row: _Row, next_year: int) -> None:
        """In a row that is out of its columns, it is unknown which of the years lack a value."""
        message = _(
            "series {series} has no widths from {first} to {last}",
            series=row.series,
            first=row.next_year,
            last=next_year - 1,
        )
        is_ambiguous = not row.is_aligned and row.next_year % 10 != 0
        hint = _("write -999 for a ring that was not measured")
        self._add_problem(f"gap {is_ambiguous}", row.series, message, row.line, hint, is_ambiguous)

    def _convert_width(self, row: _Row, year: int, value: int | None, per_mm: int) -> float | None:
        if value is not None and _STOP_MARKS.get(value) != per_mm:
            return None if value < 0 else value / per_mm
        message = _(
            "series {series}: a blank field or a stop mark inside the series was read as "
            "not measured, first in {year}",
            series=row.series,
            year=year,
        )
        self._add_problem("unmeasured", row.series, message, row.line, is_error=False)
        return None

    def collect_rings(self, runs: list[_Run]) -> dict[tuple[str, int], tuple[float | None, int]]:
        """Return the width and its line number, by series and year."""
        rings: dict[tuple[str, int], tuple[float | None, int]] = {}
        # If the rows of a series are not adjacent, the last of them has the stop mark.
        units = {run.rows[0].series: run.per_mm for run in runs if run.per_mm}
        for run in runs:
            series = run.rows[0].series
            if not (per_mm := run.per_mm or units.get(series)):
                message = _("series {series} has no stop mark to give its unit", series=series)
                hint = _("end it with 999 for 0.01 mm, or with -9999 for 0.001 mm")
                self._add_problem("stop", series, message, run.rows[-1].line, hint)
            for row in run.rows:
                for year, value in enumerate(row.values, row.year):
                    width = self._convert_width(row, year, value, per_mm or 1)
                    if (series, year) in rings:
                        self._report_duplicate(row, year, rings[series, year][1])
                    rings.setdefault((series, year), (width, row.line))
        return rings

    def _parse_row(self, line: str, line_number: int) -> _Row | None:
        """Fixed columns and spaces are both tried, since each misreads some real files."""
        fixed, spaced = _parse_fixed(line, line_number), _parse_delimited(line, line_number)
        # An id may contain a space, but a whole year inside the id columns is misplaced.
        if spaced is None or (fixed and not re.search(r"\s-?[0-9]{4}$", fixed.series)):
            return fixed
        message = _(
            "series {series} is out of its columns, and was read by its spaces",
            series=spaced.series,
        )
        self._add_problem("columns", "", message, line_number, is_error=False)
        return spaced

    def _report_duplicate(self, row: _Row, year: int, first_line: int) -> None:
        message = _(
            "series {series} has a second width for {year}; the first is on line {line}",
            series=row.series,
            year=year,
            line=first_line,
        )
        hint = _("give each core its own id, and check the years of its rows")
        self._add_problem("twice", row.series, message, row.line, hint)

    def _add_problem(
        self, kind: str, series: str, message: str, line: int, hint: str = "", is_error: bool = True
    ) -> None:
        """Report each `kind` once for each series, since one error usually affects many rows."""
        if (kind, series) not in self._reported:
            self._reported.add((kind, series))
            location = Place(self._path, line)
            self.problems.append(
                Problem(message, location, hint, "error" if is_error else "warning")
            )


def _parse_fixed(line: str, line_number: int) -> _Row | None:
    # A year of -1000 or earlier takes the id's last column for its sign.
    id_width = 7 if re.fullmatch(r"-[0-9]{3}0", line[7:12]) or _is_bc_row(line) else 8
    cells = [line[id_width:12], *(line[start : start + 6] for start in range(12, len(line), 6))]
    filled = [cells[0], *(cell for cell in cells[1:] if cell.strip(" "))]
    is_aligned = all(len(cell) >= 4 and not cell.endswith(" ") for cell in filled)
    if not (is_aligned and 2 <= len(cells) <= 12 and all(map(_INTEGER.fullmatch, filled))):
        return None
    if "\t" in line or not (series := line[:id_width].strip()):
        return None
    values = [int(cell) if cell.strip() else None for cell in cells[1:]]
    return _Row(series, int(cells[0]), values, line_number)


def _is_bc_row(line: str) -> bool:
    """Return whether a first row, which may begin in any year, is BC: it then ends its decade."""
    if not re.fullmatch(r"-[0-9]{4}", line[7:12]):
        return False
    return line[6] == " " or (int(line[7:12]) + (len(line) - 12) // 6) % 10 == 0


def _parse_delimited(line: str, line_number: int) -> _Row | None:
    match = _SPACED.fullmatch(line)
    if match is None or _BLANK_BETWEEN_VALUES.search(match[3]):
        return None
    cells = re.split(r" *\t *|\s+", match[3])[1:]
    values = [int(cell) if cell else None for cell in cells]
    return _Row(match[1], int(match[2]), values, line_number, is_aligned=False)


def _is_data_row(line: str) -> bool:
    """Return whether `line` is a damaged data row, which must not be skipped as a header."""
    words = line.split()[1:]
    has_year = re.match(r".{8}[ 0-9-][0-9]{3} |\s*\S+\s+-?[0-9]\w{2,3}\s", line)
    number_count = sum(bool(re.fullmatch(r"-?[0-9.]+", word)) for word in words)
    min_count = max(2, len(words) / 2) if has_year else max(3, len(words) - 1)
    return number_count >= min_count


def _find_stop_mark(values: list[int | None], *, is_continued: bool) -> int | None:
    """Return the index of the stop mark in `values`. Only padding or copies of it may follow."""
    index = len(values) - 1
    while index > 0 and values[index] in _PADDING:
        index -= 1
    # In a series of 0.001 mm, 999 is a width like any other, and the next row carries on.
    if values[index] not in _STOP_MARKS or (is_continued and values[index] == 999):
        return None
    while index > 0 and values[index - 1] == values[index]:
        index -= 1
    return index
