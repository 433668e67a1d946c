"""The actions after `then`."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal, cast

from casuist.i18n import _
from casuist.identifiers import listing, suggest_name
from casuist.rules import model
from casuist.rules.dsl.lexer import to_half_width
from casuist.rules.dsl.syntax_errors import check_not_a_range
from casuist.rules.functions.builtin import BUILT_IN
from casuist.rules.model import Action, Expression
from casuist.rules.semantic.context import ResolutionContext
from casuist.rules.semantic.definitions import get_declared_unit
from casuist.rules.semantic.desugaring import build_outcome_tests
from casuist.rules.semantic.inference import match_value, resolve_as
from casuist.rules.semantic.queries import resolve_add
from casuist.rules.semantic.typed import TypedExpression
from casuist.rules.syntax import SyntaxNode, create_label
from casuist.vocabulary.attributes import Decision, Kind
from casuist.vocabulary.units import same_unit

Parameters = tuple[tuple[str, Expression], ...]
_FIELD = re.compile(r"[{｛]([^{}｛｝]*)[}｝]")


def resolve_actions(context: ResolutionContext, node: SyntaxNode) -> Sequence[Action]:
    return _HANDLERS[node.kind](context, node)


def _resolve_let(context: ResolutionContext, node: SyntaxNode) -> list[Action]:
    word, formula = node.parts[0], node.parts[3]
    target = context.resolve_name(word)
    attribute = target.attribute
    if attribute.name in context.vocabulary.results:
        verb = "recommend" if attribute.name in context.vocabulary.decisions else "adjust"
        message = _("{name} is advice, which `let` cannot give", name=word.spelling)
        raise word.create_error(message, _("write: {text}", text=f"{verb} {word.text} = …"))
    if (unit := get_declared_unit(node)) and not same_unit(unit, target.unit):
        message = _("{name} already has another unit", name=word.spelling)
        raise node.parts[2].create_error(message, _("leave it out"))
    expression = resolve_as(context, formula, target)
    if attribute.kind is Kind.ANGLE and (attribute.minimum or 0) >= 0:
        expression = model.Call("mod", (expression, model.Constant(360.0)), BUILT_IN["mod"])
    return [model.Let(attribute.name, expression)]


def _resolve_decision(context: ResolutionContext, node: SyntaxNode) -> Decision:
    decisions = context.vocabulary.decisions
    if decision := decisions.get(context.find_name(node.spelling) or ""):
        return decision
    spellings = [spelling for d in decisions.values() for spelling in d.outcome.spellings]
    hint = suggest_name(node.spelling, spellings, decisions)
    if context.find_name(node.spelling) in context.vocabulary.results:
        hint = _("write: {text}", text=f"adjust {node.text} = …")
    raise node.create_error(_("{name} is not a decision", name=node.spelling), hint)


def _resolve_outcome(
    context: ResolutionContext, node: SyntaxNode, named: Decision | None
) -> tuple[Decision, str]:
    """Return the decision and the outcome that `node` names, within `named` if given."""
    decisions = [named] if named else list(context.vocabulary.decisions.values())
    matches = [(d, v.name) for d in decisions if (v := d.outcome.value_names.get(node.spelling))]
    if len(matches) == 1:
        return matches[0]
    word = node.spelling
    if matches:
        names = listing(decision.name for decision, _name in matches)
        hint = _("write: {text}", text=f"{matches[0][0].name} = {node.text}")
        raise node.create_error(_("{word} is an outcome of {names}", word=word, names=names), hint)
    message = _("unknown outcome {name}", name=word)
    if not named and context.find_name(word) in context.vocabulary.decisions:
        raise node.create_error(message, _("write: {text}", text=f"{node.text} = …"))
    if (
        node.kind == "if"
        or context.find_name(word)
        or any(d.outcome.kind.is_numeric for d in [named] if d)
    ):
        hint = _("name the outcome itself, and put any condition after `when`")
        raise node.create_error(_("{word} is not an outcome", word=word), hint)
    if len(decisions) == 1 and decisions[0].outcome.values:
        raise context.create_value_error(node, decisions[0].outcome)
    spellings = [spelling for d in decisions for spelling in d.outcome.value_names.spellings]
    levels = [level for d in decisions for level in d.outcome.levels]
    raise node.create_error(message, suggest_name(word, spellings, levels))


def _resolve_parameter(
    context: ResolutionContext, node: SyntaxNode, decisions: Sequence[Decision]
) -> tuple[str, TypedExpression]:
    """Return the decision's name and the type of a parameter or a numeric decision."""
    options = [
        (decision.name, attribute)
        for decision in decisions
        for attribute in (*decision.parameters.values(), decision.outcome)
        if attribute is not decision.outcome or attribute.kind.is_numeric
    ]
    for name, attribute in options:
        if attribute.name == context.find_name(node.spelling):
            return name, TypedExpression.from_attribute(attribute)
    spellings = [spelling for _name, attribute in options for spelling in attribute.spellings]
    hint = suggest_name(node.spelling, spellings, (attribute.name for _name, attribute in options))
    hint = hint or _("parameters are listed with their decision in domain.yaml")
    raise node.create_error(_("{name} is not a parameter here", name=node.spelling), hint)


