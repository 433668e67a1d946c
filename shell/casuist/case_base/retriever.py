"""Retrieval of the nearest past cases for one decision."""

from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np

from casuist.case_base.case_conditions import CaseConditions
from casuist.case_base.cases import CaseBase
from casuist.case_base.scores import Scorer
from casuist.case_base.search import CaseSearch
from casuist.case_base.search import Groups as Groups
from casuist.domain_schema.domain_file import PluginEntry
from casuist.plugins import load_plugin
from casuist.retrieval.index import Index, Method
from casuist.retrieval.matches import Matches
from casuist.retrieval.tuning.parameters import FixedParameters, LearnedParameters
from casuist.storage.caching import cached_property
from casuist.vocabulary.attributes import Attribute, Decision, Kind
from casuist.vocabulary.columns import Facts, Mask

_MAX_DECIMALS = 30
_WEIGHTY_SHARE = 0.1
"""An attribute is weighty with this share of the weight, or with at least the mean weight."""


class Strategy(Protocol):
    """A search other than the exact one, built from `(similarity, cases, outcomes, settings)`."""

    def nearest(
        self, queries: Facts, k: int, *, threshold: float = 0.0, groups: Groups | None = None
    ) -> Matches: ...


class CaseRetriever(CaseSearch):
    """The cases with an outcome for one decision. Those that ended badly warn and never vote."""

    def __init__(
        self,
        decision: Decision,
        all_cases: CaseBase,
        derived: Facts,
        conditions: CaseConditions,
        attributes: Sequence[Attribute],
        fixed: FixedParameters,
        tuning: LearnedParameters | None,
        strategy: PluginEntry | None = None,
        method: Method = "auto",
    ) -> None:
        has_outcome = all_cases.facts.column(decision.outcome).known
        self.decision, self.conditions = decision, conditions
        self.case_indices = np.flatnonzero(has_outcome & ~all_cases.ended_badly)
        """The indices of these cases in the whole case base."""
        cases = all_cases.take(self.case_indices)
        facts = derived if cases is all_cases else derived.take(self.case_indices)
        super().__init__(cases, facts, attributes, fixed, tuning, method)
        self.outcomes = self.cases.facts.column(decision.outcome)
        scores = tuning.learned_scores if tuning else None
        self.scorer = Scorer(scores, self.attributes, decision.outcome) if scores else None
        self._strategy = strategy
        failed = np.flatnonzero(has_outcome & all_cases.ended_badly)
        self.failures = all_cases.take(failed)
        self._failed_facts = derived.take(failed)

    @cached_property
    def failure_index(self) -> Index:
        return Index(self.similarity, self._failed_facts, method=self._method)

    @cached_property
    def decimals(self) -> int:
        """The decimal places of an averaged outcome: one more than the cases have; 0 for dates."""
        if self.decision.outcome.kind is Kind.DATE:
            return 0
        numbers = self.outcomes.data
        exact = (
            digits for digits in range(_MAX_DECIMALS) if (numbers.round(digits) == numbers).all()
        )
        return next(exact, _MAX_DECIMALS) + 1

    def find_unseen_values(self, queries: Facts) -> Iterator[tuple[Attribute, Mask]]:
        """Yield each weighty category, with the mask of the queries whose value no case has."""
        for attribute, seen_values in self._weighty_values:
            column = queries.column(attribute)
            is_unseen = [level not in seen_values for level in column.levels or ()]
            if any(is_unseen):
                yield attribute, np.array([*is_unseen, False])[column.data]

    def find_unrelated_texts(self, queries: Facts, mask: Mask) -> Iterator[tuple[Attribute, Mask]]:
        """Yield each weighty text, with the queries in `mask` whose text is unlike every case's."""
        for attribute in self._weighty_attributes:
            is_text = attribute.kind is Kind.TEXT and mask.any()
            if is_text and (text_index := self.index.get_text_index(attribute.name)):
                column = queries.column(attribute)
                texts = column.levels or ()
                codes = np.unique(column.data[mask & column.known]).tolist()
                unrelated_codes = [c for c in codes if text_index.is_unrelated(texts[c])]
                yield attribute, mask & np.isin(column.data, unrelated_codes)

    @cached_property
    def _weighty_attributes(self) -> list[Attribute]:
        criteria = self.similarity.criteria
        min_share = min(1 / max(len(criteria), 1), _WEIGHTY_SHARE)
        min_weight = sum(c.weight for c in criteria) * min_share
        return [c.attribute for c in criteria if c.weight >= min_weight > 0]

    @cached_property
    def _weighty_values(self) -> list[tuple[Attribute, set[str]]]:
        result = []
        for attribute in self._weighty_attributes:
            if attribute.kind is Kind.CATEGORY:
                column = self.facts.column(attribute)
                codes = np.flatnonzero(np.bincount(column.data + 1)[1:]).tolist()
                result.append((attribute, {(column.levels or ())[c] for c in codes}))
        return result

    def search(
        self, queries: Facts, k: int, threshold: float, groups: Groups | None = None
    ) -> Iterator[tuple[slice, Matches]]:
        """Like `CaseSearch.search`, but `groups` numbers the whole case base."""
        groups = groups and (groups[0], groups[1][self.case_indices])
        if self._strategy is None or not self.has_cases:
            return super().search(queries, k, threshold, groups)
        block_matches = self._plugin_search.nearest(queries, k, threshold=threshold, groups=groups)
        return iter([(slice(0, queries.size), block_matches)])

    def find_matches(self, queries: Facts) -> Matches:
        """Return the matches that vote for each query."""
        blocks = self.search(queries, self.voting.neighbours, self.voting.threshold)
        return Matches.concatenate([block_matches for _rows, block_matches in blocks])

    @cached_property
    def _plugin_search(self) -> Strategy:
        assert self._strategy is not None
        build = load_plugin("strategies", self._strategy.plugin)
        strategy: Strategy = build(
            self.similarity, self.facts, self.outcomes, self._strategy.settings
        )
        return strategy
