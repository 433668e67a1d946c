"""Creates the axes that encoded conditions test, one for each key."""

from collections.abc import Hashable
from typing import Any

from casuist.authoring.checking.axes import (
    OTHER,
    Axis,
)
from casuist.rules.model import Expression
from casuist.vocabulary.attributes import Attribute, Kind


class AxisRegistry:
    def __init__(self) -> None:
        self.axes: list[Axis] = []
        self._axes_by_key: dict[Hashable, Axis] = {}

    def has_opaque_number(self, number: Expression) -> bool:
        return (number, True) in self._axes_by_key

    def get_input_axis(self, attribute: Attribute) -> Axis:
        return self.get_axis(("input", attribute.name), attribute, attribute=attribute)

    def get_opaque_axis(self, expression: Expression, *, is_numeric: bool = False) -> Axis:
        return self.get_axis(
            (expression, is_numeric), is_numeric=is_numeric, reads=expression.names
        )

    def get_axis(self, key: Hashable, template: Attribute | None = None, **fields: Any) -> Axis:
        if key not in self._axes_by_key:
            axis = self._axes_by_key[key] = Axis(**fields)
            self.axes.append(axis)
            if template and template.kind.is_numeric:
                axis.is_numeric = True
            elif template and is_multivalued(template):
                axis.values[frozenset()] = None
            elif template:
                unlisted = template.open or not template.values
                axis.values.update(dict.fromkeys((*template.levels, *[OTHER] * unlisted)))
        return self._axes_by_key[key]


def is_multivalued(attribute: Attribute) -> bool:
    return attribute.kind is Kind.SET or any(v.parts or v.combines for v in attribute.values)
