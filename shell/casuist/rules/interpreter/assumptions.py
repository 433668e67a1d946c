"""Fills the blanks of an attribute that declares `assume`."""

from dataclasses import dataclass, field, replace

from casuist.i18n import _
from casuist.rules.interpreter.derivation import Derivation
from casuist.vocabulary.attributes import Attribute
from casuist.vocabulary.columns import Column, has_any
from casuist.vocabulary.display import format_value


@dataclass(frozen=True)
class Assumption:
    """The caveat that the attribute `name` took its assumed value."""

    name: str
    attribute: Attribute = field(compare=False)

    def __str__(self) -> str:
        value = format_value(self.attribute, self.attribute.assumed_value)
        return _("assumed {attribute} = {value}", attribute=self.attribute.title, value=value)


def apply_assumption(attribute: Attribute, derivation: Derivation) -> Derivation:
    """Return `derivation` with the assumed value where it is unknown and no rules conflict."""
    column = derivation.column
    is_assumed = ~column.known
    for conflict in derivation.conflicts:
        is_assumed &= ~conflict.mask
    if not has_any(is_assumed):
        return derivation
    assumed = Column.of(attribute, [attribute.assumed_value]).repeat(len(column))
    return replace(derivation, column=column.where(~is_assumed, assumed), is_assumed=is_assumed)
