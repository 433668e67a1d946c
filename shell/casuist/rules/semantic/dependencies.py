"""Checks dependencies between rules: cycles, depth, and the order of decisions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import assert_never

from casuist.diagnostics import CasuistError, Place, Problem, create_error
from casuist.i18n import _
from casuist.rules import model
from casuist.rules.model import Expression, Rule
from casuist.rules.semantic.chains import find_table_reads
from casuist.vocabulary.attributes import Vocabulary

MAX_DEPTH = 160
"""The maximum expression depth through all `let`s, which bounds the interpreter's recursion."""
_LEVELS_PER_LET, _LEVELS_PER_QUERY = 2, 8
_MAX_CYCLES = 20


def create_cycle_error(names: Sequence[str], place: Place) -> CasuistError:
    message = _("{name} depends on itself: {path}", name=names[0], path=_format_cycle(names))
    return create_error(
        message, place, _("give the result a new name, and keep the old for the input")
    )


def _format_cycle(names: Sequence[str]) -> str:
    shown = names if len(names) < 12 else [*names[:10], "…"]
    return " → ".join([*shown, names[0]])


def _sort_topologically(graph: Mapping[str, Iterable[str]]) -> tuple[list[str], list[list[str]]]:
    """Return the names in topological order, and the cycles that were broken to sort them."""
    remaining = {name: sorted(needs) for name, needs in sorted(graph.items())}
    cycles: list[list[str]] = []
    while len(cycles) < _MAX_CYCLES:
        try:
            return list(TopologicalSorter(remaining).static_order()), cycles
        except CycleError as error:
            cycles.append(error.args[1][:0:-1])
            remaining[cycles[-1][0]] = []
    return [], cycles


def _get_reads(action: model.Action) -> list[Expression]:
    if isinstance(action, model.Warn):
        return [model.Name(name) for name in action.names]
    return model.get_action_expressions(action)


def _get_operands(expression: Expression) -> Iterable[Expression]:
    match expression:
        case model.Field():
            return [model.Name(expression.name)]
        case model.Aggregate(bindings=bindings):
            return [*expression.operands, *(model.Name(binding.table) for binding in bindings)]
    return expression.operands


class Dependencies:
    def __init__(self, rules: Sequence[Rule], vocabulary: Vocabulary) -> None:
        self._rules = {rule.name: rule for rule in rules}
        self._tests = {rule.name: [rule.condition, rule.unless] for rule in rules}
        for rule in rules:
            for name in self._rules.keys() & rule.overrides:
                self._tests[name] += [rule.condition, rule.unless]
        self._reads: dict[str, list[Expression]] = defaultdict(list)
        self._locations: dict[str, Place] = {}
        for rule in rules:
            for action in rule.actions:
                if isinstance(action, model.Let):
                    self._reads[action.name] += [*self._tests[rule.name], action.value]
                    self._reads[action.name] += [model.Name(binding.table) for binding in rule.each]
                    self._locations.setdefault(action.name, rule.place)
        for table, (reads, place) in find_table_reads(rules).items():
            self._reads[table], self._locations[table] = [*map(model.Name, sorted(reads))], place
        self._ranks = {name: rank for rank, name in enumerate(vocabulary.decisions)}
        # For each name and expression: its depth, and the rank of the last decision it reads.
        self._name_measures: dict[str, tuple[int, int]] = {
            attribute.name: (1, rank)
            for rank, decision in enumerate(vocabulary.decisions.values())
            for attribute in (decision.outcome, *decision.parameters.values())
        }
        self._expression_measures: dict[int, tuple[int, int]] = {}

    def find_problems(self) -> Iterator[Problem]:
        overriding = {name: r.overrides for name, r in self._rules.items() if r.overrides}
        for names in _sort_topologically(overriding)[1]:
            message = _("rules override each other: {path}", path=_format_cycle(names))
            yield Problem(message, self._rules[names[0]].place, _("keep only the exception's"))
        graph = {name: {n for e in reads for n in e.names} for name, reads in self._reads.items()}
        order, cycles = _sort_topologically(graph)
        for names in cycles:
            yield from create_cycle_error(names, self._locations[names[0]]).problems
        for name in filter(self._reads.__contains__, order):
            depth, rank = self.measure_depth(self._reads[name])
            if depth > MAX_DEPTH:
                yield create_depth_problem(self._locations[name])
                return
            self._name_measures[name] = (depth + _LEVELS_PER_LET, rank)
        for rule in self._rules.values():
            yield from self._check_rule(rule)

    def measure_depth(self, expressions: Iterable[Expression]) -> tuple[int, int]:
        """Return the depth of `expressions`, and the rank of the last decision read (or -1)."""
        depth, rank = 0, -1
        for expression in expressions:
            if isinstance(expression, model.Name):
                measured = self._name_measures.get(expression.name, (1, -1))
            elif isinstance(expression, model.Constant):
                continue
            elif (measured := self._expression_measures.get(id(expression), (0, 0))) == (0, 0):
                below, latest = self.measure_depth(_get_operands(expression))
                levels = _LEVELS_PER_QUERY if isinstance(expression, model.Aggregate) else 1
                measured = self._expression_measures[id(expression)] = (below + levels, latest)
            depth, rank = max(depth, measured[0]), max(rank, measured[1])
        return depth, rank

    def _check_rule(self, rule: Rule) -> Iterator[Problem]:
        depth, tested = self.measure_depth(self._tests[rule.name])
        for action in rule.actions:
            own_depth, given = self.measure_depth(_get_reads(action))
            depth = max(depth, own_depth)
            latest = max(tested, given)
            match action:
                case model.Let() | model.Warn() | model.Add():
                    continue
                case model.Recommend():
                    proposal_rank = latest
                case model.Require():  # Its condition may read the candidate; its values may not.
                    proposal_rank = given
                case model.Forbid() | model.Adjust():
                    proposal_rank = -1
                case _other:
                    assert_never(_other)
            rank = self._ranks[action.decision]
            if latest > rank:
                later = list(self._ranks)[latest]
                message = _(
                    "{name} depends on {later}, which is decided after it",
                    name=action.decision,
                    later=later,
                )
                yield Problem(
                    message, rule.place, _("change the order of decisions in domain.yaml")
                )
            elif rank == proposal_rank:
                message = _("this proposes {name}, but reads it too", name=action.decision)
                yield Problem(
                    message, rule.place, _("to judge a candidate, use `forbid` or `adjust`")
                )
        if depth > MAX_DEPTH:
            yield create_depth_problem(rule.place)


def create_depth_problem(place: Place) -> Problem:
    message = _("this depends on too long a chain of formulas")
    return Problem(message, place, _("merge some steps, or split a long sum into several"))
