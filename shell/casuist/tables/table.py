"""The undecoded cells of a table, with their locations in the source file."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from casuist.diagnostics import Place, Problem
from casuist.tables.evidence import NotationEvidence
from casuist.vocabulary.columns import IndexArray, Mask
from casuist.vocabulary.notation import ParseOptions


@dataclass(frozen=True, eq=False)
class Geometry:
    """The shape of each row, as well-known binary, or None where a row has none."""

    shapes: NDArray[Any]
    kind: str
    crs: str | None


@dataclass(frozen=True, eq=False)
class Table:
    """Every record and column of a source, in order. Titles, totals and blank rows are left out."""

    frame: pl.DataFrame
    path: Path | None = None
    lines: IndexArray | None = None
    """The row number of each record in the file. If None, rows count from 1."""
    notices: tuple[Problem, ...] = ()
    geometry: Geometry | None = None
    notation: ParseOptions = field(default_factory=ParseOptions)
    separator: str = ","
    repeated: Mapping[str, str] = field(default_factory=dict)
    """For each column that was renamed because it repeats a header, that header."""
    overlong: Mask | None = None
    """Rows with more cells than the header. The surplus is kept in their last cell."""
    sheets: Mapping[str, Callable[["Request"], "Table"]] = field(default_factory=dict)
    """The workbook's other sheets, each read when it is called."""
    source_table: "Table | None" = None
    """The table that these rows were taken from."""
    evidence: NotationEvidence | None = None
    """Shared by all batches of one source."""
    encoding: str = ""
    """The encoding of a text file, if it was guessed."""
    caption_units: tuple[str, ...] = ()
    """The units that a line above the header states, as in "Unit: ha"."""

    def get_evidence(self) -> NotationEvidence:
        """Return what all rows of the source show about its numbers and dates."""
        source = self if self.source_table is None else self.source_table
        return self.evidence or NotationEvidence(lambda: [source.frame])

    def may_be_misdecoded(self, text: str) -> bool:
        """Return whether `text` could result from a wrong guess at the file's encoding."""
        # Other encodings are valid UTF-8 by accident as two-byte sequences, hardly ever longer.
        limit = "\u0800" if self.encoding == "utf_8" else "\U0010ffff"
        return bool(self.encoding) and not text.isascii() and max(text) < limit

    def __len__(self) -> int:
        return self.frame.height

    def get_line(self, row: int) -> int:
        """Return the row number that a spreadsheet shows for the index `row`."""
        return int(row) + 1 if self.lines is None else int(self.lines[row])

    def get_lines(self) -> IndexArray:
        """Return `get_line` of every row."""
        return np.arange(1, len(self) + 1) if self.lines is None else self.lines

    def get_place(self, row: int | None = None) -> Place | None:
        """Return the location of the file, or of `row` in it."""
        return Place(self.path, 0 if row is None else self.get_line(row)) if self.path else None

    def take(self, rows: IndexArray | Mask | slice) -> "Table":
        """Return the selected `rows`, with their row numbers and shapes."""
        indices: NDArray[Any]
        if isinstance(rows, slice):
            frame, indices = self.frame[rows], np.arange(*rows.indices(len(self)))
        else:
            indices = np.flatnonzero(rows) if rows.dtype == np.bool_ else rows
            frame = self.frame[indices]
        return replace(
            self,
            frame=frame,
            lines=indices + 1 if self.lines is None else self.lines[indices],
            geometry=self.geometry and replace(self.geometry, shapes=self.geometry.shapes[indices]),
            overlong=None if self.overlong is None else self.overlong[indices],
            source_table=self if self.source_table is None else self.source_table,
        )

    def split_batches(self, rows: int) -> Iterator["Table"]:
        """Yield at least one batch of at most `rows` rows. Only the first has the notices."""
        if len(self) <= rows:
            yield self
            return
        evidence = self.get_evidence()
        for start in range(0, len(self), rows):
            batch = self.take(slice(start, start + rows))
            yield replace(batch, notices=() if start else self.notices, evidence=evidence)


@dataclass(frozen=True, slots=True)
class Request:
    """The options that are passed to a reader."""

    encoding: str | None = None
    sheet: str | None = None
    expected: frozenset[str] = frozenset()
    """The folded spellings of known columns, and `column=value` for values such as "total"."""
    rows: int | None = None
    """The batch size. None requests all rows in one table."""
