"""Units of measurement: which are the same, which are comparable, and how they convert."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction
from functools import cache, lru_cache
from math import pi
from typing import NamedTuple, overload

import numpy as np

from casuist.vocabulary.columns import Floats

# Area and volume are dimensions of their own, so that m3/ha never passes for a length.
_SIZES = {
    "length": {
        "1": "m metre meter 米 公尺",
        "1/1000": "mm millimetre millimeter 毫米",
        "1/100": "cm centimetre centimeter 厘米 公分",
        "1/10": "dm 分米",
        "1000": "km kilometre kilometer 千米 公里",
        "0.0254": "in inch inches 英寸",
        "0.3048": "ft foot feet 英尺",
        "1609.344": "mi mile 英里",
        "1852": "nmi NM 海里",
    },
    "area": {
        "1": "m2 sqm 平方米 平米",
        "1/10000": "cm2 平方厘米",
        "10000": "ha hm2 hectare 公顷",
        "2000/3": "mu 亩",
        "1000000": "km2 平方千米 平方公里",
        "0.09290304": "ft2",
        "4046.8564224": "ac acre 英亩",
    },
    "volume": {
        "1": "m3 立方米 立方 方",
        "1/1000": "l dm3 litre liter 升",
        "1/1000000": "ml cm3 毫升 立方厘米",
        "0.028316846592": "ft3",
    },
    "pressure": {
        "1": "Pa 帕",
        "100": "hPa mbar 百帕",
        "1000": "kPa 千帕",
        "100000": "bar 巴",
        "1000000": "MPa 兆帕",
        "133.322387415": "mmHg 毫米汞柱",
    },
    "energy": {
        "1": "J joule 焦耳",
        "1000": "kj 千焦",
        "1000000": "MJ 兆焦",
        "3600": "wh 瓦时",
        "3600000": "kwh 千瓦时",
    },
    "power": {"1": "W watt 瓦", "1000": "kw 千瓦", "1000000": "MW 兆瓦"},
    "mass": {
        "1": "kg kgs kilogram 千克 公斤",
        "1/1000": "g gram 克",
        "1/1000000": "mg 毫克",
        "1/1000000000": "μg ug 微克",
        "1/2": "斤 市斤",
        "1000": "t Mg tonne 吨",
        "0.45359237": "lb lbs pound 磅",
    },
    "time": {
        "1": "s sec second 秒",
        "60": "min minute 分钟",
        "3600": "h hr hrs hour 小时 时",
        "86400": "d day 天 日",
        "604800": "week 周",
        "2629800": "month 月 个月",
        "31557600": "a y yr yrs year 年 岁",
    },
    "share": {
        "1": "fraction ratio",
        "1/100": "% percent pct 百分比",
        "1/1000": "‰ permille",
        "1/1000000": "ppm",
    },
    "angle": {"1": "° deg degree 度", repr(180 / pi): "rad radian 弧度"},
    "count": {"1": "1 n count stem plant 株 棵 个 头 只"},
}
_TEMPERATURES = {
    "°c degc c celsius 摄氏度": (Fraction(1), Fraction(0)),
    "°f degf f fahrenheit 华氏度": (Fraction(5, 9), Fraction(-160, 9)),
    "K kelvin": (Fraction(1), Fraction("-273.15")),
}
_SHORTHANDS = {
    **dict.fromkeys(("kn", "kt", "kts", "knot", "knots", "节"), "NM/h"),
    "kph": "km/h",
    "mph": "mi/h",
}
_DIVISION = re.compile(r"/|\bper\b|每")
_POWER = re.compile(r"(.+?)(?:\^|(?=-[123]$))(-?\d+(?:\.\d+)?)")
_SQUARE_OR_CUBE = re.compile(r"(平方|立方)(\D+)|(\D+)([23])")
_MULTIPLE = re.compile(r"([1-9]\d*(?:\.\d+)?|万|亿)([^\d.].*)")
_MULTIPLIERS = {"万": "10000", "亿": "100000000"}
_EXACT_POWERS = 10.0 ** np.arange(23)
"""The powers of ten that a float holds exactly."""
_DIGITS_KEPT = 14
MAX_EXPONENT = 24


Factor = tuple[str, Fraction]
"""A symbol or a dimension, and its exponent."""


class Symbol(NamedTuple):
    """A unit that is no product. The dimension of an unlisted one is its name after a `?`."""

    dimension: str
    size: Fraction
    zero: Fraction = Fraction(0)


class _Unit(NamedTuple):
    dimensions: frozenset[Factor]
    size: Fraction
    zero: Fraction = Fraction(0)


def same_unit(a: str, b: str) -> bool:
    """Return whether two spellings denote the same unit.

    >>> same_unit("m³/ha", "立方米/公顷"), same_unit("ha", "亩")
    (True, False)
    """
    return _parse_unit(a) == _parse_unit(b)


def comparable(a: str, b: str) -> bool:
    """Return whether one unit converts to the other. An unlisted unit converts only to itself."""
    return _parse_unit(a).dimensions == _parse_unit(b).dimensions


def list_comparable_units(unit: str) -> list[str]:
    """Return `unit`, then the listed units that differ from it in one part of the quotient.

    >>> list_comparable_units("stems/ha")[:4]
    ['stems/ha', 'stems/m2', 'stems/cm2', 'stems/mu']
    """
    parts, units = unit.split("/"), [unit]
    symbols = [spellings.split()[0] for sizes in _SIZES.values() for spellings in sizes.values()]
    symbols += [spellings.split()[0].upper() for spellings in _TEMPERATURES]
    for index, part in reversed(list(enumerate(parts))):
        others = (s for s in symbols if comparable(s, part) and not same_unit(s, part))
        units += ("/".join([*parts[:index], symbol, *parts[index + 1 :]]) for symbol in others)
    return list(filter(None, units))


def is_unit(text: str) -> bool:
    """Return whether `text` consists of listed units only."""
    names = (name for name, _power in _parse_unit(text).dimensions)
    return not text.strip().isdigit() and not any(name.startswith("?") for name in names)


@overload
def convert(values: float, from_unit: str, to_unit: str) -> float: ...
@overload
def convert(values: Floats, from_unit: str, to_unit: str) -> Floats: ...
def convert(values: float | Floats, from_unit: str, to_unit: str) -> float | Floats:
    """The same amounts in another unit. Units that are not comparable raise ValueError.

    >>> convert(45, "亩", "ha"), convert(57, "%", "fraction"), convert(98.6, "°F", "℃")
    (3.0, 0.57, 37.0)
    """
    source, target = _parse_unit(from_unit), _parse_unit(to_unit)
    if source == target:
        return values
    if source.dimensions != target.dimensions:
        raise ValueError(f"{from_unit!r} does not convert to {to_unit!r}")
    shift = get_conversion_offset(from_unit, to_unit)
    converted = scale_values(
        np.asarray(values, np.float64), float(source.size / target.size), shift
    )
    return converted if isinstance(values, np.ndarray) else float(converted)


def get_conversion_offset(from_unit: str, to_unit: str) -> float:
    """Return the zero of `from_unit` in `to_unit`, which is 0 except between temperature scales."""
    source, target = _parse_unit(from_unit), _parse_unit(to_unit)
    return float((source.zero - target.zero) / target.size)


def scale_values(values: Floats, factor: float, shift: float = 0.0) -> Floats:
    """Return `values * factor + shift`, with floating-point noise in the last digits removed."""
    with np.errstate(all="ignore"):
        raw = values * factor + shift
        decimals = _DIGITS_KEPT - 1 - np.floor(np.log10(np.maximum(np.abs(raw), abs(shift))))
        power = _EXACT_POWERS.take(decimals.astype(np.intp), mode="clip")
        is_beyond = (decimals <= 0) | (decimals >= len(_EXACT_POWERS))
        return np.where(is_beyond, raw, np.rint(raw * power) / power + 0.0)


@cache
def _get_listed_symbols() -> dict[str, Symbol]:
    symbols = {
        spelling: Symbol(dimension, Fraction(size))
        for dimension, sizes in _SIZES.items()
        for size, spellings in sizes.items()
        for spelling in spellings.split()
    }
    for spellings, (size, zero) in _TEMPERATURES.items():
        symbols.update(dict.fromkeys(spellings.split(), Symbol("temperature", size, zero)))
    return symbols


@lru_cache(maxsize=4096)
def parse_symbol(name: str) -> Symbol:
    """Parse a listed symbol, a square or cube (mm2), a multiple (100km, 万元) or any other name."""
    symbols, lower = _get_listed_symbols(), name.casefold()
    singular = lower.removesuffix("s") if len(lower) > 3 else lower
    if symbol := symbols.get(name) or symbols.get(lower) or symbols.get(singular):
        return symbol
    if multiple := _MULTIPLE.fullmatch(name):
        base = parse_symbol(multiple[2])
        if multiple[1] in _MULTIPLIERS or base.dimension in ("length", "area", "volume", "mass"):
            size = base.size * Fraction(_MULTIPLIERS.get(multiple[1], multiple[1]))
            return Symbol(base.dimension, size)
    match = _SQUARE_OR_CUBE.fullmatch(name)
    if match and (base := parse_symbol(match[2] or match[3])).dimension == "length":
        is_square = (match[1] or match[4]) in ("平方", "2")
        return Symbol("area", base.size**2) if is_square else Symbol("volume", base.size**3)
    return Symbol(f"?{lower}", Fraction(1))


@lru_cache(maxsize=4096)
def parse_factors(text: str) -> tuple[Factor, ...]:
    """Split a unit into symbols and exponents. Every symbol after a division sign divides."""
    text = unicodedata.normalize("NFKC", text).replace("−", "-")
    factors = []
    for index, part in enumerate(_DIVISION.split(text)):
        for name in filter(None, re.split(r"[·⋅*×]", re.sub(r"[\s()]", "", part))):
            match = _POWER.fullmatch("s^2" if name == "s2" else name)
            symbol, power = (match[1], Fraction(match[2])) if match else (name, Fraction(1))
            power = power.limit_denominator(12)
            if abs(power) in (2, 3):  # In m3·hm-2, hm2 is an area.
                measure = f"{symbol}{abs(power)}"
                if parse_symbol(measure).dimension in ("area", "volume"):
                    symbol, power = measure, power / abs(power)
            if abs(power) > MAX_EXPONENT:
                symbol, power = name, Fraction(1)
            factors.append((symbol, -power if index else power))
    return tuple(factors)


def expand_shorthands(factors: Iterable[Factor]) -> list[Factor]:
    """Replace each symbol that abbreviates a quotient, such as kn, with its factors."""
    expanded = []
    for symbol, power in factors:
        shorthand = _SHORTHANDS.get(symbol.casefold())
        parts = parse_factors(shorthand) if shorthand else [(symbol, Fraction(1))]
        expanded += [(part, exponent * power) for part, exponent in parts]
    return expanded


@lru_cache(maxsize=4096)
def _parse_unit(text: str) -> _Unit:
    factors = expand_shorthands(parse_factors(text)) or [("", Fraction(1))]
    if _DIVISION.match(text.strip()):  # /ha is a count per hectare.
        factors.append(("1", Fraction(1)))
    powers: dict[str, Fraction] = defaultdict(Fraction)
    size = Fraction(1)
    for name, power in factors:
        symbol = parse_symbol(name)
        powers[symbol.dimension] += power
        size *= Fraction(symbol.size**power)
    dimensions = frozenset(item for item in powers.items() if item[1])
    zero = symbol.zero if len(factors) == 1 and power == 1 else Fraction(0)
    return _Unit(dimensions or frozenset({("share", Fraction(1))}), size, zero)
