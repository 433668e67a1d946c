"""`casuist diff`: compares the advice of two versions of a domain."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from casuist.batch.batches import BATCH_ROWS, Batch
from casuist.case_base.cases import CASE_ID
from casuist.decision_cycle.cycle import CycleResult, run_decision_cycle
from casuist.decision_cycle.result import DecisionResult
from casuist.decision_cycle.status import STATUSES
from casuist.diagnostics import create_error
from casuist.domain.facade import Domain
from casuist.evaluation.duplicates import group_by_inputs
from casuist.explanation.advice_table import append_columns
from casuist.i18n import _
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.rules.annotations import RowAnnotations
from casuist.rules.interpreter.rule_set_index import RuleSetIndex
from casuist.rules.model import Rule, get_action_expressions
from casuist.tables.facts import read_facts, to_frame
from casuist.tables.sources import as_table
from casuist.vocabulary.attributes import Attribute
from casuist.vocabulary.columns import Column, IndexArray
from casuist.vocabulary.display import to_json_value

_MAX_EXAMPLES = 3


@dataclass(frozen=True)
class AdviceChange:
    """One kind of change in the advice. The field names are JSON keys."""

    decision: str
    old: Any
    new: Any
    """`old` and `new` are outcomes. A numeric decision is listed in `parameters` instead."""
    old_status: str | None
    new_status: str | None
    parameters: tuple[str, ...]
    rules: tuple[str, ...]
    """The rules that cause the change. Empty if the cases cause it."""


@dataclass
class Difference:
    rows: int = 0
    changed: int = 0
    counts: Counter[AdviceChange] = field(default_factory=Counter)
    examples: defaultdict[AdviceChange, list[dict[str, Any]]] = field(
        default_factory=lambda: defaultdict(list)
    )
    frames: list[pl.DataFrame] = field(default_factory=list)
    """With `keep_rows`, the changed rows, once for each decision."""
    records: list[list[Any]] = field(default_factory=list)
    """With `keep_records`, the label of each changed row, followed by its output cells."""

    @property
    def changes(self) -> list[tuple[AdviceChange, int]]:
        return sorted(self.counts.items(), key=lambda pair: (-pair[1], str(pair[0])))

    def as_json(self) -> dict[str, Any]:
        changes = [
            {**vars(change), "count": count, "examples": self.examples[change]}
            for change, count in self.changes
        ]
        return {"rows": self.rows, "changed": self.changed, "changes": changes}


_Labeler = Callable[[int], int | str]
"""Maps a row index to its line in the file, or to its case id."""
_BatchPair = tuple[pl.DataFrame, _Labeler, CycleResult, CycleResult]
"""A batch of rows, their labels, and the old and new results."""


def compare_versions(
    old: Domain,
    new: Domain,
    table: Any = None,
    *,
    keep_rows: bool = False,
    keep_records: bool = False,
    **options: Any,
) -> Difference:
    """Compare on `table`, or else on the cases, each held out of its own vote."""
    before, after = old.knowledge, new.knowledge
    batches = _iter_cases(before, after) if table is None else _iter_table(old, new, table, options)
    difference, causes = Difference(), _CauseFinder(before, after)
    for frame, get_label, first, second in batches:
        changed = np.zeros(frame.height, np.bool_)
        for decision in dict.fromkeys([*second.decisions, *first.decisions]):
            sides = _Version(first, decision), _Version(second, decision)
            rows = _find_changed_rows(*sides)
            changed[rows] = True
            records = [_add_change(difference, causes, *sides, i, get_label) for i in rows.tolist()]
            if keep_records:
                labels = map(get_label, rows.tolist())
                difference.records += [
                    [n, *cells] for n, cells in zip(labels, records, strict=True)
                ]
            if keep_rows and records:
                difference.frames.append(append_columns(frame[rows], _to_change_frame(records)))
        if keep_rows and not difference.frames:
            difference.frames.append(append_columns(frame.clear(), _to_change_frame([])))
        difference.rows += frame.height
        difference.changed += int(changed.sum())
    return difference


def _iter_table(
    old: Domain, new: Domain, table: Any, options: dict[str, Any]
) -> Iterator[_BatchPair]:
    path = options.get("column_map")
    mapping = None
    if path is not None:
        from casuist.tables.map_files import read_map  # Imports pydantic.

        mapping = read_map(Path(path), old.vocabulary)
    for batch in new.batches(table, **options):
        part = batch.table
        facts = read_facts(part, old.vocabulary, column_map=mapping, strict_columns=False)
        before = Batch(old.knowledge, part, facts)
        yield part.frame, part.get_line, before.cycle_result, batch.cycle_result


def _iter_cases(old: KnowledgeBase, new: KnowledgeBase) -> Iterator[_BatchPair]:
    source = new if len(new.cases) else old
    if not len(source.cases):
        hint = _("give a table with --table")
        raise create_error(_("there are no cases to compare on"), hint=hint)
    ids, groups = source.cases.ids, group_by_inputs(source)
    # Duplicate cases are held out together. The other version matches them by id.
    held_out = {
        knowledge: knowledge.cases.ids.replace_strict(ids, groups, default=len(ids)).to_numpy()
        if len(knowledge.cases)
        else groups[:0]
        for knowledge in (old, new)
    }
    inputs = replace(source.vocabulary, decisions={})
    for start in range(0, len(ids), BATCH_ROWS):
        rows = slice(start, start + BATCH_ROWS)
        frame = to_frame(source.cases.facts.take(rows), inputs)
        results = []
        for knowledge in (old, new):
            decoded = read_facts(as_table(frame), knowledge.vocabulary, strict_columns=False)
            faults: RowAnnotations[str] = RowAnnotations(frame.height)
            for fault in decoded.faults:
                faults.add(fault.message, fault.rows)
            pair = groups[rows], held_out[knowledge].astype(np.intp)
            results.append(run_decision_cycle(knowledge, decoded.facts, faults, pair))
        named = pl.DataFrame({CASE_ID.name: ids[rows]}).hstack(frame)
        yield named, ids[rows].__getitem__, results[0], results[1]


class _Version:
    """One version's result for one decision, which that version may not have."""

    def __init__(self, cycle_result: CycleResult, decision: str) -> None:
        self.name, self.size = decision, cycle_result.facts.size
        self.result: DecisionResult | None = cycle_result.decisions.get(decision)
        self.columns: dict[str, tuple[Attribute, Column]] = {}
        self.status = np.full(self.size, -1)
        self._rules: dict[int, set[Rule]] = defaultdict(set)
        if result := self.result:
            self.status = result.status
            attributes = result.rules.parameters
            self.columns = {n: (a, result.parameters[n]) for n, a in attributes.items()}
            self.columns[decision] = result.rules.decision.outcome, result.outcome
            self._groups = groups = result.justification.rules.group_rows()
            for group, key_id in zip(groups.group_ids.tolist(), groups.key_ids, strict=True):
                self._rules[group].add(groups.keys[key_id])

    def get_value(self, name: str, row: int) -> Any:
        if name not in self.columns:
            return None
        attribute, column = self.columns[name]
        value = column.at(row)
        rounded = float(f"{value:.12g}") if isinstance(value, float) else value
        return to_json_value(attribute, rounded)

    def get_status(self, row: int) -> str | None:
        return STATUSES[self.status[row]].value if self.result else None

    def get_rules(self, row: int) -> frozenset[Rule]:
        return frozenset(self._rules[self._groups.row_groups[row]] if self.result else ())


