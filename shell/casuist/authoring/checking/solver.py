"""Finds inputs that satisfy a term, or proves that there are none.

A box is a set of allowed cells on each axis. It is one integer, with a bit field for each
axis and a carry bit above each field: boxes intersect by `&`, and adding a number that fills
every field carries into the carry bits of exactly those fields that are not empty.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from operator import or_
from typing import TypeAlias

from casuist.authoring.checking.axes import UNKNOWN, Axis, AxisTest, Not, Term, join_or, negate

Region: TypeAlias = tuple[int, Sequence["Region"]]
"""A box minus a list of regions, its holes."""

_MAX_SEARCH_STEPS = 400_000
_MAX_TOTAL_STEPS = 6_000_000
"""The limit is in steps, not time, so that the report is the same on every machine."""


class StepLimitError(Exception):
    """The search exceeded its step limit."""


class Solver:
    def __init__(self, axes: Sequence[Axis]) -> None:
        self._axes = axes
        self._offsets = [0, *accumulate(len(axis.cells) + 1 for axis in axes)]
        self._axis_offsets = dict(zip(axes, self._offsets, strict=False))
        self._fields = [(1 << len(a.cells)) - 1 << self._axis_offsets[a] for a in axes]
        self._filled = sum(self._fields)
        self._carries = sum(1 << start - 1 for start in self._offsets[1:])
        self.full_box = sum(axis.valid_mask << self._axis_offsets[axis] for axis in axes)
        self._derived = sum(f for a, f in zip(axes, self._fields, strict=True) if a.reasons)
        self._regions: dict[Term, Region | None] = {}
        self._premises: dict[tuple[Axis, int], Term] = {}
        self._steps = self._step_limit = 0

    def find_solutions(self, terms: Sequence[Term], limit: int = 1) -> list[int]:
        """Return up to `limit` disjoint boxes in which all `terms` are true."""
        self._step_limit = min(self._steps + _MAX_SEARCH_STEPS, _MAX_TOTAL_STEPS)
        boxes: list[int] = []
        try:
            for box in self._search_region(self._intersect(terms)):
                boxes.append(box)
                if len(boxes) == limit:
                    break
        except StepLimitError:
            if not boxes:
                raise
        return boxes

    def get_bounding_box(self, term: Term) -> int:
        self._step_limit = min(self._steps + _MAX_SEARCH_STEPS, _MAX_TOTAL_STEPS)
        try:
            region = self._get_region(term)
        except StepLimitError:
            return self.full_box
        return region[0] if region else 0

    def has_overlap(self, first: int, second: int) -> bool:
        return ((first & second) + self._filled) & self._carries == self._carries

    def iter_constraints(self, box: int) -> Iterator[tuple[Axis, int]]:
        """Yield each axis that `box` constrains, with the mask of its allowed cells."""
        excluded = self.full_box & ~box
        while excluded:
            index = self._find_last_axis(excluded)
            excluded &= ~self._fields[index]
            yield self._axes[index], (box & self._fields[index]) >> self._offsets[index]

    def with_cells(self, box: int, axis: Axis, mask: int) -> int:
        return box & ~((axis.valid_mask & ~mask) << self._axis_offsets[axis])

    def find_neighbours(self, boxes: Sequence[int]) -> list[int]:
        """Return, for each box, a bit set of the boxes whose range overlaps it on every axis."""
        all_boxes = (1 << len(boxes)) - 1
        spans: dict[Axis, list[tuple[int, int, int]]] = {}
        for index, box in enumerate(boxes):
            for axis, mask in self.iter_constraints(box) if box else ():
                first, last = (mask & -mask).bit_length(), mask.bit_length()
                spans.setdefault(axis, []).append((index, first, last))
        neighbours = [all_boxes if box else 0 for box in boxes]
        for axis, extents in spans.items():
            starting, ending = ([0] * (len(axis.cells) + 2) for _ in range(2))
            for index, first, last in extents:
                starting[first] |= 1 << index
                ending[last] |= 1 << index
            ended = list(accumulate(ending, or_))
            not_started = list(accumulate(reversed(starting), or_))[::-1]
            for index, first, last in extents:
                neighbours[index] &= ~(ended[first - 1] | not_started[last + 1])
        return neighbours

    def _find_last_axis(self, bits: int) -> int:
        return bisect_right(self._offsets, bits.bit_length() - 1) - 1

    def _get_region(self, term: Term) -> Region | None:
        if isinstance(term, AxisTest):
            box = self.with_cells(self.full_box, term.axis, term.axis.get_mask(term))
            return (box, ()) if self.has_overlap(box, box) else None
        if term not in self._regions:
            if not isinstance(term, Not):
                self._regions[term] = self._intersect(term.parts)
            else:
                hole = self._get_region(term.part)
                self._regions[term] = self._simplify_region(self.full_box, [hole] if hole else [])
        return self._regions[term]

    def _intersect(self, terms: Sequence[Term], within: Region | None = None) -> Region | None:
        box, holes = within or (self.full_box, ())
        holes = list(holes)
        for term in terms:
            if (region := self._get_region(term)) is None:
                return None
            box &= region[0]
            holes += region[1]
        if box == self.full_box:  # The holes are already clipped to this box.
            self._count_steps(len(holes) // 20)
            return box, holes
        return self._simplify_region(box, holes) if self.has_overlap(box, box) else None

    def _simplify_region(self, box: int, holes: Sequence[Region]) -> Region | None:
        """Simplify a region by propagation, without branching. Return None if it is empty."""
        filled, carries = self._filled, self._carries
        while holes:
            self._count_steps(len(holes))
            before, kept = box, []
            pending = [hole for hole in holes if ((hole[0] & box) + filled) & carries == carries]
            for part, inner in pending:
                part &= box
                if (part + filled) & carries != carries:
                    continue
                if inner:
                    if (hole := self._simplify_region(part, inner)) is None:
                        continue
                    part, inner = hole
                if part == box and not inner:
                    return None
                if part == box and len(inner) == 1:  # Only the nested hole remains.
                    box = inner[0][0]
                    pending += inner[0][1]
                elif not inner and not (box ^ part) & ~(field := self._find_last_field(box ^ part)):
                    box ^= part & field
                else:
                    kept.append((part, inner))
            holes = kept
            if box == before:
                break
        return box, holes

    def _count_steps(self, steps: int) -> None:
        self._steps += steps
        if self._steps > self._step_limit:
            raise StepLimitError

    def _find_last_field(self, bits: int) -> int:
        return self._fields[self._find_last_axis(bits)]

    def _search_region(self, root: Region | None) -> Iterator[int]:
        """Yield solution boxes, splitting `root` along a hole's edge until no hole remains."""
        pending = [(root, self.full_box)]
        while pending:
            region, expanded = pending.pop()
            region = region and self._simplify_region(*region)
            while region and (changed := (region[0] ^ expanded) & self._derived):
                expanded = region[0]
                derived = (axis for axis, _mask in self.iter_constraints(self.full_box & ~changed))
                region = self._intersect([self._get_premise(a, expanded) for a in derived], region)
            if region is None:
                continue
            box, holes = region
            if not holes:
                yield box
                continue
            part, inner = min(holes, key=lambda hole: len(hole[1]))
            while part == box:
                part, inner = inner[0]
            field = self._find_last_field(box ^ part)
            inside, outside = box & (part | ~field), box & ~(part & field)
            pending += [((inside, holes), expanded), ((outside, holes), expanded)]

    def _get_premise(self, axis: Axis, box: int) -> Term:
        """Return the term under which the derived value of `axis` lies in `box`."""
        mask = box >> self._axis_offsets[axis] & axis.valid_mask
        if (axis, mask) not in self._premises:
            premises = axis.reasons or {}
            if not mask & UNKNOWN:
                premise = join_or(premises[value] for value in axis.get_cells(mask))
            else:
                # For an opaque value, the premises are necessary but not sufficient.
                others = axis.get_cells(axis.valid_mask ^ mask) if axis.reads is None else []
                premise = negate(join_or(premises[value] for value in others))
            self._premises[axis, mask] = premise
        return self._premises[axis, mask]
