"""Generates example inputs from the solver's boxes."""

import math
import re
from collections.abc import Iterator, Mapping
from random import Random
from typing import Any

from casuist.authoring.checking.axes import OTHER, UNKNOWN, Axis
from casuist.authoring.checking.encoder import TermEncoder
from casuist.authoring.checking.solver import Solver
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.vocabulary.attributes import Attribute, Kind
from casuist.vocabulary.columns import Column, Facts
from casuist.vocabulary.display import to_json_value

Example = dict[str, Any]

_RANDOM_EXAMPLE_COUNT = 60
_DEFAULT_DAY = 20_454.0
_BARE_ARGUMENT = re.compile(r"[\w.,=+:/-]+")


class ExampleSampler:
    def __init__(self, knowledge: KnowledgeBase, encoder: TermEncoder, solver: Solver) -> None:
        self._knowledge, self._encoder, self._solver = knowledge, encoder, solver
        self._attributes = knowledge.vocabulary.attributes
        self._axes = {
            a.attribute.name: a for a in encoder.registry.axes if a.attribute and not a.member
        }

    def iter_examples(self, box: int, required: frozenset[str] = frozenset()) -> Iterator[Example]:
        """Yield the minimal input in `box`, then random ones if it depends on opaque values.

        `required` names further values that must be computable.
        """
        limits = dict(self._solver.iter_constraints(box))
        needed = {a: mask for a, mask in limits.items() if a.attribute and not mask & UNKNOWN}
        yield self._build_example(needed, limits)
        opaque_names = required.union(*(axis.reads for axis in limits if axis.reads))
        free = [name for name in self._find_inputs(opaque_names) if self._attributes[name].asked]
        random = Random(0)
        for _attempt in range(_RANDOM_EXAMPLE_COUNT if free else 0):
            extra = {}
            for name in free:
                axis = self._axes.get(name)
                if axis is None or limits.get(axis, axis.valid_mask) & ~UNKNOWN:
                    extra[name] = self._sample_value(self._attributes[name], axis, limits, random)
            yield {**self._build_example(needed, limits), **extra}

    def to_facts(self, examples: list[Example]) -> Facts:
        names = {name for example in examples for name in example}
        columns = {n: Column.of(self._attributes[n], [e.get(n) for e in examples]) for n in names}
        return Facts(len(examples), columns)

    def format_example(self, example: Example) -> dict[str, str]:
        """Return `example` as the texts that `ask` accepts, in vocabulary order."""
        items = self._attributes.items()
        return {n: _format_argument(to_json_value(a, example[n])) for n, a in items if n in example}

    def _find_inputs(self, names: frozenset[str]) -> list[str]:
        index, reached = self._encoder.rule_index, self._encoder.rule_index.get_closure(names)
        for decision in reversed(self._knowledge.decision_rules.values()):
            if reached & {
                decision.decision.name,
                decision.decision.declared_name,
                *decision.parameters,
            }:
                rules = [rule for rule, _action in (*decision.recommends, *decision.requires)]
                reached = index.get_closure(reached.union(*map(index.get_condition_names, rules)))
                reached = reached.union(self._knowledge.cases.facts.columns)
        return [name for name in self._attributes if name in reached]

    def _build_example(self, needed: Mapping[Axis, int], limits: Mapping[Axis, int]) -> Example:
        return {
            axis.attribute.name: _build_value(axis.attribute, _choose_value(axis, mask), limits)
            for axis, mask in needed.items()
            if axis.attribute and not axis.member
        }

    def _sample_value(
        self, attribute: Attribute, axis: Axis | None, limits: Mapping[Axis, int], random: Random
    ) -> Any:
        if attribute.kind is Kind.SET:
            constrained = {a.member for a in limits if a.attribute is attribute}
            free = (v for v in attribute.levels if v not in constrained and random.random() < 0.5)
            return _get_members(attribute, limits).union(free)
        if axis is None:
            axis = Axis(attribute, None, attribute.kind.is_numeric, dict.fromkeys(attribute.levels))
        cells = axis.get_cells(limits.get(axis, axis.valid_mask) & ~UNKNOWN)
        cell = random.choice(cells or [OTHER])
        if not axis.is_numeric:
            return _build_value(attribute, cell, limits)
        low, high = cell
        width = 10 ** random.uniform(0, 3.5)
        if math.isinf(low):
            low = min(high - width, _DEFAULT_DAY if attribute.kind is Kind.DATE else 0.0)
        high = low + width if math.isinf(high) else high
        ends = sorted(random.uniform(low, high) for _end in range(2))
        is_date = attribute.kind is Kind.DATE
        return _round_between(attribute, *(cell if is_date and ends[1] - ends[0] < 2 else ends))


def format_ask_command(domain: str, example: Mapping[str, str]) -> str:
    """Return the `casuist ask` command, with double quotes, which Windows shells accept too."""
    words = [domain, *(f"{name}={value}" for name, value in example.items())]
    escaped = (re.sub(r'["$`\\]', r"\\\g<0>", word) for word in words)
    return "casuist ask " + " ".join(
        w if _BARE_ARGUMENT.fullmatch(w) else f'"{w}"' for w in escaped
    )


def _get_members(attribute: Attribute, limits: Mapping[Axis, int]) -> frozenset[str]:
    possible = (axis for axis, mask in limits.items() if not mask & UNKNOWN)
    return frozenset(a.member for a in possible if a.attribute is attribute and a.member)


def _build_value(attribute: Attribute, cell: Any, limits: Mapping[Axis, int]) -> Any:
    """Return the value for `cell`, with the members or substrings that `limits` require."""
    members = _get_members(attribute, limits)
    if attribute.kind is Kind.SET:
        return members
    return "/".join([*sorted(members), "…"]) if members and cell == OTHER else cell


def _choose_value(axis: Axis, mask: int) -> Any:
    cells = axis.get_cells(mask)
    if not axis.is_numeric or axis.attribute is None:
        return cells[0]
    # Prefer non-negative values, then thresholds from the rules, which the expert recognises.
    best = min(cells, key=lambda span: (span[0] < 0 >= span[1], span[0] != span[1]))
    return _round_between(axis.attribute, *best)


def _round_between(attribute: Attribute, low: float, high: float) -> float:
    """Return a number with few digits strictly between `low` and `high`, or `low` if equal."""
    if low == high:
        return low
    if math.isinf(low) and math.isinf(high):
        return _DEFAULT_DAY if attribute.kind is Kind.DATE else 1.0
    if math.isinf(low):
        low = 0.0 if 0 < high <= 1 else high - max(2, abs(high) * 1e-6)
    if math.isinf(high):
        high = low + max(2, abs(low) * 1e-6)
    candidates = (round((low + high) / 2, digits) + 0.0 for digits in range(16))
    return next((number for number in candidates if low < number < high), (low + high) / 2)


def _format_argument(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return (",".join(value) or "none") if isinstance(value, list) else str(value)
