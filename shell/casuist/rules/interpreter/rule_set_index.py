"""A static index of a rule set: which rules define, override and read each name."""

from collections import defaultdict
from collections.abc import Hashable
from typing import assert_never
from weakref import WeakKeyDictionary

from casuist.rules import model
from casuist.rules.interpreter.thresholds import IndexedTest, index_tests
from casuist.rules.model import NEVER, Add, Expression, Let, Rule, RuleSet
from casuist.storage.caching import cached_property
from casuist.vocabulary.protocols import Computation

_index_cache: "WeakKeyDictionary[RuleSet, RuleSetIndex]" = WeakKeyDictionary()


class RuleSetIndex:
    def __init__(self, rule_set: RuleSet) -> None:
        by_name = {rule.name: rule for rule in rule_set.rules}
        lets: dict[str, list[tuple[Rule, Expression]]] = defaultdict(list)
        overriders: dict[Rule, list[Rule]] = defaultdict(list)
        adds: dict[str, list[tuple[Rule, Add]]] = defaultdict(list)
        for rule in rule_set.rules:
            for name in rule.overrides:
                overriders[by_name[name]].append(rule)
            for action in rule.actions:
                match action:
                    case Let():
                        lets[action.name].append((rule, action.value))
                    case Add():
                        adds[action.table].append((rule, action))
                    case model.Recommend() | model.Require() | model.Forbid() | model.Adjust():
                        pass  # Indexed by decision, in `DecisionRules`.
                    case model.Warn():
                        pass
                    case _:
                        assert_never(action)
        self.lets, self.adds = dict(lets), dict(adds)
        self.overriders = dict(overriders)
        self.computations: dict[str, Computation] = {
            name: computation
            for computation in rule_set.computations
            for name in computation.outputs
        }
        self.derivable = frozenset([*self.lets, *self.adds, *self.computations])
        self._rules = rule_set.rules
        defeasible = (name for name in lets if any(self.has_exceptions(r) for r, _ in lets[name]))
        self.uncertain_names = frozenset([*defeasible, *self.computations])
        """The names whose value can be known but not firm."""
        self.setting_names = frozenset(
            name for name, pairs in lets.items() if all(rule.setting for rule, _value in pairs)
        )
        self.bounded_names: dict[str, bool] = {}
        """The cache of `bounds.is_bounded`."""
        self._precedent_names = frozenset(rule_set.precedent_values)
        self._closures: dict[frozenset[str], frozenset[str]] = {}
        self._condition_names: dict[Rule, frozenset[str]] = {}

    @classmethod
    def from_rule_set(cls, rule_set: RuleSet) -> "RuleSetIndex":
        if rule_set not in _index_cache:
            _index_cache[rule_set] = cls(rule_set)
        return _index_cache[rule_set]

    @cached_property
    def indexed_tests(self) -> dict[Hashable, IndexedTest]:
        """By `cache_key`, the tests of each number that is compared with very many constants."""
        return index_tests(rule.condition for rule in self._rules)

    def has_exceptions(self, rule: Rule) -> bool:
        return rule in self.overriders or (rule.unless is not NEVER and rule.unless != NEVER)

    def get_condition_names(self, rule: Rule) -> frozenset[str]:
        """Return the names that determine whether `rule` applies, including in its exceptions."""
        if rule not in self._condition_names:
            rules = [rule, *self.overriders.get(rule, ())]
            parts = (part.names for item in rules for part in (item.condition, item.unless))
            self._condition_names[rule] = frozenset(item.table for item in rule.each).union(*parts)
        return self._condition_names[rule]

    def get_inputs(self, name: str) -> frozenset[str]:
        computed = self.computations[name].inputs if name in self.computations else ()
        assigned = (self.get_condition_names(r) | v.names for r, v in self.lets.get(name, ()))
        added = (
            self.get_condition_names(rule).union(*(value.names for _column, value in add.values))
            for rule, add in self.adds.get(name, ())
        )
        return frozenset(computed).union(*assigned, *added)

    def find_precedent_reads(self, names: frozenset[str]) -> frozenset[str]:
        """Return each `precedent.NAME` that is one of `names`, or that one of them depends on."""
        return self._precedent_names and self._precedent_names & self.get_closure(names)

    def get_cycle(self, table: str) -> list[str]:
        """Return `table` and the tables that are mutually recursive with it."""
        sources = self.get_sources(table)
        return sorted({table, *(other for other in sources if table in self.get_sources(other))})

    def get_sources(self, table: str) -> set[str]:
        """Return the tables from which rules derive rows of `table`, directly or transitively."""
        sources: set[str] = set()
        pending = [table]
        while pending:
            for rule, _add in self.adds.get(pending.pop(), ()):
                unvisited = {binding.table for binding in rule.each} - sources
                sources |= unvisited
                pending += unvisited
        return sources

    def get_closure(self, names: frozenset[str]) -> frozenset[str]:
        """Return `names` and their transitive dependencies."""
        if names not in self._closures:
            reached, pending = set(names), list(names & self.derivable)
            while pending:
                unvisited = self.get_inputs(pending.pop()) - reached
                reached |= unvisited
                pending += unvisited & self.derivable
            self._closures[names] = frozenset(reached)
        return self._closures[names]
