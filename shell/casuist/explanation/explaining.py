"""Builds the `Advice` and its explanation for one row of a cycle result."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any

import numpy as np

from casuist.case_base.retriever import CaseRetriever
from casuist.decision_cycle.cycle import CycleResult
from casuist.decision_cycle.guards import GuardedCandidates
from casuist.decision_cycle.result import DecisionResult
from casuist.explanation.advice import (
    Advice,
    Alert,
    Candidate,
    Citation,
    Comparison,
    Explanation,
    Fact,
    Match,
    MissingInput,
    Row,
    Setting,
)
from casuist.explanation.brief import create_brief
from casuist.explanation.case_titles import get_case_title
from casuist.explanation.columns import DECIMAL_PLACES, OUTPUT_COLUMNS, round_score
from casuist.explanation.decisive_facts import (
    find_decisive_facts,
    select_key_facts,
)
from casuist.explanation.fact_wording import describe_value
from casuist.explanation.messages import format_message, format_sentences
from casuist.explanation.needs import find_too_broad, format_need
from casuist.explanation.scores import explain_adjustment, list_scored_outcomes
from casuist.explanation.set_decisions import merge_explanations
from casuist.i18n import _, select_language
from casuist.retrieval.matches import Matches
from casuist.rules.formatting import format_expression
from casuist.rules.interpreter.context import EvaluationContext
from casuist.rules.interpreter.table_rows import TableRows
from casuist.rules.model import (
    ALWAYS,
    CONDITIONS,
    Compare,
    DecisionTable,
    Let,
    Name,
    Rule,
    get_rule_reads,
)
from casuist.vocabulary.attributes import Attribute
from casuist.vocabulary.columns import Facts
from casuist.vocabulary.display import format_source, format_value, to_json_value

_MAX_MATCHES = 10
_MAX_CANDIDATES = 30
_MAX_ROWS = 50
_MAX_RULE_FACTS = 8
_MAX_SHARED_WORDS = 8


def create_advice(cycle_result: CycleResult, row: int = 0) -> Advice:
    first, *others = (
        _explain_decision(result, cycle_result, row) for result in cycle_result.decisions.values()
    )
    context = cycle_result.context
    values = {
        name: to_json_value(context.attributes[name], context.get_column(name).at(row))
        for name in sorted(context.rule_index.derivable & context.attributes.keys())
    }
    for table in context.rule_set.tables:
        _group_table_outputs(values, table, context, row)
    derived_tables = {name.partition(".")[0] for name in context.rule_index.derivable}
    for name in sorted(derived_tables & context.vocabulary.tables.keys()):
        values[name] = _list_table_records(context, name, row)
    if cycle_result.valid[row] and (
        limit_faults := cycle_result.primary.context.limit_faults.get_row_keys(row)
    ):
        # Only a value that no decision reads can have exceeded a limit.
        explanation = replace(first.explanation, notes=(*first.explanation.notes, *limit_faults))
        first = replace(first, explanation=explanation)
    return replace(first, values=values, others=tuple(others))


def _group_table_outputs(
    values: dict[str, Any], table: DecisionTable, context: EvaluationContext, row: int
) -> None:
    """Outputs named `TABLE.part` become one record, or a list of records, under `TABLE`."""
    prefix = f"{table.name}."
    if table.hit == "unique":
        values.pop(f"{prefix}row", None)
    names = [name for name in table.outputs if name.startswith(prefix) and name in values]
    if not names or table.name in values:
        return
    parts = {name.removeprefix(prefix): values.pop(name) for name in names}
    is_disputed = any(c.mask[row] for name in names for c in context.get_derivation(name).conflicts)
    result: Any = None if is_disputed or all(part is None for part in parts.values()) else parts
    if result and table.hit in ("collect", "rule order", "output order") and not table.aggregation:
        is_known = None not in parts.values()
        records = zip_longest(*parts.values()) if is_known else ()
        result = [dict(zip(parts, each, strict=True)) for each in records] if is_known else None
    values[table.name] = result


def _list_table_records(
    context: EvaluationContext, name: str, row: int
) -> list[dict[str, Any]] | None:
    """Return a child table's records, with the rows and columns that rules added."""
    table, cells = context.get_table(name), context.get_row_context(name)
    rows = table.get_rows(np.array([row]))[1]
    if not len(rows) and table.known is not None and not table.known[row]:
        return None
    columns = {key: each for key, each in cells.attributes.items() if key.startswith(f"{name}.")}
    return [
        {
            key.partition(".")[2]: to_json_value(a, cells.get_column(key).at(cell))
            for key, a in columns.items()
        }
        for cell in rows[table.is_certain[rows]].tolist()
    ]


def create_fact(attribute: Attribute, value: Any) -> Fact:
    return Fact(
        attribute.name,
        attribute.title,
        to_json_value(attribute, value),
        format_value(attribute, value),
    )


