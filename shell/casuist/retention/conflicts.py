"""Checks before a case is retained: contradicting cases, violated guards and outcome typos."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from casuist.case_base.retriever import CaseRetriever
from casuist.decision_cycle.candidates import Candidates, create_candidate_outcomes
from casuist.decision_cycle.cycle import run_decision_cycle
from casuist.decision_cycle.guards import adapt_and_guard
from casuist.diagnostics import CasuistError, Problem
from casuist.explanation.advice import Citation
from casuist.explanation.explaining import cite_rule
from casuist.explanation.messages import format_rule_name, format_rule_reference
from casuist.i18n import _, append_remark, normalize_spaces
from casuist.identifiers import suggest_name
from casuist.knowledge_base.decision_rules import REQUIRED, DecisionRules
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.rules.interpreter.context import EvaluationContext
from casuist.vocabulary.columns import Column, Facts, Mask
from casuist.vocabulary.display import format_source, format_value

_MAX_CASES = 5


@dataclass(frozen=True)
class CaseConflict:
    """One objection, with the `case` that is contradicted or the `rule` that is broken, if any."""

    text: str
    case: str | None = None
    rule: Citation | None = None


class Objected(CasuistError):  # noqa: N818
    """Nothing was recorded. Show the `objections`; `anyway=True` overrides them."""

    def __init__(self, *objections: CaseConflict) -> None:
        super().__init__(*(Problem(conflict.text, severity="warning") for conflict in objections))
        self.objections = objections


def find_conflicts(
    knowledge: KnowledgeBase, case: Facts, own_id: str | None = None
) -> list[CaseConflict]:
    """Return the conflicts of `case`. `own_id` is the id of the stored case that it replaces."""
    earlier = _exclude_own_history(knowledge, case, own_id)
    context = EvaluationContext(earlier.vocabulary, earlier.rule_set, case)
    conflicts = list(find_outcome_typos(knowledge, case))
    for name, rules in earlier.decision_rules.items():
        if context.get_column(name).is_complete:
            violations = list(_find_guard_violations(rules, context))
            # A combination composed by rules may be permitted where a case's is not.
            if violations and not _is_advised(earlier, case, rules):
                conflicts += violations
            conflicts += _find_contradictions(knowledge.retrievers[name], context, case, own_id)
    return list({conflict.text: conflict for conflict in conflicts}.values())


def find_outcome_typos(knowledge: KnowledgeBase, case: Facts) -> Iterator[CaseConflict]:
    """Yield a conflict for each new outcome of an open list that is close to an existing one."""
    for rules in knowledge.decision_rules.values():
        outcome = rules.decision.outcome
        if not outcome.open or (value := case.column(outcome).at(0)) is None:
            continue
        stored = knowledge.cases.facts.column(outcome)
        used = [(stored.levels or ())[code] for code in np.unique(stored.data[stored.known])]
        existing = [*outcome.value_names.spellings, *rules.recommends_by_outcome, *used]
        if value not in existing and (hint := suggest_name(value, existing)):
            yield CaseConflict(_("{value} would be a new outcome; {hint}", value=value, hint=hint))


def _exclude_own_history(
    knowledge: KnowledgeBase, case: Facts, own_id: str | None
) -> KnowledgeBase:
    """Return `knowledge` without the stored version of `case`, nor cases of its date or later."""
    record, cases = knowledge.file.record, knowledge.cases
    if record is None or own_id is None or (own_index := cases.find_index(own_id)) is None:
        return knowledge
    date = knowledge.vocabulary.attributes[record.date]
    excluded = cases.facts.column(date).data >= case.column(date).data[0]
    excluded[own_index] = True
    return replace(knowledge, cases=cases.take(~excluded))


def _find_guard_violations(
    rules: DecisionRules, context: EvaluationContext
) -> Iterator[CaseConflict]:
    """Yield guard violations. This is stricter than the audit, since the user can override it."""
    outcome, given = rules.decision.outcome, context.get_column(rules.decision.name)
    outcomes = create_candidate_outcomes(rules.decision, given.levels or ())
    outcome_name = REQUIRED if given.levels is None else given.at(0)
    outcome_index = np.array([[option.name for option in outcomes].index(outcome_name)])
    parameters = {name: context.get_column(name) for name in rules.parameters}
    candidate = Candidates.create_unsupported(
        outcomes, outcome_index, np.zeros(1, np.intp), parameters
    )
    guarded = adapt_and_guard(rules, context, candidate)
    for rule in dict.fromkeys(guard.rule for guard in guarded.guards if guard.vetoes[0]):
        text = _(
            "{rule} rules out {outcome}",
            rule=format_rule_name(rule),
            outcome=format_value(outcome, given.at(0)),
        )
        text = normalize_spaces(append_remark(text, format_source(rule.source, False)))
        yield CaseConflict(text, rule=cite_rule(rule, guarded.context, 0))
    for adjustment in guarded.adapted.adjustments:
        name = adjustment.action.parameter
        if adjustment.changed[0] and parameters[name].is_complete:
            attribute = rules.parameters[name]
            text = _(
                "{rule} would change {name} from {before} to {after}",
                rule=format_rule_reference(adjustment.rule),
                name=attribute.title,
                before=format_value(attribute, parameters[name].at(0)),
                after=format_value(attribute, guarded.candidates.parameters[name].at(0)),
            )
            yield CaseConflict(
                text, rule=cite_rule(adjustment.rule, guarded.adapted.proposal_context, 0)
            )


def _is_advised(knowledge: KnowledgeBase, case: Facts, rules: DecisionRules) -> bool:
    query = {n: c for n, c in case.columns.items() if n in knowledge.vocabulary.attributes}
    cycle_result = run_decision_cycle(knowledge, Facts(1, query, case.children))
    result = cycle_result.scalar_results[rules.decision.name]
    advised = {**result.parameters, rules.decision.name: result.outcome}
    attributes = knowledge.vocabulary.all_results
    columns = ((case.column(attributes[name]), column) for name, column in advised.items())
    return all(actual.at(0) in (None, column.at(0)) for actual, column in columns)


def _find_contradictions(
    retriever: CaseRetriever, context: EvaluationContext, case: Facts, own_id: str | None
) -> Iterator[CaseConflict]:
    """Yield the cases with equal compared values, no known difference, and another outcome."""
    outcome, cases = retriever.decision.outcome, retriever.cases
    compared = {n: c for n, c in retriever.get_queries(context).columns.items() if c.is_complete}
    if not compared or not retriever.has_cases:
        return
    matches = ~_is_equal(retriever.outcomes, context.get_column(outcome.name))
    for name, column in compared.items():
        matches &= _is_equal(retriever.facts.columns[name], column)
    for name in case.columns.keys() & context.vocabulary.attributes.keys() - compared.keys():
        if case.columns[name].is_complete and (stored := cases.facts.columns.get(name)):
            matches &= _is_equal(stored, case.columns[name]) | ~stored.known
    if own_id is not None and (own_index := cases.find_index(own_id)) is not None:
        matches[own_index] = False
    outcome = context.attributes[retriever.decision.declared_name]
    for index in np.flatnonzero(matches)[:_MAX_CASES].tolist():
        text = _(
            "case {case} has the same facts, but {name} = {outcome}",
            case=cases.ids[index],
            name=outcome.title,
            outcome=format_value(outcome, cases.facts.column(outcome).at(index)),
        )
        yield CaseConflict(text, case=cases.ids[index])


def _is_equal(stored: Column, single_row: Column) -> Mask:
    equal: Mask = stored.data == single_row.recode(stored.levels or ()).data[0]
    return equal
