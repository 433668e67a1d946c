"""Creates the logbook events that change a domain's cases."""

import io
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import polars as pl

from casuist.case_base.cases import (
    CASE_ID,
    CaseBase,
)
from casuist.case_base.ids import generate_id, is_content_id, recompute_ids
from casuist.diagnostics import create_error
from casuist.i18n import _
from casuist.logbook.events import PendingEvent
from casuist.retention.case_changes import CASE, IMPORT, RETIREMENT, Version
from casuist.retention.projection import CaseProjection
from casuist.retention.serialization import Record
from casuist.vocabulary.attributes import Vocabulary
from casuist.vocabulary.columns import Facts


class CaseEventFactory:
    """Creates events that follow the current versions in `projection`. It records none."""

    def __init__(self, domain_name: str, projection: CaseProjection) -> None:
        self._domain_name, self._projection = domain_name, projection
        self._serializer = projection.serializer

    def create_versions(
        self,
        versions: Sequence[tuple[str, Record]],
        action: str,
        reason: str,
        author: str | None,
        **fields: Any,
    ) -> list[PendingEvent]:
        """Return an event for each pair of a case id and its new values in `versions`."""
        projection, form, events = self._projection, {"form": self._serializer.form}, []
        table_versions = [projection.get_table_versions(case) for case, _values in versions]
        records = iter(self.to_records([version for group in table_versions for version in group]))
        for (case, values), group in zip(versions, table_versions, strict=True):
            replaced = [next(records) for _version in group]
            originals = projection.get_carried_originals(case)
            replaced += [self._serializer.to_records(row)[0] for row in originals]
            body = {**fields, "action": action, "values": values, "replaces": replaced}
            hashes = np.array([version.fingerprint for version in group[:1]], np.uint64)
            if group and recompute_ids(pl.Series([case]), hashes)[0] == case:
                body["id_from_content"] = True
            parents = projection.get_parents(case)
            events.append(
                PendingEvent(self._domain_name, CASE, case, body, parents, author, reason, form)
            )
        return events

    def create_import(
        self, cases: CaseBase, file: str, reason: str, author: str | None
    ) -> PendingEvent:
        table = io.BytesIO()
        frame = self._serializer.to_frame(cases.facts).with_columns(cases.ids.alias(CASE_ID.name))
        frame.write_parquet(table)
        body = {"action": "imported", "file": file, "rows": len(cases)}
        attachments = {
            "form": self._serializer.form,
            "table": table.getvalue(),
            "id_from_content": np.packbits(is_content_id(cases.ids, cases.facts)).tobytes(),
        }
        return PendingEvent(
            self._domain_name, IMPORT, generate_id(), body, (), author, reason, attachments
        )

    def create_retirement(self, author: str | None) -> PendingEvent:
        return PendingEvent(self._domain_name, RETIREMENT, "samples", {}, author=author)

    def to_records(self, versions: Sequence[Version]) -> list[Record]:
        """Return the stored form of `versions`, converting those of one source together."""
        rows: dict[Facts, list[int]] = defaultdict(list)
        for version in versions:
            rows[version.source].append(version.row)
        records = {
            source: iter(self._serializer.to_records(source.take(np.array(indices))))
            for source, indices in rows.items()
        }
        return [next(records[version.source]) for version in versions]


def require_outcome(vocabulary: Vocabulary, known_names: Collection[str]) -> None:
    decisions = vocabulary.decisions
    if decisions and decisions.keys().isdisjoint(known_names):
        raise create_error(_("a case needs an outcome: {names}", names=", ".join(decisions)))
