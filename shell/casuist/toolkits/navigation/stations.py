"""Classification of AIS stations: vessels, distress beacons, aircraft, base stations and buoys."""

import re
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from casuist.frontend import _
from casuist.toolkits.navigation.ais_reports import MMSI, SPEED, STATION_TYPE, STATUS
from casuist.toolkits.navigation.statuses import DISTRESS_BEACON_STATUS, MIN_UNDERWAY_SPEED
from casuist.vocabulary.columns import Floats, Mask


class StationType(IntEnum):
    VESSEL = 0
    BASE_STATION = 1
    AID_TO_NAVIGATION = 2
    RESCUE_AIRCRAFT = 3
    DISTRESS_BEACON = 4

    @property
    def label(self) -> str:
        return (
            _("vessel"),
            _("base station"),
            _("buoy or other aid to navigation"),
            _("rescue aircraft"),
            _("distress beacon"),
        )[self]


STATION_TYPE_BY_MESSAGE = {
    4: StationType.BASE_STATION,
    9: StationType.RESCUE_AIRCRAFT,
    21: StationType.AID_TO_NAVIGATION,
}
_PATTERNS = {
    StationType.BASE_STATION: r"base ?station|基站|岸台",
    StationType.AID_TO_NAVIGATION: r"\baton\b|aid.? to nav|航标",
    StationType.RESCUE_AIRCRAFT: r"airborne|aircraft|飞机",
    StationType.DISTRESS_BEACON: r"sart|rescue transponder|overboard|\bmob\b|pirb|示位标",
}
_MIN_COUNTRY_CODE, _MAX_COUNTRY_CODE = 201, 775


def parse_station_type(text: str) -> StationType:
    """Parse a cell of a column such as the Danish `Type of mobile`."""
    matches = (key for key, pattern in _PATTERNS.items() if re.search(pattern, text.lower()))
    return next(matches, StationType.VESSEL)


def classify_stations(reports: Floats) -> Floats:
    """Return each report's station type: the declared one, else by MMSI (ITU-R M.585) or status."""
    mmsis = reports[:, MMSI].astype(np.int64)
    prefixes = mmsis // 10**6
    # A station that is under way is a vessel with a misconfigured MMSI or status.
    is_slow = ~(reports[:, SPEED] >= MIN_UNDERWAY_SPEED)
    is_buoy = _is_country_code(mmsis // 10**4 - 99_000) | (prefixes == 979)
    rules: list[tuple[Mask, Floats | StationType]] = [
        (reports[:, STATION_TYPE] > 0, reports[:, STATION_TYPE]),
        (np.isin(prefixes, (970, 972, 974)), StationType.DISTRESS_BEACON),
        (_is_country_code(mmsis // 1000 - 111_000), StationType.RESCUE_AIRCRAFT),
        (is_slow & (reports[:, STATUS] == DISTRESS_BEACON_STATUS), StationType.DISTRESS_BEACON),
        (is_slow & _is_country_code(mmsis // 10**4), StationType.BASE_STATION),
        (is_slow & is_buoy, StationType.AID_TO_NAVIGATION),
    ]
    return np.select([mask for mask, _type in rules], [value for _mask, value in rules], 0.0)


def _is_country_code(numbers: NDArray[np.int64]) -> Mask:
    return (numbers >= _MIN_COUNTRY_CODE) & (numbers <= _MAX_COUNTRY_CODE)
