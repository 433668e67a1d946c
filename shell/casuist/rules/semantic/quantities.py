"""Arithmetic on typed expressions: unit conversion, unit errors, and the unit of the result."""

import math
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from typing import Literal, cast

from casuist.i18n import _
from casuist.rules.model import Arithmetic, Constant, Expression
from casuist.rules.semantic.conversion import (
    convert_to,
    create_double_conversion_error,
    create_kind_error,
    create_temperature_error,
    is_convertible,
    is_empirical,
    may_include_factor,
    simplify_product,
)
from casuist.rules.semantic.typed import (
    FRACTION,
    Span,
    TypedExpression,
    make_attribute,
    make_literal,
)
from casuist.rules.syntax import SyntaxNode
from casuist.vocabulary.attributes import Kind
from casuist.vocabulary.display import format_number
from casuist.vocabulary.unit_algebra import (
    get_base_dimensions,
    get_temperature_scales,
    multiply_units,
)
from casuist.vocabulary.units import MAX_EXPONENT, comparable, convert, parse_factors, same_unit

Operator = Literal["+", "-", "*", "/", "^"]
_HUNDREDS = {0.0001: -2, 0.01: -1, 100.0: 1, 10000.0: 2}


def align_units(
    left: TypedExpression, right: TypedExpression, nodes: tuple[SyntaxNode, SyntaxNode]
) -> tuple[TypedExpression, TypedExpression]:
    """Convert both sides to one unit: a product first, or else a literal, or else `right`."""
    is_product = left.is_product and left.unit and right.unit and not right.is_product
    if is_product and (is_empirical(left) or is_convertible(left.unit, right.unit)):
        return convert_to(right, left, nodes[0]), right
    left = simplify_product(left, nodes[0])
    if not left.unit:
        right = simplify_product(right, nodes[1])
    is_literal = left.literal and not (left.unit and right.is_product)
    if is_literal and (not right.literal or not left.unit) and right.kind.is_numeric:
        if right.literal and comparable(right.unit, FRACTION):
            return left, _to_factor(right)
        return convert_to(right, left, nodes[0]), right
    return left, convert_to(left, right, nodes[1])


def check_range(target: TypedExpression, given: TypedExpression, node: SyntaxNode) -> None:
    """Reject a literal far outside the range of `target`, such as a percentage for a fraction."""
    if not given.literal or target.literal or not given.span or given.span[0] != given.span[1]:
        return
    number, attribute = given.span[0], target.attribute
    if attribute.kind is Kind.ANGLE and attribute.minimum is None and number < 0:
        hint = _("angles run from 0 to 360; a range may pass north, as in: between 350 and 10")
        raise node.create_error(_("{word} is not a possible angle", word=node.text), hint)
    low, high = target.span or (min(0.0, attribute.maximum or 0), attribute.maximum or 0)
    too_low = target.span is not None and number < low - (high - low)
    if high > low and (too_low or number > high + (high - low)):
        message = _(
            "{word} is far outside the possible range, {low} to {high}",
            word=node.text,
            low=format_number(low),
            high=format_number(high),
        )
        hint = _("check the number and its unit")
        if high <= 2 and low <= number / 100 <= high:
            share, per_cent = format_number(number / 100), format_number(number)
            hint = _("for per cent, write {share} or {number}%", share=share, number=per_cent)
        raise node.create_error(message, hint)


def check_percentages(typed: TypedExpression, node: SyntaxNode) -> None:
    """Reject a product with a percentage, where 15 % could count as 0.15 or as 15."""
    if not typed.per_cents:
        return
    message = _("in {word}, a value such as 15% would count as 15, not as 0.15", word=node.text)
    hint = _("write (NAME / 100) for its share, or (NAME / 1%) if the bare number is meant")
    raise node.create_error(message, hint)