def _find_changed_rows(old: _Version, new: _Version) -> IndexArray:
    changed = old.status != new.status
    for name in {*old.columns, *new.columns}:
        columns = [side.columns[name][1] for side in (old, new) if name in side.columns]
        first, second = columns[0], columns[-1]
        if len(columns) == 1 or (first.levels is None) != (second.levels is None):
            changed |= first.known | second.known
        elif first.levels is None:
            changed |= ~np.isclose(first.data, second.data, rtol=1e-11, atol=0, equal_nan=True)
        else:
            changed |= first.data != second.recode(first.levels).data
    return np.flatnonzero(changed)


class _CauseFinder:
    """Finds the edited rules among those that justify the advice."""

    def __init__(self, old: KnowledgeBase, new: KnowledgeBase) -> None:
        self._rules = [{rule.name: rule for rule in k.rule_set.rules} for k in (old, new)]
        self._indexes = [RuleSetIndex.from_rule_set(knowledge.rule_set) for knowledge in (old, new)]
        self.find_causes = cache(self._find_causes)
        self._is_edited = cache(self._is_different)

    def _find_causes(self, old: frozenset[Rule], new: frozenset[Rule]) -> tuple[str, ...]:
        cited = [{rule.name for rule in side} for side in (old, new)]
        toggled = cited[0] ^ cited[1]
        for names in (toggled, cited[0] | cited[1]):
            if edited := sorted(filter(self._is_edited, names | self._find_formulas(names))):
                return tuple(edited)
        return tuple(sorted(toggled))

    def _find_formulas(self, names: set[str]) -> set[str]:
        """Return the settings and bare `let`s read by the rules `names`; advice cites neither."""
        formulas: set[str] = set()
        for rules, index in zip(self._rules, self._indexes, strict=True):
            for rule in (rules[name] for name in names if name in rules):
                values = (
                    value for action in rule.actions for value in get_action_expressions(action)
                )
                read = index.get_condition_names(rule).union(*(value.names for value in values))
                lets = (e for name in index.get_closure(read) for e in index.lets.get(name, ()))
                formulas.update(let.name for let, _value in lets if let.shorthand or let.setting)
        return formulas

    def _is_different(self, name: str) -> bool:
        return is_rule_edited(*(rules.get(name) for rules in self._rules))


