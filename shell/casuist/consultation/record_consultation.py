"""A consultation whose answers reach the later runs on the same record."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from casuist.consultation.consultation import Answers, BaseConsultation, DomainT
from casuist.explanation.answers import read_answers
from casuist.knowledge_base.record_keys import has_key
from casuist.logbook.events import Event
from casuist.retention.row_origin import RowOrigin, derive_periods


class RecordConsultation(BaseConsultation[DomainT]):
    """Stores a `RowOrigin` with its answers, if they are of a row or include a record key."""

    def __init__(
        self,
        domain: DomainT,
        answers: Mapping[str, Any] | None = None,
        *,
        origin: RowOrigin | None = None,
        **options: Any,
    ) -> None:
        super().__init__(domain, answers, **options)
        self._origin = origin or RowOrigin(seen=self.answers)
        self._case = self._origin.case or self._case

    def _save_event(
        self,
        answers: Answers,
        state: str,
        extra_fields: Mapping[str, Any] | None = None,
        note: str = "",
    ) -> Event:
        knowledge, origin = self._store.knowledge, self._origin
        if not origin.is_row:
            facts = read_answers(answers, knowledge.vocabulary)[1]
            if not has_key(knowledge.file.record, knowledge.vocabulary, facts).any():
                return super()._save_event(answers, state, extra_fields, note)
            period = float(derive_periods(knowledge, facts)[0])
            origin = replace(origin, period=None if np.isnan(period) else period)
        fields = {**(extra_fields or {}), **origin.to_body()}
        return super()._save_event(answers, state, fields, note)