def apply_operator(
    operator: str,
    left: TypedExpression,
    right: TypedExpression,
    nodes: tuple[SyntaxNode, SyntaxNode],
) -> TypedExpression:
    if Kind.DATE in (left.kind, right.kind) and operator in "+-":
        return _apply_to_dates(operator, left, right, nodes)
    for side, node in zip((left, right), nodes, strict=True):
        if side.kind not in (Kind.NUMBER, Kind.ANGLE):
            hint = _("write: if CONDITION then VALUE else VALUE") if side.attribute.values else ""
            raise create_kind_error(node, side.kind, Kind.NUMBER, hint)
    if operator == "/" and right.number == 0:
        raise nodes[1].create_error(_("this divides by zero"))
    if operator == "^" or (operator in "+-" and left.per_cents != right.per_cents):
        check_percentages(left, nodes[0])
        check_percentages(right, nodes[1])
    if operator in "+-":
        return _add_terms(operator, left, right, nodes)
    if operator == "^":
        return raise_to_power(left, right, nodes)
    if operator == "/" and right.number == 1 and right.unit and _is_ratio(left, right):
        return _strip_unit(left, right, nodes[0])
    if product := _multiply_percentage(operator, left, right, nodes[1]):
        return product
    if not (left.literal and right.literal and not (left.unit and right.unit)):
        left, right = _to_factor(left, right), _to_factor(right, left)
    return _multiply_terms(operator, left, right, nodes[1])


def raise_to_power(
    base: TypedExpression, exponent: TypedExpression, nodes: tuple[SyntaxNode, SyntaxNode]
) -> TypedExpression:
    """Return `base ^ exponent`. Whole exponents, halves and thirds carry the unit of `base`."""
    base, exponent = _to_factor(base), _to_factor(simplify_product(exponent, nodes[1]))
    number = _get_constant(exponent)
    power = Fraction(number or 0).limit_denominator(3)
    largest = max((abs(degree) for _symbol, degree in parse_factors(base.unit)), default=1)
    is_rational = number is not None and math.isclose(power, number)
    has_dimensions = bool(get_base_dimensions(base.unit))
    if not (has_dimensions and is_rational and 0 < abs(power) * largest <= MAX_EXPONENT):
        base = simplify_product(base, nodes[0])
        unit = FRACTION if base.unit == FRACTION else ""
        attribute, vague = make_attribute(Kind.NUMBER, unit), base.vague or bool(base.unit)
        return TypedExpression(
            _build_node("^", base, exponent), attribute, vague=vague, is_product=bool(unit)
        )
    unit = multiply_units("", base.unit, power)
    if power.denominator > 1:
        base, unit = _convert_for_root(base, power, nodes[0])
    return TypedExpression(
        _build_node("^", base, exponent),
        make_attribute(Kind.NUMBER, unit),
        vague=base.vague,
        is_product=True,
        has_power=True,
        has_absolute_temperature=_has_absolute_temperature(base),
        coefficients=tuple(x ** float(power) for x in base.coefficients if 1e-20 < x < 1e20),
    )


def _convert_for_root(
    base: TypedExpression, power: Fraction, node: SyntaxNode
) -> tuple[TypedExpression, str]:
    """Return the operand and the unit of a root. That of ha is taken of m2, and is in m."""
    base = simplify_product(base, node)
    dimensions = dict(get_base_dimensions(base.unit))
    if dimensions.keys() != {"length"} or (dimensions["length"] * power).denominator > 1:
        return base, multiply_units("", base.unit, power)
    symbol = parse_factors(base.unit)[0][0].rstrip("23")
    symbol = symbol if comparable(symbol, "m") else "m"
    unit = multiply_units("", symbol, dimensions["length"])
    base = convert_to(
        TypedExpression(base.expression, make_attribute(Kind.NUMBER, unit)), base, node
    )
    return base, multiply_units("", symbol, dimensions["length"] * power)


def _get_constant(operand: TypedExpression) -> float | None:
    """Return the value of a unitless literal, of a setting, or of a quotient of literals."""
    if operand.unit or operand.per_cents or not operand.literal:
        return None
    match operand.expression:
        case Arithmetic("/", Constant(float(numerator)), Constant(float(denominator))):
            return numerator / denominator
    return operand.span[0] if operand.span and operand.span[0] == operand.span[1] else None


