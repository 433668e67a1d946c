"""The units in which a table states its numbers, which are those that its reports use."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import polars as pl

from casuist.batch.batches import Batch
from casuist.explanation.answers import resolve_answer_names
from casuist.vocabulary.attributes import Attribute, Vocabulary
from casuist.vocabulary.columns import Floats
from casuist.vocabulary.notation import split_number
from casuist.vocabulary.units import comparable, convert, same_unit

Amounts = TypeVar("Amounts", float, Floats)


@dataclass
class InputUnits:
    size: Attribute | None = None
    """The number that rows are measured by."""
    _units: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """For each matched attribute, the distinct units of its column."""
    _constant_units: dict[str, str] = field(default_factory=dict)

    def add_constants(self, constants: Mapping[str, Any], vocabulary: Vocabulary) -> None:
        """Record the units of `constants`, for the attributes that the table has no column of."""
        for name, value in resolve_answer_names(constants, vocabulary).items():
            if own_unit := vocabulary.attributes[name].unit:
                unit = (split_number(str(value)) or (0, ""))[1]
                self._constant_units[name] = (
                    unit if unit and comparable(unit, own_unit) else own_unit
                )

    def add_batch(self, batch: Batch, measures: Iterable[Attribute | None] = ()) -> None:
        """Record the units of `batch`. For `size` and `measures`, also read those in cells."""
        reading, attributes = batch.reading, batch.knowledge.vocabulary.attributes
        measure_names = {measure.name for measure in (self.size, *measures) if measure}
        for name, header in reading.matched.items():
            if name not in attributes or not (own_unit := attributes[name].unit):
                continue
            column_unit = reading.stated_units.get(name, own_unit)
            suffixes = _list_suffixes(batch.table.frame[header]) if name in measure_names else [""]
            units = (suffix or column_unit for suffix in suffixes)
            self._units[name].update(unit for unit in units if comparable(unit, own_unit))

    def get_unit(self, attribute: Attribute) -> str:
        """Return the unit of `attribute` in the input, or its own where the input has several.

        A number that is not in the input follows `size`: with areas in 亩, stems/ha is stems/亩.
        """
        if units := sorted(self._units.get(attribute.name, ())):
            return units[0] if all(same_unit(unit, units[0]) for unit in units) else attribute.unit
        if unit := self._constant_units.get(attribute.name):
            return unit
        if not self.size or not self.size.unit or self.size.name == attribute.name:
            return attribute.unit
        own_unit, input_unit = self.size.unit, self.get_unit(self.size)
        parts = attribute.unit.split("/")
        return "/".join(input_unit if same_unit(part, own_unit) else part for part in parts)

    def convert_amounts(self, attribute: Attribute, amounts: Amounts) -> Amounts:
        """Convert `amounts` from the unit of `attribute` to that of `get_unit`."""
        return convert(amounts, attribute.unit, self.get_unit(attribute))


def _list_suffixes(cells: pl.Series) -> list[str]:
    """Return the distinct texts that follow the numbers in `cells`, with "" for a bare number."""
    if cells.dtype != pl.String:
        return [""]
    is_bare = cells.cast(pl.Float64, strict=False).is_not_null()
    suffixes = cells.filter(~is_bare).str.extract(r"^\s*[\d.,]*\d\s*(.*?)\s*$").drop_nulls()
    return [*suffixes.unique(), *([""] if is_bare.any() else [])]
