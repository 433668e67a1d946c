"""Extending domain.yaml with the unknown columns and values of an imported table."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from textwrap import dedent

import numpy as np

from casuist.case_base.cases import CaseTable
from casuist.diagnostics import Place, Problem, create_error
from casuist.domain_schema.formatting import format_attribute, is_no_action_name
from casuist.explanation.columns import OUTPUT_COLUMNS
from casuist.i18n import _
from casuist.identifiers import NameIndex, listing, suggest_name
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.storage.yaml_editing import append_block, append_names
from casuist.storage.yaml_text import format_list
from casuist.tables.data_quality import is_leaking
from casuist.tables.facts import read_facts
from casuist.tables.inference import infer_columns, resolve_headers
from casuist.tables.inference_notices import report_column, report_null_tokens
from casuist.tables.mapping import ColumnMap
from casuist.tables.matching import find_matches
from casuist.tables.table import Table
from casuist.vocabulary.attributes import Attribute, Kind

_EXTENSIBLE_KINDS = (Kind.CATEGORY, Kind.TAXONOMY, Kind.SET)
"""An ordinal is excluded, since a table does not give the rank of a new value."""


@dataclass(frozen=True)
class Extension:
    """The additions to domain.yaml."""

    attributes: Sequence[Attribute] = ()
    values: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The new values, by attribute or decision name."""
    excluded_columns: Mapping[str, str] = field(default_factory=dict)
    """The reason for each unknown column that is not added."""
    notices: Sequence[Problem] = ()


def find_new_values(
    knowledge: KnowledgeBase, table: Table, column_map: ColumnMap | None
) -> dict[str, list[str]]:
    """Return, by field name, the values in `table` that the field's `values` do not list."""
    vocabulary, file = knowledge.vocabulary, knowledge.file
    fields = {**vocabulary.results, **vocabulary.attributes}
    entries = {**file.attributes, **file.decisions}
    opened = {
        name: replace(fields[name], open=True)
        for name, entry in entries.items()
        if entry.type in _EXTENSIBLE_KINDS and entry.values and not entry.values_from
    }
    lenient = replace(vocabulary, attributes=fields | opened, decisions={})
    facts = read_facts(table, lenient, column_map=column_map, strict_columns=False).facts
    new_values = {}
    for name, attribute in opened.items():
        column = facts.column(attribute)
        levels = [(column.levels or ())[code] for code in np.unique(column.data[column.known])]
        used = {v for level in levels for v in ([level] if isinstance(level, str) else level)}
        if unlisted := sorted(used - set(attribute.levels)):
            new_values[name] = unlisted
    return new_values


def infer_extension(
    knowledge: KnowledgeBase, table: Table, column_map: ColumnMap | None, ignore: Sequence[str]
) -> Extension:
    """Infer the attributes and values that `table` has and the domain lacks."""
    vocabulary = knowledge.vocabulary
    values = find_new_values(knowledge, table, column_map)
    fields = {**vocabulary.attributes, **vocabulary.results}
    lenient_fields = fields | {name: replace(fields[name], open=True) for name in values}
    lenient = replace(
        vocabulary,
        attributes={name: lenient_fields[name] for name in vocabulary.attributes},
        decisions={
            name: replace(decision, outcome=lenient_fields[name])
            for name, decision in vocabulary.decisions.items()
        },
    )
    rows = CaseTable.read(table, lenient, column_map, partial=True)
    excluded = _find_excluded_columns(knowledge, rows, column_map, resolve_headers(table, ignore))
    columns, reasons = infer_columns(table, [h for h in rows.unmatched if h not in excluded])
    excluded |= reasons
    terms = {**fields, **vocabulary.all_tables, **knowledge.rule_set.derived}
    used_names = NameIndex((term, term.spellings) for term in terms.values())
    outcomes = [rows.facts.column(decision.outcome) for decision in lenient.decisions.values()]
    for decoded in columns:
        if any(map(used_names.get, decoded.attribute.spellings)):
            excluded[decoded.header] = _("the domain already uses its name")
        elif any(is_leaking(decoded.column, outcome) for outcome in outcomes):
            excluded[decoded.header] = _(
                "it gives the outcome away; if it is known before the decision, declare it in "
                "domain.yaml"
            )
    columns = [decoded for decoded in columns if decoded.header not in excluded]
    notices = [notice for decoded in columns for notice in report_column(decoded)]
    notices += [*report_null_tokens(columns), *_report_values(knowledge, table, values)]
    return Extension([decoded.attribute for decoded in columns], values, excluded, notices)


