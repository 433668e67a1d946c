"""The parameters for cases that each have their own outcome, as at a help desk.

A held-out case of that kind cannot be decided correctly, so there is nothing to learn from it.
"""

from collections.abc import Sequence

import numpy as np

from casuist.retrieval.tuning.sample import Sample
from casuist.vocabulary.attributes import Attribute, Kind

_MAX_SHARED_FRACTION = 0.5
_TEXT_WEIGHT_RATIO = 3
"""Free text states the problem, so it weighs this many times as much as all other attributes."""


def has_unique_outcomes(sample: Sample) -> bool:
    """Return whether most cases have an outcome that no case outside their unit has."""
    if sample.numeric:
        return False
    pairs = np.unique(sample.classes.astype(np.int64) * sample.size + sample.units)
    is_shared = np.bincount(pairs // sample.size)[sample.classes] > 1
    is_varied = len(np.unique(sample.classes)) > sample.size / 4
    return bool(is_varied and is_shared.mean() < _MAX_SHARED_FRACTION)


def weight_text_first(attributes: Sequence[Attribute]) -> dict[str, float]:
    """Return a weight for each attribute, which is 1 unless it is free text."""
    names = [attribute.name for attribute in attributes if attribute.kind is Kind.TEXT]
    total = _TEXT_WEIGHT_RATIO * (len(attributes) - len(names))
    text_weights = {name: round(max(total / len(names), 1.0), 2) for name in names}
    return {attribute.name: text_weights.get(attribute.name, 1.0) for attribute in attributes}
