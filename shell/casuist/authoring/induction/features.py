"""Attributes as binned features, and sets of bins as conditions of the rule language."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from casuist.authoring.induction.rounding import Threshold, list_thresholds
from casuist.authoring.rule_source import SourceFormatter, format_keyword
from casuist.vocabulary.attributes import Attribute, Kind
from casuist.vocabulary.columns import Column, Floats, IndexArray, Mask

_MAX_VALUES = 32
"""The number of an attribute's most frequent values that conditions may name."""


@dataclass(frozen=True, eq=False)
class Feature:
    """One bin for each case. Bin `bin_count` holds the unknown values."""

    name: str
    """The attribute's name as source text."""
    bins: IndexArray
    bin_count: int
    roundness: Floats | None
    """For ordered bins, the preference for the cut after each. None if they have no order."""

    def format_conditions(self, selected: Mask) -> list[str]:
        """Return conditions whose conjunction holds for the `selected` bins."""
        if not selected[:-1].any():
            return [f"{self.name} {self._format_state('unknown')}"]
        if selected[:-1].all():
            return [] if selected[-1] else [f"{self.name} {self._format_state('known')}"]
        condition = self._format_known(selected[:-1])
        if selected[-1]:
            unknown = f"{self.name} {self._format_state('unknown')}"
            return [f"({condition} {format_keyword('or')} {unknown})"]
        return [condition]

    def _format_known(self, selected: Mask) -> str:
        raise NotImplementedError

    @staticmethod
    def _format_state(keyword: str) -> str:
        word = format_keyword(keyword)
        return f"is {word}" if word == keyword else word


@dataclass(frozen=True, eq=False)
class _NumberFeature(Feature):
    thresholds: Sequence[Threshold]
    attribute: Attribute
    formatter: SourceFormatter

    def _format_known(self, selected: Mask) -> str:
        first, last = np.flatnonzero(selected)[[0, -1]]
        if last == self.bin_count - 1:
            low = self.thresholds[first - 1]
            return f"{self.name} {low.upper_operator} {self._format_number(low)}"
        high = self.thresholds[last]
        upper = f"{self.name} {high.lower_operator} {self._format_number(high)}"
        if not first:
            return upper
        low = self.thresholds[first - 1]
        if low.value == high.value:
            return f"{self.name} = {self._format_number(low)}"
        return f"{self._format_number(low)} {'<' if low.is_strict else '<='} {upper}"

    def _format_number(self, threshold: Threshold) -> str | None:
        return self.formatter.format_constant(self.attribute, threshold.value)


@dataclass(frozen=True, eq=False)
class _OrdinalFeature(Feature):
    words: Sequence[str]

    def _format_known(self, selected: Mask) -> str:
        first, last = np.flatnonzero(selected)[[0, -1]]
        if first == last:
            return f"{self.name} = {self.words[first]}"
        if last == self.bin_count - 1:
            return f"{self.name} >= {self.words[first]}"
        if not first:
            return f"{self.name} <= {self.words[last]}"
        return _format_membership(self.name, self.words[first : last + 1])


@dataclass(frozen=True, eq=False)
class _CategoryFeature(Feature):
    words: Sequence[str]
    """The value of each bin. A further bin, if there is one, holds all other values."""

    def _format_known(self, selected: Mask) -> str:
        inside = [word for word, flag in zip(self.words, selected, strict=False) if flag]
        outside = [word for word in self.words if word not in inside]
        has_other = self.bin_count > len(self.words)
        is_negated = bool(selected[-1]) if has_other else len(outside) < len(inside)
        return _format_membership(self.name, outside if is_negated else inside, is_negated)


@dataclass(frozen=True, eq=False)
class _MemberFeature(Feature):
    """Whether a set includes one value, or a taxonomy's value lies below it."""

    conditions: tuple[str, str]
    lineage: tuple[str, ...]
    """For a taxonomy, the value and its ancestors. Empty for a set."""

    def is_implied(self, selected: Mask, other: Feature, other_selected: Mask) -> bool:
        """Return whether the condition on `other` implies the one for the `selected` bins."""
        if not isinstance(other, _MemberFeature) or other is self or other.name != self.name:
            return False
        if not self.lineage or other_selected[-1] or selected[0] == selected[1]:
            return False
        is_below = other.lineage[0] in self.lineage
        if not other_selected[1]:
            return is_below and bool(selected[0])
        return not other_selected[0] and not is_below

    def _format_known(self, selected: Mask) -> str:
        return self.conditions[int(selected[1])]


