"""Sums over the distance tables of many attributes, computed as one matrix product."""

from collections.abc import Sequence

import numpy as np

from casuist.retrieval.tuning.features import CodedFeature
from casuist.vocabulary.columns import IndexArray


class TableLookup:
    """Indexes into the flattened, concatenated distance tables of `features`.

    A query's table rows, concatenated, are multiplied by `one_hot`, the encoding of the case codes.
    """

    def __init__(self, features: Sequence[CodedFeature], cases: IndexArray) -> None:
        self._features = features
        widths = np.array([feature.count + 1 for feature in features], np.intp)
        self.feature_ids = np.repeat(np.arange(len(features)), widths)
        """The feature index of each column of `one_hot`."""
        columns = widths.cumsum() - widths
        self._widths = widths[self.feature_ids]
        self._first_row = ((widths**2).cumsum() - widths**2 - columns)[self.feature_ids]
        self._first_row += np.arange(len(self.feature_ids))
        self.one_hot = np.zeros((len(cases), len(self.feature_ids)), np.float32)
        np.put_along_axis(self.one_hot, self._get_codes(cases) + columns, 1, axis=1)

    def get_cell_indices(self, queries: IndexArray) -> IndexArray:
        cells: IndexArray = (
            self._get_codes(queries)[:, self.feature_ids] * self._widths + self._first_row
        )
        return cells

    def _get_codes(self, rows: IndexArray) -> IndexArray:
        codes = np.array([feature.codes[rows] for feature in self._features], np.intp)
        return codes.reshape(-1, len(rows)).T