def _is_ratio(left: TypedExpression, right: TypedExpression) -> bool:
    return bool(left.unit) and not left.per_cents and is_convertible(left.unit, right.unit)


def _strip_unit(
    operand: TypedExpression, one_unit: TypedExpression, node: SyntaxNode
) -> TypedExpression:
    """Return `operand / 1 UNIT`: its value in that unit, as a number with no unit."""
    target = TypedExpression(one_unit.expression, one_unit.attribute)
    operand = replace(operand, scale=1.0, coefficients=(), term_constants=())
    converted = convert_to(target, operand, node)
    return TypedExpression(_build_node("/", converted, one_unit), make_attribute(Kind.NUMBER))


def _has_absolute_temperature(operand: TypedExpression) -> bool:
    is_absolute = comparable(operand.unit, "K") and not (operand.difference or operand.literal)
    return operand.has_absolute_temperature or is_absolute


def negate_value(operand: TypedExpression, node: SyntaxNode) -> TypedExpression:
    if operand.kind not in (Kind.NUMBER, Kind.ANGLE):
        raise create_kind_error(node, operand.kind, Kind.NUMBER)
    if operand.number is not None:
        return make_literal(0.0 - operand.number, operand.unit)
    negation = Arithmetic("-", Constant(0.0), operand.expression)
    attribute = make_attribute(Kind.NUMBER, operand.unit)
    span = operand.span and (-operand.span[1], -operand.span[0])
    return replace(operand, expression=negation, attribute=attribute, span=span)


def _build_node(operator: str, left: TypedExpression, right: TypedExpression) -> Expression:
    return Arithmetic(cast(Operator, operator), left.expression, right.expression)


def _to_factor(operand: TypedExpression, other: TypedExpression | None = None) -> TypedExpression:
    """Return a literal 15% as 0.15. Against the unit of `other`, 5 mg/kg cancels instead."""
    if not (operand.literal and operand.unit and comparable(operand.unit, FRACTION)):
        return operand
    if other and get_base_dimensions(other.unit) and len(parse_factors(operand.unit)) > 1:
        return operand
    if operand.number is not None:
        number = convert(operand.number, operand.unit, FRACTION)
        return TypedExpression(Constant(number), make_attribute(Kind.NUMBER), literal=True)
    whole = Constant(convert(1.0, FRACTION, operand.unit))
    return TypedExpression(
        Arithmetic("/", operand.expression, whole), make_attribute(Kind.NUMBER), literal=True
    )


def _add_terms(
    operator: str,
    left: TypedExpression,
    right: TypedExpression,
    nodes: tuple[SyntaxNode, SyntaxNode],
) -> TypedExpression:
    if get_temperature_scales(left.unit):
        left, right = simplify_product(left, nodes[0]), simplify_product(right, nodes[1])
    is_step = operator == "+" or right.literal
    is_difference = left.difference or not (is_step or right.difference)
    if _are_different_scales(left, right) and not (left.difference or right.difference):
        # T - 10 °C may subtract a base temperature or a step, and T1 + T2 may be half of a mean.
        if (operator == "-") == right.literal and not left.literal:
            raise create_temperature_error(nodes[1])
        left = replace(left, difference=operator == "+" and left.literal and not right.literal)
    if is_step and not (left.literal and not right.literal):
        if left.difference and not (right.difference or right.literal):
            is_difference = False
            if _are_different_scales(left, right):
                left = convert_to(right, left, nodes[0])
        right = replace(right, difference=True)
    if _is_polynomial(left, right):
        left, right = simplify_product(left, nodes[0]), simplify_product(right, nodes[1])
        total = _build_node(operator, left, right)
        return TypedExpression(
            total, make_attribute(Kind.NUMBER), vague=True, per_cents=left.per_cents
        )
    if (left.unit, left.coefficients) != (right.unit, right.coefficients):
        left, right = align_units(left, right, nodes)
    span: Span | None = None
    if left.span and right.span:
        low, high = right.span if operator == "+" else (-right.span[1], -right.span[0])
        span = (left.span[0] + low, left.span[1] + high)
    unit = left.unit or right.unit
    measures = [side for side in (left, right) if side.unit]
    shared = Counter(measures[0].coefficients if measures else ())
    shared &= Counter(measures[-1].coefficients if measures else ())
    constants = left.term_constants + right.term_constants
    for side in (left, right) if comparable(unit, "K") else measures:
        if unshared := Counter(_get_coefficients(side)) - shared:
            constants += (math.prod(unshared.elements()),)
    return TypedExpression(
        _build_node(operator, left, right),
        make_attribute(Kind.NUMBER, unit),
        span,
        literal=left.literal and right.literal,
        vague=any(side.vague for side in measures or (left, right)),
        difference=is_difference and bool(unit),
        per_cents=left.per_cents,
        is_product=all(side.is_product for side in measures) and bool(measures),
        has_power=all(side.has_power for side in measures) and bool(measures),
        has_absolute_temperature=left.has_absolute_temperature or right.has_absolute_temperature,
        coefficients=tuple(shared.elements()),
        term_constants=constants,
        named_coefficients=left.named_coefficients + right.named_coefficients,
        applied_factors=left.applied_factors + right.applied_factors,
    )


