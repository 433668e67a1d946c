"""The training sample, in a pseudo-random order that is independent of the input row order."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from casuist.retrieval.tuning.encoding import (
    bin_column,
    encode_column,
    encode_keys,
    join_groups,
    mask_mixed_groups,
)
from casuist.vocabulary.attributes import Attribute
from casuist.vocabulary.columns import Column, Facts, IndexArray, Mask
from casuist.vocabulary.grouping import Signatures, mix_hashes

MAX_CASES = 40_000
HELD_OUT = 2_000
"""Enough held-out cases to measure an accuracy to within a point."""

_MAX_CELLS, _MIN_CASES = 1_200_000, 3_000
_FOLDS = 3
_BIN_COUNT = 6
_MAX_UNIT_FRACTION = 0.8
_MIN_CONFLICT_FRACTION = 0.05
"""If this fraction of cases has a duplicate with another outcome, duplicates are not copies."""


@dataclass(frozen=True, eq=False)
class Sample:
    """Shuffled cases, so that any contiguous range is also a random sample."""

    facts: Facts
    outcomes: Column
    classes: IndexArray
    """The outcome codes from 0 or, for a numeric outcome, its quantile bin."""
    units: IndexArray
    """Cases of one unit are held out together, and never vote on each other."""
    libraries: tuple[IndexArray, ...]
    """Codes for each attribute of the sub-library; -1 for unknown."""
    recurring: Mask
    """A mask of the cases whose inputs recur, so that a real query would match a duplicate."""

    @property
    def size(self) -> int:
        return self.facts.size

    @property
    def numeric(self) -> bool:
        return self.outcomes.levels is None

    def get_excluded_pairs(self, queries: IndexArray, cases: IndexArray | slice) -> Mask:
        excluded: Mask = self.units[queries, None] == self.units[cases]
        for codes in self.libraries:
            excluded |= (codes[queries, None] != codes[cases]) & (codes[queries, None] >= 0)
        return excluded

    def remove_grouping(self) -> "Sample":
        """Return a copy in which each case is excluded only from voting on itself."""
        return replace(self, units=np.arange(self.size))

    def create_folds(self) -> list[tuple[IndexArray, IndexArray]]:
        """Return (training, held-out) index pairs, enough to hold out about `HELD_OUT` cases."""
        sizes = np.bincount(self.units)
        middles = (sizes.cumsum() - sizes / 2) / self.size
        fold = (middles * max(_FOLDS, self.size // HELD_OUT)).astype(int)[self.units]
        folds, remaining = [], HELD_OUT
        for number in np.unique(fold):
            held_out = np.flatnonzero(fold == number)[:HELD_OUT]
            folds.append((np.flatnonzero(fold != number), held_out))
            remaining -= len(held_out)
            if remaining < len(held_out) / 2:
                break
        return folds


def draw_sample(
    cases: Facts,
    attributes: Sequence[Attribute],
    outcome: Attribute,
    sub_library: Sequence[Attribute],
    groups: NDArray[Any] | None,
    seed: int,
) -> Sample:
    columns = [cases.column(attribute) for attribute in (*attributes, *sub_library)]
    inputs = _hash_rows(columns, np.zeros(cases.size, np.uint64))
    row_hashes = _hash_rows([cases.column(outcome)], inputs)
    group_hashes = None if groups is None else _hash_groups(groups, row_hashes)
    order = np.argsort(
        row_hashes if group_hashes is None else mix_hashes(row_hashes) + group_hashes
    )
    limit = min(MAX_CASES, max(_MAX_CELLS // max(len(attributes), 1), _MIN_CASES))
    rows = order[np.random.default_rng(seed).permutation(cases.size)[:limit]]
    facts = Facts(
        len(rows), {a.name: cases.column(a).take(rows) for a in (*attributes, *sub_library)}
    )
    outcomes = cases.column(outcome).take(rows)
    duplicates = _group_duplicates(list(facts.columns.values()), inputs[rows])
    classes = (
        bin_column(outcomes, _BIN_COUNT) if outcomes.levels is None else encode_column(outcomes)
    )
    units = _choose_units(
        duplicates, None if group_hashes is None else encode_keys(group_hashes[rows])
    )
    return Sample(
        facts,
        outcomes,
        classes,
        units,
        tuple(encode_column(facts.column(attribute)) for attribute in sub_library),
        _find_recurring(units, classes) & (groups is None),
    )


def _hash_rows(columns: Sequence[Column], hashes: Signatures) -> Signatures:
    for column in columns:
        if column.levels is None:
            cells = np.where(column.known, column.data + 0.0, np.inf).view(np.uint64)
        else:
            cells = encode_column(column).astype(np.uint64)
        hashes = mix_hashes(hashes + cells)
    return hashes


def _hash_groups(groups: NDArray[Any], rows: Signatures) -> Signatures:
    """Return a content hash of each row's group, since group numbers may depend on row order."""
    numbers = np.unique(groups, return_inverse=True)[1]
    sums = np.zeros(len(rows), np.uint64)
    np.add.at(sums, numbers, rows)
    return sums[numbers]


def _group_duplicates(columns: Sequence[Column], inputs: Signatures) -> IndexArray:
    """Return group numbers shared by identical rows, which may be copies of one record.

    If few distinct rows are possible, they recur by chance and are independent cases. Such rows are
    not grouped: holding them out together would measure a situation that never occurs.
    """
    expected = np.full(len(inputs), float(len(inputs)))
    for column in columns:
        codes = encode_column(column) + 1
        expected *= np.bincount(codes)[codes] / len(inputs)
    # Every row occurs at least once, so its expected count must be well above 1.
    common = expected >= 4
    return encode_keys(np.where(common, -1 - np.arange(len(inputs)), encode_keys(inputs)))


def _find_recurring(duplicates: IndexArray, classes: IndexArray) -> Mask:
    """Return a mask of duplicated cases, if duplicates often have different outcomes."""
    conflicting = mask_mixed_groups(duplicates, classes)
    recurring: Mask = (np.bincount(duplicates)[duplicates] > 1) & (
        conflicting.mean() >= _MIN_CONFLICT_FRACTION
    )
    return recurring


def _choose_units(duplicates: IndexArray, groups: IndexArray | None) -> IndexArray:
    """Return the coarsest grouping that still leaves cases for training."""
    choices = (
        [duplicates] if groups is None else [join_groups(duplicates, groups), groups, duplicates]
    )
    for units in choices:
        if np.bincount(units).max(initial=0) <= _MAX_UNIT_FRACTION * len(units):
            return units
    return np.arange(len(duplicates))
