"""The value of a name, with its provenance."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from casuist.rules.interpreter.assignment import AssignmentConflict
from casuist.rules.interpreter.truth import take_mask
from casuist.vocabulary.columns import Column, IndexArray, Mask


@dataclass(slots=True, eq=False)  # Not frozen, which would triple the cost of creating one.
class Derivation:
    column: Column
    blank: Mask | None = None
    """The rows without an input value, in which rules were evaluated."""
    computed: Mask | None = None
    """The rows in which rules gave no value either, so that a plug-in was called."""
    conflicts: Sequence[AssignmentConflict] = ()
    doubts: Sequence[tuple[Mask, Hashable]] = ()
    caveats: Sequence[tuple[Mask, Hashable]] = ()
    is_assumed: Mask | None = None
    """The rows in which nothing gave a value, so that the attribute's `assume` did."""

    def take(self, rows: IndexArray | None) -> "Derivation":
        if rows is None:
            return self
        return Derivation(
            self.column.take(rows),
            None if self.blank is None else take_mask(self.blank, rows),
            None if self.computed is None else take_mask(self.computed, rows),
            [conflict.take(rows) for conflict in self.conflicts],
            [(take_mask(mask, rows), text) for mask, text in self.doubts],
            [(take_mask(mask, rows), text) for mask, text in self.caveats],
            None if self.is_assumed is None else take_mask(self.is_assumed, rows),
        )
