"""Decide whether a numeric column holds compass directions, which wrap at 360 degrees."""

import re

from casuist.vocabulary.columns import Floats
from casuist.vocabulary.units import comparable

_SUFFIX = re.compile(r"(?:(?:^| )(?:deg|degrees?|angle|true|magnetic|mean|avg)| ?\d+)+$")
_DEGREES = re.compile(r"\bdeg(?:rees?)?$")
_UNAMBIGUOUS_HEADER = re.compile(
    r"(?:\bazimuth|^(?:(?:slope|terrain|site|plot|stand|mean) )?aspect"
    r"|\b(?:wind|wave|swell|current|flow|dip|compass|true|magnetic) "
    r"(?:dir|direction|bearing|heading|course)"
    r"|方位角?|[坡风航流浪艏]向角?|方向角)$"
)
_DIRECTION_WORD = re.compile(r"(?:\b(?:aspect|bearing|heading|direction|course)|方向)$")
_MAX_GAP_DEGREES = 60


def is_angle(header_words: str, unit: str, numbers: Floats) -> bool:
    """Return whether the header's last noun names a direction, and `numbers` agree.

    A noun with other meanings, such as "bearing", also needs a unit of degrees, or must be the
    whole header over values that approach north from both sides.
    """
    low, high = numbers.min(), numbers.max()
    if low < 0 or not 180 < high <= 360 or (unit and not comparable(unit, "°")):
        return False
    name = _SUFFIX.sub("", header_words)
    if _UNAMBIGUOUS_HEADER.search(name):
        return True
    if unit or _DEGREES.search(header_words):
        return bool(_DIRECTION_WORD.search(name)) and "temp" not in name
    return bool(_DIRECTION_WORD.fullmatch(name) and low + 360 - high <= _MAX_GAP_DEGREES)
