"""The nearest cases of one query, with their values."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from casuist.case_base.cases import add_case_columns
from casuist.diagnostics import Problem, create_error
from casuist.domain.facade import Domain
from casuist.explanation.advice import Fact
from casuist.explanation.answers import list_known_facts, read_answers
from casuist.i18n import _
from casuist.identifiers import listing, suggest_name
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.rules.interpreter.rule_set_index import RuleSetIndex
from casuist.vocabulary.attributes import Kind, Term
from casuist.vocabulary.columns import Facts


@dataclass(frozen=True)
class RetrievedCase:
    id: str
    similarity: float
    facts: Mapping[str, Fact | None]
    """An entry for each column of the case base, with None for an unknown value."""

    def as_json(self) -> dict[str, Any]:
        values = {name: fact and fact.value for name, fact in self.facts.items()}
        return {"case": self.id, "similarity": self.similarity, "values": values}


@dataclass(frozen=True)
class RetrievalResult:
    cases: Sequence[RetrievedCase]
    """The most similar first."""
    columns: Sequence[Term]
    """The columns of the case base, with the outcomes and the queried attributes first."""
    notices: Sequence[Problem]


def retrieve_cases(
    domain: Domain, answers: Mapping[str, Any], k: int, where: Sequence[str] | None
) -> RetrievalResult:
    """Run `Domain.retrieve` for one query, in which an unknown name or a bad value is an error."""
    knowledge, cases = domain.knowledge, domain.knowledge.cases
    queried_names, query = read_answers(answers, domain.vocabulary)
    if not (known_names := [fact.name for fact in list_known_facts(query, domain.vocabulary)]):
        hint = _("choose from: {names}", names=listing(domain.vocabulary.attributes, 40))
        raise create_error(_("give at least one NAME=VALUE to compare the cases with"), hint=hint)
    ranking = domain.retrieve([domain.resolve_names(answers)], k, where=where)

    vocabulary = add_case_columns(domain.vocabulary)
    vocabulary = replace(vocabulary, attributes={**vocabulary.results, **vocabulary.attributes})
    terms: dict[str, Term] = {**vocabulary.attributes, **vocabulary.tables}
    stored_names = {*cases.facts.columns, *cases.facts.children}
    names = [name for name in terms if name in stored_names]
    retrieved = []
    for case_id, similarity in ranking.select("case", "similarity").iter_rows():
        row = cases.facts.take(np.array([cases.find_index(case_id)]))
        facts = {fact.name: fact for fact in list_known_facts(row, vocabulary)}
        retrieved.append(RetrievedCase(case_id, similarity, {n: facts.get(n) for n in names}))
    names.sort(key=lambda name: (name not in vocabulary.decisions, name not in queried_names))
    notices = list(_check_query(knowledge, query, known_names))
    return RetrievalResult(retrieved, [terms[name] for name in names], notices)


def _check_query(knowledge: KnowledgeBase, query: Facts, names: Sequence[str]) -> Iterator[Problem]:
    """Yield a warning for each value in `names` that is not compared or that no case has."""
    search = knowledge.get_case_search()
    if not search.has_cases:
        yield Problem(_("the domain has no cases to compare"), severity="warning")
        return
    weighted = [c.attribute for c in search.similarity.criteria if c.weight]
    compared = frozenset(a.name for a in (*weighted, *search.similarity.sub_library))
    inputs = compared | RuleSetIndex.from_rule_set(knowledge.rule_set).get_closure(compared)
    if unused_names := [name for name in names if name not in inputs]:
        message = _("these are not compared: {names}", names=listing(unused_names))
        yield Problem(message, hint=_("to filter by one, use --where"), severity="warning")
    outliers = search.index.far_out(query)
    for attribute in (a for a in weighted if a.name in names):
        name, value = attribute.name, query.column(attribute).at(0)
        if name in outliers and outliers[name][0]:
            message = _("{name} is far outside the range of the cases", name=name)
            yield Problem(message, severity="warning")
        elif attribute.kind is Kind.CATEGORY and value not in attribute.by_name:
            levels = search.facts.column(attribute).levels or ()
            if value not in levels:
                message = _("no case has {name} = {value}", name=name, value=value)
                yield Problem(message, None, suggest_name(value, levels, levels), "warning")
