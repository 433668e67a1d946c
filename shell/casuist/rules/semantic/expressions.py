"""Dispatches each syntax node to its handler in `compiler.HANDLERS`, and caches the result."""

from casuist.i18n import _
from casuist.rules.model import ALWAYS, CONDITIONS, Expression, OneOf
from casuist.rules.semantic.context import ResolutionContext
from casuist.rules.semantic.conversion import simplify_product
from casuist.rules.semantic.quantities import check_percentages
from casuist.rules.semantic.typed import TypedExpression, describe_kind, make_attribute
from casuist.rules.syntax import SyntaxNode
from casuist.vocabulary.attributes import YES, Kind


def resolve_value(context: ResolutionContext, node: SyntaxNode) -> TypedExpression:
    return simplify_product(resolve_unsimplified(context, node), node)


def resolve_unsimplified(context: ResolutionContext, node: SyntaxNode) -> TypedExpression:
    """Resolve a value that the caller converts, so that a product is converted in one step."""
    typed = resolve_term(context, node)
    check_percentages(typed, node)
    return typed


def resolve_term(context: ResolutionContext, node: SyntaxNode) -> TypedExpression:
    """Resolve a part of a formula, whose percentages the rest may still divide by 100."""
    if (typed := context.values.get(node)) is None:
        if node.kind in context.handlers.values:
            typed = context.handlers.values[node.kind](context, node)
        else:
            typed = TypedExpression(resolve_condition(context, node), make_attribute(Kind.YES_NO))
        context.values[node] = typed
    return typed


def resolve_condition(context: ResolutionContext, node: SyntaxNode) -> Expression:
    """Resolve a condition. An invalid one is reported and skipped, so that checking continues."""
    if (resolved := context.conditions.get(node)) is None:
        handler = context.handlers.conditions.get(node.kind, _resolve_boolean)
        resolved = context.try_call(handler, context, node)
        resolved = context.conditions[node] = ALWAYS if resolved is None else resolved
    return resolved


def _resolve_boolean(context: ResolutionContext, node: SyntaxNode) -> Expression:
    if node.kind == "group":
        return resolve_condition(context, node.parts[0])
    if node.kind not in context.handlers.values:
        raise node.create_error(_("{word} does not belong here", word=node.text))
    typed = resolve_value(context, node)
    if isinstance(typed.expression, CONDITIONS):
        return typed.expression
    if typed.kind is Kind.YES_NO:
        return OneOf(typed.expression, frozenset([YES.name]))
    example = f"= {typed.attribute.levels[0]}" if typed.attribute.values else "> …"
    if typed.kind is Kind.SET:
        example = "includes …"
    hint = _("compare it with something: {text}", text=f"{node.text} {example}")
    if typed.literal:
        hint = _("repeat the name, as in: x > 1 and x < 5")
    kind = describe_kind(typed.kind)
    raise node.create_error(_("{word} is {kind}, not a condition", word=node.text, kind=kind), hint)
