"""Columnar storage of facts, the input format of every engine."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from casuist.storage.caching import cached_property
from casuist.vocabulary.attributes import Attribute, Kind

Mask: TypeAlias = NDArray[np.bool_]
IndexArray: TypeAlias = NDArray[np.intp]
Floats: TypeAlias = NDArray[np.float64]

Scalar: TypeAlias = float | str | frozenset[str]
"""A known value: a number, the name of a listed value, a text, or a set of names."""

UNKNOWN_CODE = -1
_SMALL_MASK_SIZE = 1024


@lru_cache(maxsize=32)
def get_false_mask(size: int) -> Mask:
    """Return a shared all-false mask. Most masks are this one, which is detected by identity."""
    return _make_read_only(np.zeros(size, np.bool_))


@lru_cache(maxsize=32)
def get_true_mask(size: int) -> Mask:
    return _make_read_only(np.ones(size, np.bool_))


def has_any(mask: Mask) -> bool:
    """Return `mask.any()`, with less overhead: this is on the hot path."""
    if len(mask) <= _SMALL_MASK_SIZE:
        return 1 in mask.tobytes()
    return mask is not get_false_mask(len(mask)) and bool(mask[mask.argmax()])


def has_all(mask: Mask) -> bool:
    """Return `mask.all()`, with less overhead."""
    if len(mask) <= _SMALL_MASK_SIZE:
        return 0 not in mask.tobytes()
    return mask is get_true_mask(len(mask)) or bool(mask[mask.argmin()])


def create_mask(size: int, rows: IndexArray) -> Mask:
    mask = np.zeros(size, np.bool_)
    mask[rows] = True
    return mask


def union_masks(size: int, masks: Iterable[Mask]) -> Mask:
    union = np.zeros(size, np.bool_)
    for mask in masks:
        union |= mask
    return union


def broadcast_scalar(value: np.generic, size: int) -> NDArray[Any]:
    """Return `np.broadcast_to(value, size)`, at a fraction of its cost."""
    return np.ndarray(size, value.dtype, value.tobytes(), strides=(0,))


def _make_read_only(mask: Mask) -> Mask:
    mask.flags.writeable = False
    return mask


@dataclass(frozen=True, eq=False)
class Column:
    """The values of one attribute over many rows.

    Without `levels`, `data` holds float64 with NaN for unknown. With them it holds int32 indices
    into `levels`, and -1 for unknown. Levels start with the attribute's listed values, in order;
    unlisted values follow. Those of a text or a set are its distinct texts or sets.
    """

    data: NDArray[Any]
    levels: Sequence[Any] | None = None

    @classmethod
    def of(cls, attribute: Attribute, values: Iterable[Hashable | None]) -> "Column":
        """Create a column from scalars, with None for unknown."""
        if attribute.kind.is_numeric:
            return cls(np.array(list(values), dtype=np.float64))
        listed = () if attribute.kind is Kind.SET else attribute.levels
        index: dict[Hashable, int] = {level: code for code, level in enumerate(listed)}
        codes = [UNKNOWN_CODE if v is None else index.setdefault(v, len(index)) for v in values]
        return cls(np.array(codes, dtype=np.int32), tuple(index))

    @classmethod
    def blank(cls, attribute: Attribute, size: int) -> "Column":
        if attribute.kind.is_numeric:
            return get_constant_column(np.nan, None, size)
        listed = () if attribute.kind is Kind.SET else attribute.levels
        return get_constant_column(UNKNOWN_CODE, listed, size)

    @classmethod
    def concatenate(cls, columns: Sequence["Column"]) -> "Column":
        levels = columns[0].levels
        if levels is None:
            return cls(np.concatenate([column.data for column in columns]))
        parts = []
        for column in columns:
            aligned = column.recode(levels)
            levels = aligned.levels or ()
            parts.append(aligned.data)
        return cls(np.concatenate(parts), levels)

    def __len__(self) -> int:
        return len(self.data)

    @property
    def is_uniform(self) -> bool:
        """Whether one value is broadcast, as for a setting or an absent attribute."""
        return self.data.strides == (0,) and len(self.data) > 1

    @property
    def is_scalar(self) -> bool:
        """Whether the first row stands for all rows: it is broadcast, or is the only one."""
        return (size := len(self.data)) == 1 or (size > 1 and self.data.strides == (0,))

    @cached_property
    def known(self) -> Mask:
        if self.is_scalar:
            return (get_true_mask if self.is_complete else get_false_mask)(len(self.data))
        known: Mask = self.data == self.data if self.levels is None else self.data >= 0
        return known

    @cached_property
    def is_complete(self) -> bool:
        if self.is_scalar:
            value: float = self.data.item(0)
            return value == value if self.levels is None else value >= 0
        return has_all(self.known)

    def at(self, row: int) -> Any:
        """Return the scalar in `row`, or None if it is unknown."""
        if not self.known[row]:
            return None
        return float(self.data[row]) if self.levels is None else self.levels[self.data[row]]

    def take(self, rows: IndexArray | Mask | slice) -> "Column":
        if isinstance(rows, slice):
            return Column(self.data[rows], self.levels)
        indices = np.flatnonzero(rows) if rows.dtype == np.bool_ else rows
        if self.is_scalar:
            return self.repeat(len(indices))
        return Column(self.data.take(indices), self.levels)

    def repeat(self, size: int) -> "Column":
        """Return a read-only view that repeats the first row `size` times."""
        return Column(broadcast_scalar(self.data[0], size), self.levels)

    def recode(self, levels: Sequence[Any]) -> "Column":
        """Return the same values encoded with `levels`, to which missing levels are appended."""
        if self.levels is None or self.levels is levels or self.levels == levels:
            return self
        index = {level: code for code, level in enumerate(levels)}
        codes = [index.setdefault(level, len(index)) for level in self.levels]
        table = np.array([*codes, UNKNOWN_CODE], np.int32)
        if self.is_uniform:
            return Column(table[self.data[:1]], tuple(index)).repeat(len(self))
        return Column(table.take(self.data), tuple(index))

    def where(self, keep: Mask, other: "Column") -> "Column":
        """Return this column's values where `keep` is true, and those of `other` elsewhere."""
        if self.levels is not None:
            other = other.recode(self.levels)
        if not has_any(keep):
            return other
        data = self.data if has_all(keep) else _select_bitwise(keep, self.data, other.data)
        return Column(data, other.levels)

    def set_unknown(self, rows: Mask) -> "Column":
        if not has_any(rows):
            return self
        unknown = np.array(np.nan if self.levels is None else UNKNOWN_CODE, self.data.dtype)
        return Column(_select_bitwise(rows, unknown, self.data), self.levels)


