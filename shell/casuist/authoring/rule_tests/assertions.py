"""Decides the tests' inputs as one batch, and checks each expectation against its row."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, assert_never

import numpy as np

from casuist.authoring.rule_tests.reading import Expectation, RuleTest
from casuist.decision_cycle.cycle import run_decision_cycle
from casuist.decision_cycle.guards import GuardedCandidates
from casuist.decision_cycle.status import STATUSES
from casuist.diagnostics import Problem
from casuist.domain.facade import Domain
from casuist.explanation.columns import get_output_value
from casuist.explanation.messages import format_message, format_sentences
from casuist.explanation.unmet_conditions import describe_unmet_conditions
from casuist.explanation.why_not import WhyNot, explain_from_result
from casuist.i18n import _
from casuist.identifiers import fold, listing
from casuist.rules import model
from casuist.rules.annotations import RowAnnotations
from casuist.rules.model import Add, Rule
from casuist.storage.caching import cached_property
from casuist.tables.facts import read_facts
from casuist.tables.sources import as_table
from casuist.vocabulary.attributes import Attribute, Kind
from casuist.vocabulary.columns import Facts, Mask, get_false_mask
from casuist.vocabulary.display import format_value, to_json_value
from casuist.vocabulary.reading import to_text

Mismatch = tuple[str, str, str, str]
"""The subject, the expected value, the actual value, and an explanation."""


class RuleTestBatch:
    """Tests with the same `as_of` date, decided as one batch with a row for each."""

    def __init__(self, domain: Domain, tests: Sequence[RuleTest]) -> None:
        self.domain, self.tests = domain, tests
        # Parse each test separately, so that its number format cannot affect another test.
        tables = [
            read_facts(as_table([dict(test.given)]), domain.vocabulary, strict_columns=False)
            for test in tests
        ]
        faults: RowAnnotations[str] = RowAnnotations(len(tests))
        for row, decoded in enumerate(tables):
            for fault in decoded.faults:
                faults.add(str(fault), np.array([row], np.intp))
        facts = Facts.concatenate([decoded.facts for decoded in tables])
        self.cycle_result = run_decision_cycle(domain.knowledge.interactive, facts, faults)

    def get_failures(self, row: int) -> tuple[Problem, ...]:
        return tuple(_ExpectationChecker(self, row).iter_failures())

    def get_applied_mask(self, rule: Rule) -> Mask:
        """Return the mask of the tests where `rule` applies to the query, a candidate or a row."""
        context, mask = self.cycle_result.context, get_false_mask(len(self.tests)).copy()
        for result in self.cycle_result.decisions.values():
            for cited in (result.justification.rules, result.justification.settings):
                mask |= cited.get_mask(lambda item: item is rule)
        if rule.each:
            if not any(isinstance(action, Add) for action in rule.actions):
                row_context = context.get_row_context(rule.each[0].table)
                mask |= row_context.to_query_mask(row_context.get_applicability(rule).applies)
        elif rounds := self._get_guard_rounds(rule):
            for item in rounds:
                for stage in (item.adapted.proposal_context, item.context):
                    mask[item.candidates.rows[stage.get_applicability(rule).applies]] = True
        else:
            mask |= context.get_applicability(rule).applies
        return mask

    def _get_guard_rounds(self, rule: Rule) -> list[GuardedCandidates]:
        """Return the rounds of each decision whose candidates `rule` both reads and acts on."""
        index = self.cycle_result.context.rule_index
        acted_on = set(map(_get_target_decision, rule.actions))
        read = index.get_closure(index.get_condition_names(rule))
        return [
            guarded
            for name, result in self.cycle_result.scalar_results.items()
            if name in acted_on
            and (index.find_precedent_reads(read) or read & {name, *result.rules.parameters})
            for guarded in result.selection.rounds
        ]


class _ExpectationChecker:
    def __init__(self, batch: RuleTestBatch, row: int) -> None:
        self._batch, self._row = batch, row
        self._domain, self._test = batch.domain, batch.tests[row]
        self._results, self._context = batch.cycle_result.decisions, batch.cycle_result.context

    def iter_failures(self) -> Iterator[Problem]:
        checks = {
            "value": self._check_value,
            "status": self._check_status,
            "basis": self._check_basis,
            "because": self._check_because,
            "not_because": self._check_not_because,
            "asks_next": self._check_asks_next,
            "warns": self._check_warns,
            "needs": self._check_needs,
            "ruled_out": self._check_ruled_out,
        }
        for expectation in self._test.expectations:
            if mismatch := checks[expectation.subject](expectation):
                subject, expected, actual, hint = mismatch
                message = _(
                    "{test}: {about}: expected {wanted}, got {got}",
                    test=self._test.name,
                    about=subject,
                    wanted=expected,
                    got=actual,
                )
                yield Problem(message, expectation.place, hint)

    @cached_property
    def _cited(self) -> list[Rule]:
        traces = [result.justification for result in self._results.values()]
        annotations = [cited for trace in traces for cited in (trace.rules, trace.settings)]
        return [*dict.fromkeys(rule for a in annotations for rule in a.get_row_keys(self._row))]

    def _explain_why_not(self, decision: str, outcome: Any) -> WhyNot:
        cycle_result = self._batch.cycle_result
        facts = cycle_result.facts.take(slice(self._row, self._row + 1))
        return explain_from_result(
            run_decision_cycle(cycle_result.knowledge, facts), decision, outcome
        )

    def _explain(self, decision: str) -> str:
        result, row = self._results[decision], self._row
        parts = list(format_sentences(result.justification.messages.get_row_keys(row)))
        if rules := [rule.name for rule in result.justification.rules.get_row_keys(row)]:
            parts.append(_("the advice rests on: {names}", names=listing(rules)))
        if (precedent := int(result.precedent[row])) >= 0:
            case = result.vote.retriever.cases.ids[precedent]
            parts.append(_("its precedent is {case}", case=case))
        if needs := result.needs.get_row_keys(row):
            parts.append(_("it still needs: {names}", names=listing(needs)))
        return "; ".join(parts)

    def _check_value(self, expected: Expectation) -> Mismatch | None:
        name, target = expected.name, expected.value
        attribute, result = self._context.attributes[name], self._results.get(name)
        actual = (result.outcome if result else self._context.get_column(name)).at(self._row)
        if _is_equal(attribute, target, actual, expected.tolerance):
            return None
        missing = target
        if result and attribute.kind is Kind.SET:
            members = {_normalize_member(attribute, item) for item in target or ()}
            missing = min(members.intersection(attribute.levels) - (actual or set()), default=None)
        if result and missing is not None and not attribute.kind.is_numeric:
            reasons = self._explain_why_not(name, missing).reasons[:2]
            lines = (f"{reason.text} {'; '.join(reason.details[:3])}".strip() for reason in reasons)
            hint = " ".join([f"{self._explain(name)}.", *lines]).removeprefix(". ")
        elif name in self._domain.vocabulary.results:
            owner = next(n for n, v in self._results.items() if name in (n, *v.parameters))
            hint = self._explain(owner)
        else:
            hint = self._describe_origin(name)
        is_list = isinstance(target, tuple)
        text = listing(map(str, target)) if is_list else format_value(attribute, target, 9)
        return name, text, format_value(attribute, actual, 9), hint

    def _describe_origin(self, name: str) -> str:
        rules = [rule for rule, _value in self._context.rule_index.lets.get(name, ())]
        get_applicability = self._context.get_applicability
        if used := [rule.name for rule in rules if get_applicability(rule).applies[self._row]]:
            return _("it comes from: {names}", names=listing(used))
        return _("no rule gives it a value here") if rules else ""

    def _check_status(self, expected: Expectation) -> Mismatch | None:
        status = STATUSES[self._results[expected.name].status[self._row]]
        return self._check_equal(expected, status)

    def _check_basis(self, expected: Expectation) -> Mismatch | None:
        basis = get_output_value(self._results[expected.name], "basis", self._row)
        return self._check_equal(expected, basis)

    def _check_equal(self, expected: Expectation, actual: str | None) -> Mismatch | None:
        if actual == expected.value:
            return None
        subject = f"{expected.name} {expected.subject}"
        hint = self._explain(expected.name)
        return subject, str(expected.value), str(actual or _("none")), hint

    def _find_rules(self, name: str) -> list[Rule]:
        """Return the rule `name`, or the rules for the rows of the table `name`."""
        rules = self._context.rule_set.rules
        return [rule for rule in rules if rule.name == name or rule.name.startswith(f"{name}.")]

    def _check_because(self, expected: Expectation) -> Mismatch | None:
        rules = self._find_rules(expected.value)
        if any(rule in self._cited for rule in rules):
            return None
        hint = ""
        if any(self._batch.get_applied_mask(rule)[self._row] for rule in rules):
            hint = _("it applies, but the advice does not rest on it")
        elif len(rules) == 1 and not rules[0].each:
            unmet = describe_unmet_conditions(self._context, rules[0].condition, self._row)
            hint = "; ".join(unmet)
            if self._context.get_applicability(rules[0]).defeated[self._row]:
                hint = _("an exception sets it aside")
        return "because", expected.value, _join_names(rule.name for rule in self._cited), hint

    def _check_not_because(self, expected: Expectation) -> Mismatch | None:
        if not any(rule in self._cited for rule in self._find_rules(expected.value)):
            return None
        description = _("anything but {name}", name=expected.value)
        return "not_because", description, _join_names(rule.name for rule in self._cited), ""

    def _check_asks_next(self, expected: Expectation) -> Mismatch | None:
        consultation = self._domain.consult(self._test.given)
        question = consultation.next_question()
        while question and question.purpose == "record" and question.name != expected.value:
            consultation.answer(question.name, None)
            question = consultation.next_question()
        if (question and question.name) == expected.value:
            return None
        actual = question.name if question else _("none")
        hint = self._explain(next(iter(self._results)))
        return "asks_next", expected.value or _("none"), actual, hint

    def _check_warns(self, expected: Expectation) -> Mismatch | None:
        alerts = self._batch.cycle_result.primary.justification.alerts.get_row_keys(self._row)
        warnings = [(a.alert_rule, format_message(a)) for a in alerts if a.is_warning]
        if expected.value is None:
            is_met = not warnings
        elif expected.name:
            is_met = any(rule in self._find_rules(expected.name) for rule, _text in warnings)
        else:
            is_met = any(fold(expected.value) in fold(text) for _rule, text in warnings)
        actual = _join_names(f"{rule and rule.name} ({text})" for rule, text in warnings)
        return None if is_met else ("warns", expected.value or _("none"), actual, "")

    def _check_needs(self, expected: Expectation) -> Mismatch | None:
        traces = (result.justification for result in self._results.values())
        needs = dict.fromkeys(n for t in traces for n in t.missing_inputs.get_row_keys(self._row))
        is_met = expected.value in needs if expected.value else not needs
        return None if is_met else ("needs", expected.value or _("none"), _join_names(needs), "")

    def _check_ruled_out(self, expected: Expectation) -> Mismatch | None:
        answer = self._explain_why_not(expected.name, expected.value)
        if any(reason.kind == "veto" for reason in answer.reasons):
            return None
        return "ruled_out", answer.outcome.text, _("no veto"), self._explain(expected.name)


def _get_target_decision(action: model.Action) -> str | None:
    match action:
        case model.Recommend() | model.Require() | model.Forbid() | model.Adjust():
            return action.decision
        case model.Let() | model.Warn() | model.Add():
            return None
    assert_never(action)


def _join_names(names: Iterable[str]) -> str:
    return listing(names) or _("none")


def _is_equal(attribute: Attribute, expected: Any, actual: Any, tolerance: float) -> bool:
    if isinstance(expected, float) and isinstance(actual, float):
        # Halves round away from zero, so the tolerance includes only its end nearer to zero.
        margin = tolerance * (1 + 1e-9 if abs(actual) < abs(expected) else 1 - 1e-9)
        return abs(actual - expected) <= max(margin, abs(expected) * 1e-12)
    if isinstance(expected, tuple | frozenset) and isinstance(actual, tuple | frozenset):
        left, right = (
            [_normalize_member(attribute, item) for item in items] for items in (expected, actual)
        )
        is_ordered = isinstance(expected, tuple) and isinstance(actual, tuple)
        return left == right if is_ordered else sorted(left) == sorted(right)
    return bool(expected == actual)


def _normalize_member(attribute: Attribute, item: Any) -> str:
    text = to_text(to_json_value(attribute, item)) or ""
    listed = attribute.value_names.get(text)
    return listed.name if listed else fold(text)
