"""Writing a domain's cases into another directory, so that they need no logbook there."""

import json
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache
from itertools import count
from pathlib import Path

import numpy as np

from casuist.case_base.case_history import CaseHistory, HistoryEvent
from casuist.case_base.cases import (
    HISTORY_FILE_NAME,
    CaseBase,
    find_case_files,
    load_cases,
)
from casuist.case_base.ids import hash_rows
from casuist.diagnostics import CasuistError, Problem
from casuist.i18n import _
from casuist.logbook.events import find_heads
from casuist.retention.inventory import write_inventory_file
from casuist.retention.projection import CaseProjection
from casuist.tables.writing import write_table
from casuist.vocabulary.attributes import Vocabulary
from casuist.vocabulary.columns import Mask


def replace_case_files(
    projection: CaseProjection, vocabulary: Vocabulary, directory: Path, *, include_added: bool
) -> None:
    """Replace the copied case files in `directory` with one table of the cases in force.

    Without `include_added`, the cases that exist only in the logbook are omitted. Retired
    samples stay in the table for the rule tests.
    """
    file_cases, cases = projection.sources[0].cases, projection.cases_with_samples
    if not include_added:
        cases = cases.take(_contains(cases, file_cases))
    is_unchanged = cases.ids.equals(file_cases.ids) and np.array_equal(
        hash_rows(cases.facts), hash_rows(file_cases.facts)
    )
    if not is_unchanged:
        for path in find_case_files(directory, vocabulary)[0]:
            path.unlink()
        _write_cases(cases, vocabulary, directory / "cases.parquet")
    if include_added:
        write_inventory_file(projection.inventory, vocabulary, directory)
    _write_history(projection, directory, include_added=include_added)


def extend_case_files(projection: CaseProjection, vocabulary: Vocabulary, directory: Path) -> None:
    """Keep the copied case files in `directory` editable, and add what the logbook records."""
    cases = projection.cases_with_samples
    paths = (directory / f"recorded-{number}.parquet" for number in count(1))
    added = cases.take(~_contains(cases, projection.sources[0].cases))
    _write_cases(added, vocabulary, next(path for path in paths if not path.exists()))
    write_inventory_file(projection.inventory, vocabulary, directory)
    _write_history(projection, directory, include_added=True)


def _contains(cases: CaseBase, other: CaseBase) -> Mask:
    return cases.ids.is_in(other.ids.implode()).to_numpy()


def _write_cases(cases: CaseBase, vocabulary: Vocabulary, path: Path) -> None:
    if not len(cases):
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    write_table(cases.create_file_frame(vocabulary), path)
    try:
        load_cases(path.parent, vocabulary)
    except CasuistError as error:  # The logbook keeps values that a narrowed range now excludes.
        raise CasuistError(*(_name_case(problem, cases) for problem in error.problems)) from None


def _name_case(problem: Problem, cases: CaseBase) -> Problem:
    if not (problem.place and problem.place.line):
        return problem
    message = f"{cases.ids[problem.place.line - 1]}: {problem.message}"
    return replace(problem, message=message, place=None, hint=_("revise or withdraw this case"))


def _write_history(projection: CaseProjection, directory: Path, *, include_added: bool) -> None:
    previous, file_cases = projection.carried or CaseHistory(), projection.sources[0].cases
    public_ids = {event.subject for event in previous.events if event.values}
    public_ids |= {
        c for c in projection.changed_ids if include_added or file_cases.find_index(c) is not None
    }
    content_ids = set(previous.content_ids)
    if include_added:
        content_ids.update(*(layer.content_ids["id"] for layer in projection.sources[1:]))
    history = CaseHistory(
        events=tuple(sorted(_export_events(projection, public_ids), key=lambda event: event.id)),
        former_ids=dict(sorted(projection.former_ids.items())),
        content_ids=tuple(sorted(content_ids)),
        samples_retired=projection.samples_retired if include_added else previous.samples_retired,
    )
    if history != CaseHistory():
        history = history.model_copy(update={"form": json.loads(projection.serializer.form)})
        directory.mkdir(parents=True, exist_ok=True)
        content = history.model_dump_json(exclude_defaults=True)
        stamped = json.dumps({"format": history.format, **json.loads(content)}, ensure_ascii=False)
        (directory / HISTORY_FILE_NAME).write_text(stamped, encoding="utf-8")


def _export_events(
    projection: CaseProjection, public_ids: Collection[str]
) -> Iterator[HistoryEvent]:
    """Yield all events of the cases in `public_ids`, and only the withdrawals of other cases."""
    get_records = cache(projection.serializer.to_records)
    for case_id, entry in projection.get_entries().items():
        latest = find_heads(entry.events)[-1]
        for change in entry.changes.values():
            event, version = change.event, change.version
            exported = HistoryEvent(
                id=event.id,
                subject=case_id,
                parents=event.parents,
                time=event.time,
                action=event.body["action"],
                withdrawn=version.is_withdrawn,
            )
            if version.is_redacted:
                yield exported.model_copy(update={"fingerprints": event.body["fingerprints"]})
            elif case_id in public_ids:
                end = version.row + 1 + len(change.replaced)
                values, *replaced = get_records(version.source)[version.row : end]
                yield exported.model_copy(update={"values": values, "replaces": tuple(replaced)})
            elif event.id == latest.id and version.is_withdrawn:
                parents = tuple(sorted(entry.changes.keys() - {event.id}))
                superseded = tuple(sorted(entry.known_fingerprints))
                yield exported.model_copy(update={"parents": parents, "fingerprints": superseded})
