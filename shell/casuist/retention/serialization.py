"""Serializing facts for the logbook, and migrating them to the current vocabulary.

Values keep the names of the time, with a `form`: the units and open lists of the time.
"""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from casuist.case_base.cases import add_case_columns, format_alias_hint
from casuist.diagnostics import CasuistError, Place, Problem
from casuist.i18n import _
from casuist.identifiers import NameIndex
from casuist.logbook.events import encode_json
from casuist.tables.facts import CellError, read_facts, to_frame
from casuist.tables.table import Table
from casuist.vocabulary.attributes import Attribute, ChildTable, Kind, Vocabulary, index_terms
from casuist.vocabulary.columns import Column, Facts
from casuist.vocabulary.units import comparable, convert

Record = dict[str, Any]
"""The known values of one row by name, as JSON holds them."""

_MAX_PROBLEMS = 20


class FactSerializer:
    """Converts facts to and from stored form. `location` is the file that errors point to."""

    def __init__(self, vocabulary: Vocabulary, location: Place) -> None:
        full_vocabulary = add_case_columns(vocabulary)
        attributes = _remove_limits({**full_vocabulary.results, **full_vocabulary.attributes})
        tables = {
            name: replace(table, attributes=_remove_limits(table.attributes))
            for name, table in full_vocabulary.tables.items()
        }
        self.vocabulary = Vocabulary(attributes=attributes, tables=tables)
        self.form = encode_json(_build_form(self.vocabulary.attributes, self.vocabulary.tables))
        self._location = location
        self._terms = index_terms({**self.vocabulary.attributes, **self.vocabulary.tables})

    def resolve_name(self, stored: str) -> str | None:
        term = self._terms.get(stored)
        return term.name if term else None

    def to_frame(self, facts: Facts) -> pl.DataFrame:
        """Return the columns of `facts` that have a known value."""
        table = to_frame(facts, self.vocabulary)
        used = [column for column in table if column.null_count() < facts.size]
        return pl.DataFrame(used) if used else pl.DataFrame(height=facts.size)

    def to_records(self, facts: Facts) -> list[Record]:
        rows = self.to_frame(facts).to_dicts() or [{} for _row in range(facts.size)]
        known = [{name: v for name, v in row.items() if v is not None} for row in rows]
        records: list[Record] = json.loads(encode_json(known))
        return records

    def deserialize(self, frame: pl.DataFrame, form: bytes) -> Facts:
        """Return stored rows in current names and units. Any loss of data is an error."""
        fields = json.loads(form)
        stored_fields = {name: fields.get(name, {}) for name in frame.columns}
        self._raise_problems(list(self._find_unknown_fields(stored_fields, self._terms)))
        decoded = read_facts(Table(frame), self.vocabulary, strict_columns=False)
        unknown_names = [self._describe_unknown_name(name) for name in decoded.unmatched]
        cell_errors = (p for fault in decoded.faults for p in self._describe_cell_error(fault))
        self._raise_problems([*unknown_names, *dict.fromkeys(cell_errors)])
        return self._migrate_facts(decoded.facts, stored_fields, self._terms)

    def _find_unknown_fields(
        self, stored_fields: Mapping[str, Any], terms: NameIndex[Any]
    ) -> Iterator[Problem]:
        for name, field in stored_fields.items():
            if (term := terms.get(name)) is None:
                yield self._describe_unknown_name(name)
            elif isinstance(term, ChildTable):
                yield from self._find_unknown_fields(
                    field.get("fields", {}), index_terms(term.attributes)
                )

    def _migrate_facts(
        self, facts: Facts, stored_fields: Mapping[str, Any], terms: NameIndex[Any]
    ) -> Facts:
        columns, children = dict(facts.columns), dict(facts.children)
        for name, field in stored_fields.items():
            term = terms.get(name)
            if isinstance(term, ChildTable):
                rows = children[term.name]
                migrated = self._migrate_facts(
                    rows.facts, field.get("fields", {}), index_terms(term.attributes)
                )
                children[term.name] = replace(rows, facts=migrated)
            elif isinstance(term, Attribute) and term.name in columns:
                self._check_listed(term, columns[term.name], field.get("listed", ()))
                columns[term.name] = self._convert_unit(
                    term, columns[term.name], field.get("unit", "")
                )
        return Facts(facts.size, columns, children)

    def _check_listed(self, attribute: Attribute, column: Column, listed: list[str]) -> None:
        """Reject a value that left an open list, which would otherwise load as a new value."""
        if removed := {value for value in listed if attribute.value_names.get(value) is None}:
            levels = [(column.levels or ())[code] for code in np.unique(column.data[column.known])]
            used = {v for level in levels for v in ([level] if isinstance(level, str) else level)}
            self._raise_problems(
                [self._describe_unknown_value(attribute, v) for v in sorted(removed & used)]
            )

    def _convert_unit(self, attribute: Attribute, column: Column, unit: str) -> Column:
        if not unit or not attribute.unit or unit == attribute.unit or column.levels is not None:
            return column
        if not comparable(unit, attribute.unit):
            message = _(
                "the logbook has {name} in {unit}, which cannot be converted to {own}",
                name=attribute.name,
                unit=unit,
                own=attribute.unit,
            )
            self._raise_problems(
                [Problem(message, self._location, _("write unit: {unit}", unit=unit))]
            )
        return Column(convert(column.data, unit, attribute.unit))

    def _describe_cell_error(self, error: CellError) -> list[Problem]:
        attribute, values = error.attribute, [error.text]
        if attribute.kind is Kind.SET and error.text.startswith('["'):
            values = [v for v in json.loads(error.text) if attribute.value_names.get(v) is None]
        return [self._describe_unknown_value(attribute, value) for value in values]

    def _describe_unknown_name(self, name: str) -> Problem:
        message = _("the logbook has values of {name}, which the domain does not know", name=name)
        hint = _("if it is out of use, keep it with weight: 0 and ask: no")
        return Problem(message, self._location, f"{format_alias_hint(name)}; {hint}")

    def _describe_unknown_value(self, attribute: Attribute, value: str) -> Problem:
        message = _(
            "the logbook has {name} = {value}, which the domain does not know",
            name=attribute.name,
            value=value,
        )
        return Problem(message, self._location, format_alias_hint(value))

    @staticmethod
    def _raise_problems(problems: list[Problem]) -> None:
        if problems:
            raise CasuistError(*problems[:_MAX_PROBLEMS])


def _remove_limits(attributes: Mapping[str, Attribute]) -> dict[str, Attribute]:
    """Drop numeric ranges, so that stored cases stay readable and revisable if one narrows."""
    return {
        name: replace(a, minimum=None, maximum=None) if a.kind is Kind.NUMBER else a
        for name, a in attributes.items()
    }


def _build_form(attributes: Mapping[str, Attribute], tables: Mapping[str, ChildTable]) -> Record:
    form: Record = {name: {"fields": _build_form(t.attributes, {})} for name, t in tables.items()}
    for name, attribute in attributes.items():
        form[name] = {"unit": attribute.unit} if attribute.unit else {}
        if attribute.open:
            form[name]["listed"] = attribute.levels
    return form
