"""Similarity search over a set of cases, whatever their outcomes."""

from collections.abc import Iterator, Sequence

from casuist.case_base.cases import CaseBase
from casuist.retrieval.index import Index, Method
from casuist.retrieval.matches import Matches
from casuist.retrieval.tuning.parameters import (
    FixedParameters,
    LearnedParameters,
    resolve_parameters,
)
from casuist.rules.interpreter.context import EvaluationContext
from casuist.storage.caching import cached_property
from casuist.vocabulary.attributes import Attribute
from casuist.vocabulary.columns import Facts, IndexArray

Groups = tuple[IndexArray, IndexArray]
"""A group number for each query and each case. A query matches no case of its own group."""


class CaseSearch:
    """`cases` with their similarity and its index."""

    def __init__(
        self,
        cases: CaseBase,
        facts: Facts,
        attributes: Sequence[Attribute],
        fixed: FixedParameters,
        tuning: LearnedParameters | None = None,
        method: Method = "auto",
    ) -> None:
        self.cases = cases
        self.facts = facts
        """The compared columns, including derived values."""
        self.attributes = [a for a in attributes if facts.column(a).known.any()]
        self.has_cases = bool(len(cases) and self.attributes)
        self.similarity, self.voting = resolve_parameters(self.attributes, facts, fixed, tuning)
        self._method = method

    @cached_property
    def index(self) -> Index:
        return Index(self.similarity, self.facts, method=self._method)

    def get_queries(self, context: EvaluationContext) -> Facts:
        """Return the columns of `context` that are compared with cases."""
        return context.get_facts([a.name for a in (*self.attributes, *self.similarity.sub_library)])

    def search(
        self, queries: Facts, k: int, threshold: float, groups: Groups | None = None
    ) -> Iterator[tuple[slice, Matches]]:
        """Yield the matches of consecutive blocks of `queries`, which bounds memory for ties."""
        if not self.has_cases:
            return iter([(slice(0, queries.size), Matches.create_empty(queries.size))])
        return self.index.nearest_in_blocks(queries, k, threshold=threshold, groups=groups)
