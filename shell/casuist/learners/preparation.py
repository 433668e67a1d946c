"""Preprocessing of model inputs: encoding, z-score normalization, selection and imputation."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from casuist.learners.feature_selection import select_features
from casuist.learners.protocol import Component
from casuist.vocabulary.attributes import Attribute, Kind
from casuist.vocabulary.columns import Floats, IndexArray

_MAX_DONORS = 500
_NEIGHBOURS = 10
IMPUTATION_NOISE = 1 + 1 / _NEIGHBOURS
"""The squared error of k-NN imputation with uninformative neighbors, relative to the mean's."""
_CHUNK_ROWS = 1024
_MAX_Z_SCORE = 1e6
"""Z-scores are clipped to this; larger values only risk overflow."""


def encode_inputs(values: Floats, inputs: Sequence[Attribute]) -> tuple[Floats, IndexArray]:
    """Encode angles as sine and cosine, categories as one-hot; also return each column's input."""
    parts = []
    for column, attribute in zip(values.T[:, :, None], inputs, strict=True):
        kind, size = attribute.kind, len(attribute.levels)
        if kind is Kind.ANGLE:
            # Rounded, so that the sine of 180 is the same constant as that of 0.
            parts.append(np.sin(np.radians(column + np.array([0, 90]))).round(12))
        elif kind in (Kind.CATEGORY, Kind.TAXONOMY):
            parts.append(np.where(np.isnan(column), np.nan, column == np.arange(size)))
        else:
            parts.append(column)
    return np.hstack(parts), np.repeat(np.arange(len(parts)), [part.shape[1] for part in parts])


@dataclass(frozen=True, eq=False)
class Preprocessor:
    """A fitted preprocessor. Its field names are keys in models.json."""

    columns: IndexArray
    centre: Floats
    spread: Floats
    donors: Floats
    """Normalized training rows from which missing values are imputed."""

    @classmethod
    def fit(cls, table: Floats, targets: Floats, component: Component) -> "Preprocessor":
        varies = np.fmax.reduce(table, axis=0) > np.fmin.reduce(table, axis=0)
        columns = np.flatnonzero(varies & (2 * np.isnan(table).sum(axis=0) <= len(table)))
        centre, spread = np.nanmean(table[:, columns], 0), np.nanstd(table[:, columns], 0)
        z_scores = (table[:, columns] - centre) / spread
        selected = columns
        if len(columns):
            selected = select_features(
                np.nan_to_num(z_scores), targets, component.pca, component.keep
            )
        donors = np.nan_to_num(z_scores[:: -(-len(table) // _MAX_DONORS), selected]).round(3)
        return cls(columns[selected], centre[selected], spread[selected], donors)

    def __call__(self, table: Floats) -> Floats:
        """Return `table` normalized, with NaN imputed as the mean of the nearest `donors`."""
        z_scores = (table[:, self.columns] - self.centre) / self.spread
        z_scores = z_scores.clip(-_MAX_Z_SCORE, _MAX_Z_SCORE)
        incomplete = np.flatnonzero(np.isnan(z_scores).any(axis=1))
        for start in range(0, len(incomplete), _CHUNK_ROWS):
            rows = incomplete[start : start + _CHUNK_ROWS]
            z_scores[rows] = self._impute_missing(z_scores[rows])
        return z_scores

    def _impute_missing(self, rows: Floats) -> Floats:
        known, count = ~np.isnan(rows), min(_NEIGHBOURS, len(self.donors))
        # The row's squared norm is the same for every donor, so it is omitted.
        distances = (known @ self.donors.T**2 - 2 * np.nan_to_num(rows) @ self.donors.T).round(9)
        near = distances <= np.partition(distances, count - 1, axis=1)[:, count - 1, None]
        return np.where(known, rows, near @ self.donors / near.sum(axis=1, keepdims=True))
