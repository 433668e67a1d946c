"""Rejects `precedent.NAME` in the values that are needed before any case is retrieved."""

from collections.abc import Iterable

from casuist.diagnostics import create_error
from casuist.i18n import _
from casuist.models.declaration import ModelSpec
from casuist.rules.interpreter.rule_set_index import RuleSetIndex
from casuist.rules.model import RuleSet
from casuist.storage.documents import Document
from casuist.vocabulary.attributes import Attribute


def check_precedent_independence(
    document: Document,
    rule_set: RuleSet,
    compared: Iterable[Attribute],
    models: Iterable[ModelSpec],
) -> None:
    """Raise if one of the `compared` attributes, or an input of `models`, reads a precedent."""
    index = RuleSetIndex.from_rule_set(rule_set)
    for model in models:
        if reads := index.find_precedent_reads(frozenset(item.name for item in model.inputs)):
            message = _(
                "the inputs of {model} depend on {precedent}, which no training case has",
                model=model.name,
                precedent=rule_set.precedent_values[min(reads)].title,
            )
            raise create_error(message, document.locate("models", model.name, "inputs"))
    for attribute in compared:
        if reads := index.find_precedent_reads(frozenset([attribute.name])):
            message = _(
                "cases are compared by {name}, so it cannot depend on {precedent}",
                name=attribute.name,
                precedent=rule_set.precedent_values[min(reads)].title,
            )
            hint = _("give the derived value a new name, or exclude this attribute with weight: 0")
            raise create_error(message, document.locate("attributes", attribute.name), hint)
