"""Explaining why an outcome was not advised for one query."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

import numpy as np

from casuist.decision_cycle.candidates import (
    CandidateOutcome,
    Candidates,
    create_candidate_outcomes,
)
from casuist.decision_cycle.cycle import CycleResult, run_decision_cycle
from casuist.decision_cycle.guards import GuardedCandidates, adapt_and_guard
from casuist.decision_cycle.messages import MessageCode
from casuist.decision_cycle.precedents import get_precedent_values
from casuist.decision_cycle.result import DecisionResult
from casuist.decision_cycle.selection import SelectionReason
from casuist.diagnostics import create_error
from casuist.explanation.advice import Citation, Fact, Match, facts_line
from casuist.explanation.answers import read_answers
from casuist.explanation.brief import find_proposals
from casuist.explanation.decisive_facts import describe_condition
from casuist.explanation.explaining import cite_rule, compare_cases, create_fact
from casuist.explanation.messages import (
    format_alternatives,
    format_message,
    format_rule_reference,
    format_sentences,
    get_rule_title,
)
from casuist.i18n import _, join_phrases, normalize_spaces
from casuist.identifiers import NameIndex, listing, split_assignment, suggest_name
from casuist.knowledge_base.decision_rules import PROPOSED, DecisionRules
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.rules.interpreter.context import EvaluationContext
from casuist.rules.interpreter.operations import compare, create_constant
from casuist.rules.model import Recommend, Require, Rule
from casuist.vocabulary.attributes import Decision, Kind, Vocabulary
from casuist.vocabulary.columns import Column, Facts
from casuist.vocabulary.display import format_repr, format_value
from casuist.vocabulary.reading import ValueParseError, read_value

_MAX_RULES = 5
_MAX_DIFFERENCES = 5


@dataclass(frozen=True)
class Reason:
    kind: Literal["veto", "unchecked", "unmet", "unknown", "overridden", "lost", "vote", "case"]
    text: str
    details: tuple[str, ...] = ()
    rule: Citation | None = None


@dataclass(frozen=True)
class WhyNot:
    outcome: Fact
    """The requested outcome, under the name of its decision."""
    advised: Fact
    is_advised: bool
    summary: str
    reasons: tuple[Reason, ...]
    """Most important first: vetoes, then the rules that could propose it, then cases."""
    nearest: Match | None
    """The most similar case that had the outcome."""

    def __repr__(self) -> str:
        return format_repr(
            self, outcome=self.outcome.value, summary=self.summary, reason_count=len(self.reasons)
        )

    def as_json(self) -> dict[str, Any]:
        return asdict(self)


def explain_why_not(knowledge: KnowledgeBase, answers: Mapping[str, Any], outcome: str) -> WhyNot:
    facts = read_answers(answers, knowledge.vocabulary)[1]
    decision, value = parse_outcome(knowledge.vocabulary, outcome)
    return explain_from_result(
        run_decision_cycle(knowledge.interactive, facts), decision.name, value
    )


def explain_from_result(cycle_result: CycleResult, decision: str, value: Any) -> WhyNot:
    """Explain why `value` is not the outcome of `decision` in a single-row `cycle_result`."""
    result = cycle_result.decisions[decision]
    outcome = result.rules.decision.outcome
    member = result.scalar_results[outcome.levels.index(value) if outcome.kind is Kind.SET else 0]
    return _WhyNotExplainer(cycle_result.knowledge, member, value).explain(result)


def parse_outcome(vocabulary: Vocabulary, text: str) -> tuple[Decision, Any]:
    all_decisions = list(vocabulary.decisions.values())
    by_name = NameIndex((option, option.outcome.spellings) for option in all_decisions)
    name, rest = split_assignment(text, by_name.get) or ("", text)
    named = by_name.get(name)
    decisions, token = ([named], rest.strip()) if named else (all_decisions, text.strip())
    matches = [(d, v.name) for d in decisions if (v := d.outcome.value_names.get(token))]
    if len(matches) == 1:
        return matches[0]
    if matches:
        names = listing(decision.name for decision, _value in matches)
        hint = _("write: {text}", text=f"{matches[0][0].name}={token}")
        raise create_error(_("{word} is an outcome of {names}", word=token, names=names), hint=hint)
    if len(decisions) == 1 and decisions[0].outcome.kind.is_numeric:
        try:
            if (number := read_value(decisions[0].outcome, token)) is not None:
                return decisions[0], number
        except ValueParseError as error:
            raise create_error(str(error), hint=error.hint) from None
    spellings = [s for option in decisions for s in option.outcome.value_names.spellings]
    options = [o for option in decisions for o in option.outcome.levels or [f"{option.name}=…"]]
    raise create_error(
        _("unknown outcome {name}", name=token), hint=suggest_name(token, spellings, options)
    )


def get_proposing_rules(rules: DecisionRules) -> list[tuple[Rule, Recommend | Require]]:
    """Return the rules and actions that can propose an outcome."""
    return [*rules.requires, *rules.recommends]


class _WhyNotExplainer:
    def __init__(self, knowledge: KnowledgeBase, result: DecisionResult, value: Any) -> None:
        self._knowledge, self._result, self._value = knowledge, result, value
        self._decision_rules, self._context = result.rules, result.context
        self._attribute = result.rules.decision.outcome
        self._is_numeric = self._attribute.kind.is_numeric
        self._title = format_value(self._attribute, value)

    def explain(self, whole: DecisionResult) -> WhyNot:
        """`whole` is the result that was advised: for a member of a set, that of the set."""
        attribute = whole.rules.decision.outcome
        asked = create_fact(attribute, self._value)
        advised = create_fact(attribute, whole.outcome.at(0))
        if attribute.kind is Kind.SET:
            is_part = whole.contains_outcome(self._value)[0]
        elif self._equals_outcome(whole.outcome)[0]:
            return WhyNot(asked, advised, True, _("{x} is the advice.", x=asked.text), (), None)
        else:
            is_part = (choice := whole.candidate_outcome.at(0)) and self._value in choice.parts
        if is_part:
            summary = _("{x} is part of the advice, {y}.", x=asked.text, y=advised.text)
            return WhyNot(asked, advised, True, summary, (), None)
        summary = _("The advice is {y}, not {x}.", x=asked.text, y=advised.text)
        if advised.value is None:
            summary = _("There is no decision, for {x} or anything else.", x=asked.text)
        case_index, nearest = self._find_nearest()
        guarded, index = self._get_candidate(case_index)
        reasons = (
            *self._explain_guards(guarded, index),
            *self._explain_adjustments(guarded, index),
            *self._explain_rules(is_permitted=bool(guarded.permitted[index])),
            *self._explain_inventory(),
            *self._explain_cases(nearest),
        )
        reasons = tuple(replace(reason, text=normalize_spaces(reason.text)) for reason in reasons)
        return WhyNot(asked, advised, False, summary, reasons, nearest)

    def _explain_inventory(self) -> Iterator[Reason]:
        for message in self._result.justification.notes.get_row_keys(0):
            if message.code is MessageCode.TREATED_SHARE:
                yield Reason("vote", format_message(message, by_title=True))

    def _equals_outcome(self, column: Column) -> Any:
        return compare("=", column, create_constant(self._value, len(column))).is_true

    def _find_nearest(self) -> tuple[int | None, Match | None]:
        vote = self._result.vote
        retriever = vote.retriever
        if not (has_outcome := self._equals_outcome(retriever.outcomes)).any():
            return None, None
        # A query matches no case of its own group, so put all other outcomes' cases there.
        groups = np.zeros(len(self._knowledge.cases), np.intp)
        groups[retriever.case_indices[has_outcome]] = 1
        _rows, nearest_block = next(
            retriever.search(vote.queries, 1, 0.0, (np.zeros(1, np.intp), groups))
        )
        matches = compare_cases(
            retriever, vote.queries, nearest_block, 1, self._decision_rules.key_attributes
        )
        return (int(nearest_block.cases[0]), matches[0]) if matches else (None, None)

    def _get_candidate(self, case: int | None) -> tuple[GuardedCandidates, int]:
        """Return the outcome's guarded candidate and index, simulated from `case` if absent."""
        for guarded in () if self._is_numeric else reversed(self._result.selection.rounds):
            candidates = guarded.candidates
            for index, choice in enumerate(candidates.outcome_indices):
                if candidates.outcomes[choice].name == self._value:
                    return guarded, index
        cases = self._result.vote.retriever.cases.facts
        case_facts = Facts(1, {}) if case is None else cases.take(slice(case, case + 1))
        parameters = {
            name: case_facts.column(a) for name, a in self._decision_rules.parameters.items()
        }
        choices: tuple[CandidateOutcome, ...] = (CandidateOutcome(PROPOSED),)
        if self._is_numeric:
            parameters[self._attribute.name] = Column.of(self._attribute, [self._value])
        else:
            choices = create_candidate_outcomes(self._decision_rules.decision, [self._value])
        indices = np.zeros(1, np.intp)
        simulated = Candidates.create_unsupported(choices, indices, indices, parameters)
        if case is not None:
            retriever = self._result.vote.retriever
            values = get_precedent_values(self._decision_rules, retriever, np.array([case]))
            simulated = replace(simulated, precedent_values=values)
        return adapt_and_guard(self._decision_rules, self._context, simulated), 0

    def _explain_guards(self, guarded: GuardedCandidates, index: int) -> Iterator[Reason]:
        guards = {guard.rule: guard for guard in guarded.guards if guard.targets[index]}
        for rule, guard in guards.items():
            context, fields = (
                guarded.context.get_rule_context(rule),
                {"rule": _cite_title(rule), "x": self._title},
            )
            if guard.vetoes[index]:
                text = _("{rule} forbids {x}.", **fields)
                if isinstance(guard.action, Require):
                    required = self._format_requirement(
                        guard.action, guarded.adapted.proposal_context, index
                    )
                    if required == self._title:
                        continue
                    text = _("{rule} requires {y}, which rules out {x}.", y=required, **fields)
                details = describe_condition(context, rule.condition, index)
                yield Reason("veto", text, details, cite_rule(rule, context, index))
            elif guard.applicability.condition_unknown[index] and rule.critical:
                text = _("{rule} may rule out {x}, and must be checked first.", **fields)
                details = describe_condition(context, rule.condition, index)
                yield Reason("unchecked", text, details, cite_rule(rule, context, index))

    def _format_requirement(self, action: Require, context: EvaluationContext, row: int) -> str:
        values = [
            (self._decision_rules.parameters[name], context.evaluate_expression(value).at(row))
            for name, value in action.parameters
        ]
        if self._is_numeric:
            return format_value(*values[0])
        outcomes = format_alternatives(
            format_value(self._attribute, outcome) for outcome in action.outcomes
        )
        return join_phrases([outcomes, facts_line(create_fact(*value) for value in values)])

    def _explain_adjustments(self, guarded: GuardedCandidates, index: int) -> Iterator[Reason]:
        for adjustment in guarded.adapted.adjustments:
            if adjustment.action.parameter == self._attribute.name and adjustment.changed[index]:
                after = guarded.candidates.parameters[self._attribute.name].at(index)
                text = _(
                    "{rule} would change {x} to {y}.",
                    rule=_cite_title(adjustment.rule),
                    x=self._title,
                    y=format_value(self._attribute, after),
                )
                context = guarded.adapted.proposal_context
                details = describe_condition(context, adjustment.rule.condition, index)
                yield Reason("veto", text, details, cite_rule(adjustment.rule, context, index))

    def _proposes_outcome(self, action: Recommend | Require) -> bool:
        if self._is_numeric:
            amount = self._context.evaluate_expression(
                dict(action.parameters)[self._attribute.name]
            )
            return bool(self._equals_outcome(amount)[0] or not amount.known[0])
        outcomes = action.outcomes if isinstance(action, Require) else (action.outcome,)
        listed = self._attribute.value_names.get(self._value)
        parts = (*listed.parts, *listed.combines) if listed else ()
        return not {self._value, *parts}.isdisjoint(outcomes)

    def _explain_rules(self, *, is_permitted: bool) -> list[Reason]:
        """Return a reason for each rule that could propose the outcome, closest first."""
        offered = get_proposing_rules(self._decision_rules)
        rules = dict.fromkeys(rule for rule, action in offered if self._proposes_outcome(action))
        if not rules:
            text = _("No rule recommends or requires {x}.", x=self._title)
            return [Reason("unmet", text)] if offered else []
        reasons = [self._explain_rule(rule, is_permitted) for rule in rules]
        order = ("lost", "overridden", "unknown", "unmet")
        reasons.sort(key=lambda reason: (order.index(reason.kind), len(reason.details)))
        if others := [r.rule.title or r.rule.name for r in reasons[_MAX_RULES:] if r.rule]:
            text = _("These rules do not give it either: {names}.", names=listing(others))
            return [*reasons[:_MAX_RULES], Reason("unmet", text)]
        return reasons

    def _explain_rule(self, rule: Rule, is_permitted: bool) -> Reason:
        context, fields = self._context, {"rule": _cite_title(rule)}
        applicability, cited = context.get_applicability(rule), cite_rule(rule, context, 0)
        if applicability.applies[0]:
            text = _("{rule} applies, but does not settle the matter.", **fields)
            defeat = (
                self._explain_loss() if is_permitted else (_("a veto beats any recommendation"),)
            )
            return Reason("lost", text, defeat, cited)
        if not applicability.defeated[0]:
            details = describe_condition(context, rule.condition, 0)
            if applicability.condition_unknown[0]:
                text = _("{rule} might apply, but facts are missing.", **fields)
                return Reason("unknown", text, details, cited)
            return Reason("unmet", _("{rule} does not apply.", **fields), details, cited)
        for other in context.rule_index.overriders.get(rule, ()):
            if context.evaluate_override(other).is_true[0]:
                text = _("{rule} is overridden by {other}.", other=_cite_title(other), **fields)
                return Reason(
                    "overridden", text, describe_condition(context, other.condition, 0), cited
                )
        text = _("{rule} is set aside by its own exception.", **fields)
        return Reason("overridden", text, describe_condition(context, rule.unless, 0), cited)

    def _explain_loss(self) -> tuple[str, ...]:
        """Return why a permitted outcome that a rule proposes was not selected."""
        if self._result.by_confirmation[0]:
            return (_("a person's decision on the same facts beats a recommendation"),)
        if self._result.has_reason(SelectionReason.CASES_AGREE)[0]:
            return (_("similar cases agree on another outcome, and that beats a recommendation"),)
        if self._result.decided[0]:
            rules = [rule for rule, _action in find_proposals(self._result, 0)]
            names = listing(
                map(get_rule_title, rules or self._result.justification.rules.get_row_keys(0))
            )
            return (_("the advice rests on: {names}", names=names),)
        messages = self._result.justification.messages.get_row_keys(0)
        return tuple(format_sentences((m for m in messages if not m.alert_rule), by_title=True))

    def _explain_cases(self, nearest: Match | None) -> Iterator[Reason]:
        vote = self._result.vote
        for message in self._result.justification.notes.get_row_keys(0):
            if message.code is MessageCode.CONFIRMED_CASE:
                yield Reason(
                    "case",
                    _("The vote does not decide here."),
                    (format_message(message, by_title=True),),
                )
        if not len(vote.retriever.cases):
            if not self._decision_rules.recommends and not self._decision_rules.requires:
                yield Reason("case", _("No past case had {x}.", x=self._title))
            return
        if not self._is_numeric and len(vote.share):
            votes = sorted(zip(-vote.share, vote.outcomes.tolist(), strict=True))
            shares = {vote.levels[code]: f"{-share:.0%}" for share, code in votes}
            own_share = shares.pop(self._value, "0%")
            text = _("{x} got {share} of the similar cases' vote.", x=self._title, share=own_share)
            alternatives = (
                _("{subject}: {value}", subject=format_value(self._attribute, name), value=share)
                for name, share in shares.items()
            )
            yield Reason("vote", text, tuple(alternatives))
        if nearest is None:
            yield Reason("case", _("No comparable case had {x}.", x=self._title))
            return
        text = _(
            "The nearest case that had {x} is {case}, at similarity {similarity}.",
            x=self._title,
            case=nearest.label,
            similarity=f"{nearest.similarity:.2f}",
        )
        yield Reason("case", text, _format_differences(nearest))


def _cite_title(rule: Rule) -> str:
    return format_rule_reference(rule, by_title=True)


def _format_differences(match: Match) -> tuple[str, ...]:
    """Describe the differing attributes, largest loss of similarity first."""
    differing = [c for c in match.attributes if c.similarity is not None and c.asked != c.stored]
    differing.sort(key=lambda each: -each.weight * (1 - (each.similarity or 0)))
    return tuple(
        normalize_spaces(
            _("{name}: {here} here, {there} there", name=c.title, here=c.asked, there=c.stored)
        )
        for c in differing[:_MAX_DIFFERENCES]
    )
