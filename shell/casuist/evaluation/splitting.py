"""Splitting of the cases into training and test folds."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from casuist.diagnostics import create_error
from casuist.evaluation.duplicates import group_by_inputs
from casuist.i18n import _
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.models.training_set import assign_time_folds
from casuist.retrieval.tuning.encoding import bin_column, encode_column, encode_keys, join_groups
from casuist.vocabulary.columns import Column, IndexArray, Mask

DEFAULT_FOLDS = 5
_NUMBER_BANDS = 5

Method = Literal["k-fold", "leave-one-out", "time-ordered"]


@dataclass(frozen=True, eq=False)
class Fold:
    """Row indices into the case base, in ascending order."""

    train: IndexArray
    test: IndexArray


@dataclass(frozen=True, eq=False)
class Split:
    method: Method
    folds: tuple[Fold, ...]
    """For leave-one-out, the folds that parameters are learned in."""
    units: IndexArray
    """A number for each case. A unit is never on both sides of a fold."""

    @property
    def tested(self) -> IndexArray:
        """The tested cases, fold after fold."""
        return np.concatenate([fold.test for fold in self.folds])


def split_cases(
    knowledge: KnowledgeBase,
    *,
    folds: int = DEFAULT_FOLDS,
    leave_one_out: bool = False,
    groups: Column | None = None,
    times: Column | None = None,
    blocks: Column | None = None,
    seed: int = 0,
) -> Split:
    """Split a domain's cases, keeping duplicates and each of `groups` in one fold.

    With `times`, each period is tested after training on the earlier ones. With `blocks`, each fold
    is a contiguous range of those values. With few cases, there are fewer than `folds` folds.
    """
    if folds < 2:
        raise create_error(_("there must be at least 2 folds"))
    if leave_one_out and times is not None:
        raise create_error(_("give either --leave-one-out or --by-time"))
    if blocks is not None and times is not None:
        raise create_error(_("give either --blocks or --by-time"))
    if not (testable := _mask_testable(knowledge)).any():
        hint = _("add past decisions with casuist cases import, or name a table with --cases")
        raise create_error(_("there are no past cases to test on"), hint=hint)
    units = group_by_inputs(knowledge)
    for grouping in (groups, blocks):
        if grouping is not None:
            units = _merge_units(units, grouping)
    if (count := len(np.unique(units[testable]))) < 2:
        hint = _("identical cases, and those of one group, count as one")
        raise create_error(_("at least 2 different cases are needed for a test"), hint=hint)
    if times is not None:
        return Split("time-ordered", _split_by_time(times, units, testable, folds), units)
    folds = min(folds, count)
    if blocks is None:
        fold = _assign_stratified(units, _compute_strata(knowledge), testable, folds, seed)
    else:
        unit_folds = np.full(len(units), -1)
        tested, inverse = np.unique(units[testable], return_inverse=True)
        unit_folds[tested] = assign_time_folds(inverse, blocks.data[testable], folds)
        fold = unit_folds[units]
    parts = tuple(
        Fold(np.flatnonzero(fold != number), np.flatnonzero(testable & (fold == number)))
        for number in range(folds)
    )
    return Split("leave-one-out" if leave_one_out else "k-fold", parts, units)


def _mask_testable(knowledge: KnowledgeBase) -> Mask:
    """Return a mask of the cases that have an outcome and did not end badly."""
    testable = np.zeros(len(knowledge.cases), np.bool_)
    for retriever in knowledge.retrievers.values():
        testable[retriever.case_indices] = True
    return testable


def _compute_strata(knowledge: KnowledgeBase) -> IndexArray:
    """Return the first decision's outcome codes or quantile bins from 1; 0 for unknown."""
    first = next(iter(knowledge.vocabulary.decisions.values()))
    outcomes = knowledge.cases.facts.column(first.outcome)
    return 1 + (
        bin_column(outcomes, _NUMBER_BANDS) if outcomes.levels is None else encode_column(outcomes)
    )


def _merge_units(units: IndexArray, groups: Column) -> IndexArray:
    links = encode_keys(np.where(groups.known, groups.data, np.nan))
    # Sorting by unit makes the numbering independent of the case order.
    order, merged = units.argsort(kind="stable"), np.empty_like(units)
    merged[order] = join_groups(units[order], links[order])
    return merged


def _assign_stratified(
    units: IndexArray, classes: IndexArray, testable: Mask, folds: int, seed: int
) -> IndexArray:
    """Return each case's fold, or -1. Units go, largest first, where their class is rarest."""
    count = int(units.max()) + 1
    sizes = np.bincount(units[testable], minlength=count)
    # A unit with several classes counts as its rarest, which is the hardest to stratify.
    by_rarity = np.bincount(classes[testable], minlength=classes.max() + 1).argsort(kind="stable")
    strata = np.full(count, len(by_rarity))
    np.minimum.at(strata, units[testable], by_rarity.argsort()[classes[testable]])
    order = np.lexsort((np.random.default_rng(seed).permutation(count), -sizes))
    counts = np.zeros((len(by_rarity), folds), np.int64)
    totals, fold = np.zeros(folds, np.int64), np.full(count, -1)
    for unit in order[sizes[order] > 0].tolist():
        fold[unit] = chosen = (counts[strata[unit]] * len(units) + totals).argmin()
        counts[strata[unit], chosen] += sizes[unit]
        totals[chosen] += sizes[unit]
    return fold[units]


def _split_by_time(
    times: Column, units: IndexArray, testable: Mask, folds: int
) -> tuple[Fold, ...]:
    """Return forward-chaining folds. The first period only trains; undated cases are unused."""
    periods = bin_column(times, folds + 1)
    parts = []
    for period in range(1, int(periods.max()) + 1):
        test = testable & (periods == period)
        train = (periods >= 0) & (periods < period) & ~np.isin(units, units[test])
        if test.any() and (train & testable).any():
            parts.append(Fold(np.flatnonzero(train), np.flatnonzero(test)))
    if not parts:
        hint = _("identical cases, and those of one group, count as one")
        raise create_error(_("no case has earlier cases to be decided from"), hint=hint)
    return tuple(parts)
