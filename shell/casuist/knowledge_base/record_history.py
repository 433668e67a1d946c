"""Rule inputs derived from earlier cases with the same record key."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from casuist.case_base.cases import CaseBase
from casuist.case_base.confirmed_cases import NO_CASE
from casuist.domain_schema.domain_file import DomainFile, RecordEntry
from casuist.i18n import _
from casuist.knowledge_base.case_coverage import find_actions
from casuist.knowledge_base.record_keys import create_key_frame, has_key, list_key_parts
from casuist.storage.caching import cached_property
from casuist.vocabulary.attributes import Vocabulary
from casuist.vocabulary.columns import Column, Facts, Floats, IndexArray, Mask
from casuist.vocabulary.protocols import Computation, Computed

_MAX_DATE = np.finfo(np.float64).max


def create_record_history(
    file: DomainFile, vocabulary: Vocabulary, cases: CaseBase
) -> tuple[Computation, ...]:
    if file.record is None:
        return ()
    no_action = next(iter(file.decisions.values())).no_action
    return (RecordHistory(file.record, vocabulary, cases, no_action),)


class RecordHistory:
    """Computes each record's latest action and its date, from the first decision's cases."""

    def __init__(
        self, record: RecordEntry, vocabulary: Vocabulary, cases: CaseBase, no_action: Sequence[str]
    ) -> None:
        self._record, self._vocabulary, self._attributes = record, vocabulary, vocabulary.attributes
        self._outcome = next(iter(vocabulary.decisions.values())).outcome
        self._parts = list_key_parts(record)
        self.inputs = (*self._parts, record.date)
        self.outputs = tuple(filter(None, (record.last_outcome, record.last_date)))
        outcomes = cases.facts.column(self._outcome)
        is_action = find_actions(outcomes, no_action) & ~cases.is_sample
        is_included = is_action & self._has_key(cases.facts)
        is_included[self._find_superseded(cases)] = False
        self._cases, self._is_retained = (
            cases.facts.take(is_included),
            cases.is_retained[is_included],
        )

    def __call__(self, facts: Facts) -> Computed:
        if not self._cases.size:
            return Computed(
                {n: Column.blank(self._attributes[n], facts.size) for n in self.outputs}
            )
        case_indices, is_partial = self._find_latest(facts)
        sources = (
            (self._record.last_outcome, self._outcome),
            (self._record.last_date, self._attributes[self._record.date]),
        )
        is_missing = case_indices == NO_CASE
        columns = {
            name: self._cases.column(source).take(case_indices).set_unknown(is_missing)
            for name, source in sources
            if name
        }
        caveat = _("an earlier case may be of another record: the key is incomplete")
        return Computed(columns, doubts=[(is_partial, caveat)])

    def _find_latest(self, facts: Facts) -> tuple[IndexArray, Mask]:
        """Return each query's latest case, and a mask of matches on an incomplete key."""
        case_indices, is_partial = np.full(facts.size, NO_CASE), np.zeros(facts.size, np.bool_)
        dates = self._get_dates(facts)
        is_case = self._is_from_case_base(facts)
        # A case is history only for a later period, so one under evaluation cannot match itself.
        undated_limit = -np.inf if is_case else _MAX_DATE
        limits = np.where(np.isnan(dates), undated_limit, np.nextafter(dates, -np.inf))
        queries = self._get_keys(facts).with_columns(when=limits).with_row_index("row")
        queries = queries.filter(self._has_key(facts)).sort("when")
        if pairs := list(self._join_cases(queries, undated=not is_case)):
            best = pl.concat(pairs).sort("date", "sure", "case").unique("row", keep="last")
            rows = best["row"].to_numpy()
            case_indices[rows], is_partial[rows] = best["case"].to_numpy(), ~best["sure"].to_numpy()
        return case_indices, is_partial

    def _join_cases(self, queries: pl.DataFrame, *, undated: bool) -> Iterator[pl.DataFrame]:
        """Yield query-case matches, joining on the key parts that are known on both sides."""
        for query_parts, query_group in self._group_by_known_parts(queries):
            for case_parts, cases in self._case_groups:
                is_undated = cases["date"][0] == _MAX_DATE
                if undated or not is_undated:
                    keys = sorted(query_parts & case_parts)
                    eligible = query_group
                    if cases["settles_undated"][0]:
                        eligible = query_group.filter(pl.col("when") != _MAX_DATE)
                    joined = eligible.join_asof(cases, on="when", by=keys, check_sortedness=False)
                    is_exact = pl.lit(query_parts == case_parts)
                    yield joined.drop_nulls("case").select("row", "case", "date", sure=is_exact)

    @cached_property
    def _case_groups(self) -> list[tuple[frozenset[str], pl.DataFrame]]:
        """The cases, grouped by known key parts. An undated one counts as earlier and as latest."""
        dates = self._get_dates(self._cases)
        cases = self._get_keys(self._cases).with_columns(
            when=np.nan_to_num(dates, nan=-_MAX_DATE),
            date=np.nan_to_num(dates, nan=_MAX_DATE),
            undated=np.isnan(dates),
            # A retained case and a query that both lack a date are of the same period.
            settles_undated=np.isnan(dates) & self._is_retained,
        )
        cases = cases.with_row_index("case").sort("when", "case")
        parts = cases.partition_by("undated", "settles_undated")
        return [group for part in parts for group in self._group_by_known_parts(part)]

    def _group_by_known_parts(
        self, frame: pl.DataFrame
    ) -> Iterator[tuple[frozenset[str], pl.DataFrame]]:
        names = [f"part {name}" for name in self._parts]
        flags = (pl.col(name).is_not_null().alias(f"has {name}") for name in names)
        for known, group in frame.group_by(flags, maintain_order=True):
            yield frozenset(n for n, is_known in zip(names, known, strict=True) if is_known), group

    def _find_superseded(self, cases: CaseBase) -> IndexArray:
        """Return the retained cases that a later one of the same record and period replaces."""
        if not len(indices := cases.retained_indices):
            return indices
        facts = cases.facts.take(indices)
        periods = self._get_keys(facts).with_columns(date=self._get_dates(facts))
        return indices.compress(~periods.to_struct().is_last_distinct().to_numpy())

    def _get_keys(self, facts: Facts) -> pl.DataFrame:
        return create_key_frame(self._record, self._vocabulary, facts)

    def _get_dates(self, facts: Facts) -> Floats:
        return facts.column(self._attributes[self._record.date]).data

    def _has_key(self, facts: Facts) -> Mask:
        return has_key(self._record, self._vocabulary, facts)

    def _is_from_case_base(self, facts: Facts) -> bool:
        """Return whether `facts` are rows of the case base, which share its `levels` object."""
        key = self._attributes[self._record.key[0]]
        return facts.column(key).levels is self._cases.column(key).levels
