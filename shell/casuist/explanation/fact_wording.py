"""The words, units and number formats in which a decisive fact is stated."""

from casuist.explanation.row_evaluator import RowEvaluator
from casuist.i18n import _, normalize_spaces
from casuist.rules import model
from casuist.rules.interpreter.context import EvaluationContext
from casuist.rules.model import Expression
from casuist.vocabulary.attributes import Attribute, Kind
from casuist.vocabulary.columns import Column
from casuist.vocabulary.display import format_value
from casuist.vocabulary.unit_algebra import multiply_units

_COMPUTED_DIGITS = 4
_ROUNDING_ERROR = 1e-12


def describe_value(attribute: Attribute, title: str, text: str) -> str:
    """Return the statement that `title`, a value of the kind of `attribute`, is `text`."""
    if attribute.kind in (Kind.YES_NO, Kind.SET, Kind.TEXT):
        return _("{subject}: {value}", subject=title, value=text)
    return normalize_spaces(_("{attribute}: {value}", attribute=title, value=text))


def describe_name(evaluator: RowEvaluator, name: str) -> str:
    """Return the statement of the value of `name`, or that it is unknown."""
    attribute, value = evaluator.context.attributes[name], evaluator.evaluate(model.Name(name))
    if value is None:
        return _("{name} is unknown", name=attribute.title)
    text = format_rounded(attribute, value)
    if evaluator.rests_on_assumption(name):
        text = _("{value} (assumed)", value=text)
    return describe_value(attribute, attribute.title, text)


def format_bounds(evaluator: RowEvaluator, attribute: Attribute, number: Expression) -> str:
    """Format `number`, or the interval to which the known facts confine it."""
    sides = (Column(side).at(evaluator.row) for side in evaluator.context.get_bounds(number))
    low, high = (None if side is None else format_rounded(attribute, side) for side in sides)
    if low is None or high is None:
        return _("{value} or more", value=low) if low else _("{value} or less", value=high)
    return low if low == high else _("{low} to {high}", low=low, high=high)


def get_expression_attribute(
    context: EvaluationContext, expression: Expression
) -> Attribute | None:
    """Return the attribute whose unit and labels the value of `expression` has."""
    match expression:
        case model.Name(name):
            return context.attributes.get(name)
        case model.Conversion(unit=unit):
            return Attribute(name="", kind=Kind.NUMBER, unit=unit.replace("fraction", ""))
        case model.Arithmetic("-" | "+", left, right):
            first, second = (
                get_expression_attribute(context, left),
                get_expression_attribute(context, right),
            )
            if first and second and first.kind is second.kind is Kind.DATE:
                return Attribute(name="", kind=Kind.NUMBER, unit=_("days"))
            return first
        case model.Call("abs", (operand,)):
            return get_expression_attribute(context, operand)
        case model.Aggregate(value=model.Field() as field, order=model.Field() as key):
            value, order = (context.terms[each.name] for each in (field, key))
            if expression.function != "slope":
                return value
            step = "d" if order.kind is Kind.DATE else order.unit
            return Attribute(name="", kind=Kind.NUMBER, unit=multiply_units(value.unit, step, -1))
    return None


def get_expression_title(context: EvaluationContext, expression: Expression) -> str:
    """Return the words for a name, or a sum or difference of two; empty for other formulas."""
    match strip_conversions(expression):
        case model.Name(name) if name in context.attributes:
            return context.attributes[name].title
        case model.Arithmetic("-" | "+" as operator, model.Name() as a, model.Name() as b):
            fields = {"a": get_expression_title(context, a), "b": get_expression_title(context, b)}
            if operator == "-":
                return _("{a} less {b}", **fields)
            return _("{a} plus {b}", **fields)
        case model.Call("abs", (model.Name() as operand,)):
            return _("the size of {a}", a=get_expression_title(context, operand))
        case model.Aggregate(function, value=model.Field() as field, order=model.Field()):
            title = context.terms[field.name].title
            return {
                "first": _("the first {a}", a=title),
                "last": _("the last {a}", a=title),
                "slope": _("the rate of change of {a}", a=title),
            }[function]
    return ""


def list_broadest_titles(attribute: Attribute, names: frozenset[str]) -> list[str]:
    """Return the titles of the values `names` that no other covers; none for a yes/no."""
    values = () if attribute.kind is Kind.YES_NO else attribute.values
    return [value.title for value in values if value.name in names and value.parent not in names]


def strip_conversions(expression: Expression) -> Expression:
    while isinstance(expression, model.Conversion):
        expression = expression.left
    return expression


def format_rounded(attribute: Attribute, value: object) -> str:
    """Format `value` in full if it is short, as a typed number is, and otherwise rounded."""
    if isinstance(value, float) and abs(value) < _ROUNDING_ERROR:
        value = 0.0
    text = format_value(attribute, value)
    is_short = text == format_value(attribute, value, 12)
    return text if is_short else format_value(attribute, value, _COMPUTED_DIGITS)


def describe_relation(fact: str, operator: str, limit: str, is_date: bool) -> str:
    fields = {"fact": fact, "limit": limit}
    match operator:
        case "=":
            return _("{fact}, the same as {limit}", **fields)
        case "!=":
            return _("{fact}, not {values}", fact=fact, values=limit)
        case "<" if is_date:
            return _("{fact}, before {limit}", **fields)
        case "<=" if is_date:
            return _("{fact}, on or before {limit}", **fields)
        case ">=" if is_date:
            return _("{fact}, on or after {limit}", **fields)
        case ">" if is_date:
            return _("{fact}, after {limit}", **fields)
        case "<":
            return _("{fact}, below {limit}", **fields)
        case "<=":
            return _("{fact}, not above {limit}", **fields)
        case ">=":
            return _("{fact}, not below {limit}", **fields)
    return _("{fact}, above {limit}", **fields)