@lru_cache(maxsize=512)
def get_constant_column(value: float, levels: tuple[str, ...] | None, size: int) -> Column:
    """Return a shared column of `size` rows with one number, or with one code into `levels`."""
    scalar = np.float64(value) if levels is None else np.int32(value)
    return Column(broadcast_scalar(scalar, size), levels)


def _select_bitwise(mask: Mask, if_true: NDArray[Any], if_false: NDArray[Any]) -> NDArray[Any]:
    """A bitwise `np.where`. With no branch to mispredict, it takes a fifth of the time."""
    dtype = np.result_type(if_true, if_false)
    true_bits, false_bits = (
        array.astype(dtype, copy=False).view(f"i{dtype.itemsize}") for array in (if_true, if_false)
    )
    result: NDArray[Any] = true_bits ^ false_bits
    result *= mask
    result ^= false_bits
    return result.view(dtype)


@dataclass(frozen=True, eq=False)
class Children:
    """The rows of one child table, for many queries."""

    facts: "Facts"
    starts: IndexArray
    """Query `i` owns the rows from `starts[i]` up to `starts[i + 1]`."""
    known: Mask
    """For each query, whether the table was given. A given table may have no rows."""

    @cached_property
    def owners(self) -> IndexArray:
        """For each child row, the index of its query."""
        return np.repeat(np.arange(len(self.known)), np.diff(self.starts))

    def take(self, rows: IndexArray | Mask | slice) -> "Children":
        known = self.known[rows]
        owners, indices = expand_ranges(self.starts, np.arange(len(self.known))[rows])
        starts = np.searchsorted(owners, np.arange(len(known) + 1))
        return Children(self.facts.take(indices), starts, known)


