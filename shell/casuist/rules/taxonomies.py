"""`a = b` and `a includes b` between two non-literal operands, one from a taxonomy.

An observed non-leaf value is ambiguous: an unspecified pump may or may not be a screw pump. One
from a plain list, such as a setting, covers its whole subtree, as a literal does.
"""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from itertools import product

import numpy as np

from casuist.rules.interpreter.operations import compare, is_member, one_of
from casuist.rules.model import Call, Compare, Expression, Member, OneOf
from casuist.storage.caching import cached_property
from casuist.vocabulary.attributes import Attribute
from casuist.vocabulary.columns import Column, Scalar
from casuist.vocabulary.grouping import group_rows

_ANSWERS = ("no", "yes", "perhaps")
_NO, _YES, _PERHAPS = range(3)


def widen_condition(test: Compare | Member, left: Attribute, right: Attribute) -> Expression:
    """Return `test`, extended to non-leaf values if the attribute `left` or `right` has any."""
    if not (left.parent_values or right.parent_values):
        return test
    call = Call(type(test).__name__, test.operands, _TaxonomyMatcher(test, left, right))
    return OneOf(call, frozenset(["yes"]), maybe=frozenset(["perhaps"]))


def unwiden_condition(condition: Expression) -> tuple[Expression, frozenset[str]]:
    """Return `condition` as it was written, and the non-leaf values for which it may hold."""
    match condition:
        case OneOf(Call(function=_TaxonomyMatcher() as matching)):
            return matching.test, matching.broad
    return condition, frozenset()


def get_compatible_values(condition: Expression, value: Hashable) -> set[Hashable]:
    """Return the values for which `condition` may hold, if its other operand is `value`.

    For a set, these are the values that are compatible with any of its members.
    """
    members = set(value) if isinstance(value, frozenset) else {value}
    match condition:
        case OneOf(Call(function=_TaxonomyMatcher() as matching)):
            return members.union(*(matching.get_relatives(str(member)) for member in members))
    return members


def get_vague_operands(condition: Expression) -> list[tuple[Expression, frozenset[str]]]:
    """Return the operands of a widened test, each with the values that make it vague."""
    match condition:
        case OneOf(Call(function=_TaxonomyMatcher() as matching)):
            attributes = (matching.left, matching.right)
            pairs = zip(matching.test.operands, attributes, strict=True)
            return [(operand, attribute.parent_values) for operand, attribute in pairs]
    return []


@dataclass(frozen=True, eq=False)
class _TaxonomyMatcher:
    test: Compare | Member
    left: Attribute
    right: Attribute

    @cached_property
    def broad(self) -> frozenset[str]:
        return self.left.parent_values | self.right.parent_values

    @cached_property
    def _descendants(self) -> dict[str, set[str]]:
        descendants: dict[str, set[str]] = defaultdict(set)
        for tree in (self.left, self.right):
            for name in tree.levels:
                for ancestor in tree.get_lineage(name)[1:]:
                    descendants[ancestor].add(name)
        return descendants

    def get_relatives(self, name: str) -> set[str]:
        """Return `name` with its ancestors and descendants in both operands' taxonomies."""
        descendants = self._descendants[name] if name in self.broad else ()
        return {*self.left.get_lineage(name), *self.right.get_lineage(name), *descendants}

    def __call__(self, left: Column, right: Column) -> Column:
        same = (
            is_member(left, right) if isinstance(self.test, Member) else compare("=", left, right)
        )
        results = same.is_true.astype(np.int32)
        is_broad = one_of(left, self.broad).is_true | one_of(right, self.broad).is_true
        if len(rows := np.flatnonzero(is_broad & ~same.is_not_false)):
            first_indices, groups = group_rows([left.data[rows], right.data[rows]], len(rows))
            group_results = [
                self._compare_values(left.at(row), right.at(row)) for row in rows[first_indices]
            ]
            results[rows] = np.array(group_results)[groups]
        return Column(results, _ANSWERS).set_unknown(same.unknown)

    def _compare_values(self, left: str, right: Scalar) -> int:
        """Return the result code for two unequal values. `right` may be a set."""
        answer = _NO
        others = right if isinstance(right, frozenset) else [str(right)]
        for other, tree in product(others, (self.left, self.right)):
            for broad, narrow, side in ((left, other, self.left), (other, left, self.right)):
                if broad in tree.get_lineage(narrow):
                    if not side.parent_values:
                        return _YES
                    answer = _PERHAPS
        return answer