def _resolve_amount(
    context: ResolutionContext, node: SyntaxNode, target: TypedExpression
) -> Expression:
    if target.kind.is_numeric:
        check_not_a_range(node)
    return resolve_as(context, node, target)


def _resolve_parameters(
    context: ResolutionContext, node: SyntaxNode, decision: Decision, initial: Parameters
) -> Parameters:
    given = dict(initial)
    for word, amount in (parameter.parts for parameter in node.parts):
        target = _resolve_parameter(context, word, [decision])[1]
        if target.attribute.name in given:
            raise word.create_error(_("{key} is given twice", key=word.spelling))
        given[target.attribute.name] = _resolve_amount(context, amount, target)
    return tuple(given.items())


def _resolve_choice(
    context: ResolutionContext, node: SyntaxNode
) -> tuple[str, tuple[str, ...], Parameters]:
    """Return the decision, outcomes and parameters after `recommend` or `require`."""
    *word, chosen = node.parts[0].parts
    decision = _resolve_decision(context, word[0]) if word else None
    if decision and decision.outcome.kind.is_numeric and chosen.kind != "options":
        number = (
            (
                decision.name,
                _resolve_amount(context, chosen, TypedExpression.from_attribute(decision.outcome)),
            ),
        )
        return decision.name, (), _resolve_parameters(context, node.parts[1], decision, number)
    if (
        decision
        and chosen.kind != "options"
        and match_value(context, chosen, decision.outcome) is None
    ):
        tests = ((decision.name, build_outcome_tests(context, chosen, decision.outcome)),)
        return decision.name, (), _resolve_parameters(context, node.parts[1], decision, tests)
    outcomes = []
    for option in chosen.parts if chosen.kind == "options" else [chosen]:
        decision, outcome = _resolve_outcome(context, option, decision)
        outcomes.append(outcome)
    assert decision is not None
    parameters = _resolve_parameters(context, node.parts[1], decision, ())
    return decision.name, tuple(dict.fromkeys(outcomes)), parameters


def _resolve_recommend(context: ResolutionContext, node: SyntaxNode) -> list[Action]:
    decision, outcomes, parameters = _resolve_choice(context, node)
    if len(outcomes) > 1 and not context.vocabulary.decisions[decision].members:
        hint = _("give each outcome its own action, or write: require one of (a, b)")
        raise node.parts[0].create_error(_("`recommend` takes one outcome"), hint)
    return [model.Recommend(decision, outcome, parameters) for outcome in outcomes or (None,)]


def _resolve_require(context: ResolutionContext, node: SyntaxNode) -> list[Action]:
    return [model.Require(*_resolve_choice(context, node))]


def _resolve_forbid(context: ResolutionContext, node: SyntaxNode) -> list[Action]:
    *word, options = node.parts
    named = _resolve_decision(context, word[0]) if word else None
    decisions = context.vocabulary.decisions
    outcomes: dict[str, list[str]] = defaultdict(list)
    unqualified: list[Action] = []
    for option in options.parts:
        name = context.find_name(option.spelling) or ""
        is_outcome = any(d.outcome.value_names.get(option.spelling) for d in decisions.values())
        if name in decisions and not (named or is_outcome):
            unqualified.append(model.Forbid(name))
        elif match := context.try_call(_resolve_outcome, context, option, named):
            outcomes[match[0].name].append(match[1])
    return unqualified + [
        model.Forbid(d, tuple(dict.fromkeys(names))) for d, names in outcomes.items()
    ]


def _resolve_adjust(context: ResolutionContext, node: SyntaxNode) -> list[Action]:
    word, sign, amount = node.parts
    decision, target = _resolve_parameter(
        context, word, list(context.vocabulary.decisions.values())
    )
    if sign.kind != "=" and not target.kind.is_numeric:
        raise sign.create_error(
            _("only a number can have a limit"), _("did you mean {name}?", name="=")
        )
    expression = _resolve_amount(context, amount, target)
    operator = cast(Literal["=", "<=", ">="], sign.kind)
    return [model.Adjust(decision, target.attribute.name, operator, expression)]


def _resolve_warn(context: ResolutionContext, node: SyntaxNode) -> list[Action]:
    names: dict[str, None] = {}

    def resolve_field(text: SyntaxNode, field: re.Match[str]) -> str:
        start = text.start + text.text.find(field[0]) + 1
        word = to_half_width(field[1]).strip()
        mention = replace(text, kind="NAME", start=start, end=start + len(field[1]), word=word)
        name = context.resolve_name(mention).attribute.name
        names[name] = None
        return f"{{{name}}}"

    texts = [_FIELD.sub(partial(resolve_field, text), text.word) for text in node.parts]
    if not texts[0].strip():
        raise node.parts[0].create_error(_("this warning is empty"))
    return [model.Warn(create_label(texts), tuple(names))]


_HANDLERS: dict[str, Callable[[ResolutionContext, SyntaxNode], list[Action]]] = {
    "let": _resolve_let,
    "recommend": _resolve_recommend,
    "require": _resolve_require,
    "forbid": _resolve_forbid,
    "adjust": _resolve_adjust,
    "warn": _resolve_warn,
    "add": resolve_add,
}
