"""Selects the few facts and rules that decided one query's advice."""

from collections.abc import Iterator, Sequence

from casuist.decision_cycle.messages import MessageCode
from casuist.decision_cycle.result import DecisionResult
from casuist.explanation.advice import Brief, Citation, Explanation, Match, format_case_id
from casuist.explanation.case_titles import get_case_title
from casuist.explanation.decisive_facts import (
    DecisiveFact,
    find_decisive_facts,
    select_key_facts,
)
from casuist.explanation.fact_wording import describe_value
from casuist.explanation.messages import format_caveat, format_rule_reference, format_sentences
from casuist.i18n import _, join_clauses, normalize_spaces
from casuist.knowledge_base.decision_rules import get_action_outcomes
from casuist.rules.interpreter.assumptions import Assumption
from casuist.rules.model import Recommend, Require, Rule
from casuist.vocabulary.display import format_value

_MAX_FACTS = 3
_MIN_AGREEMENT = 0.5
"""The least similarity at which an attribute counts as a likeness to the precedent."""


def create_brief(result: DecisionResult, row: int, explanation: Explanation) -> Brief:
    justification = result.justification
    proposals = find_proposals(result, row)
    all_facts = _find_rule_facts(result, row, proposals)
    key_facts = select_key_facts(all_facts, _MAX_FACTS)
    texts = [fact.text for fact in key_facts]
    if result.by_cases[row] and (precedent := _find_precedent(result, row, explanation.matches)):
        texts = [*_describe_likeness(result, precedent)][:_MAX_FACTS] or texts
    caveats = justification.caveats.get_row_keys(row)
    weights = {f.subject: f.weight for f in select_key_facts(all_facts, len(all_facts))}
    assumptions = [caveat for caveat in caveats if isinstance(caveat, Assumption)]
    assumptions.sort(key=lambda assumption: -weights.get(assumption.name, 0))
    # A veto has a section of its own.
    guards = {rule.name for candidate in explanation.vetoed for rule in candidate.vetoed_by}
    notes = (
        message
        for message in justification.messages.get_row_keys(row)
        if not message.is_alert
        and not (message.code is MessageCode.VETO and message.fields["rule"].name in guards)
    )
    return Brief(
        facts=tuple(texts),
        rules=_select_rules(result, explanation.rules, proposals, key_facts),
        notes=tuple(format_sentences(notes, by_title=True)),
        assumptions=tuple(
            _(
                "{subject}: {value}",
                subject=each.attribute.title,
                value=format_value(each.attribute, each.attribute.assumed_value),
            )
            for each in assumptions
        ),
        caveats=tuple(
            dict.fromkeys(format_caveat(c) for c in caveats if not isinstance(c, Assumption))
        ),
    )


def describe_reason(result: DecisionResult, row: int) -> str:
    """Return in one line why `row` got its outcome; empty if it got none."""
    if result.by_cases[row] and (index := int(result.precedent[row])) >= 0:
        cases = result.vote.retriever.cases
        case = format_case_id(
            get_case_title(cases, index, result.rules.key_attributes), cases.get_mark(index)
        )
        if result.by_confirmation[row]:
            return normalize_spaces(_("a person's decision, kept as case {case}", case=case))
        similarity = f"{result.similarity[row]:.2f}"
        return normalize_spaces(
            _("like precedent {case}, at similarity {similarity}", case=case, similarity=similarity)
        )
    proposals = find_proposals(result, row)
    facts = select_key_facts(_find_rule_facts(result, row, proposals), _MAX_FACTS)
    titles = (format_rule_reference(rule, by_title=True) for rule, _action in proposals[:1])
    return join_clauses([fact.text for fact in facts] or titles)


def find_proposals(result: DecisionResult, row: int) -> list[tuple[Rule, Recommend | Require]]:
    """Return the cited rules that require or recommend the outcome of `row`, in that order."""
    if not result.decided[row]:
        return []
    cited = set(result.justification.rules.get_row_keys(row))
    proposals = []
    for part in (part for part in result.scalar_results if part.decided[row]):
        rules, outcomes = part.rules, part.candidate_outcome.at(row).contains
        offered: list[tuple[Rule, Recommend | Require]] = [*rules.requires, *rules.recommends]
        proposals += [
            (rule, action)
            for rule, action in offered
            if rule in cited and not outcomes.isdisjoint(get_action_outcomes(action))
        ]
    return proposals


def _find_rule_facts(
    result: DecisionResult, row: int, proposals: Sequence[tuple[Rule, Recommend | Require]]
) -> list[DecisiveFact]:
    facts = []
    for rule, action in proposals:
        number = [value for name, value in action.parameters if name == action.decision]
        context = result.scalar_results[-1].context.get_rule_context(rule)
        facts += find_decisive_facts(context, row, [rule.condition], number)
    return facts


def _find_precedent(result: DecisionResult, row: int, matches: Sequence[Match]) -> Match | None:
    index = int(result.precedent[row])
    case = result.vote.retriever.cases.ids[index] if index >= 0 else None
    return next((match for match in matches if match.case == case), None)


def _describe_likeness(result: DecisionResult, precedent: Match) -> Iterator[str]:
    """Yield the query's values that add most to its similarity to `precedent`, in that order."""
    attributes = {each.name: each for each in result.vote.retriever.attributes}
    for each in sorted(precedent.attributes, key=lambda c: -c.weight * (c.similarity or 0)):
        fact = describe_value(attributes[each.name], each.title, each.asked)
        if each.shared_words:
            words = _(", ").join(each.shared_words)
            yield _("{name} shares with the precedent: {words}", name=each.title, words=words)
        elif each.similarity and each.asked == each.stored:
            yield _("{fact}, as in the precedent", fact=fact)
        elif (each.similarity or 0) >= _MIN_AGREEMENT:
            text = _("{fact}, and the precedent had {value}", fact=fact, value=each.stored)
            yield normalize_spaces(text)


def _select_rules(
    result: DecisionResult,
    citations: Sequence[Citation],
    proposals: Sequence[tuple[Rule, Recommend | Require]],
    facts: Sequence[DecisiveFact],
) -> tuple[str, ...]:
    """Return the names of the rules that proposed the outcome, adjusted it, or gave `facts`."""
    cited = {citation.name for citation in citations}
    rules = [
        *(rule for rule, _action in proposals),
        *(rule for fact in facts for rule in fact.rules if rule.source),
        *(rule for part in result.scalar_results for rule, _action in part.rules.adjusts),
    ]
    return tuple(dict.fromkeys(rule.name for rule in rules if rule.name in cited))