@dataclass(frozen=True, eq=False)
class Facts:
    """Queries or cases. An attribute or child table that is absent is unknown in every row."""

    size: int
    columns: Mapping[str, Column]
    children: Mapping[str, Children] = field(default_factory=dict)

    def column(self, attribute: Attribute) -> Column:
        if attribute.member_of and (sets := self.columns.get(attribute.member_of)) is not None:
            codes = [attribute.levels[0] not in level for level in sets.levels or ()]
            return Column(np.array([*codes, UNKNOWN_CODE], np.int32)[sets.data], attribute.levels)
        column = self.columns.get(attribute.name)
        return Column.blank(attribute, self.size) if column is None else column

    def take(self, rows: IndexArray | Mask | slice) -> "Facts":
        if isinstance(rows, slice):
            size = len(range(self.size)[rows])
        else:
            size = int(np.count_nonzero(rows)) if rows.dtype == np.bool_ else len(rows)
        columns = {name: column.take(rows) for name, column in self.columns.items()}
        child_tables = {name: children.take(rows) for name, children in self.children.items()}
        return Facts(size, columns, child_tables)

    @classmethod
    def concatenate(cls, parts: Sequence["Facts"]) -> "Facts":
        """Concatenate `parts`. A column that a part lacks is unknown in that part's rows."""
        blanks = {
            name: Column(np.full(1, np.nan))
            if column.levels is None
            else Column(np.full(1, UNKNOWN_CODE, np.int32), column.levels)
            for part in parts
            for name, column in part.columns.items()
        }
        columns = {
            name: Column.concatenate(
                [p.columns[name] if name in p.columns else blank.repeat(p.size) for p in parts]
            )
            for name, blank in blanks.items()
        }
        tables = dict.fromkeys(name for part in parts for name in part.children)
        children = {
            name: _join_children([part.get_children(name) for part in parts]) for name in tables
        }
        return cls(sum(part.size for part in parts), columns, children)

    def get_children(self, table: str) -> Children:
        """Return the child `table`, which is unknown for every query if it is absent."""
        if table in self.children:
            return self.children[table]
        return Children(Facts(0, {}), np.zeros(self.size + 1, np.intp), np.zeros(self.size, bool))


def expand_ranges(starts: IndexArray, selected: IndexArray) -> tuple[IndexArray, IndexArray]:
    """Expand the ranges from `starts[i]` to `starts[i + 1]` for each `i` in `selected`.

    Return each element's index into `selected`, and the elements.

    >>> [a.tolist() for a in expand_ranges(np.array([0, 2, 3]), np.array([1, 0]))]
    [[0, 1, 1], [2, 0, 1]]
    """
    counts = starts[selected + 1] - starts[selected]
    owners = np.arange(len(selected)).repeat(counts)
    return owners, (starts[selected] - (np.cumsum(counts) - counts))[owners] + np.arange(
        len(owners)
    )


def _join_children(parts: Sequence[Children]) -> Children:
    counts = np.concatenate([[0], *(np.diff(part.starts) for part in parts)])
    facts = Facts.concatenate([part.facts for part in parts])
    known = np.concatenate([part.known for part in parts])
    return Children(facts, np.cumsum(counts).astype(np.intp), known)