def create_context_fact(context: EvaluationContext, name: str, row: int) -> Fact:
    """Return the value of `name` in `row`. Its text says whether it is assumed."""
    derivation = context.get_derivation(name)
    fact = create_fact(context.attributes[name], derivation.column.at(row))
    if derivation.is_assumed is None or not derivation.is_assumed[row]:
        return fact
    return replace(fact, text=_("{value} (assumed)", value=fact.text))


def cite_rule(rule: Rule, context: EvaluationContext, row: int) -> Citation:
    """Return `rule` with the facts that it reads in `row`."""
    context = context.get_rule_context(rule)
    attributes, always = context.attributes, rule.condition == ALWAYS
    # A rule without a condition is explained by its formulas.
    lets = [action for action in rule.actions if always and isinstance(action, Let)]
    written = [] if lets and _is_table_rule(rule, context) else lets
    reads = rule.condition.names.union(*(let.value.names for let in written))
    reads |= context.rule_index.find_precedent_reads(get_rule_reads(rule))
    names = dict.fromkeys([*(let.name for let in lets), *sorted(reads)])
    return Citation(
        name=rule.name,
        title=select_language(str(rule.title)),
        source=format_source(rule.source, False),
        unverified=rule.unverified,
        place=str(replace(rule.place, column=0)),
        condition="" if always else format_expression(rule.condition, context.terms),
        facts=tuple(create_context_fact(context, n, row) for n in names if n in attributes),
        formulas=tuple(_format_formula(let, context) for let in written),
        decisive_facts=_describe_rule_facts(rule, context, row),
    )


def _describe_rule_facts(rule: Rule, context: EvaluationContext, row: int) -> tuple[str, ...]:
    """Return the facts that made `rule` apply, and then the values that it derived."""
    lets = [action for action in rule.actions if isinstance(action, Let) and not rule.each]
    formulas = [let.value for let in lets]
    facts = find_decisive_facts(
        context, row, [] if rule.each else [rule.condition], formulas, expand_rules=False
    )
    texts = [fact.text for fact in select_key_facts(facts, _MAX_RULE_FACTS)]
    for let in lets:
        fact = create_context_fact(context, let.name, row)
        if fact.value is not None and not let.name.endswith(".row"):
            statement = describe_value(context.attributes[let.name], fact.title, fact.text)
            if isinstance(fact.value, bool):
                statement = (
                    _("{a} is yes", a=fact.title) if fact.value else _("{a} is no", a=fact.title)
                )
            texts.append(_("so {fact}", fact=statement) if facts else statement)
    return tuple(texts)


def _cite_guard(rule: Rule, context: EvaluationContext, row: int) -> Citation:
    facts = find_decisive_facts(context.get_rule_context(rule), row, [rule.condition])
    # The vetoed outcome is shown beside the fact.
    others = (fact for fact in facts if fact.subject not in context.vocabulary.decisions)
    key_fact = "".join(fact.text for fact in select_key_facts(others, 1))
    return replace(cite_rule(rule, context, row), key_fact=key_fact)


def _is_table_rule(rule: Rule, context: EvaluationContext) -> bool:
    """Return whether `rule` was generated from a decision table and not written by the expert."""
    return any(f"{rule.name}.".startswith(f"{table.name}.") for table in context.rule_set.tables)


def _format_formula(let: Let, context: EvaluationContext) -> str:
    if not isinstance(let.value, CONDITIONS):
        return format_expression(Compare("=", Name(let.name), let.value), context.terms)
    name, condition = (
        format_expression(each, context.terms) for each in (Name(let.name), let.value)
    )
    return _("{name}: yes if {condition}", name=name, condition=condition)


def compare_cases(
    retriever: CaseRetriever,
    query: Facts,
    matches: Matches,
    limit: int = _MAX_MATCHES,
    key_attributes: Sequence[Attribute] = (),
) -> tuple[Match, ...]:
    """Return the `matches` of one query, each compared with it attribute by attribute."""
    indices = matches.cases[:limit]
    if not len(indices):
        return ()
    cases, decision = retriever.cases, retriever.decision
    scores = retriever.index.scores(query, np.zeros(len(indices), np.intp), indices)
    criteria = [each for each in retriever.similarity.criteria if each.weight]
    criteria.sort(key=lambda criterion: -criterion.weight)
    total = sum(criterion.weight for criterion in criteria)
    asked = [format_value(c.attribute, query.column(c.attribute).at(0)) for c in criteria]
    return tuple(
        Match(
            case=cases.ids[case],
            title=get_case_title(cases, case, key_attributes),
            similarity=round_score(matches.similarity[rank]) or 0.0,
            outcome=create_fact(decision.outcome, retriever.outcomes.at(case)),
            parameters=tuple(
                create_fact(each, cases.facts.column(each).at(case))
                for each in decision.parameters.values()
            ),
            mark=cases.get_mark(case),
            note=select_language(cases.get_note(case)),
            attributes=tuple(
                Comparison(
                    name=criterion.attribute.name,
                    title=criterion.attribute.title,
                    asked=text,
                    stored=format_value(
                        criterion.attribute, retriever.facts.column(criterion.attribute).at(case)
                    ),
                    similarity=round_score(scores[criterion.attribute.name][rank]),
                    weight=round(criterion.weight / total, DECIMAL_PLACES),
                    shared_words=_list_shared_words(retriever, criterion.attribute, query, case),
                )
                for criterion, text in zip(criteria, asked, strict=True)
            ),
        )
        for rank, case in enumerate(indices.tolist())
    )


