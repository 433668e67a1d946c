"""Retrieval in two levels: the sub-library, and then one ART1 cluster of it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated

import numpy as np
import pydantic

from casuist.diagnostics import create_error
from casuist.i18n import _
from casuist.identifiers import suggest_name
from casuist.learners import art
from casuist.retrieval.index import Index
from casuist.retrieval.matches import Matches
from casuist.retrieval.similarity import Similarity
from casuist.retrieval.tuning.encoding import encode_column
from casuist.storage.documents import Schema, Texts
from casuist.vocabulary.attributes import Attribute, Kind
from casuist.vocabulary.columns import Column, Facts, Floats, IndexArray

_CLUSTER = Attribute(name="art1 cluster", kind=Kind.CATEGORY, open=True)


class Settings(Schema):
    features: Texts = ()
    """By default, every attribute that cases are compared by."""
    cuts: dict[str, Annotated[tuple[float, ...], pydantic.Field(min_length=1)]] = pydantic.Field(
        default_factory=dict
    )
    intervals: int = pydantic.Field(default=4, ge=2, le=1000)
    """For each number that has no `cuts`."""
    cluster_size: float = pydantic.Field(default=50, ge=1)
    vigilance: float | None = pydantic.Field(default=None, gt=0, le=1)


class ClusterSearch:
    """Searches the query's cluster, or its whole sub-library if that gives no match.

    Adjacent intervals count as entirely different, so it may miss the nearest case.
    """

    def __init__(
        self, similarity: Similarity, cases: Facts, outcomes: Column, settings: Mapping[str, object]
    ) -> None:
        options = _parse_settings(settings)
        self._features = _select_features(similarity, options)
        self._sub_library = similarity.sub_library
        self._cases = cases
        self._cuts = [self._get_bin_edges(feature, options) for feature in self._features]
        codes, libraries = self._bin_features(cases), self._group_by_sub_library(cases)
        # ART1 depends on input order, so rows are sorted by content and then shuffled with a fixed
        # seed. Consecutive sorted rows would be similar, and would erode the templates.
        content = [
            values if feature.kind.is_numeric else encode_column(cases.column(feature))
            for feature, values in zip(self._features, codes.T, strict=True)
        ]
        self.networks: dict[tuple[int, ...], art.Network] = {}
        for library, rows in libraries.items():
            rows = rows[np.lexsort([values[rows] for values in content])] if content else rows
            rows = np.random.default_rng(0).permutation(rows)
            self.networks[library] = art.train_network(
                codes[rows], options.cluster_size, options.vigilance
            )
        self._max_clusters = max((len(n.templates) for n in self.networks.values()), default=0)
        # Cases are assigned by the final templates, so an identical query gets the same cluster.
        narrowed = replace(similarity, sub_library=(*self._sub_library, _CLUSTER))
        self._index = Index(narrowed, self._with_clusters(cases))

    def nearest(
        self,
        queries: Facts,
        k: int,
        *,
        threshold: float = 0.0,
        groups: tuple[IndexArray, IndexArray] | None = None,
    ) -> Matches:
        first = self._index.nearest(
            self._with_clusters(queries), k, threshold=threshold, groups=groups
        )
        if not len(unmatched := np.flatnonzero(first.counts == 0)):
            return first
        groups = groups and (groups[0][unmatched], groups[1])
        second = self._index.nearest(queries.take(unmatched), k, threshold=threshold, groups=groups)
        rows = np.concatenate([first.rows, unmatched[second.rows]])
        order = rows.argsort(kind="stable")
        cases = np.concatenate([first.cases, second.cases])[order]
        similarity = np.concatenate([first.similarity, second.similarity])[order]
        return Matches(rows[order].searchsorted(np.arange(queries.size + 1)), cases, similarity)

    def assign_clusters(self, facts: Facts) -> IndexArray:
        codes, clusters = self._bin_features(facts), np.full(facts.size, art.NONE)
        for library, rows in self._group_by_sub_library(facts).items():
            if network := self.networks.get(library):
                clusters[rows] = network.classify_rows(codes[rows])[0]
        return clusters

    def _with_clusters(self, facts: Facts) -> Facts:
        levels = tuple(map(str, range(self._max_clusters)))
        column = Column(self.assign_clusters(facts).astype(np.int32), levels)
        return replace(facts, columns={**facts.columns, _CLUSTER.name: column})

    def _to_numbers(self, attribute: Attribute, facts: Facts) -> Floats:
        column = facts.column(attribute).recode(self._cases.column(attribute).levels or ())
        return np.where(column.known, column.data, np.nan)

    def _get_bin_edges(self, feature: Attribute, settings: Settings) -> Floats:
        if (given := settings.cuts.get(feature.name)) is None:
            values = self._to_numbers(feature, self._cases)
            return art.compute_bin_edges(values, feature.kind, settings.intervals)
        return np.unique(np.array(given) % 360 if feature.kind is Kind.ANGLE else given)

    def _bin_features(self, facts: Facts) -> IndexArray:
        codes = np.empty((facts.size, len(self._features)), np.intp)
        for index, (feature, cuts) in enumerate(zip(self._features, self._cuts, strict=True)):
            numbers = self._to_numbers(feature, facts)
            codes[:, index] = art.bin_values(numbers, cuts, wraps=feature.kind is Kind.ANGLE)
        return codes

    def _group_by_sub_library(self, facts: Facts) -> dict[tuple[int, ...], IndexArray]:
        """Return the rows of each sub-library. A row with an unknown sub-library is in none."""
        columns = [
            np.zeros(facts.size),
            *(self._to_numbers(attribute, facts) for attribute in self._sub_library),
        ]
        table = np.column_stack(columns)
        rows = np.flatnonzero(~np.isnan(table).any(axis=1))
        keys, inverse = np.unique(table[rows].astype(np.intp), axis=0, return_inverse=True)
        members = np.split(rows[inverse.argsort(kind="stable")], np.bincount(inverse).cumsum())
        return dict(zip(map(tuple, keys.tolist()), members, strict=False))


def _parse_settings(settings: Mapping[str, object]) -> Settings:
    try:
        return Settings.model_validate(dict(settings))
    except pydantic.ValidationError as error:
        raise create_error(
            _("art1 cannot use the setting {key}", key=error.errors()[0]["loc"][0]),
            hint=_("it takes features, cuts, intervals, cluster_size and vigilance (0 to 1)"),
        ) from None


def _select_features(similarity: Similarity, settings: Settings) -> list[Attribute]:
    compared = {criterion.attribute.name: criterion.attribute for criterion in similarity.criteria}
    numbers = [name for name, attribute in compared.items() if attribute.kind.is_numeric]
    for names, allowed in ((settings.features, compared), (settings.cuts, numbers)):
        for name in names:
            if name not in allowed:
                message = _("art1 cannot cluster cases by {name}", name=name)
                raise create_error(message, hint=suggest_name(name, allowed, allowed))
    weighted = [criterion.attribute.name for criterion in similarity.criteria if criterion.weight]
    return [compared[name] for name in settings.features or weighted]
