"""What ties stored answers to a record: its identity, its period and what its row held."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.retention.serialization import Record
from casuist.rules.interpreter.context import EvaluationContext
from casuist.vocabulary.columns import Facts, Floats

ORIGIN_KEY = "origin"
"""The key of a `RowOrigin` in the body of an event."""


@dataclass(frozen=True)
class RowOrigin:
    """Its fields are a stored format. Without `key` and `cells`, the answers hold the key."""

    period: float | None = None
    """The record's date or year, as a column holds it."""
    key: Record = field(default_factory=dict)
    """The parts of the record key, if they identify the row."""
    cells: dict[str, str | None] = field(default_factory=dict)
    """Otherwise the normalized cells that identify it, by folded header."""
    seen: Record = field(default_factory=dict)
    """The values of the row's cells. An answer replaces only a blank cell or one of these."""
    copied: Record = field(default_factory=dict)
    """The values that came from cells or constants, and so are not answers."""
    invalid: dict[str, str] = field(default_factory=dict)
    """The texts of the row's unreadable cells, by attribute."""
    case: str | None = None
    """The case that had settled the record, which a new confirmation revises."""

    @classmethod
    def from_body(cls, body: Mapping[str, Any]) -> "RowOrigin":
        return cls(**body.get(ORIGIN_KEY, {}))

    @property
    def is_row(self) -> bool:
        """Whether the answers were given for a row of a table."""
        return bool(self.key or self.cells)

    def to_body(self) -> dict[str, Any]:
        return {ORIGIN_KEY: asdict(self)}


def derive_periods(knowledge: KnowledgeBase, facts: Facts) -> Floats:
    """Return each row's record date, given or derived by rules, or NaN."""
    if (record := knowledge.file.record) is None:
        return np.full(facts.size, np.nan)
    context = EvaluationContext(knowledge.vocabulary, knowledge.rule_set, facts)
    return np.array(context.get_column(record.date).data)
