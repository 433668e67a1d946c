"""The Numba kernel of ART1 training. Its result is identical to `Network.learn_rows`."""

import numpy as np
from numpy.typing import NDArray

from casuist.jit.dispatcher import jit_compile
from casuist.vocabulary.columns import IndexArray

_ERASED = -2
"""Distinct from an input's unknown (-1), so that the two never count as a shared bit."""
_BLOCK = 32


@jit_compile()
def train_templates(
    codes: NDArray[np.int16], min_overlaps: IndexArray, bias: float
) -> tuple[IndexArray, NDArray[np.int16]]:
    """Return each row's cluster and the templates. A row of n bits must share `min_overlaps[n]`."""
    size, features = codes.shape
    blocks = np.full((size // _BLOCK + 1, features, _BLOCK), _ERASED, np.int16)
    sizes, labels, count = np.zeros(size, np.intp), np.full(size, -1), 0
    overlaps = np.zeros(_BLOCK, np.int16)
    for row in range(size):
        known = 0
        for feature in range(features):
            known += codes[row, feature] >= 0
        if not known:
            continue
        winner, best, min_overlap = count, 0.0, np.int16(min_overlaps[known])
        for block in range((count + _BLOCK - 1) // _BLOCK):
            for lane in range(_BLOCK):
                overlaps[lane] = 0
            for feature in range(features):
                code = codes[row, feature]
                for lane in range(_BLOCK):
                    overlaps[lane] += blocks[block, feature, lane] == code
            accepts = False
            for lane in range(_BLOCK):
                accepts |= overlaps[lane] >= min_overlap
            for lane in range(_BLOCK if accepts else 0):
                if overlaps[lane] >= min_overlap:
                    choice = overlaps[lane] / (bias + sizes[block * _BLOCK + lane])
                    if choice > best:
                        winner, best = block * _BLOCK + lane, choice
        block, lane = divmod(winner, _BLOCK)
        labels[row], sizes[winner] = winner, 0
        for feature in range(features):
            code = codes[row, feature]
            kept = code >= 0 and (winner == count or blocks[block, feature, lane] == code)
            blocks[block, feature, lane] = code if kept else _ERASED
            sizes[winner] += kept
        count += winner == count
    templates = np.empty((count, features), np.int16)
    for cluster in range(count):
        for feature in range(features):
            templates[cluster, feature] = max(
                blocks[cluster // _BLOCK, feature, cluster % _BLOCK], -1
            )
    return labels, templates
