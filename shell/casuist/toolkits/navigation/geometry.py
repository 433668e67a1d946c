"""Relative motion on a plane, in nautical miles, knots, minutes and degrees clockwise from north.

A position or a velocity is a complex number, north + i·east, so that its angle is a bearing.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from casuist.vocabulary.columns import Floats

Vectors: TypeAlias = NDArray[np.complex128]

_NEGLIGIBLE = 1e-9
_EQUATORIAL_RADIUS = 6_378_137 / 1852
_ECCENTRICITY_SQUARED = 0.00669437999014


def from_polar(direction: ArrayLike, length: ArrayLike = 1.0) -> Vectors:
    return np.asarray(np.asarray(length) * np.exp(1j * np.radians(direction)))


def get_direction(vectors: ArrayLike) -> Floats:
    """Return the directions of `vectors`, in [0, 360)."""
    return np.asarray(np.round(np.degrees(np.angle(np.asarray(vectors))), 10) % 360)


def to_signed_angle(angle: ArrayLike) -> Floats:
    """Return `angle` in (-180, 180], positive to starboard.

    >>> to_signed_angle([350, 180, -180]).tolist()
    [-10.0, 180.0, 180.0]
    """
    return np.asarray(180 - (180 - np.asarray(angle, np.float64)) % 360)


def get_offset(latitude: Any, longitude: Any, from_latitude: Any, from_longitude: Any) -> Vectors:
    """Return a position relative to a nearby one, on the WGS 84 tangent plane at the midpoint."""
    middle = np.radians((latitude + from_latitude) / 2)
    flattening = 1 - _ECCENTRICITY_SQUARED * np.sin(middle) ** 2
    across = _EQUATORIAL_RADIUS / np.sqrt(flattening)
    north = np.radians(latitude - from_latitude) * across * (1 - _ECCENTRICITY_SQUARED) / flattening
    east = np.radians(to_signed_angle(longitude - from_longitude)) * across * np.cos(middle)
    return np.asarray(north + 1j * east)


@dataclass(frozen=True, eq=False)
class Approach:
    """Other ships as seen from own ship, while all keep course and speed."""

    position: Vectors
    velocity: Vectors
    own_velocity: Vectors

    @cached_property
    def _motion(self) -> Vectors:
        return self.velocity - self.own_velocity

    @cached_property
    def cpa_time(self) -> Floats:
        """Minutes to the closest approach: negative once the range opens, 0 if it is constant."""
        squared = np.abs(self._motion) ** 2
        return -60 * _divide_arrays((self.position * self._motion.conj()).real, squared, default=0)

    @cached_property
    def cpa_distance(self) -> Floats:
        """Positive if the bearing draws right, negative if left. After the CPA, the range."""
        nearest = np.abs(self.position + self._motion * np.maximum(self.cpa_time, 0) / 60)
        draws_left = (self._motion * self.position.conj()).imag < -_NEGLIGIBLE
        return np.where(draws_left, -nearest, nearest)

    def time_to_range(self, limit: Floats) -> Floats:
        """Return the minutes until the range is `limit`: 0 if inside it, NaN if never."""
        inside = limit**2 - self.cpa_distance**2
        run = 60 * _divide_arrays(np.sqrt(np.maximum(inside, 0)), np.abs(self._motion))
        ahead = np.where(inside > 0, self.cpa_time - run, np.nan)
        return np.where(np.abs(self.position) <= limit, 0, ahead)

    @cached_property
    def bow_crossing_time(self) -> Floats:
        """Minutes until own ship crosses the target's course line; NaN if never or stopped."""
        minutes = -60 * _divide_arrays(self._to_ship_axes(self.position).imag, self._lateral_speed)
        return np.where(minutes > _NEGLIGIBLE, minutes, np.nan)

    @cached_property
    def bow_crossing_range(self) -> Floats:
        """The distance ahead of the target at that crossing; negative if astern."""
        return -self._to_ship_axes(self.position + self._motion * self.bow_crossing_time / 60).real

    @cached_property
    def _lateral_speed(self) -> Floats:
        return self._to_ship_axes(self._motion).imag

    def _to_ship_axes(self, vectors: Vectors) -> Vectors:
        return vectors * self.velocity.conj() / np.maximum(np.abs(self.velocity), _NEGLIGIBLE)


def _divide_arrays(numerator: Floats, denominator: Floats, default: float = np.nan) -> Floats:
    negligible = np.abs(denominator) < _NEGLIGIBLE
    return np.where(negligible, default, numerator / np.where(negligible, 1, denominator))
