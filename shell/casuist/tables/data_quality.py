"""Detect misspelled categories and outcome leakage in a table of cases."""

import difflib
import re
from collections.abc import Iterator

import numpy as np

from casuist.tables.profiles import Profile
from casuist.vocabulary.columns import Column, Floats, IndexArray

_MAX_VALUES = 300
_MIN_ROWS = 20


def find_typos(profile: Profile) -> Iterator[tuple[str, str]]:
    """Yield each rare spelling with the more frequent one of which it is probably a typo."""
    if len(profile.spellings) > _MAX_VALUES:
        return
    counts = {
        key: sum(profile.counts[t] for t in texts) for key, texts in profile.spellings.items()
    }
    keys = sorted(counts, key=lambda key: -counts[key])
    letters = {key: re.sub(r"[ .,'’()/·]", "", key) for key in keys}
    for index, rare in enumerate(keys):
        for common in keys[:index]:
            a, b = letters[rare], letters[common]
            is_similar = a == b or (counts[rare] * 3 <= counts[common] and _is_typo(a, b))
            if is_similar and re.findall(r"[\d.<>=+-]+", rare.rstrip(".")) == re.findall(
                r"[\d.<>=+-]+", common.rstrip(".")
            ):
                yield profile.spellings[rare][0], profile.spellings[common][0]
                break


def is_leaking(column: Column, outcome: Column) -> bool:
    """Return whether `column` alone predicts `outcome` almost perfectly."""
    mask = column.known & outcome.known
    if mask.sum() < _MIN_ROWS:
        return False
    if outcome.levels is None:
        if column.levels is not None:
            return _get_explained_variance(column.data[mask], outcome.data[mask]) > 0.98
        return _correlate_ranks(column.data[mask], outcome.data[mask]) > 0.99
    values, labels = column.data[mask], outcome.data[mask]
    if _is_null_leaking(column, outcome):
        return True
    baseline_error = 1 - np.bincount(labels).max() / len(labels)
    if baseline_error * len(labels) < 5:
        return False
    # After sorting by a leaking column, adjacent rows share an outcome. The shuffle prevents a
    # false positive when the table is already sorted by outcome.
    canonical_order = np.lexsort((labels, values))
    shuffle = canonical_order[np.random.default_rng(0).permutation(len(values))[:4000]]
    order = shuffle[np.argsort(values[shuffle], kind="stable")]
    values, labels = values[order], labels[order]
    changes = labels[1:] != labels[:-1]
    same = values[1:] == values[:-1]
    if same.mean() >= 0.5:
        return bool(changes[same].mean() <= baseline_error / 20)
    excess_changes = changes.sum() - (len(np.unique(labels)) - 1)
    return column.levels is None and bool(excess_changes <= len(changes) * baseline_error / 20)


def _is_null_leaking(column: Column, outcome: Column) -> bool:
    """Return whether `column` is unknown in exactly the rows of one frequent outcome."""
    labels: IndexArray = outcome.data[~column.known & outcome.known]
    if len(labels) < max(_MIN_ROWS, outcome.known.sum() / 5) or labels.min() != labels.max():
        return False
    return bool((outcome.data == labels[0]).sum() == len(labels))


def _get_explained_variance(codes: IndexArray, numbers: Floats) -> float:
    """Return the adjusted R-squared of predicting `numbers` by the mean of each code."""
    sizes = np.bincount(codes)
    group_count = np.count_nonzero(sizes)
    if group_count > len(codes) / 2 or not np.ptp(numbers):
        return 0.0
    residuals = numbers - (np.bincount(codes, numbers) / sizes.clip(1))[codes]
    return float(1 - (residuals**2).sum() / (len(codes) - group_count) / numbers.var(ddof=1))


def _correlate_ranks(a: Floats, b: Floats) -> float:
    ranks = [np.searchsorted(np.sort(values), values) for values in (a, b)]
    return abs(float(np.corrcoef(ranks[0], ranks[1])[0, 1])) if all(r.any() for r in ranks) else 0.0


def _is_typo(a: str, b: str) -> bool:
    """Return whether `a` and `b` differ by one edit or one swap of two characters."""
    if abs(len(a) - len(b)) > 1 or min(len(a), len(b)) < (5 if a.isascii() else 3):
        return False
    if sorted(a) == sorted(b):
        return sum(x != y for x, y in zip(a, b, strict=True)) == 2
    same = sum(block.size for block in difflib.SequenceMatcher(None, a, b).get_matching_blocks())
    return same == max(len(a), len(b)) - 1