def format_path(path: Mapping[Feature, Mask]) -> list[str]:
    """Return the conditions for each feature's selected bins, without the redundant ones."""
    return [
        condition
        for feature, selected in path.items()
        if not isinstance(feature, _MemberFeature)
        or not any(feature.is_implied(selected, *other) for other in path.items())
        for condition in feature.format_conditions(selected)
    ]


def _format_membership(name: str, words: Sequence[str], is_negated: bool = False) -> str:
    if len(words) == 1:
        return f"{name} {'!=' if is_negated else '='} {words[0]}"
    return f"{name} {format_keyword('not in' if is_negated else 'in')} ({', '.join(words)})"


def format_member_conditions(kind: Kind, name: str, word: str) -> tuple[str, str]:
    """Return the conditions that attribute `name` does not have the value `word`, and has it."""
    if kind is not Kind.SET:
        return f"{name} != {word}", f"{name} = {word}"
    condition = f"{name} {format_keyword('includes')} {word}"
    return f"{format_keyword('not')} ({condition})", condition


def iter_features(
    attribute: Attribute, column: Column, formatter: SourceFormatter
) -> Iterator[Feature]:
    """Yield the features of `attribute`, whose training values are `column`; none for a text."""
    if (name := formatter.format_name(attribute)) is None or attribute.kind is Kind.TEXT:
        return
    if attribute.kind.is_numeric:
        thresholds = list_thresholds(attribute, column.data)
        bins = np.searchsorted([t.edge for t in thresholds], column.data, side="right")
        bins[~column.known] = len(thresholds) + 1
        steps = np.array([threshold.step for threshold in thresholds])
        yield _NumberFeature(
            name, bins, len(thresholds) + 1, steps, thresholds, attribute, formatter
        )
    elif attribute.kind in (Kind.SET, Kind.TAXONOMY):
        yield from _iter_member_features(attribute, name, column, formatter)
    else:
        yield _create_listed_feature(attribute, name, column, formatter)


def _count_levels(column: Column) -> dict[object, int]:
    levels = column.levels or ()
    counts = np.bincount(column.data[column.known], minlength=len(levels)).tolist()
    return dict(zip(levels, counts, strict=True))


def _select_words(
    attribute: Attribute, counts: dict[object, int], formatter: SourceFormatter
) -> dict[str, str]:
    """Return the source text of the most frequent listed values, in the order of the list."""
    seen = [level for level in attribute.levels if counts.get(level)]
    frequent = set(sorted(seen, key=lambda level: (-counts[level], level))[:_MAX_VALUES])
    words = {v: formatter.format_constant(attribute, v) for v in seen if v in frequent}
    return {level: word for level, word in words.items() if word}


def _create_listed_feature(
    attribute: Attribute, name: str, column: Column, formatter: SourceFormatter
) -> Feature:
    counts = _count_levels(column)
    words = _select_words(attribute, counts, formatter)
    has_other = any(count and level not in words for level, count in counts.items())
    bin_count = len(words) + has_other
    if attribute.kind is Kind.ORDINAL and not any(
        counts[level] for level in counts.keys() - attribute.by_name
    ):
        ranked = [formatter.format_constant(attribute, level) or "" for level in attribute.levels]
        if all(ranked):
            bins = np.where(column.known, column.recode(attribute.levels).data, len(ranked))
            roundness = np.zeros(len(ranked) - 1)
            return _OrdinalFeature(name, bins.astype(np.intp), len(ranked), roundness, ranked)
    indices: dict[object, int] = {level: index for index, level in enumerate(words)}
    table = np.array([*(indices.get(level, len(words)) for level in counts), bin_count], np.intp)
    return _CategoryFeature(name, table[column.data], bin_count, None, list(words.values()))


def _iter_member_features(
    attribute: Attribute, name: str, column: Column, formatter: SourceFormatter
) -> Iterator[Feature]:
    level_counts = _count_levels(column)
    members = [
        {
            ancestor
            for value in (level if isinstance(level, frozenset) else [level])
            for ancestor in attribute.get_lineage(str(value))
        }
        for level in level_counts
    ]
    counts: dict[object, int] = {}
    for values, count in zip(members, level_counts.values(), strict=True):
        counts.update({value: counts.get(value, 0) + count for value in values})
    for value, word in _select_words(attribute, counts, formatter).items():
        table = np.array([*(value in values for values in members), 2], np.intp)
        conditions = format_member_conditions(attribute.kind, name, word)
        lineage = () if attribute.kind is Kind.SET else tuple(attribute.get_lineage(value))
        yield _MemberFeature(name, table[column.data], 2, np.zeros(1), conditions, lineage)
