"""The probability distribution of one decision's final outcome."""

from dataclasses import dataclass, replace

import numpy as np

from casuist.consultation.evidence import cluster_numbers
from casuist.consultation.questions import Prospect
from casuist.explanation.explaining import create_fact
from casuist.storage.caching import cached_property
from casuist.vocabulary.attributes import Attribute
from casuist.vocabulary.columns import Column, Floats, IndexArray
from casuist.vocabulary.display import format_value

_MIN_SHOWN_PROBABILITY = 0.005


@dataclass(frozen=True, eq=False)
class OutcomeDistribution:
    attribute: Attribute
    outcomes: Column
    """The sampled final outcomes. An unknown value means no decision."""
    weights: Floats

    @cached_property
    def probabilities(self) -> dict[object, float]:
        """The probability of each outcome; empty for a numeric decision."""
        if (levels := self.outcomes.levels) is None:
            return {}
        sums = np.bincount(self.outcomes.data + 1, self.weights, len(levels) + 1)[1:]
        return {level: float(total) for level, total in zip(levels, sums, strict=True) if total}

    @cached_property
    def prospects(self) -> tuple[Prospect, ...]:
        prospects = [
            Prospect(create_fact(self.attribute, each), p) for each, p in self.probabilities.items()
        ]
        if self.outcomes.levels is None and self.outcomes.known.any():
            rows = np.flatnonzero(self.outcomes.known)
            groups = cluster_numbers(self.outcomes.data[rows])
            prospects = [
                self._summarize_cluster(rows[groups == group]) for group in np.unique(groups)
            ]
        likely = (each for each in prospects if each.chance >= _MIN_SHOWN_PROBABILITY)
        return tuple(sorted(likely, key=lambda each: -each.chance))

    def is_typical(self, advised: object) -> bool:
        """Return whether `advised` is the mode or, for a number, in the interquartile range."""
        if isinstance(advised, float):
            numbers = self.outcomes.data
            tails = self.weights[numbers < advised].sum(), self.weights[numbers > advised].sum()
            return bool(max(tails) <= 0.75)
        return (
            self.probabilities.get(advised, -1)
            >= max(self.probabilities.values(), default=0) - 1e-9
        )

    def _summarize_cluster(self, rows: IndexArray) -> Prospect:
        numbers = np.sort(self.outcomes.data[rows])
        ends = dict.fromkeys(
            format_value(self.attribute, float(end), 3) for end in numbers[[0, -1]]
        )
        typical = create_fact(self.attribute, float(numbers[len(numbers) // 2]))
        return Prospect(replace(typical, text=" ~ ".join(ends)), float(self.weights[rows].sum()))
