"""Turns a correction into an exception rule and its test, as in ripple-down rules."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from casuist.authoring.checking.check import analyse_rules
from casuist.authoring.checking.dead_rules import group_rules
from casuist.authoring.induction.case_data import list_recommending_rules, select_decisions
from casuist.authoring.induction.distinguishing_facts import (
    DistinguishingFact,
    list_distinguishing_facts,
)
from casuist.authoring.induction.exception_preview import (
    RULE_FILE_NAME,
    ExceptionPreview,
    append_text,
    format_rule_test,
    list_case_changes,
)
from casuist.authoring.rule_source import (
    SourceFormatter,
    enclose_condition,
    format_keyword,
    format_rule,
    iter_rule_names,
    join_conditions,
    quote_text,
    quote_word,
)
from casuist.authoring.rule_tests.running import run_tests
from casuist.batch.case_filter import compile_condition
from casuist.decision_cycle.cycle import CycleResult, run_decision_cycle
from casuist.diagnostics import Place, Problem, create_error
from casuist.domain.facade import Domain, load_directories
from casuist.evaluation.duplicates import group_by_inputs
from casuist.explanation.explaining import create_advice
from casuist.i18n import _, current_language
from casuist.identifiers import listing
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.rules import model
from casuist.rules.interpreter.context import EvaluationContext
from casuist.storage.caching import cached_property
from casuist.vocabulary.attributes import Decision
from casuist.vocabulary.columns import Facts, IndexArray
from casuist.vocabulary.display import format_repr, format_value, local_time

_CONDITION_SOURCE = Path("--when")


class ExceptionDraft:
    """A case whose outcome differs from the advice that the domain would give without it."""

    def __init__(self, domain: Domain, case: str, decision: str | None = None) -> None:
        """`decision` defaults to the first one in which the case differs from the advice."""
        # A preview compares with the files as they are now, which `domain` may no longer match.
        directories = domain.workspace.find_domain(domain.name)
        self._domain = load_directories(domain.workspace, directories, as_of=domain.knowledge.as_of)
        self._knowledge = knowledge = self._domain.knowledge
        self.case = self._domain.cases.get(case)
        index = knowledge.cases.find_index(self.case.id)
        if index is None or knowledge.cases.ended_badly[index]:
            raise create_error(_("case {case} is withdrawn or ended badly", case=self.case.id))
        self._rows = np.array([index])
        self._facts = facts = knowledge.cases.facts.take(self._rows)
        inputs = {n: c for n, c in facts.columns.items() if n in knowledge.vocabulary.attributes}
        self._inputs = Facts(1, inputs, facts.children)
        self._groups = group_by_inputs(knowledge)
        self._result = self._decide_case(knowledge)
        self._decision = self._select_decision(decision)
        attribute, name = self._decision.outcome, self._decision.name
        self.outcome_text = format_value(attribute, facts.column(attribute).at(0))
        advised = self._result.decisions[name].outcome.at(0)
        self.advised_text = _("undecided") if advised is None else format_value(attribute, advised)
        self._corrected = self._list_differing(self._result)
        indices = np.unique(np.concatenate([*map(self._find_precedents, self._corrected)]))
        self.precedents: tuple[str, ...] = tuple(knowledge.cases.ids.gather(indices))
        """The ids of the matches that had another outcome."""
        compared = knowledge.cases.facts.take(np.append(self._rows, indices))
        self._context = EvaluationContext(
            knowledge.vocabulary, knowledge.rule_set, compared, use_assumptions=True
        )
        given = {key for key, column in facts.columns.items() if column.known[0]}
        self.facts = tuple(
            list_distinguishing_facts(knowledge, self._context, self._corrected[0], given)
        )

    def __repr__(self) -> str:
        return format_repr(self, case=self.case.id, fact_count=len(self.facts))

    @property
    def summary(self) -> str:
        return _(
            "Case {case} has {name}: {outcome}. Without it, the advice is: {advised}.",
            case=self.case.id,
            name=self._decision.outcome.title,
            outcome=self.outcome_text,
            advised=self.advised_text,
        )

    def create_fact(self, condition: str) -> DistinguishingFact:
        """Return a fact for a `condition` in the rule language, which must hold for the case."""
        condition = condition.strip()
        location = Place(_CONDITION_SOURCE, 1, 1)
        truth = self._context.evaluate_condition(
            compile_condition(self._knowledge, self._context, condition, location)
        )
        if not truth.is_true[0]:
            message = _(
                "{condition} does not hold for case {case}", condition=condition, case=self.case.id
            )
            raise create_error(message)
        source = enclose_condition(condition)
        return DistinguishingFact(source, condition, "", "", int((~truth.is_not_false).sum()))

    def preview(self, facts: Sequence[DistinguishingFact | str]) -> ExceptionPreview:
        """Return the exception for all of `facts`, and its effect. Nothing is saved."""
        if not facts:
            raise create_error(_("choose at least one fact for the exception"))
        selected = (self.create_fact(fact) if isinstance(fact, str) else fact for fact in facts)
        conditions = list(dict.fromkeys(fact.condition for fact in selected))
        name = next(iter_rule_names(self._knowledge.rule_set, _("exception")))
        decisions = self._find_forced_decisions(name, conditions)
        rivals = self._find_overridable_rules()
        applicable = self._result.decisions[self._decision.name].context.get_applicability
        overridden = {
            source
            for rule, source in rivals.items()
            if not self._has_same_outcome(rule) and applicable(rule).applies[0]
        }
        sources = {rule.name: source for rule, source in rivals.items()}
        is_complete = False
        while not is_complete:  # `check` reports a limited number of conflicts at a time.
            draft = self._load_draft(self._format_rule(name, conditions, decisions, overridden))
            report = analyse_rules(draft.knowledge)
            findings = [finding for finding in report.findings if name in finding.rules]
            added = {sources[n] for f in findings for n in f.rules if n in sources} - overridden
            overridden |= added
            is_complete = not added or all(f.kind != "more" for f in report.findings)
        rule_text = self._format_rule(name, conditions, decisions, overridden)
        draft = self._load_draft(rule_text)
        self._check_decides(draft.knowledge, name)
        notices = [
            replace(finding.problem, place=None)
            for finding in findings
            if finding.problem.severity != "note" and sources.keys().isdisjoint(finding.rules)
        ]
        notices += [*self._review_conditions(conditions), *self._review_tests(rule_text)]
        expected = self._get_expected(self._decision)
        return ExceptionPreview(
            name,
            rule_text,
            format_rule_test(
                self._knowledge, self._inputs, self._decision, expected, name, decisions
            ),
            tuple(list_case_changes(self._domain, draft)),
            tuple(notices),
            self._domain,
        )

    def _decide_case(self, knowledge: KnowledgeBase) -> CycleResult:
        """Decide the case's facts, with itself and its duplicates held out."""
        groups = self._groups[self._rows], self._groups
        return run_decision_cycle(knowledge.interactive, self._inputs, None, groups)

    def _get_expected(self, decision: Decision) -> Any:
        return self._facts.column(decision.outcome).at(0)

    def _list_differing(self, result: CycleResult) -> list[Decision]:
        """Return the decision or, of a set, the members where `result` differs from the case."""
        members = self._decision.members
        differing = [member for member in members if not self._is_advised(result, member)]
        return differing or list(members or [self._decision])

    def _find_forced_decisions(self, name: str, conditions: list[str]) -> list[Decision]:
        """Return the decisions that the rule must force: those corrected, and their side effects.

        Adding an outcome to a set displaces the set's default, for example.
        """
        forced = self._corrected
        while len(forced) < len(self._decision.members):
            draft = self._load_draft(self._format_rule(name, conditions, forced, ()))
            if self._is_advised(result := self._decide_case(draft.knowledge), self._decision):
                break
            if not (added := [each for each in self._list_differing(result) if each not in forced]):
                break
            forced = [*forced, *added]
        return forced

    def _is_advised(self, result: CycleResult, decision: Decision) -> bool:
        results = result.scalar_results if decision.outcome.member_of else result.decisions
        advised, expected = results[decision.name].outcome.at(0), self._get_expected(decision)
        if isinstance(advised, float) and isinstance(expected, float):
            return math.isclose(advised, expected)
        return bool(advised == expected)

    def _select_decision(self, spelling: str | None) -> Decision:
        for decision in select_decisions(self._knowledge, spelling):
            is_known = self._facts.column(decision.outcome).known[0]
            if is_known and not self._is_advised(self._result, decision):
                return decision
        message = _(
            "case {case} needs no exception: the advice has its outcome even without it",
            case=self.case.id,
        )
        raise create_error(message, hint=_("to change only a parameter, write an `adjust` rule"))

    def _find_precedents(self, decision: Decision) -> IndexArray:
        vote = self._result.scalar_results[decision.name].vote
        if not (retriever := vote.retriever).has_cases:
            return self._rows[:0]
        voting, groups = retriever.voting, (self._groups[self._rows], self._groups)
        ((_rows, matches),) = retriever.search(
            vote.queries, voting.neighbours, voting.threshold, groups
        )
        indices = retriever.case_indices[matches.cases]
        outcomes = self._knowledge.cases.facts.column(decision.outcome).data
        precedents: IndexArray = indices[outcomes[indices] != outcomes[self._rows]]
        return precedents

    def _find_overridable_rules(self) -> dict[model.Rule, str]:
        """Return the decision's `recommend` rules that hold no guard, with their source names."""
        rule_set = self._knowledge.rules
        rules = {
            r for each in self._corrected for r in list_recommending_rules(rule_set, each.name)
        }
        return {
            rule: name
            for name, group in group_rules(rule_set).items()
            if all(
                isinstance(action, model.Recommend | model.Warn) and not member.urgent
                for member in group
                for action in member.actions
            )
            for rule in rules.intersection(group)
            if not rule.default
        }

    def _has_same_outcome(self, rule: model.Rule) -> bool:
        expected = self._get_expected(self._decision)
        return all(
            action.outcome == expected
            for action in rule.actions
            if isinstance(action, model.Recommend) and action.decision == self._decision.name
        )

    def _format_action(self, decision: Decision) -> str:
        """Return the action that gives `decision`, or a set's member, the case's outcome."""
        formatter, expected = SourceFormatter(self._knowledge), self._get_expected(decision)
        is_omitted = expected == decision.omission
        outcome = formatter.format_assignment(
            self._decision.single_outcome, decision.outcome.levels[0] if is_omitted else expected
        )
        if outcome is None:
            raise create_error(
                _(
                    "{value} is not a value of {name}",
                    value=self.outcome_text,
                    name=self._decision.name,
                ),
                hint=_("if it is a new value, add it to this attribute's `values` in domain.yaml"),
            )
        if is_omitted:
            return f"{format_keyword('forbid')} {outcome}"
        parameters = [
            formatter.format_assignment(attribute, value)
            for attribute in decision.parameters.values()
            if (value := self._facts.column(attribute).at(0)) is not None
        ]
        action = f"{format_keyword('recommend')} {outcome}"
        if any(parameters):
            action += f" {format_keyword('with')} {', '.join(filter(None, parameters))}"
        return action

    def _format_rule(
        self,
        name: str,
        conditions: list[str],
        decisions: Sequence[Decision],
        overridden: Collection[str],
    ) -> str:
        case = self.case
        details = (_("Case {case}", case=case.id), case.author, local_time(case.time)[:10])
        targets = ["案例" if current_language() == "zh" else "cases"]
        if all(self._get_expected(each) == each.omission for each in decisions):
            targets = []  # A guard overrides the cases by itself.
        targets += [quote_word(rule) or rule for rule in sorted(overridden)]
        clauses = [
            ("source", quote_text(_(", ").join(filter(None, details)))),
            ("overrides", ", ".join(targets)),
            ("when", join_conditions(conditions)),
            ("then", "\n    ".join(map(self._format_action, decisions))),
        ]
        return format_rule(f"{name} {quote_text(case.reason)}" if case.reason else name, clauses)

    def _create_drafts(self, rule_text: str) -> dict[Path, str]:
        path = self._knowledge.directories.rules / RULE_FILE_NAME
        return {path: append_text(path, rule_text)}

    def _load_draft(self, rule_text: str) -> Domain:
        directories, drafts = self._knowledge.directories, self._create_drafts(rule_text)
        return load_directories(
            self._domain.workspace, directories, as_of=self._knowledge.as_of, drafts=drafts
        )

    def _check_decides(self, knowledge: KnowledgeBase, name: str) -> None:
        """Raise unless the rule `name` gives the case its outcome."""
        if self._is_advised(result := self._decide_case(knowledge), self._decision):
            return
        decisions = create_advice(result).all_decisions
        advice = next(item for item in decisions if item.outcome.name == self._decision.name)
        candidates = (c for c in advice.explanation.vetoed if c.recommended)
        guards = dict.fromkeys(rule.name for c in candidates for rule in c.vetoed_by)
        message = _(
            "{rule} would not decide case {case}: {note}",
            rule=name,
            case=self.case.id,
            note=_("it is vetoed by {names}", names=listing(guards)) if guards else advice.note,
        )
        raise create_error(message, hint=_("an exception overrides no guard; edit that rule first"))

    def _list_failing_tests(self, drafts: dict[Path, str]) -> list[str]:
        results = run_tests(self._domain.name, self._domain.workspace, drafts=drafts)
        return [test.name for test in results.tests if test.failures]

    @cached_property
    def _failing_tests(self) -> set[str]:
        return set(self._list_failing_tests({}))

    def _review_tests(self, rule_text: str) -> Iterator[Problem]:
        failing = self._list_failing_tests(self._create_drafts(rule_text))
        if names := [f"“{name}”" for name in failing if name not in self._failing_tests]:
            message = _("these rule tests would fail: {names}", names=listing(names, 3))
            hint = _("select more facts, or update the tests after saving")
            yield Problem(message, hint=hint, severity="warning")

    def _review_conditions(self, conditions: list[str]) -> Iterator[Problem]:
        if not self.precedents:
            return
        excluded_count = self.create_fact(join_conditions(conditions)).excluded_count
        if count := len(self.precedents) - excluded_count:
            message = _(
                "these facts do not distinguish the case from {count} of its {total} precedents",
                count=count,
                total=len(self.precedents),
            )
            yield Problem(message, severity="warning")
