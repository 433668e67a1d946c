"""Infers the decimal separator and the date order from all rows of a source.

The source is scanned on demand and at most once, so every batch gets the same result.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from casuist.vocabulary.notation import DateOrder, DecimalMark, get_date_orders

FrameReader = Callable[[], Iterable[pl.DataFrame]]
"""Returns all rows of a source, from the start, each time it is called."""

_MIN_VOTE_RATIO = 3
"""A separator wins with more than this many times the votes of the other."""
_SEPARATORS = list(".,/-．，／－")
_SHORT_DATE = r"^\s*(\d\d? ?[-/.－／．] ?\d\d? ?[-/.－／．] ?\d{2,4})(?:[\sT,]|\.?$)"


def _create_number_pattern(decimal: str, grouping: str) -> str:
    """Return a regex for the numbers that are valid only with the separator `decimal`."""
    digit = "[1-9１-９]"
    forms = (
        rf"(?:[0０]|{digit}\d*)?[{decimal}](?:\d\d?|\d{{4,}})",
        rf"(?:[0０]|{digit}\d{{3,}})?[{decimal}]\d{{3}}",
        rf"{digit}\d?\d?(?:[{grouping}\s'’]\d{{3}})+[{decimal}]\d+",
        rf"{digit}\d?\d?(?:[{grouping}]\d{{3}}){{2,}}",
    )
    return rf"^[-+−\s'$€£¥]*(?:{'|'.join(forms)})\s*(?:[^\d\s.,．，/:;|-][^\s.,]*\s*)?$"


_VOTE_PATTERNS = {
    ".": _create_number_pattern(".．", ",，"),
    ",": _create_number_pattern(",，", ".．"),
}
_AMBIGUOUS_POINT = r"^-?[1-9]\d?\d?\.\d{3}$"


def get_default_decimal(separator: str) -> DecimalMark | None:
    """Return the decimal separator to assume in a delimited file that shows none."""
    # Semicolons are chosen where commas are taken by decimals, so there nothing is assumed.
    return None if separator == ";" else "."


@dataclass(eq=False)
class NotationEvidence:
    """What the unambiguous numbers and dates of a source imply for the ambiguous ones."""

    read_frames: FrameReader
    has_native_numbers: bool = True
    """Whether a text column may hold converted floats, which have a decimal point."""
    may_contain_commas: Callable[[], bool] = lambda: True
    """A quick test. If false, the point is the decimal separator and no scan is needed."""

    @cached_property
    def needs_decimal_scan(self) -> bool:
        return self.may_contain_commas()

    def get_decimal_marks(
        self, column: str | None = None, ignored_columns: Collection[str] = ()
    ) -> list[DecimalMark]:
        """Return the separator of `column`, or else of the other columns.

        The list is empty without evidence, and has both separators if the evidence conflicts.
        """
        if not self.needs_decimal_scan:
            return ["."]
        column_votes = votes = self._votes.get(column or "", Counter[str]())
        if not votes["."] and not votes[","]:
            others = (v for name, v in self._votes.items() if name not in ignored_columns)
            votes = sum(others, Counter[str]())
        if votes["."] > _MIN_VOTE_RATIO * votes[","]:
            return ["."]
        if votes[","] > _MIN_VOTE_RATIO * votes["."] and not column_votes["native"]:
            return [","]
        return [".", ","] if votes["."] or votes[","] else []

    def get_date_order(
        self, column: str | None = None, ignored_columns: Collection[str] = ()
    ) -> DateOrder | None:
        """Return the only order that fits all dates of `column`, or else of all columns."""
        orders = self._date_orders.get(column or "", get_date_orders(()))
        if len(orders) > 1:
            others = (o for name, o in self._date_orders.items() if name not in ignored_columns)
            orders = orders.intersection(*filter(None, others))
        return next(iter(orders)) if len(orders) == 1 else None

    @property
    def _votes(self) -> dict[str, Counter[str]]:
        return self._scan[0]

    @cached_property
    def _date_orders(self) -> dict[str, set[DateOrder]]:
        return {name: get_date_orders(texts) for name, texts in self._scan[1].items()}

    @cached_property
    def _scan(self) -> tuple[dict[str, Counter[str]], dict[str, set[str]]]:
        """Each column's votes for a decimal separator, and its distinct short dates."""
        patterns = dict(_VOTE_PATTERNS)
        if self.has_native_numbers:
            patterns["native"] = _AMBIGUOUS_POINT
        text, count = pl.col("text"), pl.col("count")
        tallies = {key: count.filter(text.str.contains(p)).sum() for key, p in patterns.items()}
        votes: dict[str, Counter[str]] = defaultdict(Counter)
        dates: dict[str, set[str]] = defaultdict(set)
        for frame in self.read_frames():
            for cells in frame.select(pl.col(pl.String)):
                # Matching distinct texts costs far less than matching every cell.
                separated = cells.filter(cells.str.contains_any(_SEPARATORS))
                if len(separated):
                    distinct = separated.alias("text").value_counts()
                    votes[cells.name].update(distinct.select(**tallies).row(0, named=True))
                    dates[cells.name].update(distinct["text"].str.extract(_SHORT_DATE).drop_nulls())
        return votes, dates
