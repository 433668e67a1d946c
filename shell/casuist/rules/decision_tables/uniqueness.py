"""The hit policy `unique`: two rows that hold at once are a conflict."""

from dataclasses import replace
from functools import partial

import numpy as np

from casuist.i18n import Label, _
from casuist.rules import model
from casuist.rules.decision_tables.table_nodes import get_true_rows
from casuist.rules.model import Call, Constant, DecisionTable, Let, Name, Rule
from casuist.vocabulary.attributes import NO, YES, Attribute, Kind
from casuist.vocabulary.columns import Column


def enforce_unique(table: DecisionTable, rules: dict[str, Rule]) -> Attribute:
    """Change `rules` so that two matching rows conflict, even if their outputs agree.

    Each row assigns its number to the returned attribute, and all outputs require it to be known.
    """
    marker = Name(get_marker_name(table))
    for number, row in enumerate(table.rows, 1):
        actions = [
            Let(a.name, Call("only_row", (a.value, marker), _mask_conflicts))
            if isinstance(a, Let)
            else a
            for a in row.actions
        ]
        if row.name in rules:
            numbered = Let(marker.name, Constant(float(number)))
            rules[row.name] = replace(rules[row.name], actions=(*actions, numbered))
    if guard := _build_guard(table, marker):
        rules[guard.name] = guard
        rows = {row.name for row in table.rows}
        for rule in [rule for rule in rules.values() if rows.issubset(rule.overrides)]:
            rules[rule.name] = replace(rule, overrides=(*rule.overrides, guard.name))
    return Attribute(name=marker.name, kind=Kind.NUMBER, asked=False)


def get_marker_name(table: DecisionTable) -> str:
    """Return the name of the derived value that holds the number of the matching row."""
    return f"{table.name}.row"


def get_guard_name(table: DecisionTable) -> str:
    """Return the name of the rule that reports a violation of `unique`."""
    return f"{table.name}.unique"


def _build_guard(table: DecisionTable, marker: Name) -> Rule | None:
    """Return a rule that detects a violation, for advice and warnings, which have no value."""
    actions = [action for row in table.rows for action in row.actions]
    several = Call("several_rows", tuple(row.condition for row in table.rows), _match_several)
    rule = partial(Rule, name=get_guard_name(table), place=table.place, shorthand=True)
    if decisions := sorted({item.decision for item in actions if hasattr(item, "decision")}):
        # This guard changes from false to unknown on a conflict.
        conflict = model.Compare("<", marker, Constant(0.0))
        condition = model.And((table.condition, several, conflict))
        return rule(actions=tuple(map(model.Forbid, decisions)), condition=condition, critical=True)
    if not any(isinstance(action, model.Warn) for action in actions):
        return None
    text = _("more than one row of {table} holds, though only one may", table=table.name)
    return rule(actions=(model.Warn(Label(text)),), condition=model.And((table.condition, several)))


def _mask_conflicts(result: Column, row: Column) -> Column:
    return result.set_unknown(~row.known)


def _match_several(*tests: Column) -> Column:
    count = np.zeros(len(tests[0]), np.int32)
    for test in tests:
        count += get_true_rows(test)
    return Column((count > 1).astype(np.int32), (NO.name, YES.name))