def _are_different_scales(left: TypedExpression, right: TypedExpression) -> bool:
    are_temperatures = comparable(left.unit, "K") and comparable(right.unit, "K")
    return are_temperatures and not same_unit(left.unit, right.unit)


def _is_polynomial(left: TypedExpression, right: TypedExpression) -> bool:
    """Return whether the terms belong to a fitted formula, such as 0.8 * d - 0.01 * d ^ 2."""
    if not (is_empirical(left) or is_empirical(right)):
        return False
    if left.unit and right.unit:
        return not is_convertible(left.unit, right.unit)
    measure = left if left.unit else right
    return measure.unit != FRACTION and (measure.is_product or bool(measure.coefficients))


def _is_per_cent(operand: TypedExpression) -> bool:
    return bool(operand.unit) and same_unit(operand.unit, "%")


def _multiply_percentage(
    operator: str, left: TypedExpression, right: TypedExpression, node: SyntaxNode
) -> TypedExpression | None:
    """Return the product if a percentage is a share of the other operand, or else None."""
    is_share = [_is_per_cent(side) and not side.literal for side in (left, right)]
    if operator == "/" and _is_per_cent(right):
        if _is_per_cent(left) and any(is_share) and not left.per_cents:
            return _multiply_terms(operator, left, right, node)  # The ratio of two per cents.
        takes_right = is_share[1] or left.per_cents > 0
        takes_right &= left.unit != FRACTION or bool(left.per_cents)
    else:
        takes_right = is_share[1] and not left.literal
    if takes_right:
        return _multiply_terms(operator, left, _strip_percent(right), node)
    if operator == "*" and is_share[0] and not right.literal and right.unit not in ("", FRACTION):
        return _multiply_terms(operator, _strip_percent(left), right, node)
    return None


def _strip_percent(per_cent: TypedExpression) -> TypedExpression:
    """Return the percentage as a unitless number that still has to be divided by 100."""
    count = per_cent.per_cents + 1
    return TypedExpression(
        per_cent.expression,
        make_attribute(Kind.NUMBER),
        hundreds=per_cent.hundreds,
        per_cents=count,
        coefficients=per_cent.coefficients,
    )


def _count_hundreds(operand: TypedExpression) -> int:
    if operand.unit or operand.number is None or operand.per_cents:
        return operand.hundreds
    return _HUNDREDS.get(operand.number, 0)


