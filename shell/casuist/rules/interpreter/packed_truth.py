"""Truth values stored as bits, for the conjunctions of a large batch.

Bits stay in the processor's cache, and unpacking them is faster than touching new memory pages.
"""

import weakref
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from casuist.rules.interpreter.truth import TernaryMask
from casuist.vocabulary.columns import Mask

Bits: TypeAlias = NDArray[np.uint8]
"""A mask as `np.packbits` returns it."""


class PackedTruth:
    """The two masks of a `TernaryMask`, which are one array if no row is unknown."""

    __slots__ = ("_not_false_mask", "_true_mask", "not_false_bits", "true_bits")

    def __init__(self, true_bits: Bits, not_false_bits: Bits) -> None:
        self.true_bits, self.not_false_bits = true_bits, not_false_bits
        self._true_mask: weakref.ref[Mask] | None = None
        self._not_false_mask: weakref.ref[Mask] | None = None

    @classmethod
    def from_truth(cls, truth: TernaryMask) -> "PackedTruth":
        true_bits = np.packbits(truth.is_true)
        return cls(true_bits, true_bits if truth.is_binary else np.packbits(truth.is_not_false))

    @classmethod
    def conjoin(cls, parts: Sequence["PackedTruth"]) -> "PackedTruth":
        """Return the conjunction of two or more `parts`."""
        first, second, *others = parts
        true_bits = first.true_bits & second.true_bits
        for part in others:
            true_bits &= part.true_bits
        for part in parts:
            if part.true_bits is not part.not_false_bits:
                break
        else:
            return cls(true_bits, true_bits)
        not_false_bits = first.not_false_bits & second.not_false_bits
        for part in others:
            not_false_bits &= part.not_false_bits
        return cls(true_bits, not_false_bits)

    def unpack(self, size: int) -> TernaryMask:
        """Return the truth for `size` rows, with the earlier masks if a caller still holds them."""
        if self._true_mask is None or (is_true := self._true_mask()) is None:
            is_true = np.unpackbits(self.true_bits, count=size).view(np.bool_)
            self._true_mask = weakref.ref(is_true)
        if self.true_bits is self.not_false_bits:
            return TernaryMask(is_true, is_true)
        if self._not_false_mask is None or (is_not_false := self._not_false_mask()) is None:
            is_not_false = np.unpackbits(self.not_false_bits, count=size).view(np.bool_)
            self._not_false_mask = weakref.ref(is_not_false)
        return TernaryMask(is_true, is_not_false)