def _list_shared_words(
    retriever: CaseRetriever, attribute: Attribute, query: Facts, case: int
) -> tuple[str, ...]:
    text_index = retriever.index.get_text_index(attribute.name)
    texts = query.column(attribute).at(0), retriever.facts.column(attribute).at(case)
    if text_index is None or None in texts:
        return ()
    return tuple(text_index.find_shared_words(*texts)[:_MAX_SHARED_WORDS])


def _explain_decision(result: DecisionResult, cycle_result: CycleResult, row: int) -> Advice:
    decision, explanation = result.rules.decision, _create_explanation(result, cycle_result, row)
    if decision.members:
        parts = [_create_explanation(part, cycle_result, row) for part in result.scalar_results]
        explanation = merge_explanations(explanation, parts, result, row, create_fact)
    advice = Advice(
        **{name: create(result).get_value(row) for name, create in OUTPUT_COLUMNS.items()},
        outcome=create_fact(decision.outcome, result.outcome.at(row)),
        parameters=tuple(
            create_fact(each, result.parameters[name].at(row))
            for name, each in decision.parameters.items()
        ),
        explanation=explanation,
    )
    names = tuple(name for name, mask in result.missing_prerequisites.items() if mask[row])
    if not names:
        return advice
    needs = tuple(_create_missing_input(result, row, name) for name in names)
    return replace(advice, skipped=True, needs=names, explanation=replace(explanation, needs=needs))


def _create_explanation(result: DecisionResult, cycle_result: CycleResult, row: int) -> Explanation:
    vote, context, is_valid = result.vote, cycle_result.context, cycle_result.valid[row]
    query = vote.queries.take(slice(row, row + 1))
    matches = vote.retriever.find_matches(query) if is_valid else Matches.create_empty(1)
    candidates = _list_candidates(result, row) if is_valid else []
    vetoed = [candidate for candidate in candidates if candidate.vetoed_by]
    # A guard is shown with the candidate that it vetoed, not with the advice that was given.
    cited = {rule.name: rule for candidate in reversed(vetoed) for rule in candidate.vetoed_by}
    cited |= _cite_adjustments(result, row)
    messages = result.justification.messages.get_row_keys(row)
    interval = None
    if vote.estimate and (result.by_vote & ~result.selection.find_adjusted_outcomes())[row]:
        outcome, estimate = result.rules.decision.outcome, vote.estimate
        interval = (
            to_json_value(outcome, float(estimate.low[row])),
            to_json_value(outcome, float(estimate.high[row])),
        )
    explanation = Explanation(
        matches=compare_cases(
            vote.retriever,
            query,
            _keep_precedent(matches, result.precedent[row]),
            key_attributes=result.rules.key_attributes,
        ),
        voters=len(matches.cases),
        compared=round(float(vote.known_share[row]), DECIMAL_PLACES),
        candidates=tuple(each for each in candidates if not each.vetoed_by)[:_MAX_CANDIDATES],
        vetoed=tuple(vetoed[:_MAX_CANDIDATES]),
        rules=tuple(
            cited.get(rule.name) or cite_rule(rule, context, row)
            for rule in result.justification.rules.get_row_keys(row)
        ),
        settings=tuple(
            _create_setting(rule, context, row)
            for rule in result.justification.settings.get_row_keys(row)
        ),
        rows=tuple(
            _create_row(*used)
            for used in result.justification.table_rows.get_used_rows(row)[:_MAX_ROWS]
        ),
        needs=tuple(
            _create_missing_input(result, row, name) for name in result.needs.get_row_keys(row)
        ),
        alerts=list_alerts(result, context, row),
        notes=tuple(
            format_sentences(
                (message for message in messages if not message.is_alert), by_title=True
            )
        ),
        interval=interval,
        nearest_decides=vote.retriever.voting.nearest_decides,
        is_numeric=vote.estimate is not None,
        scores=list_scored_outcomes(vote, row) if is_valid else (),
        adjustment=None if result.by_confirmation[row] else explain_adjustment(vote, row, matches),
    )
    return replace(explanation, brief=create_brief(result, row, explanation))


