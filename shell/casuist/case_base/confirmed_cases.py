"""Lookup of the confirmed or corrected case that has the same facts as a query."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

import numpy as np
import polars as pl

from casuist.case_base.ids import Fingerprints, hash_rows, select_fields
from casuist.case_base.retriever import CaseRetriever, Groups
from casuist.rules.interpreter.context import EvaluationContext
from casuist.rules.interpreter.rule_set_index import RuleSetIndex
from casuist.rules.model import RuleSet
from casuist.storage.caching import cached_property
from casuist.vocabulary.attributes import Vocabulary
from casuist.vocabulary.columns import Facts, IndexArray, Mask, union_masks

NO_CASE = -1


class Confirmation(NamedTuple):
    """The audit fields of a confirmed case. A package carries no `author` or `reason`."""

    case: str
    time: datetime
    author: str
    reason: str


@dataclass(frozen=True, eq=False)
class Settlements:
    """The retained case that settles each query's record and period."""

    cases: IndexArray
    """Indices into the whole case base, or `NO_CASE`."""
    is_contested: Mask
    """Where the facts have changed since, or the record may be another."""

    @property
    def is_settled(self) -> Mask:
        return np.not_equal(self.cases, NO_CASE)

    def take(self, rows: IndexArray) -> "Settlements":
        return Settlements(self.cases[rows], self.is_contested[rows])


@dataclass(frozen=True, eq=False)
class ConfirmedMatches:
    """The result of a lookup in `index`."""

    index: "ConfirmedCaseIndex"
    cases: IndexArray
    """For each query, an index into the retriever's cases, or `NO_CASE`."""
    settlements: Settlements | None = None
    """Those of `cases` that were matched by record, whatever their facts."""


class ConfirmedCaseIndex:
    """A hash index of one decision's confirmed cases. Similarity weights play no part in it."""

    def __init__(
        self,
        retriever: CaseRetriever,
        vocabulary: Vocabulary,
        rule_set: RuleSet,
        key_names: Collection[str],
    ) -> None:
        """`key_names` are the attributes that identify a record."""
        self._retriever, self._vocabulary, self._rule_set = retriever, vocabulary, rule_set
        ids, confirmations = retriever.cases.ids, retriever.cases.confirmations
        assert confirmations is not None
        present = confirmations.filter(pl.col("case").is_in(ids.implode()))
        self._confirmations = present.sort("time", "event", descending=True)
        self.cases = ids.search_sorted(self._confirmations["case"]).to_numpy().astype(np.intp)
        """Indices into the retriever's cases, from the latest confirmation to the earliest."""
        self.facts = retriever.cases.facts.take(self.cases)
        rule_index = RuleSetIndex.from_rule_set(rule_set)
        read_names = set(retriever.facts.columns).union(
            *map(rule_index.get_condition_names, rule_set.rules)
        )
        self._identifier_names = frozenset(key_names) - read_names
        # Model scores and record history differ between a case and an identical query.
        self._derived_names = {
            name
            for name in vocabulary.attributes
            if (inputs := rule_index.get_closure(frozenset([name]))).isdisjoint(vocabulary.results)
            and inputs.isdisjoint(rule_index.computations)
        }

    def get_confirmations(self, cases: IndexArray) -> list[Confirmation]:
        """Return the audit fields of `cases`, which are indices of confirmed cases."""
        frame = self._confirmations.select(Confirmation._fields)[self._positions[cases]]
        return list(map(Confirmation._make, frame.iter_rows()))

    def find_matches(
        self,
        facts: Facts,
        context: EvaluationContext,
        groups: Groups | None,
        settlements: Settlements | None = None,
    ) -> ConfirmedMatches:
        """Return each query's latest confirmed case, preferring one of the same record."""
        cases = np.full(facts.size, NO_CASE)
        query_hashes = self._hash_facts(facts, context)
        for hashes, (keys, key_cases) in zip(query_hashes, self._tables, strict=True):
            positions = np.minimum(np.searchsorted(keys, hashes), len(keys) - 1)
            # The hash 0 is that of a row without any known fact.
            is_match = (keys[positions] == hashes) & (hashes != 0)
            if groups:
                case_groups = groups[1][self._retriever.case_indices[key_cases[positions]]]
                is_match &= case_groups != groups[0]
            np.copyto(cases, key_cases[positions], where=is_match)
        if settlements is None:
            return ConfirmedMatches(self, cases)
        # A case that ended badly, or has no outcome for this decision, is not in the retriever.
        is_settled = np.isin(settlements.cases, self._retriever.case_indices[self.cases])
        cases[is_settled] = self._retriever.case_indices.searchsorted(settlements.cases[is_settled])
        settled_cases = np.where(is_settled, settlements.cases, NO_CASE)
        is_contested = settlements.is_contested & is_settled
        return ConfirmedMatches(self, cases, Settlements(settled_cases, is_contested))

    def find_compatible(self, facts: Facts, answered: Collection[str]) -> IndexArray:
        """Return the rows of `self.facts` that equal the single query in the `answered` names."""
        names = set(answered) - self._identifier_names
        query_hash = hash_rows(select_fields(facts, names))
        return np.flatnonzero(hash_rows(select_fields(self.facts, names)) == query_hash)

    def list_known_names(self, rows: IndexArray, names: Collection[str]) -> list[str]:
        """Return those of `names` that some of the `rows` of `self.facts` has a value for."""
        known = _get_known_masks(self.facts)
        return [
            name
            for name in names
            if name in known and name not in self._identifier_names and known[name][rows].any()
        ]

    @cached_property
    def _positions(self) -> IndexArray:
        positions = np.zeros(len(self._retriever.cases), np.intp)
        positions[self.cases] = np.arange(len(self.cases))
        return positions

    @cached_property
    def _tables(self) -> list[tuple[Fingerprints, IndexArray]]:
        """For each hash of `_hash_facts`, its sorted distinct values and their latest cases."""
        context = EvaluationContext(
            self._vocabulary, self._rule_set, self.facts, use_assumptions=True
        )
        tables = [np.unique(h, return_index=True) for h in self._hash_facts(self.facts, context)]
        context.clear_caches()
        return [(keys, self.cases[first_indices]) for keys, first_indices in tables]

    def _hash_facts(self, facts: Facts, context: EvaluationContext) -> Sequence[Fingerprints]:
        """Return each row's hash without the record identifiers, and then with them."""
        columns = {
            name: context.get_column(name) if name in self._derived_names else facts.column(item)
            for name, item in self._vocabulary.attributes.items()
        }
        values = Facts(facts.size, columns, facts.children)
        names = {*columns, *facts.children} - self._identifier_names
        has_facts = union_masks(facts.size, _get_known_masks(select_fields(facts, names)).values())
        hashes = hash_rows(select_fields(values, names)) * has_facts
        if not self._identifier_names:
            return [hashes]
        identifiers = hash_rows(select_fields(values, self._identifier_names))
        return [hashes, hashes + identifiers]


def _get_known_masks(facts: Facts) -> dict[str, Mask]:
    masks = {name: column.known for name, column in facts.columns.items()}
    return masks | {name: children.known for name, children in facts.children.items()}
