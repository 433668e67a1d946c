"""Checks rules over rows: forward chaining terminates, and overrides apply to the same rows."""

from collections.abc import Iterator, Sequence

from casuist.diagnostics import Place, Problem
from casuist.i18n import _
from casuist.rules import model
from casuist.rules.interpreter.rule_set_index import RuleSetIndex
from casuist.rules.model import Rule, RuleSet


def find_table_reads(rules: Sequence[Rule]) -> dict[str, tuple[set[str], Place]]:
    """Return, for each table that rules add to, the names that must be computed before it.

    Tables that feed each other through `for` reach a fixpoint together, which is not a cycle.
    Reading one of them in any other way, such as through `none`, is a cycle.
    """
    if not any(rule.each for rule in rules):
        return {}
    index = _build_index(rules)
    result = {}
    for table, adds in index.adds.items():
        reads: set[str] = set()
        component = index.get_cycle(table)
        for rule, add in (pair for item in component for pair in index.adds[item]):
            related_rules = (rule, *index.overriders.get(rule, ()))
            tests = (test for r in related_rules for test in (r.condition, r.unless))
            reads.update(
                *(part.names for part in (*tests, *(value for _name, value in add.values)))
            )
            reads.update(item.table for item in rule.each if item.table not in component)
        result[table] = reads, adds[0][0].place
    return result


def check_chains(rules: Sequence[Rule]) -> Iterator[Problem]:
    if not any(rule.each for rule in rules):
        return
    index = _build_index(rules)
    for table, adds in index.adds.items():
        cycle = index.get_cycle(table)
        for rule, add in adds:
            growing = {model.get_variable_key(e.variable) for e in rule.each if e.table in cycle}
            values = (value for _name, value in add.values if not isinstance(value, model.Field))
            if any(value.names & growing for value in values):
                message = _("this could add new rows to {table} without end", table=table)
                yield Problem(message, rule.place, _("in a chain, copy columns as they are"))
    for rule, overriders in index.overriders.items():
        for overrider in overriders:
            if overrider.each and (_get_row_table(overrider) or "") != _get_row_table(rule):
                message = _("{name} is not about the same rows", name=rule.name)
                hint = _("use exists(…) in place of `for`, or put the exception after `unless`")
                yield Problem(message, overrider.place, hint)


def _get_row_table(rule: Rule) -> str | None:
    adds = any(isinstance(action, model.Add) for action in rule.actions)
    return rule.each[0].table if rule.each and not adds else None


def _build_index(rules: Sequence[Rule]) -> RuleSetIndex:
    return RuleSetIndex(RuleSet(tuple(rules)))
