"""The navigational status of AIS, as the kind and state of a vessel under Rule 3."""

import re

UNDEFINED = 15
DISTRESS_BEACON_STATUS = 14
STATIONARY_STATUSES = (1, 5, 6)
MIN_MOVING_SPEED, MIN_UNDERWAY_SPEED = 0.5, 3.0
"""Knots. From the first, a course is meaningful; from the second, a ship is not just drifting."""

_POWER = ("power", "underway")
_STATUSES = {
    0: (_POWER, "engine|机动船|发动机|^在航$|^underway$"),
    1: (("power", "at_anchor"), "anchor|锚"),
    2: (("not_under_command", "underway"), "notundercommand|失控"),
    3: (("restricted_manoeuvre", "underway"), "restricted|操[纵作].*受限"),
    4: (("constrained_by_draught", "underway"), "constrained|吃水"),
    5: (("power", "moored"), "moored|系泊|靠泊"),
    6: (("power", "aground"), "aground|搁浅"),
    7: (("fishing", "underway"), "fishing|捕[鱼捞]"),
    8: (("sailing", "underway"), "sailing|帆"),
    DISTRESS_BEACON_STATUS: (_POWER, "sart|epirb"),
    UNDEFINED: (_POWER, "undefined|notdefined|unknown|reserved|towing|pushing|未定义|未知|^$"),
}


def parse_status_code(status: str | float | None) -> int | None:
    """Parse a status from its number, or from the words that schemas and exports use.

    >>> parse_status_code("Engaged in fishing"), parse_status_code("5.0")
    (7, 5)
    >>> parse_status_code("flying")
    """
    text = "" if status is None else str(status).strip().lower()
    if number := re.fullmatch(r"(\d{1,2})(?:[.,]0*)?", text):
        return int(number[1]) if int(number[1]) <= UNDEFINED else None
    letters = re.sub(r"[\s_-]", "", text)
    return next((code for code, (_, words) in _STATUSES.items() if re.search(words, letters)), None)


def parse_vessel_status(status: str | float | None) -> tuple[str, str] | None:
    """Return the vessel type and state, which default to power-driven and underway."""
    code = parse_status_code(status)
    return None if code is None else _STATUSES.get(code, _STATUSES[UNDEFINED])[0]