def list_alerts(result: DecisionResult, context: EvaluationContext, row: int) -> tuple[Alert, ...]:
    """Return the warnings and requirements of `result` in `row`, cited in the final `context`."""
    texts_and_rules = dict.fromkeys(
        (text, message.alert_rule)
        for message in result.justification.messages.get_row_keys(row)
        if message.is_alert and (text := format_message(message, by_title=True))
    )
    return tuple(_create_alert(text, rule, context, row) for text, rule in texts_and_rules)


def _keep_precedent(matches: Matches, precedent: int) -> Matches:
    """Return `matches` without those that would push the `precedent` out of the explanation."""
    ranks = np.flatnonzero(matches.cases == precedent)
    if not len(ranks) or ranks[0] < _MAX_MATCHES:
        return matches
    kept = np.append(np.arange(_MAX_MATCHES - 1), ranks[0])
    return Matches(np.array([0, len(kept)]), matches.cases[kept], matches.similarity[kept])


def _cite_adjustments(result: DecisionResult, row: int) -> dict[str, Citation]:
    """Return citations of the `adjust` rules, with the parameters before the adjustment."""
    selection = result.selection
    indices = np.arange(sum(len(each.candidates) for each in selection.rounds))
    return {
        adjustment.rule.name: cite_rule(adjustment.rule, guarded.adapted.proposal_context, index)
        for guarded, chosen in selection.split_by_round(indices == selection.selected[row])
        for index in np.flatnonzero(chosen).tolist()
        for adjustment in guarded.adapted.adjustments
        if adjustment.changed[index]
    }


def _create_setting(rule: Rule, context: EvaluationContext, row: int) -> Setting:
    name = next(action.name for action in rule.actions if isinstance(action, Let))
    value = create_fact(context.attributes[name], context.get_column(name).at(row))
    return Setting(value, format_source(rule.source, False), rule.unverified)


def _create_row(rows: TableRows, row: int) -> Row:
    table = rows.table
    facts = (
        create_fact(each, rows.get_column(name).at(row)) for name, each in table.attributes.items()
    )
    if rows.owners is None:  # A shared table cites its sources, which may be in both languages.
        facts = (
            replace(fact, text=format_source(fact.text, False)) if fact.name == "source" else fact
            for fact in facts
        )
    return Row(table.name, table.title, tuple(facts))


def _list_candidates(result: DecisionResult, row: int) -> list[Candidate]:
    selection = result.selection
    in_row = selection.concatenate_rounds(lambda each: each.candidates.rows) == row
    in_row &= ~selection.concatenate_rounds(lambda each: each.superseded)
    in_row[: len(selection.competing)] &= selection.competing
    is_chosen = np.arange(len(in_row)) == result.selected[row]
    candidates = [
        _create_candidate(guarded, index, chosen=bool(chosen[index]))
        for (guarded, in_round), (_same, chosen) in zip(
            selection.split_by_round(in_row), selection.split_by_round(is_chosen), strict=True
        )
        for index in np.flatnonzero(in_round).tolist()
        if chosen[index] or np.count_nonzero(in_round[:index]) < _MAX_CANDIDATES
    ]
    return sorted(candidates, key=lambda candidate: (not candidate.chosen, -candidate.share))


def _create_candidate(guarded: GuardedCandidates, index: int, *, chosen: bool) -> Candidate:
    candidates, decision = guarded.candidates, guarded.rules.decision
    values = {name: column.at(index) for name, column in candidates.parameters.items()}
    outcome = values.get(decision.name, candidates.outcomes[candidates.outcome_indices[index]].name)
    vetoing = dict.fromkeys(guard.rule for guard in guarded.guards if guard.vetoes[index])
    return Candidate(
        outcome=create_fact(decision.outcome, outcome),
        parameters=tuple(
            create_fact(each, values[name]) for name, each in decision.parameters.items()
        ),
        share=round(float(candidates.share[index]), DECIMAL_PLACES),
        recommended=bool(candidates.recommended[index]),
        chosen=chosen,
        vetoed_by=tuple(_cite_guard(rule, guarded.context, index) for rule in vetoing),
    )


def _create_alert(text: str, rule: Rule | None, context: EvaluationContext, row: int) -> Alert:
    if rule is None:
        return Alert(text, urgent=False, rule=None)
    return Alert(text, rule.urgent, cite_rule(rule, context, row))


def _create_missing_input(result: DecisionResult, row: int, name: str) -> MissingInput:
    attribute, is_too_broad = result.context.attributes.get(name), find_too_broad(result, name)[row]
    question = str(attribute.question) if attribute and not is_too_broad else ""
    return MissingInput(name, format_need(result, name, bool(is_too_broad)), question)
