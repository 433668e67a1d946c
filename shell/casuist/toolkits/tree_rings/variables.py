"""Climate variables, with their spellings, units and missing-value codes."""

import math
import re
from dataclasses import dataclass

import numpy as np

from casuist import Attribute, Kind, Place
from casuist.frontend import Label, _, create_error
from casuist.plugin_api import NameIndex, Term, Value, comparable, convert, same_unit
from casuist.vocabulary.columns import Floats, Mask

_ENGLISH = "January February March April May June July August September October November December"
_CHINESE = "一 二 三 四 五 六 七 八 九 十 十一 十二"
MONTHS = tuple(name[:3].lower() for name in _ENGLISH.split())

YEAR = Attribute(
    name="year",
    kind=Kind.NUMBER,
    unit="a",
    minimum=-9999,
    maximum=9999,
    aliases=("yr", "年", "年份"),
)
MONTH = Attribute(
    name="month",
    kind=Kind.CATEGORY,
    aliases=("mon", "mo", "月", "月份"),
    values=tuple(
        Value(
            name=str(n), aliases=(word, word[:3], word[:4], f"{n}月", f"{n:02}月", f"{chinese}月")
        )
        for n, word, chinese in zip(range(1, 13), _ENGLISH.split(), _CHINESE.split(), strict=True)
    ),
)

_MISSING = (-99, -99.9, -99.99, -999, -999.9, -9999, 9999, 32744, 32766, 999998, 999999)
_MISSING_AMOUNT = -9.99
"""Also an ordinary winter temperature."""
_TRACE = (32700, 999990)
_TENTHS = re.compile(r"0\.1\s*(.*)")
_MIN_MONTH_COUNT = 12


@dataclass(frozen=True, kw_only=True)
class Variable(Term):
    unit: str = ""
    low: float = -math.inf
    high: float = math.inf
    other_units: str = ""
    usual_peak: tuple[float, float] = (-math.inf, math.inf)
    """Where the largest month of a record lies, if the record is in `unit`."""

    def find_special_values(self, values: Floats) -> tuple[Mask, Mask]:
        """Return masks of the missing-value codes and of the codes for a trace amount."""
        is_amount = self.low == 0
        is_missing = np.isin(values, _MISSING) | (is_amount & (values == _MISSING_AMOUNT))
        return is_missing, is_amount & np.isin(values, _TRACE)

    def convert_values(self, values: Floats, unit: str, location: Place | None) -> Floats:
        """Replace special codes and convert from `unit`, which may be a tenth: `0.1 mm`."""
        is_missing, is_trace = self.find_special_values(values)
        values = np.select([is_missing, is_trace], [np.nan, 0], values)
        if tenths := _TENTHS.fullmatch(unit):
            values, unit = values / 10, tenths[1]
        if unit and self.unit:
            if not comparable(unit, self.unit):
                raise create_error(
                    _("{name} cannot be in {unit}", name=self.title, unit=unit), location
                )
            values = convert(values, unit, self.unit)
        return values.round(4)

    def is_other_unit(self, unit: str) -> bool:
        return bool(unit and self.unit) and not same_unit(unit, self.unit)

    def may_have_other_unit(self, values: Floats, is_mixed: bool) -> bool:
        """Return whether `values`, though valid in the standard unit, may be in another."""
        known = values[~np.isnan(values)]
        if is_mixed and self.unit not in ("", "%"):
            return True
        low, high = self.usual_peak
        return len(known) >= _MIN_MONTH_COUNT and not low <= known.max() <= high


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


VARIABLES = (
    Variable(
        name="temp",
        label=Label("temperature", "气温"),
        aliases=_words("tmp tavg tmean tem tem_avg mean_temperature 平均气温 月平均气温 温度"),
        unit="degC",
        low=-75,
        high=45,
        other_units="degF, 0.1degC",
    ),
    Variable(
        name="rain",
        label=Label("precipitation", "降水量"),
        aliases=_words("pre pcp prcp prec precip ppt rainfall pre_time_2020 降水 降雨量 月降水量"),
        unit="mm",
        low=0,
        high=9500,
        other_units="inch, 0.1mm",
        usual_peak=(30, 1000),
    ),
    Variable(
        name="sun",
        label=Label("sunshine", "日照百分率"),
        aliases=_words("sunshine_percentage ssp 月日照百分率"),
        unit="%",
        low=0,
        high=100,
        other_units="fraction",
        usual_peak=(1.5, 100),
    ),
    Variable(
        name="cloud",
        label=Label("cloud cover", "云量"),
        aliases=("cld",),
        unit="%",
        low=0,
        high=100,
        other_units="fraction",
        usual_peak=(10.5, 100),
    ),
    Variable(
        name="ground",
        label=Label("ground temperature", "地面温度"),
        aliases=_words("gst gst_avg 平均地面温度 地表温度 地温"),
        unit="degC",
        low=-75,
        high=60,
        other_units="degF, 0.1degC",
    ),
)
_NAMES = NameIndex((variable, variable.spellings) for variable in VARIABLES)


def resolve_variable(name: str) -> Variable:
    """Return the known variable `name`, or else a new one with no unit or limits."""
    return _NAMES.get(name) or Variable(name=name)
