"""Rules that can never apply."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from casuist.authoring.checking.encoder import TermEncoder
from casuist.authoring.checking.findings import Finding
from casuist.authoring.checking.solver import Solver, StepLimitError
from casuist.diagnostics import Problem
from casuist.i18n import _
from casuist.identifiers import listing
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.rules.model import DecisionTable, Expression, Rule, RuleSet
from casuist.vocabulary.attributes import Kind


def group_rules(rule_set: RuleSet) -> dict[str, list[Rule]]:
    """Return the rules that the expert wrote, each with the rules that it was expanded into."""
    groups: dict[object, list[Rule]] = defaultdict(list)
    rows = {row.name for table in rule_set.tables for row in table.rows}
    for rule in rule_set.rules:
        if not rule.shorthand and not rule.setting:
            groups[rule.place, rule.name in rows and rule.name].append(rule)
    return {rules[0].name: rules for rules in groups.values()}


def find_dead_rules(
    knowledge: KnowledgeBase,
    encoder: TermEncoder,
    solver: Solver,
    tables: Mapping[str, DecisionTable],
) -> Iterator[Finding]:
    rows = {row.name: row.condition for table in knowledge.rules.tables for row in table.rows}
    rules = {name: group[0] for name, group in group_rules(knowledge.rule_set).items()}
    # The rows of a list or aggregate table have no rules of their own.
    rules |= {
        row.name: Rule(name=row.name, place=row.place, actions=(), condition=row.condition)
        for table in knowledge.rules.tables
        for row in table.rows
        if row.name not in rules
    }
    unexamined: list[Rule] = []
    for name, rule in rules.items():
        if name in tables and name not in rows:  # An unreachable default is harmless.
            continue
        try:
            if not solver.find_solutions([encoder.encode_rule(rule)]):
                parts = [tables[name].condition, rows[name]] if name in rows else [rule.condition]
                yield _explain_dead_rule(knowledge, encoder, solver, rule, parts)
        except StepLimitError:
            unexamined.append(rule)
    if unexamined:
        names = [rule.name for rule in unexamined]
        text = _(
            "it was too complex to tell whether these can apply: {names}", names=listing(names)
        )
        yield Finding("too complex", Problem(text, unexamined[0].place, "", "note"), tuple(names))


def _explain_dead_rule(
    knowledge: KnowledgeBase,
    encoder: TermEncoder,
    solver: Solver,
    rule: Rule,
    parts: Sequence[Expression],
) -> Finding:
    name, location = rule.name, rule.place
    condition = encoder.encode_when(rule).true
    if not solver.find_solutions([encoder.encode(part).true for part in parts]):
        return Finding("dead", _explain_unsat(knowledge, encoder, rule), (name,))
    if not solver.find_solutions([condition]):
        text = _("{rule} is never used: the rows that come before it cover it", rule=name)
        hint = _("move it up, or remove it")
        return Finding("overridden", Problem(text, location, hint, "warning"), (name,))
    overriders = [
        other.name
        for other in encoder.rule_index.overriders.get(rule, ())
        if solver.find_solutions([condition, encoder.encode_when(other).true])
    ]
    if not overriders:
        text = _("{rule} can never apply: its exception holds whenever it does", rule=name)
        return Finding("dead", Problem(text, location), (name,))
    text = _("{rule} is always overridden by {names}", rule=name, names=listing(overriders))
    hint = _("if that is not meant, narrow the condition of the rule that overrides it")
    return Finding("overridden", Problem(text, location, hint, "warning"), (name, *overriders))


def _explain_unsat(knowledge: KnowledgeBase, encoder: TermEncoder, rule: Rule) -> Problem:
    """Report an unsatisfiable condition; not as an error if a setting or case could fix it."""
    index, reached = encoder.rule_index, encoder.rule_index.get_closure(rule.condition.names)
    changeable = [
        name
        for name in sorted(reached)
        if name in knowledge.vocabulary.decisions
        or (name in index.lets and name in encoder.attributes and not index.get_inputs(name))
    ]
    text = _("{rule} can never apply: no valid input meets its condition", rule=rule.name)
    if switches := [name for name in changeable if encoder.attributes[name].kind is Kind.YES_NO]:
        text = _("{rule} is switched off by {names}", rule=rule.name, names=listing(switches))
        return Problem(text, rule.place, severity="note")
    if changeable:
        hint = _("that may be because of: {names}", names=listing(changeable))
        return Problem(text, rule.place, hint, "warning")
    hint = _("check for `and` where `or` was meant, and check the ranges and lists in domain.yaml")
    return Problem(text, rule.place, hint)