def _multiply_terms(
    operator: str, left: TypedExpression, right: TypedExpression, node: SyntaxNode
) -> TypedExpression:
    factors = [
        1.0 if s.unit or s.per_cents or s.number is None else s.number for s in (left, right)
    ]
    left_scale, right_scale = left.scale * factors[0], right.scale * factors[1]
    scale = (left_scale * right_scale if operator == "*" else left_scale / right_scale) or 1.0
    sign = 1 if operator == "*" else -1
    units = [side.unit if side.unit != FRACTION else "" for side in (left, right)]
    unit, vague = "".join(units), left.vague or right.vague
    is_product = left.is_product or right.is_product
    coefficients = (*_get_coefficients(left), *(x**sign for x in _get_coefficients(right)))
    if operator == "/" and all(units) and not is_product and comparable(left.unit, right.unit):
        right, unit = convert_to(left, right, node), FRACTION
    elif all(units) or (operator == "/" and units[1]):
        unit, is_product = multiply_units(units[0], units[1], sign) or FRACTION, True
    elif not unit and FRACTION in (left.unit, right.unit):
        unit = FRACTION if left.literal or right.literal or left.unit == right.unit else ""
    for side, other, power in ((left, right, sign), (right, left, 1)):
        explicit = [number**power for number in _get_coefficients(other)]
        is_percentage = side.unit == FRACTION or left.per_cents or right.per_cents
        explicit = [number for number in explicit if not (is_percentage and number in _HUNDREDS)]
        if may_include_factor(side.applied_factors, explicit):
            raise create_double_conversion_error(node)
    has_absolute_temperature = any(map(_has_absolute_temperature, (left, right)))
    term_constants = (*left.term_constants, *(x**sign for x in right.term_constants))
    hundreds = _count_hundreds(left) + sign * _count_hundreds(right)
    per_cents = left.per_cents + sign * right.per_cents
    # Percentages are commonly converted to fractions by hand.
    if per_cents and per_cents + hundreds == 0:
        scale, hundreds, per_cents = scale * 100.0**per_cents, 0, 0
        unit = unit or ("" if vague else FRACTION)
        coefficients = tuple(number for number in coefficients if number not in _HUNDREDS)
    elif (operator, unit, per_cents) == ("/", FRACTION, 1) and right.unit:  # As in % * kPa / kPa.
        unit, per_cents = "%", 0
    elif not per_cents and (unit, round(scale, 12)) in ((FRACTION, 100), ("%", 0.01)):
        unit, scale, hundreds = "%" if unit == FRACTION else FRACTION, 1.0, 0
        coefficients = ()
    return TypedExpression(
        _build_node(operator, left, right),
        make_attribute(Kind.NUMBER, unit),
        literal=left.literal and right.literal,
        vague=vague,
        # A temperature that comes from a rate, as in °C/h × h, is a difference.
        difference=bool(get_temperature_scales(unit))
        and not has_absolute_temperature
        and (is_product or left.difference or right.difference),
        scale=scale if math.isfinite(scale) else 1.0,
        hundreds=hundreds,
        per_cents=per_cents,
        is_product=is_product,
        has_power=left.has_power or right.has_power,
        has_absolute_temperature=is_product and has_absolute_temperature,
        coefficients=coefficients,
        term_constants=term_constants,
        named_coefficients=(*left.named_coefficients, *(x**sign for x in right.named_coefficients)),
        applied_factors=left.applied_factors + right.applied_factors,
    )


def _get_coefficients(operand: TypedExpression) -> tuple[float, ...]:
    number = _get_constant(operand)
    return (abs(number),) if number and not operand.coefficients else operand.coefficients


def _apply_to_dates(
    operator: str,
    left: TypedExpression,
    right: TypedExpression,
    nodes: tuple[SyntaxNode, SyntaxNode],
) -> TypedExpression:
    days = TypedExpression(left.expression, make_attribute(Kind.NUMBER, "d"))
    if left.kind is right.kind and operator == "-":
        return replace(days, expression=_build_node("-", left, right))
    if left.kind is not Kind.DATE and operator == "+":
        left, right, nodes = right, left, (nodes[1], nodes[0])
    if left.kind is not Kind.DATE:
        raise create_kind_error(nodes[0], left.kind, Kind.DATE)
    right = convert_to(days, right, nodes[1])
    if right.number is not None and not right.number.is_integer():
        message = _("{word} is not a whole number of days", word=nodes[1].text)
        raise nodes[1].create_error(
            message, _("count in days, or use months_between or years_between")
        )
    return TypedExpression(_build_node(operator, left, right), make_attribute(Kind.DATE))