def _find_no_action(knowledge: KnowledgeBase, decision: str, outcomes: Iterable[str]) -> list[str]:
    """Return the `outcomes` that mean no action. For a set, only the empty set does."""
    is_set = knowledge.vocabulary.decisions[decision].outcome.kind is Kind.SET
    return [] if is_set else [*filter(is_no_action_name, outcomes)]


def apply_extension(text: str, knowledge: KnowledgeBase, extension: Extension) -> str:
    """Return the domain.yaml source `text` with `extension` added."""
    file = knowledge.file
    for name, values in extension.values.items():
        if name in file.attributes:
            text = append_names(text, ("attributes", name, "values"), values)
        else:
            text = add_outcomes(
                text, knowledge, name, values, _find_no_action(knowledge, name, values)
            )
    if extension.attributes:
        lines = [line for item in extension.attributes for line in format_attribute(item)]
        text = append_block(text, ("attributes",), dedent("\n".join(lines)))
        names = [attribute.name for attribute in extension.attributes]
        for name, entry in file.decisions.items():
            if entry.compare:
                text = append_names(text, ("decisions", name, "compare"), names)
    return text


def add_outcomes(
    text: str,
    knowledge: KnowledgeBase,
    decision_name: str,
    outcomes: Sequence[str],
    no_action: Sequence[str],
) -> str:
    """Return `text` with `outcomes` among a decision's values, and `no_action` declared so."""
    file, keys = knowledge.file, ("decisions", decision_name)
    entry = file.decisions[decision_name]
    if entry.values:
        text = append_names(text, (*keys, "values"), outcomes)
    else:
        text = _set_list(text, knowledge, keys, "values", outcomes)
    history = file.record and file.record.last_outcome
    if history and decision_name == next(iter(file.decisions)) and file.attributes[history].values:
        text = append_names(text, ("attributes", history, "values"), outcomes)
    if no_action and entry.no_action:
        return append_names(text, (*keys, "no_action"), no_action)
    return _set_list(text, knowledge, keys, "no_action", no_action) if no_action else text


def _set_list(
    text: str, knowledge: KnowledgeBase, keys: tuple[str, str], key: str, names: Sequence[str]
) -> str:
    if key in knowledge.file.decisions[keys[1]].model_fields_set:
        message = _("{key} of {name} is empty; delete that line", key=key, name=keys[1])
        raise create_error(message, Place(knowledge.directories.domain_file))
    return append_block(text, keys, f"{key}: {format_list(names)}")


def _find_excluded_columns(
    knowledge: KnowledgeBase,
    rows: CaseTable,
    column_map: ColumnMap | None,
    ignored: Collection[str],
) -> dict[str, str]:
    matches = find_matches(rows.table, knowledge.vocabulary, column_map, results=True)
    duplicates = {match.header for match in matches}
    is_advice_table = {"status", "basis"} <= set(rows.unmatched)
    reasons = {}
    for header in rows.unmatched:
        if header in duplicates:
            reasons[header] = _("the domain already uses its name")
        elif header in ignored or (column_map and column_map.headers.get(header)):
            reasons[header] = _("ignored, as asked")
        elif is_advice_table and header.removeprefix("casuist_") in OUTPUT_COLUMNS:
            reasons[header] = _("it is an output column of casuist decide")
    return reasons


def _may_be_typo(value: str, spelling: str) -> bool:
    """Return False for two short words, where one character makes a different word (杉木, 桦木)."""
    return max(len(value), len(spelling)) > 2


def _report_values(
    knowledge: KnowledgeBase, table: Table, values: Mapping[str, Sequence[str]]
) -> Iterator[Problem]:
    """Yield a diagnostic for each new value that may be a typo or is taken to mean no action."""
    vocabulary = knowledge.vocabulary
    for name, new_values in values.items():
        attribute = vocabulary.attributes.get(name) or vocabulary.results[name]
        for value in new_values:
            spellings = attribute.value_names.spellings
            if hint := suggest_name(value, (s for s in spellings if _may_be_typo(value, s))):
                message = _(
                    "{value} is added to {name}, but may be a typo",
                    value=value,
                    name=attribute.title,
                )
                yield Problem(message, table.get_place(), hint, "warning")
        if name in vocabulary.decisions and (names := _find_no_action(knowledge, name, new_values)):
            message = _("the outcome {names} is added to no_action", names=listing(names))
            yield Problem(message, table.get_place(), severity="note")
