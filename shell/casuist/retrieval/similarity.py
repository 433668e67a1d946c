"""The global similarity: the compared attributes, their measures and their weights."""

import math
from dataclasses import dataclass
from typing import Literal

from casuist.retrieval.measures import Measure, check_measure
from casuist.vocabulary.attributes import Attribute


@dataclass(frozen=True)
class Criterion:
    """An attribute with its measure and weight. Only the ratios between weights matter."""

    attribute: Attribute
    measure: Measure
    weight: float = 1.0

    def __post_init__(self) -> None:
        if not 0 <= self.weight < math.inf:
            raise ValueError(f"a weight must be 0 or more, not {self.weight}")
        if self.attribute.kind not in self.measure.valid_kinds:
            raise ValueError(*check_measure(self.attribute, self.measure))


@dataclass(frozen=True)
class Similarity:
    """1 minus the weighted mean, or weighted root mean square, of the local distances."""

    criteria: tuple[Criterion, ...]
    aggregation: Literal["mean", "euclidean"] = "mean"
    sub_library: tuple[Attribute, ...] = ()
    """A case is compared only if it has the query's value for each of these that is known."""
