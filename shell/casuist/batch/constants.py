"""Constants of a run: values that fill an attribute's blanks in every row of a table."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from casuist.diagnostics import create_error
from casuist.explanation.answers import read_answers, resolve_answer_names
from casuist.i18n import _
from casuist.tables.facts import DecodedTable
from casuist.vocabulary.attributes import Vocabulary
from casuist.vocabulary.columns import Column, create_mask, union_masks


def parse_constants(constants: Mapping[str, Any], vocabulary: Vocabulary) -> dict[str, Column]:
    """Return a one-row column for each constant, keyed by attribute name."""
    if not constants:
        return {}
    for name in resolve_answer_names(constants, vocabulary).keys() & vocabulary.tables.keys():
        title = vocabulary.tables[name].title
        raise create_error(_("{name} is a table, so it cannot be a constant", name=title))
    names, facts = read_answers(constants, vocabulary)
    for name in names:
        if not facts.columns[name].is_complete:
            title = vocabulary.attributes[name].title
            raise create_error(_("the constant {name} has no value", name=title))
    return {name: facts.columns[name] for name in names}


def fill_blanks(reading: DecodedTable, constants: Mapping[str, Column]) -> DecodedTable:
    """Return `reading` with `constants` in its blank cells. An invalid cell stays unknown."""
    if not constants:
        return reading
    size, columns = reading.facts.size, dict(reading.facts.columns)
    for name, constant in constants.items():
        filled = constant.repeat(size)
        if column := columns.get(name):
            faults = (fault for fault in reading.faults if fault.attribute.name == name)
            is_invalid = union_masks(size, (create_mask(size, fault.rows) for fault in faults))
            filled = column.where(column.known | is_invalid, filled)
        columns[name] = filled
    absent = [attribute for attribute in reading.absent if attribute.name not in constants]
    facts = replace(reading.facts, columns=columns)
    return replace(reading, facts=facts, absent=absent, unfilled_facts=reading.facts)
