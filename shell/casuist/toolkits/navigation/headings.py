"""Detection of headings and courses that are placeholders, or that contradict a ship's motion."""

import numpy as np

from casuist.toolkits.navigation.ais_reports import (
    COURSE,
    HEADING,
    LATITUDE,
    LONGITUDE,
    SPEED,
    TIME,
)
from casuist.toolkits.navigation.geometry import get_direction, get_offset
from casuist.toolkits.navigation.statuses import MIN_MOVING_SPEED, MIN_UNDERWAY_SPEED
from casuist.vocabulary.columns import Floats, Mask

_MAX_DRIFT_ANGLE, _MIN_CONFLICT_SPEED = 45.0, 5.0
"""From this speed (kn), wind and current do not explain more degrees between heading and course."""
_MAX_CONSTANT_ZERO_ERROR, _MAX_ANGLE_ERROR = 10.0, 20.0
_HALF_WINDOW_SECONDS, _MIN_DISPLACEMENT_NM = 30, 0.005


def is_heading_implausible(headings: Floats, courses: Floats, speeds: Floats) -> Mask:
    """Test single reports. Exporters write 0 for "not available", so 0 has a lower tolerance."""
    errors = _get_angle_between(headings, courses)
    is_placeholder = (headings == 0) & (errors > _MAX_ANGLE_ERROR) & (speeds >= MIN_MOVING_SPEED)
    is_conflict = (errors > _MAX_DRIFT_ANGLE) & (speeds >= _MIN_CONFLICT_SPEED)
    return np.asarray(is_placeholder | is_conflict)


def find_invalid_directions(track: Floats) -> tuple[Mask, Mask]:
    """Return masks of the invalid headings and the invalid courses in one ship's sorted reports."""
    headings, courses, speeds = track[:, HEADING], track[:, COURSE], track[:, SPEED]
    has_heading = ~np.isnan(headings)
    if not has_heading.any():
        return has_heading, has_heading
    # Where the two conflict, the direction between successive positions shows which is wrong.
    directions = _get_track_directions(track)
    heading_error = _get_angle_between(directions, headings)
    course_error = _get_angle_between(directions, courses)
    supports_heading = np.where(np.isnan(directions), courses == 0, heading_error < course_error)
    is_course_invalid = supports_heading & is_heading_implausible(courses, headings, speeds)
    is_course_invalid &= speeds >= MIN_UNDERWAY_SPEED
    courses = np.where(np.isnan(courses) | is_course_invalid, directions, courses)
    is_heading_invalid = is_heading_implausible(headings, courses, speeds) & ~is_course_invalid
    if np.ptp(headings[has_heading]) == 0:
        underway_courses = courses[has_heading & (speeds >= MIN_UNDERWAY_SPEED)]
        errors = np.nan_to_num(_get_angle_between(underway_courses, headings[has_heading][:1]))
        is_placeholder = np.nanmax(headings) == 0 and (
            is_heading_invalid.any() or (errors > _MAX_CONSTANT_ZERO_ERROR).any()
        )
        is_stuck = len(errors) > 1 and np.ptp(errors) > _MAX_ANGLE_ERROR
        if is_placeholder or is_stuck:
            return has_heading, np.zeros_like(has_heading)
    return is_heading_invalid, is_course_invalid


def _get_angle_between(first: Floats, second: Floats) -> Floats:
    return np.abs((first - second + 180) % 360 - 180)


def _get_track_directions(track: Floats) -> Floats:
    """Return the direction of travel around each report, or NaN where the ship hardly moves."""
    times = track[:, TIME]
    coordinates = track[:, LATITUDE], np.unwrap(track[:, LONGITUDE], period=360)
    start, end = (
        [np.interp(times + shift, times, values) for values in coordinates]
        for shift in (-_HALF_WINDOW_SECONDS, _HALF_WINDOW_SECONDS)
    )
    displacements = get_offset(*end, *start)
    is_moving = np.abs(displacements) >= _MIN_DISPLACEMENT_NM
    return np.where(is_moving, get_direction(displacements), np.nan)
