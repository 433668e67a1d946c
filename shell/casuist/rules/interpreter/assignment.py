"""Merges the values that several rules assign to one name, and detects conflicts."""

from collections.abc import Sequence
from dataclasses import dataclass

from casuist.rules.interpreter.operations import compare
from casuist.rules.interpreter.truth import take_mask
from casuist.rules.model import Rule
from casuist.vocabulary.columns import Column, IndexArray, Mask, get_false_mask, has_any


@dataclass(frozen=True, eq=False)
class Assignment:
    rule: Rule
    mask: Mask
    value: Column


@dataclass(frozen=True, eq=False)
class AssignmentConflict:
    name: str
    rules: tuple[Rule, Rule]
    mask: Mask

    def take(self, rows: IndexArray | None) -> "AssignmentConflict":
        return AssignmentConflict(self.name, self.rules, take_mask(self.mask, rows))


def merge_assignments(
    name: str, blank: Column, assignments: Sequence[Assignment]
) -> tuple[Column, list[AssignmentConflict]]:
    """Return the merged value, unknown where unassigned or in conflict, and the conflicts."""
    value, conflicts = blank, []
    sources: list[tuple[Rule, Mask]] = []
    assigned = get_false_mask(len(blank))
    conflicting = get_false_mask(len(blank))
    for item in assignments:
        mask = item.mask if item.value.is_complete else item.mask & item.value.known
        if not has_any(mask):
            continue
        if has_any(overlap := mask & assigned):
            differs = overlap & compare("!=", value, item.value).is_true
            for other_rule, other_mask in sources if has_any(differs) else ():
                if has_any(both := differs & other_mask):
                    conflicts.append(AssignmentConflict(name, (other_rule, item.rule), both))
            conflicting = conflicting | differs
            mask = mask & ~overlap
        value, assigned = value.where(~mask, item.value), assigned | mask
        sources.append((item.rule, mask))
    return (value.set_unknown(conflicting) if conflicts else value), conflicts
