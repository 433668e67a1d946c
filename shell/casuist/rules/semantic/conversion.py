"""Conversion of a typed expression to the unit that its context requires."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from casuist.i18n import _
from casuist.rules.model import Constant, Conversion, Expression
from casuist.rules.root_causes import attach_cause
from casuist.rules.semantic.typed import FRACTION, TypedExpression, describe_kind, make_attribute
from casuist.rules.syntax import SyntaxNode
from casuist.vocabulary.attributes import Kind
from casuist.vocabulary.display import format_number
from casuist.vocabulary.reading import find_conversion
from casuist.vocabulary.unit_algebra import (
    get_base_dimensions,
    get_conversion_factor,
    get_temperature_scales,
    simplify_unit,
)
from casuist.vocabulary.units import comparable, get_conversion_offset, is_unit, same_unit

_FACTOR_TOLERANCE = 2e-3
"""The relative error of a conversion factor that was typed rounded, such as 667 m2 per 亩."""
_AMBIGUITY_TOLERANCE = 0.06
"""The relative error up to which a constant may be a conversion factor, such as 0.7 for 2/3."""
_MAX_COMBINED_COEFFICIENTS = 3
_GEOMETRIC_COEFFICIENTS = (1 / 2, 1 / 3, 1 / 4, math.pi)


def create_kind_error(node: SyntaxNode, actual: Kind, expected: Kind, hint: str = "") -> Exception:
    found, due = describe_kind(actual), describe_kind(expected)
    message = _("{word} is {found}, but {due} is needed here", word=node.text, found=found, due=due)
    if expected is Kind.DATE:
        hint = _("write it as 2026-03-01")
    return node.create_error(message, hint)


def is_empirical(typed: TypedExpression) -> bool:
    """Return whether `typed` is a fitted power law, whose coefficient has an unstated unit."""
    if typed.vague or not typed.has_power:
        return typed.vague
    is_root = any(power.denominator > 1 for _name, power in get_base_dimensions(typed.unit))
    return any(
        is_root or not (number.is_integer() or number in _GEOMETRIC_COEFFICIENTS)
        for number in typed.coefficients
    )


def is_convertible(from_unit: str, to_unit: str) -> bool:
    """Return whether the base dimensions match. Counts, shares and angles stay distinct."""
    dimensions = get_base_dimensions(from_unit)
    if dimensions != get_base_dimensions(to_unit):
        return False
    source, target = (simplify_unit(unit)[0] or FRACTION for unit in (from_unit, to_unit))
    # A count multiplies as a plain number, also where the rest cancels: cm2 × stems/亩 in m2/ha.
    is_counted = "·" in from_unit and "/" in to_unit and comparable(source, "count")
    return bool(dimensions) or is_counted or comparable(source, target)


def simplify_product(typed: TypedExpression, node: SyntaxNode) -> TypedExpression:
    """Convert a product to the unit that remains after cancellation: kg/ha × 亩 to kg."""
    if not typed.is_product or typed.unit in ("", FRACTION):
        return typed
    unit, steps = simplify_unit(typed.unit, cancel_only=is_empirical(typed))
    if unit == typed.unit:
        return typed
    typed = _convert_product(typed, unit or FRACTION, steps, node, is_final=False)
    if not unit and math.isclose(typed.scale, 100):
        return replace(
            typed, attribute=make_attribute(Kind.NUMBER, "%"), scale=1.0, coefficients=()
        )
    return typed


def convert_to(
    target: TypedExpression, given: TypedExpression, node: SyntaxNode
) -> TypedExpression:
    if not given.kind.is_numeric or (given.kind is Kind.DATE) != (target.kind is Kind.DATE):
        raise create_kind_error(node, given.kind, target.kind)
    if given.unit == target.unit:
        return given
    if given.is_product and given.unit and target.unit:
        return _convert_product_to_target(target, given, node)
    given = simplify_product(given, node)
    units = _get_units(target, given, node)
    if units is None:
        if given.number is not None and not given.unit and target.unit not in ("", FRACTION):
            return replace(given, expression=Constant(given.number, target.unit))
        return given
    factor = get_conversion_factor(*units)
    is_difference = given.difference or target.difference
    shift = 0.0 if is_difference else get_conversion_offset(*units)
    if comparable(given.unit, "K") and not (is_difference or same_unit(*units)):
        is_ambiguous = any(side.coefficients or side.term_constants for side in (given, target))
    elif factor != 1 and math.isclose(given.scale / target.scale, factor):
        raise create_double_conversion_error(node)
    else:
        numbers = [*given.coefficients, *(1 / x for x in target.coefficients if not given.literal)]
        is_ambiguous = may_include_factor([factor], numbers, given.term_constants)
    if is_ambiguous:
        raise _create_coefficient_error(given, target.unit, node)
    return _rescale(given, target.unit, factor, shift)


def create_double_conversion_error(node: SyntaxNode) -> Exception:
    message = _("{word} would be converted twice", word=node.text)
    hint = _("remove the factor; if it is no conversion, declare the rest with `let NAME in UNIT`")
    return node.create_error(message, hint)


def create_temperature_error(node: SyntaxNode) -> Exception:
    message = _(
        "{word} mixes temperature scales, and may be a temperature or a temperature difference",
        word=node.text,
    )
    hint = _("use one scale; `NAME / 1 degC` is a temperature as a number of degrees Celsius")
    return node.create_error(message, hint)


def find_manual_factor(coefficients: tuple[float, ...], factor: float) -> tuple[float, ...]:
    """Return the coefficients whose product is the conversion `factor`, or an empty tuple."""
    if math.isclose(factor, 1, rel_tol=_FACTOR_TOLERANCE):
        return ()
    # Small coefficients are not combined, since 3 × 5 is no conversion from ha to 亩.
    large = {n: x for n, x in enumerate(coefficients) if not 0.1 < x < 10 or x == math.pi}
    candidates: list[tuple[float, ...]] = [(number,) for number in coefficients]
    for count in range(2, _MAX_COMBINED_COEFFICIENTS + 1):
        candidates += combinations(large.values(), count)
    # A circle's area from a diameter: d ^ 2 / 40000 and 0.00007854 * d ^ 2 convert cm2 to m2.
    expected = [factor, factor / 4, factor * math.pi / 4] if factor <= 1e-4 else [factor]
    for candidate in candidates:
        if any(math.isclose(math.prod(candidate), x, rel_tol=_FACTOR_TOLERANCE) for x in expected):
            return candidate
    return ()


def may_include_factor(
    factors: Sequence[float], numbers: Sequence[float], term_constants: Sequence[float] = ()
) -> bool:
    """Return whether the coefficients `numbers` or a term constant may apply one of `factors`.

    They may if they are close to it, or are beyond 0.1 to 10 and nearer to it than to 1 in ratio.
    """
    pairs = map(math.prod, combinations(numbers, 2))
    constants = {*numbers, *pairs, math.prod(numbers), *term_constants} - {0, 1}
    return any(
        math.isclose(constant, factor, rel_tol=_AMBIGUITY_TOLERANCE)
        or (not (0.1 <= constant <= 10 or 0.1 < factor < 10) and math.log(constant, factor) > 0.5)
        for factor in factors
        if not math.isclose(factor, 1)
        for constant in constants
    )


def _convert_product_to_target(
    target: TypedExpression, given: TypedExpression, node: SyntaxNode
) -> TypedExpression:
    if not is_convertible(given.unit, target.unit):
        simplified = simplify_product(given, node)
        # A fitted power, such as that of a diameter, must not cancel against another unit.
        if is_empirical(given) and not (given.has_power and simplified.applied_factors):
            attribute = make_attribute(Kind.NUMBER, target.unit)
            return replace(simplified, attribute=attribute, coefficients=(), span=None)
        return convert_to(target, replace(simplified, is_product=False), node)
    if "/" in target.unit and not get_base_dimensions(given.unit):
        factor = get_conversion_factor(given.unit, target.unit)
        return _convert_product(given, target.unit, (factor,), node)
    if not get_base_dimensions(given.unit) or comparable(given.unit, "K"):
        given = simplify_product(given, node)
        if comparable(given.unit, "K") or given.unit == "%":
            return convert_to(target, replace(given, is_product=False), node)
    unit, steps = simplify_unit(given.unit)
    last_step = get_conversion_factor(unit, target.unit)
    converted = _convert_product(given, target.unit, (*steps, last_step), node)
    # As in speed * time > 60 * distance.
    applied = converted.applied_factors[len(given.applied_factors) :]
    if not target.is_product and may_include_factor([1 / x for x in applied], target.coefficients):
        raise _create_coefficient_error(given, target.unit, node)
    return converted


def _convert_product(
    given: TypedExpression,
    unit: str,
    steps: tuple[float, ...],
    node: SyntaxNode,
    is_final: bool = True,
) -> TypedExpression:
    """Apply the conversion `steps`, except those that the formula has as explicit factors."""
    scales = get_temperature_scales(given.unit) | get_temperature_scales(unit)
    if given.has_absolute_temperature and len(scales) > 1:
        raise create_temperature_error(node)
    coefficients, total = list(given.coefficients), math.prod(steps)
    if math.isclose(total, 1) or find_manual_factor(given.coefficients, total):
        steps = (total,)
    pending = []
    for step in steps:
        manual = find_manual_factor(tuple(coefficients), step)
        if not manual:
            pending.append(step)
        elif set(manual) & set(given.named_coefficients) or _is_ambiguous_factor(step, unit):
            raise _create_coefficient_error(given, unit, node, is_final)
        for number in manual:
            coefficients.remove(number)
    factor = math.prod(pending)
    applied = () if math.isclose(factor, 1) else (factor, *pending)
    converted = replace(
        _rescale(given, unit, factor),
        coefficients=tuple(coefficients),
        scale=math.prod(coefficients),
        applied_factors=given.applied_factors + applied,
    )
    is_percentage = unit == FRACTION and coefficients == [100]
    if not is_percentage and may_include_factor(applied, coefficients, given.term_constants):
        raise _create_coefficient_error(given, unit, node, is_final)
    return converted


def _is_ambiguous_factor(factor: float, unit: str) -> bool:
    """Halving is as likely as converting 斤 to kg, and a ratio times 100 may be a percentage."""
    return round(factor, 9) in ((2, 0.5, 100) if unit == FRACTION else (2, 0.5))


def _create_coefficient_error(
    given: TypedExpression, unit: str, node: SyntaxNode, is_final: bool = True
) -> Exception:
    """Return the error for an ambiguous constant. With `is_final`, the result stays in `unit`."""
    fields = {"word": node.text, "found": given.unit, "due": unit}
    message = _("a constant may already convert {word} from {found} to {due}", **fields)
    hint = _("if it does, write ({word}) / 1 {found}; if not, write ({word}) / 1 {due}", **fields)
    if not is_final:
        hint = _(
            "if it does, write ({word}) / 1 {found}; "
            "if not, define the product without the constant first: let NAME in {due} = …",
            **fields,
        )
    return node.create_error(message, hint)


def _rescale(
    given: TypedExpression, unit: str, factor: float, shift: float = 0.0
) -> TypedExpression:
    expression: Expression = given.expression
    if given.number is not None:
        number = float(format_number(given.number * factor + shift, digits=14))
        expression = Constant(number, unit)
    else:
        divisor = round(1 / factor)
        if divisor > 1 and math.isclose(1 / factor, divisor, rel_tol=1e-14):
            expression = Conversion("/", expression, Constant(float(divisor)), unit)
        elif not math.isclose(factor, 1, rel_tol=1e-14):
            expression = Conversion("*", expression, Constant(factor), unit)
        if shift:
            expression = Conversion("+", expression, Constant(shift), unit)
    span = given.span and (given.span[0] * factor + shift, given.span[1] * factor + shift)
    return replace(
        given, expression=expression, attribute=make_attribute(Kind.NUMBER, unit), span=span
    )


def _is_declared(typed: TypedExpression) -> bool:
    return typed.literal or (bool(typed.attribute.name) and typed.attribute.asked)


def _get_units(
    target: TypedExpression, given: TypedExpression, node: SyntaxNode
) -> tuple[str, str] | None:
    """Return the units to convert from and to, or None if the number is used as it is."""
    if not given.unit:
        is_share = given.attribute.maximum == 1 and comparable(target.unit, FRACTION)
        return (FRACTION, target.unit) if is_share and not given.literal else None
    if target.unit:
        if units := find_conversion(target.attribute, given.unit):
            return units
        # Between two declared values, m3/ha against m is a mistake and not a depth of water.
        if is_convertible(given.unit, target.unit) and not all(map(_is_declared, (target, given))):
            return given.unit, target.unit
        is_counted = comparable(target.unit, "count") or not is_unit(target.unit)
        if given.unit == FRACTION and is_counted:  # As in: let n in bags = mass / 50 kg
            return None
        raise _create_mismatch_error(target, given, node)
    if comparable(given.unit, FRACTION) and (given.literal or given.unit != FRACTION):
        top = target.span[1] if target.span and not target.literal else None
        if top is None and not given.literal and not target.attribute.seen:
            return None
        scale = replace(target.attribute, maximum=100 if target.scale == 100 else top)
        if units := find_conversion(scale, given.unit):
            return units
    if given.number is None:
        return None
    hint = _("give the number without a unit")
    if target.vague:
        hint = _("an empirical formula has the unit that you declare: let NAME in UNIT = …")
    raise node.create_error(
        _("{word} has a unit, but the other side has none", word=node.text), hint
    )


def _create_mismatch_error(
    target: TypedExpression, given: TypedExpression, node: SyntaxNode
) -> Exception:
    message = _(
        "{word} is in {found}, which does not convert to {due}",
        word=node.text,
        found=given.unit,
        due=target.unit,
    )
    hint = _("use {unit}, or a unit that converts to it", unit=target.unit)
    if not given.literal and node.kind not in ("NAME", "TEXT"):
        hint = _(
            "check the unit of each operand, and give constants their units, as in 100 ml/kg. "
            "In an empirical formula, divide each input by its unit, as in (diameter / 1 cm)"
        )
    error = node.create_error(message, hint)
    # A misspelt unit in a definition fails to convert wherever the name is used.
    unlisted = [unit for unit in (given.unit, target.unit) if not is_unit(unit)]
    return attach_cause(error, "unit", *unlisted) if unlisted else error
