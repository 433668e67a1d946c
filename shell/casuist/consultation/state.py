"""The state of a consultation: the current advice, likely outcomes and the next question."""

import math
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from casuist.consultation.cells import Cell
from casuist.consultation.confirmed_paths import list_confirmed_questions
from casuist.consultation.context import ConsultationContext
from casuist.consultation.missing_inputs import (
    iter_assessed_results,
    list_prerequisite_questions,
)
from casuist.consultation.question_scores import QuestionScorer
from casuist.consultation.questions import Purpose, Question, QuestionProgress
from casuist.decision_cycle.cycle import run_decision_cycle
from casuist.explanation.advice import Advice, Alert, Citation
from casuist.explanation.explaining import cite_rule, create_advice, list_alerts
from casuist.rules.model import Rule
from casuist.storage.caching import cached_property
from casuist.vocabulary.columns import Facts

_MAX_RULES = 3
_DERIVABLE_FACTOR = 0.1
"""The score factor of an attribute that can be derived from other pending questions."""
_MIN_RELATIVE_SCORE = 0.25
"""A basic fact that no rule needs goes first only if it scores this fraction of the best."""


class ConsultationState:
    """The state for one set of answers. `answered` has None for "don't know", also for a cell."""

    def __init__(
        self, shared: ConsultationContext, facts: Facts, answered: Mapping[str, Any]
    ) -> None:
        self._shared, self._answered = shared, answered
        self._vocabulary = shared.knowledge.vocabulary
        self._cycle = run_decision_cycle(shared.knowledge, facts)
        self.scorer = QuestionScorer(shared, self._cycle, answered)

    @cached_property
    def advice(self) -> Advice:
        return create_advice(self._cycle)

    @cached_property
    def alerts(self) -> tuple[Alert, ...]:
        """The alerts of `advice`, without the cost of its explanation."""
        context, results = self._cycle.context, self._cycle.decisions.values()
        return tuple(alert for result in results for alert in list_alerts(result, context, 0))

    @property
    def assessed_names(self) -> list[str]:
        """The names of the decisions that are not skipped."""
        return [name for name, result in self._cycle.decisions.items() if not result.skipped[0]]

    def select_question(self, *, further: bool = False) -> Question | None:
        name = next(iter(self._opening_names), None) or self._next_required
        if name is None and further:
            unanswered = self._shared.record_questions.list_unanswered(self._answered)
            name = next(iter(unanswered), None) or self._next_optional
        return None if name is None else self.build_question(name)

    def estimate_progress(self) -> QuestionProgress:
        remaining_count = len(self._opening_names)
        if self._next_required is not None:
            best_share = max(self.scorer.case_scores.values(), default=0)
            case_count = (
                min(math.ceil(1 / best_share), len(self.scorer.case_scores)) if best_share else 0
            )
            trace = self.scorer.input_trace
            rule_count = len(trace.rules_by_input.keys() | trace.rules_by_assumption.keys())
            remaining_count += max(rule_count, case_count, 1)
        record_names = self._shared.record_questions.all_names
        has_evidence = any(
            v is not None for n, v in self._answered.items() if n not in record_names
        )
        return QuestionProgress(len(self._answered), remaining_count, has_evidence)

    def build_question(self, name: str) -> Question:
        if name in self._shared.record_questions.all_names and name not in self.scorer.costs:
            return Question(self._vocabulary.attributes[name], "record")
        trace = self.scorer.input_trace
        dependents = trace.rules_by_input.get(name) or trace.rules_by_assumption.get(name, [])
        if (
            not dependents
            and name in self._shared.optional_inputs
            and name in self.scorer.optional_scores
        ):
            dependents = self._shared.optional_inputs[name]
        rules = sorted(dependents, key=lambda rule: (not rule.critical, not rule.urgent))
        purpose: Purpose = "cases" if name in self.scorer.case_scores else "further"
        if name in trace.rules_by_input or rules:
            purpose = _get_purpose(trace.rules_by_input.get(name, []))
        elif name in self._opening_names:
            purpose = "record"
        citations = tuple(map(self._cite_rule, rules[:_MAX_RULES]))
        if cell := Cell.parse(name, self._vocabulary):
            row_title = cell.format_row(self._answered)
            return Question(cell.column, purpose, citations, cell=cell, row_title=row_title)
        return Question(
            self._vocabulary.attributes.get(name) or self._vocabulary.tables[name],
            purpose,
            citations,
            self.scorer.find_separated(name) if name in self.scorer.case_scores else (),
        )

    @cached_property
    def _opening_names(self) -> list[str]:
        """The questions about the record, which are asked only before any other is answered."""
        questions = self._shared.record_questions
        is_opening = all(name in questions.all_names for name in self._answered)
        return questions.list_unanswered(self._answered) if is_opening else []

    @cached_property
    def _next_required(self) -> str | None:
        missing = self.scorer.input_trace.rules_by_input
        for purpose in ("critical", "urgent"):
            names = [name for name, rules in missing.items() if _get_purpose(rules) == purpose]
            if purpose == "urgent":  # An assumed fact is rare, so it follows the others.
                names = [name for name in names if name not in self._vocabulary.assumed_names]
            if names:
                return self._select_basic_first(self.scorer.score_questions(names), names)
        name = self._next_informative
        if names := list_confirmed_questions(self._cycle, self._answered, self.scorer.costs, name):
            return self._select_best(
                dict.fromkeys(names, 0.0) | self.scorer.case_scores, among=names
            )
        return name

    @cached_property
    def _next_informative(self) -> str | None:
        """The best question for rules and retrieval, or None if none is worth asking."""
        missing = self.scorer.input_trace.rules_by_input
        if missing or self.scorer.case_scores:
            scores = self.scorer.score_questions(list(missing))
            min_score = _MIN_RELATIVE_SCORE * max(scores.values())
            names = [name for name in scores if name in missing or scores[name] >= min_score]
            return self._select_basic_first(scores, names)
        if all(result.by_confirmation[0] for result in iter_assessed_results(self._cycle)):
            return None
        assumptions = dict.fromkeys(self.scorer.input_trace.rules_by_assumption, 1.0)
        prerequisites = dict.fromkeys(
            list_prerequisite_questions(self._cycle, self.scorer.costs), 1.0
        )
        return self._select_best(self.scorer.optional_scores or assumptions or prerequisites)

    @cached_property
    def _next_optional(self) -> str | None:
        """The best remaining question, preferring compared attributes."""
        scores = dict.fromkeys(self.scorer.costs, 0.0)
        for shares in self.scorer.case_gains.values():
            scores |= {name: scores[name] + share for name, share in shares.items()}
        return self._select_best(scores)

    def _select_basic_first(self, scores: dict[str, float], among: Collection[str]) -> str | None:
        """Return the best of `among`, taking basic and urgent facts first and assumed ones last."""
        usual_names = set(among) - self._vocabulary.assumed_names
        basic_names = {
            name
            for name in usual_names
            if name in self._shared.basic_names
            or any(rule.urgent for rule in self.scorer.input_trace.rules_by_input.get(name, ()))
        }
        return self._select_best(scores, basic_names or usual_names or among)

    def _select_best(
        self, scores: dict[str, float], among: Collection[str] | None = None
    ) -> str | None:
        """Return the name with the highest score per cost; ties go to declaration order."""
        rule_index = self._cycle.context.rule_index

        def get_score(name: str) -> float:
            inputs = rule_index.get_closure(frozenset([name])) - {name}
            factor = 1 if inputs.isdisjoint(scores) else _DERIVABLE_FACTOR
            return round(factor * scores[name] / self.scorer.costs[name], 9)

        names = (name for name in self.scorer.costs if name in (scores if among is None else among))
        return max(names, key=get_score, default=None)

    def _cite_rule(self, rule: Rule) -> Citation:
        """Cite `rule`. A bare formula takes the title of the attribute that it defines."""
        context = self._cycle.context
        cited, defined = cite_rule(rule, context, 0), context.attributes.get(rule.name)
        return replace(cited, title=defined.title) if rule.shorthand and defined else cited


def _get_purpose(rules: list[Rule]) -> Purpose:
    if any(rule.critical for rule in rules):
        return "critical"
    return "urgent" if any(rule.urgent for rule in rules) else "rule"
