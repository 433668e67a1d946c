"""Names of the form `precedent.NAME`, which read the case that supports a candidate."""

from collections.abc import Iterator
from dataclasses import replace

from casuist.diagnostics import Problem
from casuist.i18n import Label, _
from casuist.identifiers import fold
from casuist.rules import model
from casuist.rules.interpreter.rule_set_index import RuleSetIndex
from casuist.rules.semantic.typed import TypedExpression

_QUALIFIERS = ("precedent", "先例")


def split_qualifier(spelling: str) -> str | None:
    """Return NAME if `spelling` is `precedent.NAME` in either language."""
    qualifier, _dot, name = spelling.partition(".")
    return name if name and fold(qualifier) in _QUALIFIERS else None


def qualify_type(source: TypedExpression) -> TypedExpression:
    """Return the type of `precedent.NAME`, given the type of NAME."""
    name, label = source.attribute.name, source.attribute.label
    attribute = replace(
        source.attribute,
        name=model.PRECEDENT_PREFIX + name,
        label=Label(f"precedent.{label.en or name}", f"先例.{label.zh or label.en or name}"),
        aliases=(),
        asked=False,
        assumed_value=None,
    )
    return replace(source, expression=model.Name(attribute.name), attribute=attribute)


def check_precedent_reads(rule_set: model.RuleSet) -> Iterator[Problem]:
    """Yield a problem for each rule that reads a precedent where there cannot be one."""
    if not rule_set.precedent_values:
        return
    index = RuleSetIndex.from_rule_set(rule_set)
    recursive_names = {
        name
        for name in rule_set.precedent_values
        if (source := name.removeprefix(model.PRECEDENT_PREFIX)) in rule_set.derived
        and index.find_precedent_reads(frozenset([source]))
    }
    for rule in rule_set.rules:
        for action in rule.actions:
            if not isinstance(action, model.Recommend | model.Require):
                continue
            names = frozenset[str]().union(*(value.names for _name, value in action.parameters))
            if isinstance(action, model.Recommend):
                names |= index.get_condition_names(rule)
            if reads := index.find_precedent_reads(names):
                message = _(
                    "a proposal cannot depend on {name}, since only a candidate has a precedent",
                    name=rule_set.precedent_values[min(reads)].title,
                )
                yield Problem(
                    message, rule.place, _("to judge a candidate, use `forbid` or `adjust`")
                )
        for name in sorted(recursive_names & model.get_rule_reads(rule)):
            message = _(
                "{name} cannot be read: {source} depends on a precedent, and a case has none",
                name=rule_set.precedent_values[name].title,
                source=name.removeprefix(model.PRECEDENT_PREFIX),
            )
            yield Problem(message, rule.place)
