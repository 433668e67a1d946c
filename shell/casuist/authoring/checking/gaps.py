"""Finds inputs that no table row covers, or for which no outcome is proposed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from casuist.authoring.checking.axes import Term
from casuist.authoring.checking.encoder import TermEncoder
from casuist.authoring.checking.example_batch import ExampleBatch
from casuist.authoring.checking.findings import Finding, UnconfirmedFinding
from casuist.authoring.checking.outcome_sources import is_rule_only
from casuist.authoring.checking.solver import Solver, StepLimitError
from casuist.decision_cycle.selection import SelectionReason
from casuist.diagnostics import Problem
from casuist.i18n import _
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.rules import model
from casuist.rules.model import DecisionTable
from casuist.storage.documents import read_yaml
from casuist.vocabulary.columns import Mask

_MAX_GAPS = 3
"""The limit on findings for one table or decision."""


@dataclass(frozen=True)
class GapCheck:
    """A table or decision that should have a result for every input."""

    finding: Finding
    uncovered: Sequence[Term]
    confirm: Callable[[ExampleBatch], Mask]

    def find_gaps(self, solver: Solver) -> Iterator[UnconfirmedFinding | Finding]:
        name = self.finding.rules[0]
        fallback = _("it was too complex to tell whether {name} has gaps", name=name)
        try:
            boxes = solver.find_solutions(self.uncovered, _MAX_GAPS)
        except StepLimitError:
            note = Problem(fallback, self.finding.problem.place, severity="note")
            yield Finding("too complex", note, self.finding.rules)
            return
        parts = [part for box in boxes for part in _split_intervals(solver, box)]
        for box in parts[:_MAX_GAPS]:
            yield UnconfirmedFinding(self.finding, [box], self.confirm, fallback)


def iter_gap_checks(knowledge: KnowledgeBase, encoder: TermEncoder) -> Iterator[GapCheck]:
    for table in knowledge.rules.tables:
        # Lists, counts and guard tables have a result even if no row matches.
        needs_a_row = table.hit in ("unique", "any", "first", "priority")
        if not table.has_default and (needs_a_row or table.aggregation in ("sum", "min", "max")):
            yield _build_table_check(encoder, table)
    for name, rules in knowledge.decision_rules.items():
        # A set that no rule adds to is empty, which is a result.
        if rules.decision.omission is None and is_rule_only(knowledge, name):
            yield _build_rule_check(knowledge, encoder, name)


def _build_table_check(encoder: TermEncoder, table: DecisionTable) -> GapCheck:
    gap = model.And((table.condition, *(model.Not(row.condition) for row in table.rows)))
    row_names = {table.name, *(row.name for row in table.rows)}
    lets = [encoder.rule_index.lets.get(name, ()) for name in table.outputs]
    # A table need not be complete if other rules or cases supply the same output.
    is_sole = any(rules and all(r.name in row_names for r, _value in rules) for rules in lets)
    message = _("no row of {table} covers this input", table=table.name)
    hint = _("add a row or a `default`, or limit the table with `when`")
    problem = Problem(message, table.place, hint, "warning" if is_sole else "note")

    def confirm_gap(batch: ExampleBatch) -> Mask:
        return batch.get_context(reads=gap.names).evaluate_condition(gap).is_true

    return GapCheck(Finding("gap", problem, (table.name,)), [encoder.encode(gap).true], confirm_gap)


def _build_rule_check(knowledge: KnowledgeBase, encoder: TermEncoder, name: str) -> GapCheck:
    decision = knowledge.decision_rules[name]
    rules = [rule for rule, _action in (*decision.recommends, *decision.requires)]
    problem = Problem(
        _("no rule decides {name} for this input, and it has no cases", name=name),
        read_yaml(knowledge.directories.domain_file).locate("decisions", name, of_key=True),
        _("add a rule that recommends something, past cases, or a `last_resort`"),
        "warning",
    )
    finding = Finding("gap", problem, (name,))
    return GapCheck(finding, [*map(encoder.encode_inactive, rules)], partial(_find_undecided, name))


def _find_undecided(name: str, batch: ExampleBatch) -> Mask:
    result = batch.get_result(name, by_rules=True)
    nothing_proposed = result.selection.has_reason(SelectionReason.NOTHING_PROPOSED)
    # A skipped decision lists no missing inputs, although it lacks its prerequisites.
    return nothing_proposed & ~(result.justification.missing_inputs.get_mask() | result.skipped)


def _split_intervals(solver: Solver, box: int) -> list[int]:
    for axis, mask in solver.iter_constraints(box):
        if axis.is_numeric and axis.attribute and len(runs := list(axis.split_runs(mask))) > 1:
            return [solver.with_cells(box, axis, run) for run in runs]
    return [box]
