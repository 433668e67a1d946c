"""One version of a case, as the public API returns it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from casuist.explanation.advice import Fact
from casuist.i18n import _
from casuist.vocabulary.display import format_repr


@dataclass(frozen=True)
class Case:
    """One version of a case."""

    id: str
    facts: tuple[Fact, ...]
    """The known values, outcomes and parameters first."""
    withdrawn: bool
    action: str
    """Its origin: filed, imported, retained, revised, outcome, withdrawn or settled."""
    author: str
    time: datetime | None
    """None for a case of the domain's files."""
    reason: str

    def __repr__(self) -> str:
        return format_repr(
            self,
            id=self.id,
            action=self.action,
            withdrawn=self.withdrawn or None,
            fact_count=len(self.facts),
        )

    @property
    def values(self) -> dict[str, Any]:
        return {fact.name: fact.value for fact in self.facts}

    @property
    def action_word(self) -> str:
        return {
            "filed": _("in the domain's files"),
            "imported": _("imported"),
            "retained": _("retained"),
            "outcome": _("given its real outcome"),
            "withdrawn": _("withdrawn"),
            "settled": _("settled"),
        }.get(self.action, _("revised"))
