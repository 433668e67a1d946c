"""The recorded consultations as a table for people, in the current language."""

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import count
from pathlib import Path

import polars as pl

from casuist.consultation.reviews import (
    ReviewedRecord,
    get_rule_titles,
    list_cited_rules,
    review_records,
)
from casuist.diagnostics import Place, create_error
from casuist.i18n import _, join_clauses, join_phrases
from casuist.identifiers import fold
from casuist.retention.casebook import Casebook
from casuist.storage.files import check_not_input
from casuist.tables.writing import write_table
from casuist.vocabulary.attributes import Decision
from casuist.vocabulary.display import format_value, local_time

_Cell = tuple[tuple[str, str], str, str | None]
"""A column's key and header, and the text in one row."""


def export_log(cases: Casebook, path: Path) -> int:
    """Write one row of text for each consultation, oldest first, and return the row count."""
    if path.suffix.lower() not in (".xlsx", ".csv"):
        raise create_error(_("the log is written as .xlsx or .csv"), Place(path))
    check_not_input(path, *cases.store.knowledge.directories.cases.rglob("*"))
    records = review_records(cases)
    headers = {("log", key): header for key, header in _get_fixed_headers().items()}
    rows: list[dict[tuple[str, str], str | None]] = [{} for _item in records]
    rule_titles = get_rule_titles(cases.store.knowledge)
    for iter_cells in (partial(_iter_advice_cells, rule_titles=rule_titles), _iter_answer_cells):
        for row, item in zip(rows, records, strict=True):
            for key, header, text in iter_cells(cases, item):
                headers[key], row[key] = header, text or None
    columns: dict[str, pl.Series] = {}
    for key, header in headers.items():
        names = (f"{header} ({number})" if number > 1 else header for number in count(1))
        name = next(name for name in names if fold(name) not in columns)
        columns[fold(name)] = pl.Series(name, [row.get(key) for row in rows], pl.String)
    write_table(pl.DataFrame(list(columns.values())), path)
    return len(records)


def _get_fixed_headers() -> dict[str, str]:
    return {
        "id": _("Consultation"),
        "time": _("Time"),
        "author": _("Author"),
        "result": _("Result"),
        "reason": _("Reason"),
        "case": _("Case"),
    }


def _iter_advice_cells(
    cases: Casebook, item: ReviewedRecord, rule_titles: Mapping[str, str]
) -> Iterator[_Cell]:
    record, vocabulary = item.record, cases.store.vocabulary
    time = local_time(record.time)
    texts = record.id, time, record.author, item.result.word, record.note, record.case
    for (key, header), text in zip(_get_fixed_headers().items(), texts, strict=True):
        yield ("log", key), header, text
    for ruling in record.rulings:
        name = cases.serializer.resolve_name(ruling.name) or ruling.name
        decision = vocabulary.decisions.get(name)
        title = decision.outcome.title if decision else ruling.title
        final = _format_final_outcome(cases, item, decision) if decision else ""
        rules = join_clauses(list_cited_rules(ruling, rule_titles).values())
        yield ("advice", name), _("{name}: advice", name=title), ruling.summary
        yield ("final", name), _("{name}: final", name=title), final
        yield ("rules", name), _("{name}: rules", name=title), rules


def _format_final_outcome(cases: Casebook, item: ReviewedRecord, decision: Decision) -> str:
    """Return the outcome and parameters that the record's case holds today, if it is in force."""
    active = cases.store.knowledge.cases
    index = active.find_index(cases.projection.resolve_id(item.record.case or ""))
    texts = []
    for attribute in (decision.outcome, *decision.parameters.values()):
        if index is not None and attribute.name in item.case_values:
            text = format_value(attribute, active.facts.column(attribute).at(index))
            if attribute is not decision.outcome:
                text = _("{subject} = {value}", subject=attribute.title, value=text)
            texts.append(text)
    return join_phrases(texts)


def _iter_answer_cells(cases: Casebook, item: ReviewedRecord) -> Iterator[_Cell]:
    for fact in item.record.answers:
        name = cases.serializer.resolve_name(fact.name) or fact.name
        attribute = cases.store.vocabulary.attributes.get(name)
        yield ("answer", name), attribute.title if attribute else fact.title, fact.text
