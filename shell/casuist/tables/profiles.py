"""Infer the attribute type of a column from its cells and its header."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from casuist.identifiers import fold
from casuist.tables.angle_detection import is_angle
from casuist.tables.cells import as_texts
from casuist.tables.headers import is_column_unit, split_unit
from casuist.tables.multi_select import find_options
from casuist.vocabulary.attributes import Attribute, Kind, Value
from casuist.vocabulary.columns import Floats
from casuist.vocabulary.notation import (
    EMPTY_TOKENS,
    ParseOptions,
    ValueParseError,
    clean_text,
    is_date,
    is_null_token,
    parse_hours,
    split_number,
)
from casuist.vocabulary.units import comparable

_MAX_CODES = 12
_MAX_TEXT_CATEGORIES = 200
"""A column with a header of free text and more distinct phrases is text, even if they recur."""
_MIN_SHARE = 0.9
_YES_NO_PAIRS = (
    {"yes", "no", "y", "n", "true", "false", "是", "否", "不是"},
    {"有", "无", "没有"},
    {"t", "f"},
)
_CODE_HEADER = re.compile(
    r"(\b(code|type|class|category|kind|id)|\w\wcd|[代编]码|类[型别]?|种)\d*$"
)
_DATE_HEADER = re.compile(r"date|day|time|\b(dob|born|birth)\b|ed( on| at)?$|日|时间")
_TIME_HEADER = re.compile(r"time|duration|hour|start|end|elapsed|\bat$|时|历|开始|结束")
_TEXT_HEADER = re.compile(
    r"\b(text|question|query|problem|issue|description|summary|subject|title|message|complaint"
    r"|request|solution|resolution|answer|reply)s?$|(问题|提问|描述|现象|标题|内容|答案|回答|答复)$|^解决"
)
_DOTTED_TRIPLE = re.compile(r"\d\d?[.-]\d\d?[.-]\d\d?")
_CATEGORY_WORDS = frozenset({"missing", "缺失"})
"""Folded null tokens that are also ordinary states of a thing, as in ok, damaged, missing."""


@dataclass(frozen=True, eq=False)
class Profile:
    """The statistics of one column, from which its type is inferred."""

    cells: pl.Series
    notation: ParseOptions
    null_tokens: frozenset[str] = frozenset()
    """The texts that stand for unknown in the numeric columns of the same table."""

    @cached_property
    def words(self) -> str:
        """The header as lower-case words, without its unit."""
        return fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", split_unit(self.cells.name)[0]))

    @cached_property
    def counts(self) -> dict[str, int]:
        """The count of each text that is not a null token, most frequent first."""
        counts = _count_texts(self._texts)
        return {text: counts[text] for text in self._drop_null_tokens(counts)}

    @cached_property
    def spellings(self) -> dict[str, list[str]]:
        """The texts grouped by folded form, most frequent first."""
        return _group_spellings(self.counts)

    @cached_property
    def option_counts(self) -> dict[str, int]:
        """The row count of each option of a multi-select column; empty for any other column."""
        return dict(sorted(find_options(self.counts).items(), key=lambda item: (-item[1], item[0])))

    @cached_property
    def option_spellings(self) -> dict[str, list[str]]:
        """The options grouped by folded form, most frequent first."""
        options = self._drop_null_tokens(self.option_counts)
        return _group_spellings(text for text in options if fold(text) not in EMPTY_TOKENS)

    def find_numeric_null_tokens(self) -> set[str]:
        """Return the null tokens among the cells, if the column is numeric."""
        if self.cells.dtype != pl.String or not self.is_numeric:
            return set()
        texts = self._texts.filter(self._texts.cast(pl.Float64, strict=False).is_null()).unique()
        return {clean_text(text) for text in texts if is_null_token(clean_text(text))}

    @property
    def filled(self) -> int:
        """The number of cells that hold a value."""
        return len(self.numbers) + sum(self.non_numbers.values())

    @property
    def numbers(self) -> Floats:
        """The numbers among the cells, whatever their units."""
        return self._parsed[0]

    @property
    def non_numbers(self) -> dict[str, int]:
        """The values that are not numbers, with their counts."""
        return self._parsed[2]

    @cached_property
    def distinct_numbers(self) -> int:
        return len(np.unique(self.numbers))

    @cached_property
    def is_integer(self) -> bool:
        return not self._parsed[1] and bool((self.numbers % 1 == 0).all())

    @cached_property
    def is_numeric(self) -> bool:
        """Whether the column holds numbers, allowing for a few typos."""
        text_count = sum(n for t, n in self.non_numbers.items() if fold(t) not in EMPTY_TOKENS)
        if not len(self.numbers):
            return False
        # In a multi-select column of option numbers, "1,3" also parses as a decimal.
        has_lists = any(re.fullmatch(r"\d+([,; ] ?\d+)+", t) for t in self.non_numbers)
        if has_lists and self.option_counts:
            return False
        if self.distinct_numbers > _MAX_CODES:
            return text_count <= self.filled * (1 - _MIN_SHARE) + 1
        # Among a few grades, a word that recurs ("5more") is one more grade.
        max_typos = max(self.filled / 100, self.distinct_numbers > 3)
        return sum(self.non_numbers.values()) <= max_typos

    @cached_property
    def is_dates(self) -> bool:
        has_date_header = bool(_DATE_HEADER.search(self.words))
        if len(self.numbers) > self.filled / 2:
            compact = self.is_integer and self.numbers.min() > 19e6 and self.numbers.max() < 21e6
            if not compact or not (has_date_header or self.distinct_numbers > 2):
                return False
            return all(is_date(f"{n:.0f}") for n in np.unique(self.numbers)[:200])
        sample = list(self.non_numbers.items())[:200]
        if not has_date_header and all(_DOTTED_TRIPLE.fullmatch(text) for text, _n in sample):
            # Versions (1.2.10) and formulas (20-10-10) are unpadded, or have few distinct values.
            is_padded = all(len(text) == len("dd.mm.yy") for text, _n in sample)
            if not is_padded or len(sample) <= min(_MAX_CODES, self.filled / 2):
                return False
        return sum(n for t, n in sample if is_date(t)) >= _MIN_SHARE * sum(n for _t, n in sample)

    @cached_property
    def is_clock_times(self) -> bool:
        """Whether it holds times of day or durations, and not ratios such as 1:20."""
        if len(self.numbers) > self.filled / 2:
            return False
        sample = list(self.non_numbers.items())[:200]
        times = {text: count for text, count in sample if parse_hours(text) is not None}
        if not times or sum(times.values()) < _MIN_SHARE * sum(count for _text, count in sample):
            return False
        return bool(
            _TIME_HEADER.search(self.words)
            or comparable(split_unit(self.cells.name)[1], "h")
            or len({text.partition(":")[0] for text in times}) > 2
            or not all(re.fullmatch(r"[1-9]\d?:[1-5]\d", clean_text(text)) for text in times)
        )

    @cached_property
    def is_coded(self) -> bool:
        """Whether the column's integers are category codes and not quantities."""
        if not self.is_integer or self.distinct_numbers > max(self.filled / 2, 3):
            return False
        return bool(_CODE_HEADER.search(self.words)) or self.has_leading_zeros

    @property
    def has_leading_zeros(self) -> bool:
        return self.cells.dtype == pl.String and bool(self.cells.str.contains(r"^0\d+$").any())

    def infer_attribute(self, name: str, kind: Kind | None = None) -> Attribute:
        """Return the column as an input attribute. `kind` declares a number or a category."""
        if kind is Kind.CATEGORY:
            return self._create_category(name)
        if kind is Kind.NUMBER:
            return replace(self._create_number(name), kind=kind)
        if self.is_clock_times:
            return self._create_time_attribute(name)
        if self.is_dates:
            return Attribute(name=name, kind=Kind.DATE)
        if self.is_numeric and not self.is_coded:
            return self._create_number(name)
        if self._is_yes_no():
            return Attribute(name=name, kind=Kind.YES_NO, open=True)
        # Sentences contain list separators too, but their parts rarely recur.
        if self.is_free_text and len(self.option_counts) > len(self.counts) / 2:
            return Attribute(name=name, kind=Kind.TEXT)
        if self.option_spellings:
            values = _create_values(self.option_spellings)
            return Attribute(name=name, kind=Kind.SET, values=values, open=True)
        if self.is_free_text:
            return Attribute(name=name, kind=Kind.TEXT)
        return self._create_category(name)

    def infer_outcome(self, name: str, kind: Kind | None = None) -> Attribute:
        """Return the column as an outcome attribute, keeping the spelling of its values."""
        if kind is not None:
            return self.infer_attribute(name, kind)
        if self.is_clock_times:
            return self._create_time_attribute(name)
        few = self.distinct_numbers <= min(_MAX_CODES, max(3, self.filled / 2))
        if self.is_numeric and not self.is_coded and not (few and self.is_integer):
            return replace(self._create_number(name), kind=Kind.NUMBER)
        if self.is_free_text:
            return Attribute(name=name, kind=Kind.TEXT)
        return self._create_category(name)

    @property
    def is_free_text(self) -> bool:
        """Whether the column holds free text with few repeated values."""
        texts, has_text_header = list(self.counts)[:200], bool(_TEXT_HEADER.search(self.words))
        min_words, min_characters = (2, 4) if has_text_header else (4, 7)
        long_count = sum(
            len(text.split()) >= min_words or len(re.findall("[一-鿿]", text)) >= min_characters
            for text in texts
        )
        is_varied = len(self.counts) > max(self.filled / 2, _MAX_CODES)
        if has_text_header:
            is_varied |= len(self.counts) > _MAX_TEXT_CATEGORIES or len(texts) == self.filled > 2
        return is_varied and long_count > len(texts) / 2

    @cached_property
    def _texts(self) -> pl.Series:
        return as_texts(self.cells).drop_nulls()

    @cached_property
    def _parsed(self) -> tuple[Floats, Counter[str], dict[str, int]]:
        plain = self._texts.cast(pl.Float64, strict=False)
        is_plain = plain.is_finite().fill_null(False)
        numbers, units, texts = [plain.filter(is_plain).to_numpy()], Counter[str](), {}
        others = _count_texts(self._texts.filter(~is_plain)) if is_plain.any() else self.counts
        for text, count in others.items():
            number = None
            with suppress(ValueParseError):
                number = split_number(text, self.notation.decimal or ".")
            # "2a" and "4d" are more often labels than years and days.
            if number and (
                not number[1] or (is_column_unit(number[1]) and not _is_suffix(number[1]))
            ):
                numbers.append(np.full(count, number[0]))
                units.update({number[1]: count} if number[1] else {})
            elif not is_plain.any() or not is_null_token(clean_text(text)):
                texts[text] = count
        return np.concatenate(numbers), units, texts

    def _create_number(self, name: str) -> Attribute:
        unit = split_unit(self.cells.name)[1]
        if not is_column_unit(unit):
            unit = next((unit for unit, _count in self._parsed[1].most_common(1)), "")
        if is_angle(self.words, unit, self.numbers):
            return Attribute(name=name, kind=Kind.ANGLE)
        return Attribute(name=name, kind=Kind.NUMBER, unit=unit)

    def _create_time_attribute(self, name: str) -> Attribute:
        unit = split_unit(self.cells.name)[1]
        return Attribute(name=name, kind=Kind.NUMBER, unit=unit if comparable(unit, "h") else "h")

    def _create_category(self, name: str) -> Attribute:
        values = _create_values(self.spellings)
        return Attribute(name=name, kind=Kind.CATEGORY, values=values, open=True)

    def _is_yes_no(self) -> bool:
        seen = set(self.spellings)
        lone_word = seen <= {"yes", "no", "true", "false", "是", "否"}
        return any(seen <= pair for pair in _YES_NO_PAIRS) and (len(seen) > 1 or lone_word)

    def _drop_null_tokens(self, texts: Collection[str]) -> list[str]:
        """Return `texts` without the null tokens, except those that are evidently categories."""
        tokens = {text for text in texts if is_null_token(clean_text(text))}
        if tokens:
            values = [text.strip() for text in texts if text not in tokens]
            tokens = {text for text in tokens if not self._is_category(clean_text(text), values)}
        return [text for text in texts if text not in tokens]

    def _is_category(self, token: str, values: Collection[str]) -> bool:
        """Return whether the null token `token` is one more category beside `values`."""
        if token == "-":
            return "+" in values
        folded = set(map(fold, values))
        if any(folded <= pair for pair in _YES_NO_PAIRS):
            return False
        if token == "NA" and len(values) > 1 and all(re.fullmatch("[A-Z]{2}", v) for v in values):
            return True
        if token in self.null_tokens or sum(v[:1].isdigit() for v in values) > len(values) / 2:
            return False
        if token == "NA":
            return all(re.fullmatch(r"[A-Z][A-Z&/-]+", value) for value in values)
        # No program writes a null as "Na" or "Nan", which are an element and a name.
        return token in ("Na", "Nan", "Nat") or fold(token) in _CATEGORY_WORDS


def _group_spellings(texts: Iterable[str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for text in texts:
        groups.setdefault(fold(clean_text(text)), []).append(text)
    return groups


def _create_values(spellings: dict[str, list[str]]) -> tuple[Value, ...]:
    names = sorted((texts[0].strip() for texts in spellings.values()), key=_get_sort_key)
    return tuple(Value(name=name) for name in names)


def _count_texts(texts: pl.Series) -> dict[str, int]:
    counts = texts.rename("text").value_counts().rows()
    return dict(sorted(counts, key=lambda item: (-item[1], item[0])))


def _is_suffix(unit: str) -> bool:
    return len(unit) == 1 and unit.isascii() and unit not in "%mgt"


def _get_sort_key(name: str) -> tuple[list[str], str]:
    return [
        part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", fold(name))
    ], name
