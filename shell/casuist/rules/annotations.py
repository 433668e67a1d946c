"""Per-row annotations of a batch, such as the rules used, missing inputs and messages."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from casuist.vocabulary.columns import IndexArray, Mask, create_mask, has_any
from casuist.vocabulary.grouping import Signatures, group_hashes, group_rows, mix_hashes

Key = TypeVar("Key", bound=Hashable)
Other = TypeVar("Other", bound=Hashable)


@dataclass(frozen=True, eq=False)
class AnnotationGroups(Generic[Key]):
    """Distinct key lists: group `group_ids[i]` has the key `keys[key_ids[i]]`, in key order."""

    keys: list[Key]
    group_ids: IndexArray
    key_ids: IndexArray
    count: int
    row_groups: IndexArray


class _MaskEntry(NamedTuple):
    """One key for all rows of a mask. Its cost does not depend on the row count."""

    mask: Mask
    key_id: int


class _IndexEntry(NamedTuple):
    """One key for each of `rows`. A row may occur several times."""

    rows: IndexArray
    key_ids: IndexArray


class RowAnnotations(Generic[Key]):
    """A list of keys for each row, in insertion order.

    Many rows have the same list, so `group_rows` lets callers format each distinct list once.

    >>> notes = RowAnnotations(3)
    >>> notes.add("a", np.array([True, False, True])); notes.add("b", np.array([2]))
    >>> notes.get_row_keys(2), notes.get_row_keys(1)
    (['a', 'b'], [])
    """

    def __init__(self, size: int) -> None:
        self.size = size
        self._key_ids: dict[Key, int] = {}
        self._entries: list[_MaskEntry | _IndexEntry] = []

    @classmethod
    def concatenate(cls, parts: Sequence["RowAnnotations[Key]"]) -> "RowAnnotations[Key]":
        """Return annotations with each row's keys from all `parts`, in their order."""
        result = cls(parts[0].size)
        for part in parts:
            if part._entries:
                result.extend(part, lambda key: key)
        return result

    @property
    def keys(self) -> list[Key]:
        return list(self._key_ids)

    def add(self, key: Key, rows: Mask | IndexArray) -> None:
        """Add `key` to `rows`. A mask is stored without a copy, so it must not be modified."""
        if rows.dtype != np.bool_:
            self.add_each(np.asarray(rows, np.intp), [], lambda _position: key)
        elif has_any(mask := np.asarray(rows, np.bool_)):
            self._entries.append(_MaskEntry(mask, self._get_key_id(key)))

    def add_each(
        self, rows: IndexArray, columns: Sequence[NDArray[Any]], get_key: Callable[[int], Key]
    ) -> None:
        """Add a key to each of `rows`; rows with equal values in `columns` share one key.

        `columns` are parallel to `rows`, and `get_key` takes a position in them.
        """
        if len(rows):
            firsts, groups = group_rows(columns, len(rows))
            key_ids = np.array([self._get_key_id(get_key(first)) for first in firsts.tolist()])
            self._entries.append(_IndexEntry(rows, key_ids.take(groups)))

    def extend(self, other: "RowAnnotations[Other]", get_key: Callable[[Other], Key]) -> None:
        """Add the annotations of `other`, with each key converted by `get_key`."""
        renumbered = np.array([self._get_key_id(get_key(key)) for key in other._key_ids], np.intp)
        self._entries += (
            _MaskEntry(entry.mask, int(renumbered[entry.key_id]))
            if isinstance(entry, _MaskEntry)
            else _IndexEntry(entry.rows, renumbered.take(entry.key_ids))
            for entry in other._entries
        )

    def filter_keys(self, predicate: Callable[[Key], bool]) -> "RowAnnotations[Key]":
        """Return the annotations whose key satisfies `predicate`."""
        result: RowAnnotations[Key] = RowAnnotations(self.size)
        key_ids = np.array([result._get_key_id(k) if predicate(k) else -1 for k in self._key_ids])
        for entry in self._entries:
            if isinstance(entry, _IndexEntry):
                is_kept = (new_ids := key_ids.take(entry.key_ids)) >= 0
                result._entries.append(_IndexEntry(entry.rows[is_kept], new_ids[is_kept]))
            elif key_ids[entry.key_id] >= 0:
                result._entries.append(_MaskEntry(entry.mask, int(key_ids[entry.key_id])))
        return result

    def filter_rows(self, mask: Mask) -> "RowAnnotations[Key]":
        """Return the annotations of the rows in `mask`. The other rows have none."""
        result: RowAnnotations[Key] = RowAnnotations(self.size)
        keys = self.keys
        for entry in self._entries if has_any(mask) else ():
            if isinstance(entry, _MaskEntry):
                result.add(keys[entry.key_id], entry.mask & mask)
            elif has_any(is_kept := mask.take(entry.rows)):
                old_ids, inverse = np.unique(entry.key_ids[is_kept], return_inverse=True)
                new_ids = np.array([result._get_key_id(keys[old]) for old in old_ids.tolist()])
                result._entries.append(_IndexEntry(entry.rows[is_kept], new_ids.take(inverse)))
        return result

    def flag_keys(self, get_flags: Callable[[Key], Mask]) -> "RowAnnotations[tuple[Key, bool]]":
        """Return the annotations with each key paired with its row's entry of `get_flags(key)`."""
        result: RowAnnotations[tuple[Key, bool]] = RowAnnotations(self.size)
        keys = self.keys
        flags = [get_flags(key) for key in keys]
        for entry in self._entries:
            if isinstance(entry, _MaskEntry):
                key, is_flagged = keys[entry.key_id], flags[entry.key_id]
                result.add((key, False), entry.mask & ~is_flagged)
                result.add((key, True), entry.mask & is_flagged)
            elif len(entry.rows):
                new_ids = [[result._get_key_id((k, flag)) for flag in (False, True)] for k in keys]
                row_flags = np.array(flags, np.int8)[entry.key_ids, entry.rows]
                key_ids = np.array(new_ids, np.intp)[entry.key_ids, row_flags]
                result._entries.append(_IndexEntry(entry.rows, key_ids))
        return result

    def get_row_keys(self, row: int) -> list[Key]:
        key_ids: list[int] = []
        for entry in self._entries:
            if isinstance(entry, _IndexEntry):
                key_ids += entry.key_ids[entry.rows == row].tolist()
            elif entry.mask[row]:
                key_ids.append(entry.key_id)
        keys = self.keys
        return [keys[key_id] for key_id in dict.fromkeys(key_ids)]

    def get_mask(self, predicate: Callable[[Key], bool] = lambda _key: True) -> Mask:
        mask = np.zeros(self.size, np.bool_)
        is_selected = np.array([predicate(key) for key in self._key_ids], np.bool_)
        for entry in self._entries if is_selected.any() else ():
            if isinstance(entry, _IndexEntry):
                mask[entry.rows.compress(is_selected.take(entry.key_ids))] = True
            elif is_selected[entry.key_id]:
                mask |= entry.mask
        return mask

    def with_key(self, key: Key) -> Mask:
        return self.get_mask(lambda other: other == key)

    def group_rows(self) -> "AnnotationGroups[Key]":
        """Return the distinct key lists, and the group of each row."""
        firsts, row_groups = group_hashes(self._hash_rows())
        is_first, empty = create_mask(self.size, firsts), np.zeros(0, np.intp)
        group_ids, key_ids = [empty], [empty]
        for entry in self._entries:
            if isinstance(entry, _MaskEntry):
                group_ids.append(entry.mask.take(firsts).nonzero()[0])
                key_ids.append(np.full(len(group_ids[-1]), entry.key_id))
            else:
                kept = np.flatnonzero(is_first.take(entry.rows))
                group_ids.append(row_groups[entry.rows[kept]])
                key_ids.append(entry.key_ids[kept])
        pairs = np.concatenate(group_ids), np.concatenate(key_ids)
        return AnnotationGroups(self.keys, *pairs, len(firsts), row_groups)

    def _hash_rows(self) -> Signatures:
        """Return a hash for each row, equal for rows that have the same keys in every entry."""
        signatures = np.zeros(self.size, np.uint64)
        masks = [entry.mask for entry in self._entries if isinstance(entry, _MaskEntry)]
        listed = [entry for entry in self._entries if isinstance(entry, _IndexEntry)]
        salts = iter(mix_hashes(np.arange(len(self._entries), dtype=np.uint64)) | np.uint64(1))
        for start in range(0, len(masks), 8):
            bits = np.zeros(self.size, np.uint8)
            for mask in masks[start : start + 8]:
                bits += bits
                bits += mask.view(np.uint8)
            signatures += bits * next(salts)
        key_hashes = mix_hashes(~np.arange(len(self._key_ids), dtype=np.uint64))
        for entry in listed:
            np.add.at(signatures, entry.rows, key_hashes.take(entry.key_ids) * next(salts))
        return signatures

    def _get_key_id(self, key: Key) -> int:
        return self._key_ids.setdefault(key, len(self._key_ids))
