"""Applies a decision's learned scores: they reweight a vote, or adjust its number."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from casuist.case_base.score_inputs import encode_inputs, index_column_inputs, measure_unknown
from casuist.learners.protocol import Arrays, Component
from casuist.learners.scoring import predict_targets
from casuist.plugins import load_plugin
from casuist.retrieval.matches import Matches
from casuist.retrieval.score_schema import LearnedScores, ScoreInput
from casuist.retrieval.voting import compute_moments
from casuist.storage.caching import cached_property
from casuist.vocabulary.attributes import Attribute, Kind
from casuist.vocabulary.columns import UNKNOWN_CODE, Column, Facts, Floats, IndexArray, create_mask

if TYPE_CHECKING:
    from casuist.case_base.score_terms import TermEncoder

_FADE_WIDTH = 0.2
"""The scores stop counting when this much more of the importance is unknown than is usual."""
_BLOCK_ROWS = 2048
"""The rows that are encoded at once, so that they stay in the processor's cache."""


@dataclass(frozen=True, eq=False)
class Scorer:
    """The stored scores of one decision, bound to today's attributes."""

    stored: LearnedScores
    attributes: Sequence[Attribute]
    outcome: Attribute

    def compute_reliance(self, queries: Facts) -> Floats:
        """Return how far the scores count for each query: 1 with the usual facts, 0 with few."""
        unknown = measure_unknown(self.stored.inputs, self._select_columns(queries))
        reliance: Floats = 1 - (unknown - self.stored.usual_unknown) / _FADE_WIDTH
        return np.asarray(reliance.clip(0, 1).round(6), np.float64)

    def score_entries(
        self, queries: Facts, rows: IndexArray, outcomes: Column, reliance: Floats
    ) -> Floats:
        """Return the probability of each of `outcomes`; NaN for one that was never learned."""
        weights = np.array([member.weight for member in self.stored.members])
        used = np.flatnonzero(reliance)
        probabilities = np.full((queries.size, len(self.stored.classes) + 1), np.nan)
        probabilities[used, :-1] = self._predict(queries.take(used), weights / weights.sum())
        classes = {_get_current_name(self.outcome, c): i for i, c in enumerate(self.stored.classes)}
        class_indices = np.array([classes.get(level, -1) for level in outcomes.levels or ()])
        return np.asarray(probabilities[rows, class_indices[outcomes.data]], np.float64)

    def adjust_numbers(
        self, queries: Facts, matches: Matches, cases: Facts, outcomes: Floats
    ) -> Floats:
        """Return the mean of the matches' `outcomes`, each adjusted to its query."""
        stored = self.stored
        differences = np.array([member.difference_weight for member in stored.members])
        baselines = outcomes * (stored.vote_weight + differences.sum())
        if differences.any():
            matched = np.flatnonzero(create_mask(cases.size, matches.cases))
            baselines[matched] -= self._predict(cases.take(matched), differences)[:, 0]
        numbers = (
            self.predict_numbers(queries) + compute_moments(matches, baselines, stored.voting)[0]
        )
        return numbers.clip(*stored.target_range)

    def predict_numbers(self, queries: Facts) -> Floats:
        """Return the part of the adjusted number that depends on the query."""
        weights = np.array([m.weight + m.difference_weight for m in self.stored.members])
        return self._predict(queries, weights)[:, 0]

    def _predict(self, facts: Facts, weights: Floats) -> Floats:
        """Return the sum of the members' predictions, each multiplied by its weight."""
        stored, columns = self.stored, self._select_columns(facts)
        encoder = self._term_encoder
        outputs = np.zeros((facts.size, len(stored.classes) or 1))
        for start in range(0, facts.size, _BLOCK_ROWS):
            block = slice(start, start + _BLOCK_ROWS)
            block_columns = [column.take(block) for column in columns]
            inputs = encode_inputs(self._inputs, block_columns)
            terms = encoder.encode_columns(block_columns) if encoder else None
            for weight, (component, fits) in zip(weights, self._members, strict=True):
                for scales, learned in fits if weight else ():
                    predicted = predict_targets(component, learned, inputs * scales, terms)
                    outputs[block] += weight / len(fits) * predicted
        # The last digits of a matrix product vary with the number of rows.
        outputs = outputs.round(9) * stored.target_deviation
        return outputs + float(weights.sum()) * stored.target_mean

    def _select_columns(self, facts: Facts) -> list[Column]:
        """Return each input's column. That of a removed or retyped attribute is unknown."""
        columns = []
        for score_input in self.stored.inputs:
            if attribute := self._input_attributes.get(score_input.name):
                columns.append(facts.column(attribute))
            elif score_input.is_numeric:
                columns.append(Column(np.full(facts.size, np.nan)))
            else:
                columns.append(Column(np.full(facts.size, UNKNOWN_CODE, np.int32), ()))
        return columns

    @cached_property
    def _input_attributes(self) -> Mapping[str, Attribute]:
        by_spelling = {s: attribute for attribute in self.attributes for s in attribute.spellings}
        by_spelling |= {attribute.name: attribute for attribute in self.attributes}
        return {
            score_input.name: attribute
            for score_input in self.stored.inputs
            if (attribute := by_spelling.get(score_input.name))
            and attribute.kind.is_numeric == score_input.is_numeric
            and (attribute.kind is Kind.ANGLE) == score_input.is_angle
            and (attribute.kind is Kind.TEXT or not score_input.terms)
        }

    @cached_property
    def _inputs(self) -> list[ScoreInput]:
        """The stored inputs, with renamed values under their current names."""
        return [
            i.model_copy(update={"values": [_get_current_name(attribute, v) for v in i.values]})
            if (attribute := self._input_attributes.get(i.name))
            else i
            for i in self.stored.inputs
        ]

    @cached_property
    def _term_encoder(self) -> "TermEncoder | None":
        if not any(score_input.terms for score_input in self.stored.inputs):
            return None
        from casuist.case_base.score_terms import TermEncoder

        return TermEncoder(self.stored.inputs)

    @cached_property
    def _members(self) -> list[tuple[Component, list[tuple[Floats, list[Arrays]]]]]:
        owners = index_column_inputs(self.stored.inputs)
        return [
            (
                load_plugin("components", member.component)(),
                [
                    (
                        np.array(fit.input_scales)[owners],
                        [{k: array.to_array() for k, array in p.items()} for p in fit.learned],
                    )
                    for fit in member.fits
                ],
            )
            for member in self.stored.members
        ]


def blend_shares(rows: IndexArray, shares: Floats, scores: Floats, score_weights: Floats) -> Floats:
    """Return the `shares` of a vote mixed with `scores`, by each entry's weight of its score.

    An entry without a score keeps its share, so that an outcome that is newer than the scores
    is not suppressed. The score of an outcome that no match had is given to no entry.
    """
    has_score = ~np.isnan(scores)
    scored_share = np.bincount(rows, shares * has_score)[rows]
    blended = shares + score_weights * (scores * scored_share - shares)
    return np.where(has_score, blended.clip(1e-9), shares)


def _get_current_name(attribute: Attribute, name: str) -> str:
    value = None if name in attribute.by_name else attribute.value_names.get(name)
    return value.name if value else name
