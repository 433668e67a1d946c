"""Formats expressions as prose in the current language."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from casuist.i18n import _
from casuist.identifiers import listing
from casuist.rules import model
from casuist.rules.model import Expression
from casuist.rules.taxonomies import unwiden_condition
from casuist.vocabulary.attributes import NO, YES, Attribute, Kind
from casuist.vocabulary.display import format_number, format_value

_PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2, "^": 3}
_SYMBOLS = {"-": "−", "*": "×", "/": "÷"}


def format_expression(expression: Expression, attributes: Mapping[str, Attribute]) -> str:
    return _Formatter(attributes).format_value(expression)


def _hide_fraction(unit: str) -> str:
    return "" if unit == "fraction" else unit


@dataclass(frozen=True)
class _Formatter:
    attributes: Mapping[str, Attribute]

    def get_attribute(self, expression: Expression) -> Attribute | None:
        """Return the attribute whose unit and labels apply to constants beside `expression`."""
        match expression:
            case model.Name(name):
                return self.attributes.get(name)
            case model.Field():
                return self.attributes.get(expression.name)
            case model.Constant(is_date=True):
                return Attribute(name="", kind=Kind.DATE)
            case model.Conversion(unit=unit):
                return Attribute(name="", kind=Kind.NUMBER, unit=_hide_fraction(unit))
            case model.Aggregate("exists" | "slope"):
                return None
            case model.Aggregate(function, value=Expression() as inner) if function != "count":
                attribute = self.get_attribute(inner)
                if attribute and function == "all":
                    return replace(attribute, kind=Kind.SET)
                return attribute
            case model.Arithmetic("+" | "-", left, right):
                candidates = [a for a in map(self.get_attribute, (left, right)) if a]
                if len(candidates) == 2 and candidates[0].kind is candidates[1].kind is Kind.DATE:
                    return Attribute(name="", kind=Kind.NUMBER, unit=_("days"))
                return candidates[0] if candidates else None
            case model.IfElse(_test, then, otherwise):
                return self.get_attribute(then) or self.get_attribute(otherwise)
            case model.Call(
                "min" | "max" | "abs" | "round" | "floor" | "ceil" | "clamp", (x, *_rest)
            ):
                return self.get_attribute(x)
        return None

    def format_value(self, expression: Expression, like: Attribute | None = None) -> str:
        match expression:
            case model.Name(name):
                return self.attributes[name].title if name in self.attributes else name
            case model.Constant(constant, unit, is_date):
                if is_date:
                    like = self.get_attribute(expression)
                elif _hide_fraction(unit) and not (like and like.kind is Kind.ANGLE):
                    like = Attribute(name="", kind=Kind.NUMBER, unit=unit)
                if like:
                    return format_value(like, constant)
                return format_number(constant) if isinstance(constant, float) else str(constant)
            case model.Field(variable, _table, column):
                attribute = self.attributes.get(expression.name)
                title = str(attribute.label) if attribute else ""
                return f"{variable}.{title or column}" if column else variable
            case model.Aggregate(order=Expression() as key, value=Expression() as inner):
                return self._format_ordered(expression, inner, key)
            case model.Count():
                return _("how many hold of ({items})", items=self._format_items(expression))
            case model.Total():
                return _("points for ({items})", items=self._format_items(expression))
            case model.Aggregate(function, value=inner) if function != "exists":
                rows = self._format_rows(expression)
                if inner is None:
                    return _("the number of {rows}", rows=rows)
                argument = _("{value} for {rows}", value=self.format_value(inner), rows=rows)
                return f"{function}({argument})"
            case model.Conversion(_operator, operand):
                return self.format_value(operand)
            case model.Arithmetic():
                return self._format_arithmetic(expression)
            case model.Call("only_row", (result, _row)):
                return self.format_value(result, like)
            case model.Call(name, arguments):
                return f"{name}({listing(map(self.format_value, arguments))})"
            case model.IfElse(test, then, otherwise):
                like = self.get_attribute(expression) or like
                return _(
                    "{then} if {condition}, otherwise {otherwise}",
                    condition=self.format_condition(test),
                    then=self._format_operand(then, like),
                    otherwise=self.format_value(otherwise, like),
                )
        return self.format_condition(expression)

    def _format_ordered(
        self, aggregate: model.Aggregate, value: Expression, key: Expression
    ) -> str:
        fields = {
            "value": self._format_operand(value),
            "key": self._format_operand(key),
            "rows": self._format_rows(aggregate),
        }
        if aggregate.function == "first":
            return _("the first {value} by {key} ({rows})", **fields)
        if aggregate.function == "last":
            return _("the last {value} by {key} ({rows})", **fields)
        return _("the slope of {value} against {key} ({rows})", **fields)

    def _format_items(self, total: model.Total) -> str:
        def format_item(term: Expression) -> str:
            match term:
                case model.IfElse(test, points, model.Constant(0.0)):
                    condition = self.format_condition(test)
                    if isinstance(total, model.Count):
                        return condition
                    points_text = self.format_value(points)
                    return _("{condition}: {points}", condition=condition, points=points_text)
            return self.format_value(term)

        return _("; ").join(map(format_item, total.terms))

    def _format_count(self, operator: str, count: model.Count, limit: Expression) -> str:
        fields = {"count": self.format_value(limit), "items": self._format_items(count)}
        return {
            "<": _("fewer than {count} of ({items})", **fields),
            "<=": _("at most {count} of ({items})", **fields),
            "=": _("exactly {count} of ({items})", **fields),
            "!=": _("not exactly {count} of ({items})", **fields),
            ">=": _("at least {count} of ({items})", **fields),
            ">": _("more than {count} of ({items})", **fields),
        }[operator]

    def _format_rows(self, aggregate: model.Aggregate) -> str:
        rows = ", ".join(
            _("{variable} in {table}", variable=binding.variable, table=binding.table)
            for binding in aggregate.bindings
        )
        if aggregate.condition == model.ALWAYS:
            return rows
        condition = self._format_operand(aggregate.condition)
        return _("{rows} where {condition}", rows=rows, condition=condition)

    def _format_operand(self, expression: Expression, like: Attribute | None = None) -> str:
        text = self.format_value(expression, like)
        return f"({text})" if isinstance(expression, (model.IfElse, *model.CONDITIONS)) else text

    def _format_arithmetic(self, node: model.Arithmetic) -> str:
        precedence = _PRECEDENCE[node.operator]
        like = self.get_attribute(node)
        like = like if like and like.kind is not Kind.DATE else None

        def format_side(part: Expression, minimum: int) -> str:
            while isinstance(part, model.Conversion):
                part = part.left
            needs_brackets = (
                isinstance(part, model.Arithmetic) and _PRECEDENCE[part.operator] < minimum
            )
            if needs_brackets:
                return f"({self.format_value(part)})"
            return self._format_operand(part, like)

        right = format_side(node.right, precedence + 1)
        if node.operator == "-" and node.left == model.Constant(0.0):
            return f"−{right}"
        symbol = _SYMBOLS.get(node.operator, node.operator)
        return f"{format_side(node.left, precedence + (symbol == '^'))} {symbol} {right}"

    def format_condition(self, test: Expression, negated: bool = False) -> str:
        match unwiden_condition(test)[0]:
            case model.NoOtherRule():
                return _("another rule applies") if negated else _("no other rule applies")
            case model.Contains(subject, part):
                a, b = self._format_operand(subject), self._format_operand(part)
                b = _("“{text}”", text=b) if isinstance(part, model.Constant) else b
                if negated:
                    return _("{a} does not contain {b}", a=a, b=b)
                return _("{a} contains {b}", a=a, b=b)
            case model.Not(inner):
                return self.format_condition(inner, not negated)
            case model.And(parts) | model.Or(parts):
                return self._join_conditions(parts, isinstance(test, model.And) != negated, negated)
            case model.Compare(operator, left, right):
                return self._format_comparison(
                    model.OPPOSITE[operator] if negated else operator, left, right
                )
            case model.Known(subject):
                name = self._format_operand(subject)
                if negated:
                    return _("{name} is unknown", name=name)
                return _("{name} is known", name=name)
            case model.OneOf(model.Aggregate("exists") as query, _yes):
                if negated:
                    return _("there is no {rows}", rows=self._format_rows(query))
                return _("there is {rows}", rows=self._format_rows(query))
            case model.Member(value, among):
                a, b = self._format_operand(among), self._format_operand(value)
                if negated:
                    return _("{a} does not include {b}", a=a, b=b)
                return _("{a} includes {b}", a=a, b=b)
            case model.OneOf(subject, values):
                return self._format_one_of(subject, values, negated)
        return self._format_one_of(test, frozenset([YES.name]), negated)

    def _join_conditions(self, parts: tuple[Expression, ...], is_and: bool, negated: bool) -> str:
        if not parts:
            return _("always") if is_and else _("never")

        def format_part(part: Expression) -> str:
            inner, flipped = part, negated
            while type(inner) is model.Not:
                inner, flipped = inner.condition, not flipped
            is_compound = isinstance(inner, model.And | model.Or) and len(inner.conditions) > 1
            mixed = is_compound and (isinstance(inner, model.And) != flipped) != is_and
            text = self.format_condition(inner, flipped)
            return f"({text})" if mixed else text

        return (_(" and ") if is_and else _(" or ")).join(map(format_part, parts))

    def _format_comparison(self, operator: str, left: Expression, right: Expression) -> str:
        if isinstance(left, model.Count):
            return self._format_count(operator, left, right)
        like = self.get_attribute(left) or self.get_attribute(right)
        a, b = self._format_operand(left, like), self._format_operand(right, like)
        if like and like.kind is Kind.DATE and operator not in ("=", "!="):
            return {
                "<": _("{a} is before {b}", a=a, b=b),
                "<=": _("{a} is on or before {b}", a=a, b=b),
                ">=": _("{a} is on or after {b}", a=a, b=b),
                ">": _("{a} is after {b}", a=a, b=b),
            }[operator]
        return {
            "<": _("{a} is below {b}", a=a, b=b),
            "<=": _("{a} is at most {b}", a=a, b=b),
            "=": _("{a} is {b}", a=a, b=b),
            "!=": _("{a} is not {b}", a=a, b=b),
            ">=": _("{a} is at least {b}", a=a, b=b),
            ">": _("{a} is above {b}", a=a, b=b),
        }[operator]

    def _format_one_of(self, subject: Expression, values: frozenset[str], negated: bool) -> str:
        attribute, a = self.get_attribute(subject), self._format_operand(subject)
        if attribute is None:
            titles = sorted(values)
        else:
            if attribute.kind is Kind.YES_NO and negated:
                values, negated = frozenset((YES.name, NO.name)) - values, False
            if attribute.kind is Kind.YES_NO and len(values) == 1:
                # In Chinese, "is" and "yes" are one word, so this needs a sentence of its own.
                return _("{a} is yes", a=a) if YES.name in values else _("{a} is no", a=a)
            # An ancestor stands for the descendants that it covers.
            broadest = [
                v.title for v in attribute.values if v.name in values and v.parent not in values
            ]
            titles = broadest + sorted(values.difference(attribute.levels))
        if not titles:
            return _("always") if negated else _("never")
        b = titles[-1]
        if len(titles) > 1:
            b = _("{values} or {last}", values=_(", ").join(titles[:-1]), last=b)
        if attribute and attribute.kind is Kind.SET:
            if negated:
                return _("{a} does not include {b}", a=a, b=b)
            return _("{a} includes {b}", a=a, b=b)
        return _("{a} is not {b}", a=a, b=b) if negated else _("{a} is {b}", a=a, b=b)
