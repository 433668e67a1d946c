"""Products and powers of units, and conversion by SI base dimensions.

`units.comparable` keeps area and volume apart from length, which is right for a value read from a
file. A formula needs the physical relation: m × cm is an area, and mm × ha is a volume.
"""

import math
from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache

from casuist.vocabulary.units import Factor, expand_shorthands, parse_factors, parse_symbol

_BASE_DIMENSIONS: dict[str, dict[str, int]] = {
    "area": {"length": 2},
    "volume": {"length": 3},
    "pressure": {"mass": 1, "length": -1, "time": -2},
    "energy": {"mass": 1, "length": 2, "time": -2},
    "power": {"mass": 1, "length": 2, "time": -3},
    "share": {},
    "count": {},
    "angle": {},
}
_LENGTH_POWERS = {"length": 1, "area": 2, "volume": 3}


@lru_cache(maxsize=4096)
def get_base_dimensions(unit: str) -> frozenset[Factor]:
    """Return the exponent of each base dimension. An unlisted symbol is its own dimension."""
    exponents: dict[str, Fraction] = defaultdict(Fraction)
    for symbol, power in expand_shorthands(parse_factors(unit)):
        dimension = parse_symbol(symbol).dimension
        for base, exponent in _BASE_DIMENSIONS.get(dimension, {dimension: 1}).items():
            exponents[base] += exponent * power
    return frozenset(item for item in exponents.items() if item[1])


def get_conversion_factor(from_unit: str, to_unit: str) -> float:
    """Return the ratio of two units with equal base dimensions, ignoring temperature offsets.

    >>> get_conversion_factor("mm·ha", "m3")
    10.0
    """
    return _compute_size(parse_factors(multiply_units(from_unit, to_unit, -1)))


def multiply_units(left: str, right: str, power: Fraction | int = 1) -> str:
    """Return the unit `left × right ^ power`. Only identical symbols cancel.

    >>> multiply_units("ml/kg", "kg"), multiply_units("kg/ha", "亩"), multiply_units("", "s", -2)
    ('ml', 'kg·亩/ha', '1/s^2')
    """
    raised = ((symbol, exponent * power) for symbol, exponent in parse_factors(right))
    return _format_unit([*parse_factors(left), *raised])


@lru_cache(maxsize=4096)
def simplify_unit(unit: str, *, cancel_only: bool = False) -> tuple[str, tuple[float, ...]]:
    """Return `unit` with one symbol per dimension, and the factor of each conversion step.

    With `cancel_only`, symbols on the same side of the division are not merged.

    >>> simplify_unit("kg·km2/ha"), simplify_unit("m·cm")
    (('kg', (100.0,)), ('m2', (0.01,)))
    """
    original = parse_factors(unit)
    groups: dict[str, list[Factor]] = defaultdict(list)
    for factor in expand_shorthands(original):
        groups[parse_symbol(factor[0]).dimension].append(factor)
    factors: list[Factor] = []
    steps = []
    for group in groups.values():
        merged = group if cancel_only and _have_same_sign(group) else _merge_group(group)
        factors += merged
        steps.append(_compute_size(group) / _compute_size(merged))
    if not cancel_only:
        for rewrite in (_merge_lengths, _drop_multipliers):
            merged = rewrite(factors)
            steps.append(_compute_size(factors) / _compute_size(merged))
            factors = merged
    steps = [step for step in steps if not math.isclose(step, 1)]
    if not steps and len(factors) >= len(original):
        return unit, ()
    return _format_unit(factors), tuple(steps)


def get_temperature_scales(unit: str) -> set[tuple[Fraction, Fraction]]:
    """Return the size and the zero point of each temperature symbol in `unit`."""
    symbols = (parse_symbol(symbol) for symbol, _power in parse_factors(unit))
    return {(symbol.size, symbol.zero) for symbol in symbols if symbol.dimension == "temperature"}


def _compute_size(factors: Iterable[Factor]) -> float:
    """Return the size of a product of symbols in SI units, with angles in radians."""
    sizes = []
    for name, power in expand_shorthands(factors):
        symbol = parse_symbol(name)
        size = symbol.size * Fraction(math.pi / 180 if symbol.dimension == "angle" else 1)
        sizes.append(size**power)
    return float(math.prod(sizes))


def _have_same_sign(factors: list[Factor]) -> bool:
    return len({power > 0 for _symbol, power in factors}) == 1


def _merge_group(group: list[Factor]) -> list[Factor]:
    """Express factors of one dimension in the first symbol that does not cancel."""
    total = sum((power for _symbol, power in group), Fraction())
    return [(symbol, total) for symbol, power in group if power * total > 0][:1]


def _merge_lengths(factors: list[Factor]) -> list[Factor]:
    """Express mm·ha as m3 and m2/m as m. Rates such as m3/ha and L/km stay as they are."""
    dimensions = {factor: parse_symbol(factor[0]).dimension for factor in factors}
    lengths = [factor for factor in factors if dimensions[factor] in _LENGTH_POWERS]
    has_volume = any(dimensions[factor] == "volume" for factor in lengths)
    total = sum((_LENGTH_POWERS[dimensions[factor]] * factor[1] for factor in lengths), Fraction())
    if len(lengths) < 2 or (has_volume and total and not _have_same_sign(lengths)):
        return factors
    return [factor for factor in factors if factor not in lengths] + [("m", total)] * bool(total)


def _drop_multipliers(factors: list[Factor]) -> list[Factor]:
    """Drop a count or a share that multiplies another unit: stems × m3 is m3."""
    multipliers = [
        (symbol, power)
        for symbol, power in factors
        if (dimension := parse_symbol(symbol).dimension) == "share"
        or (dimension == "count" and power > 0)
    ]
    others = [factor for factor in factors if factor not in multipliers]
    return others if any(power > 0 for _symbol, power in others) else factors


def _format_unit(factors: Iterable[Factor]) -> str:
    powers: dict[str, Fraction] = defaultdict(Fraction)
    for symbol, power in factors:
        powers[symbol] += power
    powers.pop("1", None)
    numerator = "·".join(_format_power(*item) for item in powers.items() if item[1] > 0)
    denominators = [_format_power(symbol, -power) for symbol, power in powers.items() if power < 0]
    return "/".join([numerator or "1", *denominators]) if denominators else numerator


def _format_power(symbol: str, power: Fraction) -> str:
    if power == 1:
        return symbol
    is_length = symbol.isascii() and symbol.isalpha() and parse_symbol(symbol).dimension == "length"
    return f"{symbol}{'' if is_length and power in (2, 3) else '^'}{float(power):g}"
