"""The share of treated records among the nearest records of an inventory.

This is positive-unlabelled learning: a record without a case may be due all the same. The share is
therefore proportional to the probability of being due, and underestimates it.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from casuist.case_base.training_snapshot import TrainingSnapshot
from casuist.i18n import Label
from casuist.retrieval.index import Index, Method
from casuist.retrieval.tuning.parameters import (
    FixedParameters,
    LearnedParameters,
    resolve_parameters,
)
from casuist.storage.caching import cached_property
from casuist.storage.documents import Schema
from casuist.vocabulary.attributes import Attribute, Kind, Vocabulary
from casuist.vocabulary.columns import Column, Facts, Floats, IndexArray, Mask

TREATED_SHARE = Attribute(
    name="treated_share", label=Label("treated share", "已作业比例"), kind=Kind.NUMBER
)
_IS_TREATED = Attribute(name="(treated)", kind=Kind.YES_NO)
_MAX_NEIGHBOURS = 100
_THRESHOLD_SAMPLE_SIZE = 1000
"""The number of treated records from which the threshold is estimated."""
_MIN_THRESHOLD = 0.01
"""Keeps a share of 0 from advising an action where treated records have no treated neighbours."""


class InventoryParameters(Schema):
    """The `inventory` section of learned.yaml."""

    similarity: LearnedParameters
    threshold: float
    record_count: int

    def convert_units(self, training: TrainingSnapshot, vocabulary: Vocabulary) -> Self:
        """Return these parameters in the current units of the attributes."""
        (similarity,) = training.convert_tunings({"": self.similarity}, vocabulary).values()
        return self.model_copy(update={"similarity": similarity})


@dataclass(frozen=True, eq=False)
class TreatedShareEstimator:
    records: Facts
    """The compared columns of the inventory's records, and of treated cases that it lacks."""
    is_treated: Mask
    attributes: Sequence[Attribute]
    fixed: FixedParameters
    no_action: Sequence[str]
    """The outcomes that mean no action. The first is advised below the threshold."""
    parameters: InventoryParameters | None = None
    method: Method = "auto"

    @cached_property
    def index(self) -> Index:
        learned = self.parameters.similarity if self.parameters else None
        similarity, _voting = resolve_parameters(self.attributes, self.records, self.fixed, learned)
        return Index(similarity, self.records, method=self.method)

    @property
    def threshold(self) -> float:
        """The least share at which an action is advised."""
        return self.parameters.threshold if self.parameters else self._estimated_threshold

    def compute_shares(
        self, queries: Facts, groups: tuple[IndexArray, IndexArray] | None = None
    ) -> Floats:
        """Return the similarity-weighted share for each query; NaN if no record is similar."""
        shares = np.full(queries.size, np.nan)
        k = min(math.isqrt(self.records.size) + 1, _MAX_NEIGHBOURS)
        for rows, matches in self.index.nearest_in_blocks(queries, k, groups=groups):
            total = np.bincount(matches.rows, matches.similarity, matches.size)
            weights = matches.similarity * self.is_treated[matches.cases]
            treated = np.bincount(matches.rows, weights, matches.size)
            np.divide(treated, total, out=shares[rows], where=total > 0)
        return shares.round(9)

    def learn_parameters(self, progress: Callable[[float], None] | None) -> InventoryParameters:
        """Learn the threshold, and a similarity that predicts which records are treated."""
        from casuist.retrieval.tuning.method_selection import tune_parameters

        labels = Column(self.is_treated.astype(np.int32), _IS_TREATED.levels)
        facts = Facts(self.records.size, {**self.records.columns, _IS_TREATED.name: labels})
        similarity = tune_parameters(
            facts, self.attributes, _IS_TREATED, self.fixed, method="fitted", progress=progress
        )
        draft = InventoryParameters(similarity=similarity, threshold=0, record_count=facts.size)
        threshold = replace(self, parameters=draft)._estimated_threshold
        return draft.model_copy(update={"threshold": threshold})

    @cached_property
    def _estimated_threshold(self) -> float:
        """Half the mean leave-one-out share of treated records, as in Elkan and Noto (2008).

        That mean estimates how often a due record is treated, so at half of it a record is as
        likely to be due as not.
        """
        rows = np.flatnonzero(self.is_treated)
        rows = rows[:: math.ceil(len(rows) / _THRESHOLD_SAMPLE_SIZE) or 1]
        shares = self.compute_shares(self.records.take(rows), (rows, np.arange(self.records.size)))
        shares = shares[~np.isnan(shares)]
        return max(float(shares.mean()) / 2 if len(shares) else 0.0, _MIN_THRESHOLD)
