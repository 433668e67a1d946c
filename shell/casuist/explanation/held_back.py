"""The rules that hold cases back: by vetoing their outcome, or for lack of their inputs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from casuist.decision_cycle.cycle import CycleResult, run_decision_cycle
from casuist.decision_cycle.result import DecisionResult
from casuist.decision_cycle.status import STATUSES, Status
from casuist.decision_cycle.violations import iter_violations
from casuist.explanation.messages import get_rule_title
from casuist.i18n import _, append_remark, current_language, join_clauses
from casuist.identifiers import listing
from casuist.knowledge_base.case_queries import to_queries
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.rules.interpreter.trace import JustificationTrace
from casuist.rules.model import Rule
from casuist.vocabulary.attributes import Attribute, Kind
from casuist.vocabulary.columns import IndexArray, Mask, create_mask, has_any

_BATCH_SIZE = 20_000
_MAX_LISTED_RULES = 15


@dataclass(frozen=True)
class HeldBack:
    """The number of cases that one rule holds back in one decision."""

    decision: str
    rule: str
    vetoed: int
    """The cases whose recorded outcome it vetoes."""
    provisional: int
    undecided: int
    """With `provisional`, the cases that get this status as queries, because of this rule."""
    missing_columns: dict[str, int]
    """The number of those cases that lack each input of the rule, most frequent first."""
    imprecise_columns: dict[str, int]
    """The same for inputs that have a taxonomy value, of which the rule needs a narrower one."""
    title: str = field(default="", compare=False)


class HeldBackCounter:
    """Accumulates the counts over batches of cases that were decided as queries."""

    def __init__(self, knowledge: KnowledgeBase) -> None:
        self._knowledge = knowledge
        self._is_counted = np.zeros(len(knowledge.cases), np.bool_)
        self._statuses: dict[tuple[str, str], Counter[Status]] = defaultdict(Counter)
        self._missing: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self._imprecise: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)

    def add_batch(self, cycle_result: CycleResult, case_indices: IndexArray) -> None:
        """Count `cycle_result`, whose queries are the cases at `case_indices`."""
        self._is_counted[case_indices] = True
        has_value = {
            name: cycle_result.facts.column(attribute).known
            for name, attribute in self._knowledge.vocabulary.attributes.items()
            if attribute.kind is Kind.TAXONOMY
        }
        for name, result in cycle_result.scalar_results.items():
            is_case = np.isin(case_indices, self._knowledge.retrievers[name].case_indices)
            statuses = {
                status: is_case & (result.status == STATUSES.index(status))
                for status in (Status.PROVISIONAL, Status.UNDECIDED)
            }
            is_open = statuses[Status.PROVISIONAL] | statuses[Status.UNDECIDED]
            if not has_any(is_open):
                continue
            for rule, mask, columns in _iter_blocking_rules(result, is_open):
                for status, has_status in statuses.items():
                    self._statuses[name, rule.name][status] += int((mask & has_status).sum())
                for column, is_needed in columns.items():
                    imprecise_count = int((is_needed & has_value.get(column, False)).sum())
                    self._imprecise[name, rule.name][column] += imprecise_count
                    self._missing[name, rule.name][column] += int(is_needed.sum()) - imprecise_count

    def compute_results(self) -> tuple[HeldBack, ...]:
        """Return the rules that hold back any case, in descending order of their total."""
        knowledge, vetoed = self._knowledge, Counter[tuple[str, str]]()
        for name, rule, mask in iter_violations(knowledge):
            rules = knowledge.decision_rules[name]
            if any(rule is guard for guard, _action in (*rules.forbids, *rules.requires)):
                case_indices = knowledge.retrievers[name].case_indices[mask]
                vetoed[name, rule.name] += int(self._is_counted[case_indices].sum())
        titles = {rule.name: get_rule_title(rule) for rule in knowledge.rules.rules}
        results = [
            HeldBack(
                *key,
                vetoed[key],
                self._statuses[key][Status.PROVISIONAL],
                self._statuses[key][Status.UNDECIDED],
                _sort_counts(self._missing[key]),
                _sort_counts(self._imprecise[key]),
                titles.get(key[1], ""),
            )
            for key in sorted({*+vetoed, *self._statuses})
        ]
        return tuple(sorted(results, key=lambda r: -(r.vetoed + r.provisional + r.undecided)))


def count_held_back(knowledge: KnowledgeBase) -> tuple[HeldBack, ...]:
    """Decide each case as a query against the other cases, and count what the rules hold back."""
    if not knowledge.rules.rules:
        return ()
    counter, all_indices = HeldBackCounter(knowledge), np.arange(len(knowledge.cases))
    for start in range(0, len(all_indices), _BATCH_SIZE):
        indices = all_indices[start : start + _BATCH_SIZE]
        queries = to_queries(knowledge, indices)
        counter.add_batch(
            run_decision_cycle(knowledge, queries, groups=(indices, all_indices)), indices
        )
    return counter.compute_results()


def get_held_back_heading() -> str:
    return _("Rules that hold back cases")


def describe_held_back(
    results: Iterable[HeldBack], attributes: Mapping[str, Attribute]
) -> list[str]:
    """Return a line for each of the first rules, with the labels of `attributes`."""

    def format_columns(counts: Mapping[str, int]) -> str:
        return listing(
            append_remark(attributes[name].title if name in attributes else name, str(count))
            for name, count in counts.items()
        )

    lines = []
    for result in results:
        counts = (
            (result.vetoed, _("outcome vetoed: {count}", count=result.vetoed)),
            (result.undecided, _("undecided: {count}", count=result.undecided)),
            (result.provisional, _("provisional: {count}", count=result.provisional)),
        )
        parts = [text for count, text in counts if count]
        if columns := format_columns(result.missing_columns):
            parts.append(_("columns lacking: {names}", names=columns))
        if columns := format_columns(result.imprecise_columns):
            parts.append(_("columns that need a narrower value: {names}", names=columns))
        rule = (current_language() == "zh" and result.title) or result.rule
        lines.append(_("{rule} - {counts}", rule=rule, counts=join_clauses(parts)))
    if len(lines) > _MAX_LISTED_RULES:
        lines[_MAX_LISTED_RULES:] = [_("and {count} more", count=len(lines) - _MAX_LISTED_RULES)]
    return lines


def _sort_counts(counts: Counter[str]) -> dict[str, int]:
    """Return the positive `counts` in descending order, with ties sorted by name."""
    return dict(sorted((+counts).items(), key=lambda item: (-item[1], item[0])))


def _iter_blocking_rules(
    result: DecisionResult, is_open: Mask
) -> Iterator[tuple[Rule, Mask, dict[str, Mask]]]:
    """Yield each rule with the queries that it leaves open, and those that need each input."""
    rules, justification = result.rules, result.justification
    missing_inputs = justification.missing_inputs
    is_needed = {name: missing_inputs.with_key(name) for name in missing_inputs.keys}
    conflicts = justification.conflicts
    acting = [*rules.forbids, *rules.requires, *rules.adjusts, *rules.recommends]
    all_rules: Sequence[Rule] = [
        *(rule for rule, _action in acting),
        *(rule for conflict in conflicts.keys for rule in conflict.rules),
    ]
    for rule in dict.fromkeys(all_rules):
        missing_inputs = _trace_rule(result, rule, is_open).missing_inputs
        masks = {name: missing_inputs.with_key(name) for name in missing_inputs.keys}
        # The rule is a cause only where the advice asks for every input that it lacks.
        mask = missing_inputs.get_mask() & is_open
        for name, is_missing in masks.items():
            mask &= ~is_missing | is_needed.get(name, False)
        columns = {name: is_missing & mask for name, is_missing in masks.items()}
        for conflict in (conflict for conflict in conflicts.keys if rule in conflict.rules):
            mask |= is_open & conflicts.with_key(conflict)
        if has_any(mask):
            yield rule, mask, columns


def _trace_rule(result: DecisionResult, rule: Rule, mask: Mask) -> JustificationTrace:
    """Trace the unknown inputs of `rule` alone, where it could change the selected candidate."""
    trace, selection, rules = JustificationTrace(len(mask)), result.selection, result.rules
    rows = selection.concatenate_rounds(lambda guarded: guarded.candidates.rows)
    has_candidate = selection.selected >= 0
    is_selected = create_mask(len(rows), selection.selected[mask & has_candidate])
    for guarded, selected in selection.split_by_round(is_selected):
        for guard in (guard for guard in guarded.guards if guard.rule is rule):
            trace.record_unfired_rule(guarded.context, rule, selected & guard.targets)
            is_supported = mask[guarded.candidates.rows] & (guarded.candidates.share > 0)
            trace.record_fired_rule(guarded.context, rule, is_supported & guard.vetoes)
        if any(rule is adjusting for adjusting, _action in rules.adjusts):
            trace.record_unfired_rule(guarded.adapted.proposal_context, rule, selected)
    if any(rule is recommending for recommending, _action in rules.recommends):
        trace.record_unfired_rule(result.context, rule, mask)
        trace.record_fired_rule(result.context, rule, mask & ~result.by_cases)
    return trace
