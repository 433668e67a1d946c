"""A model's training data and its cross-validation folds."""

import hashlib
from dataclasses import dataclass

import numpy as np

from casuist.case_base.cases import CaseBase
from casuist.models.declaration import ModelSpec
from casuist.retrieval.tuning.encoding import encode_column, encode_keys, join_groups
from casuist.rules.interpreter.context import EvaluationContext
from casuist.storage.caching import cached_property
from casuist.vocabulary.columns import Floats, IndexArray

FOLD_COUNT = 5
_MIN_DISTINCT_INPUTS = 20
"""With fewer distinct inputs, real queries repeat training rows, so test rows may too."""


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """The usable cases, sorted by content so that training is independent of case order."""

    rows: IndexArray
    ids: list[str]
    values: Floats
    targets: Floats
    groups: Floats
    times: Floats
    """With `groups`, NaN where it is unknown or not declared."""
    from_samples: bool

    @classmethod
    def from_cases(
        cls,
        declaration: ModelSpec,
        cases: CaseBase,
        context: EvaluationContext,
        base_context: EvaluationContext,
    ) -> "TrainingSet":
        """Extract inputs from `context` (with model scores) and targets from `base_context`."""
        entry, target = declaration.entry, declaration.target
        values = declaration.extract_inputs(context.get_facts([a.name for a in declaration.inputs]))
        targets = base_context.get_column(target.name).data if target else np.zeros(len(cases))
        usable = ~np.isnan(values).all(axis=1) & ~np.isnan(targets)
        if target and target.name in context.vocabulary.results:
            usable &= ~cases.ended_badly
        groups, times = np.full((2, len(cases)), np.nan)
        if entry.group:
            codes = encode_column(context.get_column(entry.group))
            groups = np.where(codes < 0, np.nan, codes)
        if entry.blocks:
            times = context.get_column(entry.blocks).data
        rows = np.flatnonzero(usable)
        rows = rows[
            np.lexsort(_to_float32(np.column_stack([times, groups, targets, values])[rows]).T)
        ]
        ids, from_samples = cases.ids.gather(rows).to_list(), bool(cases.is_sample[rows].any())
        return cls(rows, ids, values[rows], targets[rows], groups[rows], times[rows], from_samples)

    @cached_property
    def digest(self) -> str:
        """A content hash that is independent of the machine and the case files' format."""
        table = np.column_stack([self.values, self.targets, self.times, _find_firsts(self.groups)])
        names = "\n".join([*self.ids, str(self.from_samples)])
        return hashlib.blake2s(_to_float32(table).tobytes() + names.encode()).hexdigest()[:16]

    def assign_units(self, case_groups: IndexArray | None = None) -> IndexArray:
        """Return each case's unit number from 0; the cases of a unit share a fold."""
        duplicates = np.unique(_to_float32(self.values), axis=0, return_inverse=True)[1]
        if duplicates.max(initial=0) + 1 < _MIN_DISTINCT_INPUTS:
            table = _to_float32(np.column_stack([self.values, self.targets]))
            duplicates = np.unique(table, axis=0, return_inverse=True)[1]
        links = [duplicates, encode_keys(self.groups), encode_keys(self.times)]
        if case_groups is not None:
            links.append(case_groups[self.rows])
        return join_groups(*links)

    def assign_folds(self, units: IndexArray, seed: int) -> IndexArray:
        """Return each case's fold: contiguous in time if times are declared, else random."""
        times = self.times
        if np.isnan(times).all():
            times = np.random.default_rng(seed).random(units.max() + 1)[units]
        return assign_time_folds(units, times, FOLD_COUNT)[units]


def assign_time_folds(units: IndexArray, times: Floats, folds: int) -> IndexArray:
    """Return each unit's fold, with about equal counts, in the order of their earliest `times`."""
    count = int(units.max()) + 1
    firsts = np.full(count, np.inf)
    np.fmin.at(firsts, units, times)
    return firsts.argsort(kind="stable").argsort() * min(folds, count) // count


def _to_float32(table: Floats) -> Floats:
    """Round to float32, which drops machine-dependent digits; NaN becomes infinity."""
    with np.errstate(over="ignore"):
        rounded = np.where(np.isnan(table), np.inf, table + 0.0).astype(np.float32)
    return rounded.astype("<f8")


def _find_firsts(keys: Floats) -> IndexArray:
    """Return, for each row, the first row with the same key. NaN equals no other key."""
    _keys, firsts, inverse = np.unique(
        keys, return_index=True, return_inverse=True, equal_nan=False
    )
    return firsts[inverse]
