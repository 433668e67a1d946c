"""Relative motion, against sampling and worked examples."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from casuist.toolkits.navigation.geometry import Approach, from_polar, get_direction, get_offset

angles, speeds = st.floats(0, 360), st.floats(1, 25)


def create_approach(bearing, distance, course, speed, own_course=0, own_speed=10):
    return Approach(
        from_polar(bearing, distance), from_polar(course, speed), from_polar(own_course, own_speed)
    )


@given(st.tuples(angles, st.floats(0.6, 12), angles, speeds, angles, speeds))
def test_the_closest_approach_is_the_least_sampled_range(motion):
    seen = create_approach(*motion)
    minutes = np.linspace(0, max(2 * seen.cpa_time, 1), 4001)
    ranges = np.abs(seen.position + (seen.velocity - seen.own_velocity) * minutes / 60)
    assert abs(seen.cpa_distance) == pytest.approx(ranges.min(), abs=1e-6)
    if abs(ranges.min() - 0.5) > 1e-3:
        first = minutes[ranges <= 0.5].min(initial=np.inf)
        entry = np.nan_to_num(seen.time_to_range(0.5), nan=np.inf)
        assert entry == pytest.approx(first, abs=minutes[1])


def test_the_sign_says_which_way_her_bearing_draws():
    assert create_approach(10, 5, 180, 10).cpa_distance == pytest.approx(5 * np.sin(np.radians(10)))
    assert create_approach(350, 5, 180, 10).cpa_distance == pytest.approx(
        -5 * np.sin(np.radians(10))
    )


def test_a_bow_is_crossed_ahead_or_astern():
    # She is 3 NM north and 4 NM east, and runs west while own ship makes the 3 NM.
    bearing = np.degrees(np.arctan2(4, 3))
    assert create_approach(bearing, 5, 270, 10).bow_crossing_range == pytest.approx(1)
    assert create_approach(bearing, 5, 270, 20).bow_crossing_range == pytest.approx(-2)
    assert create_approach(bearing, 5, 270, 10).bow_crossing_time == pytest.approx(18)


@pytest.mark.parametrize(
    ("motion", "cpa_time", "distance"),
    [
        pytest.param((90, 2, 0, 10), 0, 2, id="no relative motion"),
        pytest.param((180, 2, 180, 10), -6, 2, id="opening"),
        pytest.param((0, 0, 90, 10), 0, 0, id="no range"),
        pytest.param((0, 2, 123, 0), 12, 0, id="she is stopped"),
        pytest.param((90, 2, 0, 0, 0, 0), 0, 2, id="both are stopped"),
        pytest.param((0, 2, 180, 10), 6, 0, id="on one line"),
    ],
)
def test_degenerate_approaches_have_a_closest_point_and_no_crossing(motion, cpa_time, distance):
    seen = create_approach(*motion)
    assert (seen.cpa_time, abs(seen.cpa_distance)) == pytest.approx((cpa_time, distance), abs=1e-9)
    assert np.isnan(seen.bow_crossing_range)


def test_a_ship_inside_the_limit_has_no_time_left():
    assert create_approach(90, 0.3, 0, 10).time_to_range(0.5) == 0


def test_positions_are_projected_across_the_date_line():
    line = get_offset(60.0, -179.95, 60.0, 179.95)
    assert (abs(line), get_direction(line)) == pytest.approx((0.1 * 55_800 / 1852, 90), rel=1e-4)
    assert abs(get_offset(45.5, 0.0, 44.5, 0.0)) == pytest.approx(111_132 / 1852, rel=1e-4)
