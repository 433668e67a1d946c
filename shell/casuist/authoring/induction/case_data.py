"""The decision, cases and attributes from which rules are induced."""

from casuist.diagnostics import create_error
from casuist.i18n import _
from casuist.identifiers import suggest_name
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.rules import model
from casuist.rules.interpreter.context import EvaluationContext
from casuist.vocabulary.attributes import Attribute, Decision, Kind
from casuist.vocabulary.columns import Mask


def select_decisions(knowledge: KnowledgeBase, spelling: str | None) -> list[Decision]:
    """Return the decision that `spelling` names, or all decisions if it is None."""
    knowledge.require_decision()
    decisions = knowledge.vocabulary.decisions
    if spelling is None:
        return list(decisions.values())
    attribute = knowledge.vocabulary.names.get(spelling)
    if attribute is None or attribute.name not in decisions:
        hint = suggest_name(spelling, decisions, decisions)
        raise create_error(_("there is no decision {name}", name=spelling), hint=hint)
    return [decisions[attribute.name]]


def create_case_context(knowledge: KnowledgeBase) -> EvaluationContext:
    """Return a context in which conditions read each case as they would read a query."""
    return EvaluationContext(
        knowledge.vocabulary, knowledge.rule_set, knowledge.cases.facts, use_assumptions=True
    )


def list_testable_attributes(context: EvaluationContext, decision: str) -> list[Attribute]:
    """Return the attributes and derived values that a `recommend` for `decision` may test."""
    vocabulary = context.vocabulary
    earlier = list(vocabulary.decisions)[: list(vocabulary.decisions).index(decision)]
    unavailable = {*vocabulary.all_results, *context.rule_set.precedent_values} - set(earlier)
    settings = {rule.name for rule in context.rule_set.rules if rule.setting}
    row_markers = {f"{table.name}.row" for table in context.rule_set.tables}
    return [
        attribute
        for name, attribute in sorted(context.attributes.items())
        if attribute.kind is not Kind.TEXT
        and name not in settings | row_markers
        and context.rule_index.get_closure(frozenset([name])).isdisjoint(unavailable)
    ]


def get_named_outcomes(action: model.Recommend | model.Require | model.Forbid) -> tuple[str, ...]:
    """Return the listed outcomes that `action` names; none for a number or `forbid DECISION`."""
    if isinstance(action, model.Recommend):
        return (action.outcome,) if action.outcome else ()
    return action.outcomes


def find_outcomes(context: EvaluationContext, outcome: Attribute, names: tuple[str, ...]) -> Mask:
    """Return the cases whose outcome is one of `names`, or a combination that may contain one."""
    wholes = (v.name for v in outcome.values if {*v.parts, *v.combines}.intersection(names))
    test = model.OneOf(model.Name(outcome.name), frozenset([*names, *wholes]))
    return context.evaluate_condition(test).is_true


def list_recommending_rules(rule_set: model.RuleSet, decision: str) -> list[model.Rule]:
    return [
        rule
        for rule in rule_set.rules
        if any(isinstance(a, model.Recommend) and a.decision == decision for a in rule.actions)
    ]
