"""Turns the rows of an import into events: new cases, revisions and the retirement of samples."""

from collections.abc import Sequence

import numpy as np

from casuist.case_base.cases import (
    CaseTable,
)
from casuist.diagnostics import Problem
from casuist.i18n import _
from casuist.identifiers import listing
from casuist.knowledge_base.store import KnowledgeStore
from casuist.logbook.events import PendingEvent
from casuist.retention.case_events import CaseEventFactory, require_outcome
from casuist.retention.id_columns import resolve_ids
from casuist.retention.importing import (
    Imported,
    create_id_conflict_error,
    match_completed_rows,
    plan_import,
    require_facts,
)
from casuist.retention.projection import CaseProjection


def create_import_events(
    store: KnowledgeStore,
    projection: CaseProjection,
    rows: CaseTable,
    added_names: Sequence[str],
    revise: bool,
    reason: str,
    author: str | None,
) -> tuple[list[PendingEvent], Imported]:
    """Return the events that import `rows`. `added_names` are attributes that are new."""
    vocabulary, source = store.vocabulary, rows.table
    factory = CaseEventFactory(store.name, projection)
    rows, notices = resolve_ids(rows, projection, vocabulary, revise=revise)
    completed = np.zeros(0, np.intp)
    if added_names:
        rows, completed = match_completed_rows(rows, projection, vocabulary, added_names)
    plan = plan_import(rows, projection, vocabulary)
    if revise:
        require_facts(rows, plan, vocabulary)
    elif len(conflicting := np.setdiff1d(plan.changed, completed)):
        hint = _("to replace the stored case, add --revise; for a new case, empty its case_id")
        raise create_id_conflict_error(rows, conflicting, hint)
    skipped, revisions = plan.superseded.tolist() if revise else [], []
    completed_rows = set(completed.tolist())
    current = {row: projection.get_heads(rows.ids[row])[0] for row in plan.changed.tolist()}
    given_records = projection.serializer.to_records(rows.facts.take(plan.changed))
    for (row, version), stored, given in zip(
        current.items(), factory.to_records([*current.values()]), given_records, strict=True
    ):
        if version.is_withdrawn:
            skipped.append(row)
            continue
        names = {*rows.facts.columns, *rows.facts.children}
        if row in completed_rows:  # Keep any revision of the other fields.
            names &= set(added_names)
        values = {name: value for name, value in stored.items() if name not in names}
        values |= {name: value for name, value in given.items() if name in names}
        require_outcome(vocabulary, values.keys())
        revisions.append((rows.ids[row], values))
    events = factory.create_versions(revisions, "revised", reason, author)
    if skipped:
        message = _(
            "these cases were withdrawn or revised since, and were left unchanged: {ids}",
            ids=listing(rows.ids.gather(sorted(skipped))),
        )
        hint = _("to restore or change one, use casuist cases revise")
        notices.append(Problem(message, source.get_place(min(skipped)), hint, "warning"))
    revised = len(events)
    samples = 0
    if len(plan.new):
        name = source.path.name if source.path else ""
        events.append(factory.create_import(plan.new, name, reason, author))
        if not plan.new.is_sample.all():
            samples = int(store.knowledge.cases.is_sample.sum())
            events += [factory.create_retirement(author)] if samples else []
    added, blank = len(plan.new), plan.without_outcome
    known = len(source) - added - revised - blank
    all_notices = (*rows.notices, *notices)
    return events, Imported(added, known, revised, blank, samples, rows.unmatched, all_notices)
