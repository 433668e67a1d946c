"""`casuist check`: loads a domain and runs all static analyses on it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

import numpy as np

from casuist.authoring.checking.conflicts import iter_groups
from casuist.authoring.checking.dead_rules import find_dead_rules, group_rules
from casuist.authoring.checking.encoder import TermEncoder
from casuist.authoring.checking.example_batch import ExampleBatch
from casuist.authoring.checking.examples import ExampleSampler, format_ask_command
from casuist.authoring.checking.findings import Finding, UnconfirmedFinding
from casuist.authoring.checking.gaps import iter_gap_checks
from casuist.authoring.checking.overlaps import find_overlaps
from casuist.authoring.checking.solver import Solver
from casuist.authoring.checking.staleness import find_stale_learning
from casuist.batch.budget import compile_priority
from casuist.batch.unit_costs import parse_unit_costs
from casuist.diagnostics import CasuistError, Problem
from casuist.domain.facade import Domain, PathLike
from casuist.i18n import _
from casuist.knowledge_base.knowledge import KnowledgeBase, load_knowledge
from casuist.rules.decision_tables.uniqueness import get_guard_name
from casuist.rules.formatting import format_expression
from casuist.rules.model import And, Let, Or
from casuist.vocabulary.display import format_repr
from casuist.workspace.directories import WorkspaceRoot

__all__ = ["Finding", "Report", "analyse_rules", "check"]

_SEVERITIES = ("error", "warning", "note")
_MAX_RANDOM_EXAMPLES = 300
"""For all findings together, since each example may evaluate joins or a simulation."""


@dataclass(frozen=True)
class Report:
    findings: tuple[Finding, ...]
    """Sorted by severity (errors first), then by file and line."""
    rules: int = 0

    def __repr__(self) -> str:
        counts = {f"{severity}_count": self.count(severity) for severity in _SEVERITIES}
        return format_repr(self, passed=self.passed, **counts)

    @property
    def problems(self) -> list[Problem]:
        return [finding.problem for finding in self.findings]

    @property
    def passed(self) -> bool:
        return not self.count("error")

    def count(self, severity: str) -> int:
        return sum(problem.severity == severity for problem in self.problems)


def check(
    name: str,
    workspace: PathLike | WorkspaceRoot | None = None,
    *,
    drafts: Mapping[Path, str] | None = None,
) -> Report:
    """Check a domain. `drafts` holds the text of rule files that are being edited."""
    workspace = WorkspaceRoot.find(workspace)
    directories = workspace.find_domain(name)
    try:
        knowledge = load_knowledge(directories, drafts=drafts, logbook=workspace.logbook)
        domain = Domain(workspace, knowledge)
        domain.cases.refresh()
        compile_priority(domain.knowledge)
        parse_unit_costs(domain.knowledge)
        return analyse_rules(domain.knowledge)
    except CasuistError as error:
        return Report(tuple(Finding("loading", problem) for problem in error.problems))


def analyse_rules(knowledge: KnowledgeBase) -> Report:
    encoder = TermEncoder(knowledge)
    # All conditions must be encoded before the first search fixes the cells of the axes.
    findings = list(_encode_rules(knowledge, encoder))
    groups, checks = (
        list(iter_groups(knowledge, encoder)),
        list(iter_gap_checks(knowledge, encoder)),
    )
    solver = Solver(encoder.registry.axes)
    tables = {
        name: table
        for table in knowledge.rules.tables
        for name in (f"{table.name}.default", *(row.name for row in table.rows))
    }
    results = [item for group in groups for item in find_overlaps(group, solver, tables)]
    results += [item for coverage in checks for item in coverage.find_gaps(solver)]
    findings += find_dead_rules(knowledge, encoder, solver, tables)
    findings += find_stale_learning(knowledge)
    findings += (Finding("notice", notice) for notice in knowledge.notices)
    findings += [item for item in results if isinstance(item, Finding)]
    if candidates := [item for item in results if isinstance(item, UnconfirmedFinding)]:
        sampler = ExampleSampler(knowledge, encoder, solver)
        findings += _confirm_findings(knowledge, sampler, candidates)
    unique = {finding.problem: finding for finding in findings}
    rule_count = len(group_rules(knowledge.rule_set))
    return Report(tuple(sorted(unique.values(), key=_get_sort_key)), rule_count)


def _encode_rules(knowledge: KnowledgeBase, encoder: TermEncoder) -> Iterator[Finding]:
    """Encode all conditions as terms, and yield a note for each rule with opaque parts."""
    for rule in knowledge.rule_set.rules:
        encoder.encode_rule(rule)
    for table in knowledge.rules.tables:
        for row in table.rows:
            encoder.encode(row.condition)
    for name, lets in encoder.rule_index.lets.items():
        if len(lets) > 1 and name not in encoder.attributes:
            names = tuple(rule.name for rule, _value in lets)
            text = _("it was too complex to tell whether the rules for {name} agree", name=name)
            yield Finding("too complex", Problem(text, lets[0][0].place, severity="note"), names)
    if not encoder.opaque:
        return
    seen: set[int] = set()
    watches = {get_guard_name(table) for table in knowledge.rules.tables}
    for rule in (rule for rule in knowledge.rule_set.rules if rule.name not in watches):
        values = (action.value for action in rule.actions if isinstance(action, Let))
        pending = [rule.condition, rule.unless, *values]
        opaque: dict[str, None] = {}
        for part in pending:
            if id(part) not in seen:
                seen.add(id(part))
                if not isinstance(part, And | Or) and part in encoder.opaque:
                    opaque[format_expression(part, encoder.terms)] = None
                else:
                    pending += part.operands
        if opaque:
            text = _(
                "in {rule}, this was too complex to analyse: {condition}",
                rule=rule.name,
                condition="; ".join(opaque),
            )
            yield Finding("too complex", Problem(text, rule.place, severity="note"), (rule.name,))


def _confirm_findings(
    knowledge: KnowledgeBase, examples: ExampleSampler, candidates: Sequence[UnconfirmedFinding]
) -> Iterator[Finding]:
    limit = 1 + _MAX_RANDOM_EXAMPLES // sum(len(candidate.boxes) for candidate in candidates)
    attempts = []
    for candidate in candidates:
        streams = (examples.iter_examples(box, candidate.required) for box in candidate.boxes)
        attempts.append([example for stream in streams for example in islice(stream, limit)])
    batch = ExampleBatch(knowledge, examples.to_facts([*chain(*attempts)]))
    ends = np.cumsum([len(inputs) for inputs in attempts])
    unconfirmed: list[UnconfirmedFinding] = []
    reported: dict[tuple[str, ...], list[dict[str, str]]] = {}
    for candidate, inputs, end in zip(candidates, attempts, ends, strict=True):
        if not len(rows := np.flatnonzero(candidate.confirm(batch)[end - len(inputs) : end])):
            unconfirmed.append(candidate)
            continue
        example = examples.format_example(min((inputs[row] for row in rows), key=len))
        earlier = reported.setdefault(candidate.finding.rules, [])
        if any(e.items() <= example.items() or example.items() <= e.items() for e in earlier):
            continue
        earlier.append(example)
        line = format_ask_command(knowledge.directories.name, example)
        problem = candidate.finding.problem
        problem = replace(problem, message=f"{problem.message}: {line}")
        yield replace(candidate.finding, problem=problem, example=example)
    for candidate in unconfirmed:
        if candidate.finding.rules not in reported:
            note = Problem(candidate.fallback, candidate.finding.problem.place, severity="note")
            yield Finding("too complex", note, candidate.finding.rules)


def _get_sort_key(finding: Finding) -> tuple[int, bool, str, int]:
    problem, location = finding.problem, finding.problem.place
    position = (str(location.file), location.line) if location else ("", 0)
    return (_SEVERITIES.index(problem.severity), finding.kind == "too complex", *position)
