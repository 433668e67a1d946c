"""Pairs of rules that may conflict."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import replace
from functools import partial

from casuist.authoring.checking.conflicts import ConflictGroup, RuleConclusion
from casuist.authoring.checking.findings import Finding, UnconfirmedFinding
from casuist.authoring.checking.solver import Solver, StepLimitError
from casuist.diagnostics import Problem
from casuist.i18n import _
from casuist.rules.model import DecisionTable

MAX_REPORTED_PAIRS = 20
"""The limit on findings for one table, name or decision."""
_MAX_TESTED_PAIRS = 40_000
_MAX_BOXES = 3
_SINGLE_HIT_POLICIES = ("unique", "first", "priority")


def find_overlaps(
    group: ConflictGroup, solver: Solver, tables: Mapping[str, DecisionTable]
) -> Iterator[UnconfirmedFinding | Finding]:
    """Yield the possible conflicts in `group`. `tables` maps a row's rule name to its table."""
    count = 0
    for index, (first, second) in enumerate(_iter_pairs(group, solver, tables)):
        names = (first.rule.name, second.rule.name)
        fallback = _(
            "it was too complex to tell whether {first} and {second} conflict",
            first=names[0],
            second=names[1],
        )
        note = Problem(fallback, second.rule.place, severity="note")
        try:
            candidate = _find_conflict(group, solver, first, second, fallback)
        except StepLimitError:
            count += 1
            yield Finding("too complex", note, names)
        else:
            if candidate:
                count += 1
                yield candidate
        if count == MAX_REPORTED_PAIRS or index == _MAX_TESTED_PAIRS:
            text = _("the search for overlaps stopped at {rule}; there may be more", rule=names[1])
            yield Finding("more", replace(note, message=text), names[1:])
            return


def _iter_pairs(
    group: ConflictGroup, solver: Solver, tables: Mapping[str, DecisionTable]
) -> Iterator[tuple[RuleConclusion, RuleConclusion]]:
    """Yield the pairs whose bounding boxes overlap, without testing every pair."""
    items = sorted(group.conclusions, key=lambda c: (str(c.rule.place.file), c.rule.place.line))
    members: dict[Hashable, int] = defaultdict(int)
    key_lists = [_get_exemption_keys(group, item, tables) for item in items]
    for index, keys in enumerate(key_lists):
        for key in keys:
            members[key] |= 1 << index
    if (1 << len(items)) - 1 in members.values():
        return
    boxes = [solver.get_bounding_box(group.encode_rule(item, firmly=False)) for item in items]
    for index, neighbours in enumerate(solver.find_neighbours(boxes)):
        neighbours &= (1 << index) - 1
        for key in key_lists[index]:
            neighbours &= ~members[key]
        while neighbours:
            other = (neighbours & -neighbours).bit_length() - 1
            neighbours &= neighbours - 1
            a, b = items[other].rule, items[index].rule
            is_resolved = a.name in b.overrides or b.name in a.overrides
            if not is_resolved and solver.has_overlap(boxes[other], boxes[index]):
                yield items[other], items[index]


def _get_exemption_keys(
    group: ConflictGroup, item: RuleConclusion, tables: Mapping[str, DecisionTable]
) -> list[Hashable]:
    """Return keys that exempt conclusions sharing one. A unique table has its own group."""
    table = tables.get(item.rule.name)
    is_exclusive = table is not group.table and table and table.hit in _SINGLE_HIT_POLICIES
    return [("content", item.content), *([table] if is_exclusive else [])]


def _find_conflict(
    group: ConflictGroup,
    solver: Solver,
    first: RuleConclusion,
    second: RuleConclusion,
    fallback: str,
) -> UnconfirmedFinding | None:
    def find_boxes(firmly: bool) -> list[int]:
        if (extra_terms := group.get_conflict_terms(first, second, firmly=firmly)) is None:
            return []
        terms = [group.encode_rule(item, firmly=firmly) for item in (first, second)]
        return solver.find_solutions([*terms, *extra_terms], _MAX_BOXES)

    if not (boxes := find_boxes(firmly=False)):
        return None
    message = group.format_message(first, second)
    hint = _("{rule} is at {place}", rule=first.rule.name, place=first.rule.place)
    problem = Problem(message, second.rule.place, f"{hint}; {group.format_hint(first, second)}")
    if firm := find_boxes(firmly=True):
        boxes = firm
    else:
        message = _("{conflict}, but only until an exception or a veto is known", conflict=message)
        problem = replace(problem, message=message, severity="note")
    finding = Finding("overlap", problem, (first.rule.name, second.rule.name))
    confirm = partial(group.confirm, first=first, second=second)
    return UnconfirmedFinding(finding, boxes, confirm, fallback, group.get_required(first, second))
