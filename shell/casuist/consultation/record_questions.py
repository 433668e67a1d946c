"""The opening questions, which identify the record that a consultation concerns."""

from collections.abc import Mapping
from typing import Any

from casuist.knowledge_base.knowledge import KnowledgeBase


class RecordQuestions:
    """Asks the record key, then each enclosing unit that the office's real cases give.

    Until there are such cases, only the innermost unit is asked.
    """

    def __init__(self, knowledge: KnowledgeBase) -> None:
        record, cases = knowledge.file.record, knowledge.cases
        self._key, within = (record.key, record.within) if record else ((), ())
        columns = cases.facts.columns
        used = [n for n in within if n in columns and (columns[n].known & ~cases.is_sample).any()]
        self.names = tuple(dict.fromkeys((*self._key, *(used or within[-1:]))))
        self.all_names = tuple(dict.fromkeys((*within, *self._key)))
        """Every attribute that identifies a record, from the outermost unit to the key."""

    def list_unanswered(self, answers: Mapping[str, Any]) -> list[str]:
        """Return the questions that remain; none if the key was answered "don't know"."""
        if any(answers.get(name, "") is None for name in self._key):
            return []
        return [name for name in self.names if name not in answers]
