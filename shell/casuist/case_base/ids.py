"""Content fingerprints and ids of cases, independent of row order, file and spelling."""

import hashlib
import secrets
from collections.abc import Collection
from typing import Any, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from casuist.vocabulary.columns import Column, Facts, IndexArray, Mask

Fingerprints: TypeAlias = NDArray[np.uint64]

_ID_LENGTH = 12
GENERATED_ID_PATTERN = rf"^[a-p][a-z2-7]{{{_ID_LENGTH - 1}}}(-\d+)?$"
_ALPHABET = "abcdefghijklmnopqrstuvwxyz234567"
_LETTERS = np.frombuffer(_ALPHABET.encode(), np.uint8)
_IGNORED_BITS = 16
"""A spreadsheet keeps 15 digits of a number, so only the first 11 or so are compared."""
_DEFAULTS = {"case_mark": "real"}


def hash_rows(facts: Facts) -> Fingerprints:
    """Hash each row's known values. Stored ids depend on this hash, so it must not change."""
    total = np.zeros(facts.size, np.uint64)
    for name, column in facts.columns.items():
        total += _hash_column(name, column)
    for name, children in facts.children.items():
        rows = np.zeros(facts.size, np.uint64)
        np.add.at(rows, children.owners, _mix_bits(hash_rows(children.facts) + _hash_tokens(name)))
        total += _mix_bits(rows + _hash_tokens(name)) * children.known
    return total


def count_earlier_equal(hashes: Fingerprints) -> IndexArray:
    """Return, for each row, the number of earlier rows with the same fingerprint."""
    order = np.argsort(hashes, kind="stable")
    ordered, indices = hashes[order], np.arange(len(hashes))
    run_starts = np.maximum.accumulate(indices * (ordered != np.roll(ordered, 1)))
    counts = np.empty(len(hashes), np.intp)
    counts[order] = indices - run_starts
    return counts


def create_content_ids(hashes: Fingerprints, duplicate_counts: IndexArray) -> pl.Series:
    """Return ids that start with a letter, so spreadsheets keep them. Duplicates get -2, -3."""
    letters = np.empty((len(hashes), _ID_LENGTH), np.uint8)
    for index in range(_ID_LENGTH):
        letters[:, index] = _LETTERS[(hashes >> np.uint64(5 * index)) & (31 if index else 15)]
    ids = pl.Series(letters.view(f"S{_ID_LENGTH}").ravel(), dtype=pl.Binary).cast(pl.String)
    if len(duplicates := np.flatnonzero(duplicate_counts)):
        suffixes = "-" + pl.Series(duplicate_counts[duplicates] + 1).cast(pl.String)
        ids.scatter(duplicates, ids.gather(duplicates) + suffixes)
    return ids


def recompute_ids(ids: pl.Series, hashes: Fingerprints) -> pl.Series:
    """Recompute content-derived `ids` from `hashes`, keeping their duplicate suffixes."""
    return create_content_ids(hashes, np.zeros(len(hashes), np.intp)) + ids.str.slice(_ID_LENGTH)


def is_content_id(ids: pl.Series, facts: Facts) -> Mask:
    """Return a mask of the `ids` that equal the content ids of their rows."""
    return (recompute_ids(ids, hash_rows(facts)) == ids).to_numpy()


def select_fields(facts: Facts, names: Collection[str]) -> Facts:
    """Return only the columns and child tables in `names`."""
    columns = {name: column for name, column in facts.columns.items() if name in names}
    children = {name: rows for name, rows in facts.children.items() if name in names}
    return Facts(facts.size, columns, children)


def get_id_schemes(ids: pl.Series) -> pl.Series:
    """Classify each id as `generated`, `positional` (such as row-017) or `explicit`."""
    is_generated = ids.str.contains(GENERATED_ID_PATTERN)
    scheme = pl.when(is_generated).then(pl.lit("generated"))
    positional = scheme.when(ids.str.contains(r"^row-\d+$")).then(pl.lit("positional"))
    return pl.select(positional.otherwise(pl.lit("explicit"))).to_series()


def is_sequence(ids: pl.Series) -> bool:
    """Return whether the ids look like row numbers: integers from 0 or 1, with few gaps."""
    numbers = ids.cast(pl.Int64, strict=False)
    if not len(ids) or numbers.has_nulls():
        return False
    values = numbers.to_numpy()
    return bool(values.min() in (0, 1) and values.max() <= 2 * len(values))


def generate_id() -> str:
    """Return a random, globally unique id."""
    first = secrets.choice(_ALPHABET[:16])
    return first + "".join(secrets.choice(_ALPHABET) for _index in range(1, _ID_LENGTH))


def _hash_column(name: str, column: Column) -> Fingerprints:
    if column.levels is None:
        bits = (column.data + 0.0).view(np.uint64) + np.uint64(1 << _IGNORED_BITS - 1)
        return _mix_bits((bits >> np.uint64(_IGNORED_BITS)) + _hash_tokens(name)) * column.known
    keys = np.zeros(len(column.levels) + 1, np.uint64)
    used = np.unique(column.data) if len(column) < len(keys) else range(len(column.levels))
    for code in used:
        if code >= 0 and (level := column.levels[code]) != _DEFAULTS.get(name):
            keys[code] = _hash_tokens(
                name, *(sorted(level) if isinstance(level, frozenset) else [level])
            )
    return keys.take(column.data)


def _hash_tokens(*tokens: Any) -> np.uint64:
    text = "\0".join(map(str, tokens)).encode(errors="replace")
    return np.uint64(int.from_bytes(hashlib.blake2s(text, digest_size=8).digest()))


def _mix_bits(numbers: Fingerprints) -> Fingerprints:
    for _round in range(2):
        numbers = (numbers ^ (numbers >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93)
    return numbers ^ (numbers >> np.uint64(32))
