"""Distances that depend only on the difference between two numbers."""

import math
from typing import Any, NamedTuple

import numpy as np

from casuist.storage.caching import cached_property
from casuist.vocabulary.columns import Floats, IndexArray

RAMP, STEP, DECAY, CIRCLE = range(4)

RELATIVE_ERROR = 4e-15
"""The relative floating-point error in a difference of two decimal inputs."""
MAX_EXPONENT = 36.0
"""Beyond this exponent, an exponential decay is below the precision of a float64 distance."""


class Curve(NamedTuple):
    """Local distance as a function of the case value minus the query value."""

    shape: int
    below: float = 1.0
    """The slope where the case's number is the smaller."""
    above: float = 1.0
    width: float = 0.0
    """The margin of a STEP curve, or the period of a CIRCLE curve."""

    @property
    def reach(self) -> float:
        """The difference beyond which the similarity is negligible."""
        if self.shape == STEP:
            return self.width
        return (5 if self.shape == DECAY else 1) / min(self.below, self.above)


def compute_distance(
    query: Any, case: Any, shape: int, below: float, above: float, width: float
) -> Any:
    """Return the distance in [0, 1], for NumPy arrays or for scalars in the Numba kernel.

    It uses only operations that IEEE 754 specifies exactly, so that both give identical bits.
    """
    difference = case - query
    if shape == STEP:
        return (np.abs(difference) > width + RELATIVE_ERROR * (np.abs(query) + width)) * 1.0
    if shape == CIRCLE:
        difference = np.minimum(np.abs(difference), width - np.abs(difference))
    scaled = np.maximum(difference * above, difference * -below)
    if shape != DECAY:
        return np.minimum(scaled, 1.0)
    # Libraries differ in the last bit of exp, so use its Taylor series at x / 1024, ** 1024.
    small = np.minimum(scaled, MAX_EXPONENT) / 1024
    decay = 1 - small * (1 - small * (1 / 2 - small * (1 / 6 - small / 24)))
    for _squaring in range(10):
        decay = decay * decay
    return 1 - decay


class ValueDistribution:
    """The sorted known values of the cases, for computing mean distances from prefix sums."""

    def __init__(self, curve: Curve, numbers: Floats) -> None:
        self._curve = curve
        self._numbers = np.sort(numbers)

    def average_distance(self, query: Floats) -> Floats:
        """Return each query's mean distance to the cases; 1 if no case has a value."""
        if not len(self._numbers):
            return np.ones(len(query))
        shape, _below, _above, width = self._curve
        if shape == STEP:
            margin = width + RELATIVE_ERROR * (np.abs(query) + width)
            total = (
                self._count_up_to(query + margin) - self._numbers.searchsorted(query - margin)
            ) * 1.0
        elif shape == DECAY:
            total = self._sum_decay(query)
        elif shape == CIRCLE:
            total = sum((self._sum_ramp(query + shift) for shift in (-width, 0, width)), 0 * query)
        else:
            total = self._sum_ramp(query)
        return np.clip(1 - total / len(self._numbers), 0, 1)

    def _count_up_to(self, up_to: Floats) -> IndexArray:
        return self._numbers.searchsorted(up_to, side="right")

    @property
    def _median(self) -> float:
        return float(self._numbers[len(self._numbers) // 2])

    @cached_property
    def _sums(self) -> Floats:
        # Accumulated outwards from the median, so that an outlier affects only its own sum.
        lower, upper = np.split(self._numbers - self._median, [len(self._numbers) // 2])
        return np.concatenate([-lower[::-1].cumsum()[::-1], [0], upper.cumsum()])

    def _sum_ramp(self, query: Floats) -> Floats:
        below, above, sums = self._curve.below, self._curve.above, self._sums
        first, last = (
            self._numbers.searchsorted(query - 1 / below),
            self._count_up_to(query + 1 / above),
        )
        middle, centred = self._count_up_to(query), query - self._median
        deficit = centred * (middle - first) - (sums[middle] - sums[first])
        excess = (sums[last] - sums[middle]) - centred * (last - middle)
        return (last - first) - deficit * below - excess * above

    @cached_property
    def _log_sums(self) -> tuple[Floats, Floats]:
        exponents = (self._numbers - self._median) * self._curve.above
        rising = np.logaddexp.accumulate(np.append(-math.inf, exponents))
        falling = np.logaddexp.accumulate(np.append(-math.inf, -exponents[::-1]))
        return rising, falling[::-1]

    def _sum_decay(self, query: Floats) -> Floats:
        rising, falling = self._log_sums
        middle, exponents = self._count_up_to(query), (query - self._median) * self._curve.above
        return np.exp(rising[middle] - exponents) + np.exp(falling[middle] + exponents)