def is_rule_edited(old: Rule | None, new: Rule | None) -> bool:
    """Return whether two versions of a rule differ in more than their wording."""
    parts = ("condition", "unless", "actions", "overrides", "critical")
    return any(getattr(old, part, None) != getattr(new, part, None) for part in parts)


def _add_change(
    difference: Difference,
    causes: _CauseFinder,
    old: _Version,
    new: _Version,
    row: int,
    get_label: _Labeler,
) -> list[Any]:
    """Count the change in `row`, and return its output cells."""
    name = new.name
    columns = old.columns | new.columns
    pairs = {n: (old.get_value(n, row), new.get_value(n, row)) for n in columns}
    is_number = columns[name][0].kind.is_numeric
    changed = {n: (a, b) for n, (a, b) in pairs.items() if a != b and (is_number or n != name)}
    outcomes = (None, None) if is_number else pairs[name]
    before, after = (tuple(value) if isinstance(value, list) else value for value in outcomes)
    statuses = old.get_status(row), new.get_status(row)
    rules = causes.find_causes(old.get_rules(row), new.get_rules(row))
    change = AdviceChange(name, before, after, *statuses, tuple(changed), rules)
    difference.counts[change] += 1
    if len(difference.examples[change]) < _MAX_EXAMPLES:
        values = {n: {"old": a, "new": b} for n, (a, b) in changed.items()}
        difference.examples[change].append({"row": get_label(row), "values": values})
    details = "; ".join(f"{n}: {a} -> {b}" for n, (a, b) in changed.items() if n != name)
    return [name, *pairs[name], *statuses, details or None, ", ".join(rules) or None]


def _format_cell(cell: Any) -> str | None:
    if isinstance(cell, list):
        return ", ".join(cell) or "none"
    return None if cell is None else str(cell)


def _to_change_frame(records: list[list[Any]]) -> pl.DataFrame:
    names = ("changed", "old", "new", "old_status", "new_status", "parameters", "through")
    cells = [[_format_cell(cell) for cell in record] for record in records]
    return pl.DataFrame(cells, schema=dict.fromkeys(names, pl.String), orient="row")
