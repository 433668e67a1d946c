"""Geometry functions for rule files.

Those of an approach take the target's true bearing, range, course and speed, and then own course
and speed.
"""

from collections.abc import Callable

from casuist import Kind
from casuist.rules.functions.declaration import DEGREES, Function, Slot
from casuist.toolkits.navigation.geometry import Approach, from_polar, to_signed_angle
from casuist.vocabulary.columns import Column, Floats

_ANGLE, _MILES, _KNOTS = Slot(Kind.ANGLE, "°"), Slot(unit="NM"), Slot(unit="kn")
_MINUTES = Slot(unit="min")


def _create_function(measure: Callable[..., Floats], result: Slot, *extra_slots: Slot) -> Function:
    def compute(*columns: Column) -> Column:
        numbers = [column.data for column in columns]
        vectors = (from_polar(*numbers[start : start + 2]) for start in (0, 2, 4))
        return Column(measure(Approach(*vectors), *numbers[6:]))

    return Function(compute, (_ANGLE, _MILES, _ANGLE, _KNOTS, _ANGLE, _KNOTS, *extra_slots), result)


def _compute_relative_bearing(bearing: Column, heading: Column) -> Column:
    return Column(to_signed_angle(bearing.data - heading.data))


relative_bearing = Function(_compute_relative_bearing, (_ANGLE, _ANGLE), DEGREES)
cpa_distance = _create_function(lambda approach: approach.cpa_distance, _MILES)
cpa_time = _create_function(lambda approach: approach.cpa_time, _MINUTES)
bow_crossing_range = _create_function(lambda approach: approach.bow_crossing_range, _MILES)
bow_crossing_time = _create_function(lambda approach: approach.bow_crossing_time, _MINUTES)
time_to_range = _create_function(Approach.time_to_range, _MINUTES, _MILES)
