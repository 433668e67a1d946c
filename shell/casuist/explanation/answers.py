"""Reads and formats the values that a person gives for one query or case."""

from collections.abc import Mapping
from typing import Any

from casuist.diagnostics import CasuistError, Problem
from casuist.explanation.advice import Fact, facts_line
from casuist.explanation.explaining import create_fact
from casuist.i18n import _, join_clauses
from casuist.identifiers import NameIndex, suggest_name
from casuist.tables.facts import read_facts
from casuist.tables.records import to_record
from casuist.tables.sources import as_table
from casuist.vocabulary.attributes import ChildTable, Term, Vocabulary
from casuist.vocabulary.columns import Facts


def resolve_answer_names(
    answers: Mapping[str, Any], vocabulary: Vocabulary, *, results: bool = False
) -> dict[str, Any]:
    """Return `answers` under the vocabulary's names. An unknown name is an error."""
    answers = to_record(answers)
    terms: dict[str, Term] = {**vocabulary.attributes, **vocabulary.tables}
    terms |= vocabulary.results if results else {}
    if answers.keys() <= terms.keys():
        return dict(answers)
    names = NameIndex((term, term.spellings) for term in terms.values())
    resolved: dict[str, Any] = {}
    problems = []
    for typed, value in answers.items():
        term = terms.get(typed) or names.get(typed)
        if term is None and vocabulary.names.get(typed):
            problems.append(Problem(_("{name} is decided, so it cannot be given", name=typed)))
        elif term is None:
            hint = suggest_name(typed, names.spellings, terms)
            problems.append(Problem(_("there is no attribute {name}", name=typed), hint=hint))
        elif term.name in resolved:
            problems.append(Problem(_("{key} is given twice", key=term.name)))
        else:
            resolved[term.name] = value
    if problems:
        raise CasuistError(*problems)
    return resolved


def read_answers(
    answers: Mapping[str, Any], vocabulary: Vocabulary, *, results: bool = False
) -> tuple[list[str], Facts]:
    """Return the answered names and their facts. An unreadable value is an error."""
    resolved = resolve_answer_names(answers, vocabulary, results=results)
    reading = read_facts(as_table([resolved]), vocabulary, results=results, strict_columns=False)
    if errors := reading.faults:
        problems = (Problem(f"{e.attribute.title}: {e.message}", hint=e.hint) for e in errors)
        raise CasuistError(*problems)
    return list(resolved), reading.facts


def list_known_facts(facts: Facts, vocabulary: Vocabulary) -> tuple[Fact, ...]:
    """Return the known values of a single row, in the vocabulary's order."""
    values = [
        create_fact(attribute, column.at(0))
        for name, attribute in vocabulary.attributes.items()
        if (column := facts.columns.get(name)) and column.is_complete
    ]
    values += [
        _create_table_fact(table, rows.facts)
        for name, table in vocabulary.tables.items()
        if (rows := facts.get_children(name)).known[0]
    ]
    return tuple(values)


def _create_table_fact(table: ChildTable, facts: Facts) -> Fact:
    vocabulary = Vocabulary(attributes=table.attributes)
    rows = [
        list_known_facts(facts.take(slice(row, row + 1)), vocabulary) for row in range(facts.size)
    ]
    text = join_clauses(map(facts_line, rows))
    records = [{each.name: each.value for each in row} for row in rows]
    return Fact(table.name, table.title, records, text or _("none"))
