"""Reading and changing a domain's cases. Every change is an event in the logbook."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from casuist.case_base.cases import (
    CASE_ENDING,
    CASE_NOTE,
    CaseBase,
    add_case_columns,
)
from casuist.case_base.ids import generate_id
from casuist.diagnostics import create_error
from casuist.explanation.answers import list_known_facts, read_answers
from casuist.i18n import _
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.knowledge_base.learning import Progress
from casuist.knowledge_base.store import KnowledgeStore
from casuist.logbook.events import PendingEvent
from casuist.retention.case import Case
from casuist.retention.case_changes import Version
from casuist.retention.case_events import CaseEventFactory, require_outcome
from casuist.retention.conflicts import Objected, find_conflicts, find_outcome_typos
from casuist.retention.import_events import create_import_events
from casuist.retention.importing import (
    Imported,
)
from casuist.retention.projection import CaseProjection
from casuist.retention.serialization import FactSerializer, Record
from casuist.rules.interpreter.context import EvaluationContext
from casuist.storage.caching import cached_property
from casuist.storage.files import check_not_input
from casuist.tables.records import build_frame
from casuist.tables.writing import write_table
from casuist.vocabulary.columns import Facts


class Casebook:
    """`domain.cases`. When a method returns, its change is saved and used in retrieval."""

    def __init__(self, store: KnowledgeStore) -> None:
        self.store, self._loaded = store, replace(store.knowledge)

    def __len__(self) -> int:
        return len(self.store.knowledge.cases)

    @property
    def serializer(self) -> FactSerializer:
        return self.projection.serializer

    @cached_property
    def projection(self) -> CaseProjection:
        return CaseProjection(self._loaded, self.store.logbook)

    def refresh(self) -> None:
        """Apply the events recorded since the last call, by this process or another."""
        has_events = self._loaded.case_history is not None or self.store.logbook.path.exists()
        if has_events and self.projection.refresh():
            self.store.update_cases(self.projection.cases, self.projection.inventory)

    def get_retired_samples(self) -> CaseBase:
        cases = self.projection.cases_with_samples
        return cases.take(cases.is_sample & self.projection.samples_retired)

    def frame(self) -> pl.DataFrame:
        """Return the active cases, with their ids."""
        cases = self.store.knowledge.cases
        table = cases.to_frame(self.store.vocabulary)
        missing = (name for name in self.store.vocabulary.decisions if name not in table.columns)
        return table.with_columns(pl.lit(None, pl.String).alias(name) for name in missing)

    def export(self, path: str | os.PathLike[str]) -> None:
        """Write `frame()` in the format of the extension."""
        check_not_input(Path(path), *self.store.knowledge.directories.cases.rglob("*"))
        write_table(self.frame(), Path(path))

    def get(self, case: str) -> Case:
        """Return the current version of `case`, which may be a withdrawal."""
        case = self._resolve_id(case)
        return self._build_case(case, self.projection.get_heads(case)[0])

    def history(self, case: str) -> list[Case]:
        """Return every version of `case`, oldest first."""
        case = self._resolve_id(case)
        return [self._build_case(case, version) for version in self.projection.get_history(case)]

    def withdrawn(self) -> list[Case]:
        """Return the withdrawn cases. Revising one restores it."""
        self.refresh()
        return [
            self._build_case(case, self.projection.get_heads(case)[0])
            for case in self.projection.find_withdrawn_ids()
        ]

    def disputes(self) -> dict[str, list[Case]]:
        """Return the conflicting versions of each concurrently changed case. The first votes."""
        self.refresh()
        return {
            case: [self._build_case(case, version) for version in self.projection.get_heads(case)]
            for case in self.projection.find_disputed_ids()
        }

    def retain(
        self,
        values: Mapping[str, Any],
        *,
        reason: str = "",
        author: str | None = None,
        anyway: bool = False,
        case: str | None = None,
    ) -> Case:
        """Store `values` as a new case, or as the complete new content of `case`.

        Raises `Objected` for a contradiction, a violated guard or a likely typo, unless `anyway`.
        """
        self.refresh()
        case, facts = case or generate_id(), self._add_record_date(self._parse_facts(values))
        self._validate_case(case, facts, anyway)
        return self._record_version(case, "retained", facts, reason, author)

    def revise(
        self,
        case: str,
        changes: Mapping[str, Any],
        *,
        reason: str = "",
        author: str | None = None,
        anyway: bool = False,
    ) -> Case:
        """Apply `changes`, in which None removes a value. This ends a withdrawal or a dispute."""
        case = self._resolve_id(case)
        facts = self._apply_changes(case, changes)
        self._validate_case(case, facts, anyway)
        return self._record_version(case, "revised", facts, reason, author)

    def record_outcome(
        self,
        case: str,
        outcome: Any = None,
        *,
        ending: str | None = None,
        reason: str = "",
        author: str | None = None,
        anyway: bool = False,
    ) -> Case:
        """Record the actual `outcome`, which replaces the advice, or a good or bad `ending`.

        `outcome` is a value of the first decision, or a mapping of decisions and parameters. Raises
        `Objected` for a likely typo, unless `anyway`.
        """
        self.store.knowledge.require_decision()
        case = self._resolve_id(case)
        if outcome is None and ending is None:
            raise create_error(_("give the real outcome, or how the case ended"))
        if self.projection.get_heads(case)[1:] or self.get(case).withdrawn:
            message = _("case {case} is withdrawn or in dispute", case=case)
            raise create_error(message, hint=_("revise it first"))
        changes = self.get_outcome_changes(self.get(case).values, outcome)
        # Always overwrite the ending, since an earlier one described the replaced outcome.
        changes[CASE_ENDING.name] = ending
        if ending and reason:
            changes[CASE_NOTE.name] = reason
        self._validate_case(case, facts := self._apply_changes(case, changes), anyway=True)
        if not anyway and (typos := list(find_outcome_typos(self.store.knowledge, facts))):
            raise Objected(*typos)
        return self._record_version(case, "outcome", facts, reason, author)

    def withdraw(self, case: str, *, reason: str = "", author: str | None = None) -> Case:
        """Exclude `case` from retrieval, keeping its history."""
        case = self._resolve_id(case)
        facts = self.projection.get_latest_facts(case)
        return self._record_version(case, "withdrawn", facts, reason, author, withdrawn=True)

    def settle(
        self, case: str, version: int, *, reason: str = "", author: str | None = None
    ) -> Case:
        """Resolve a dispute in favour of `version`, an index into the list from `disputes`."""
        case = self._resolve_id(case)
        if version not in range(len(head_versions := self.projection.get_heads(case))):
            raise create_error(_("case {case} has no such version", case=case))
        facts, withdrawn = head_versions[version].facts, head_versions[version].is_withdrawn
        return self._record_version(case, "settled", facts, reason, author, withdrawn=withdrawn)

    def retire_samples(self, *, author: str | None = None) -> int:
        """Stop using the sample cases, and return their count."""
        self.refresh()
        if count := int(self.store.knowledge.cases.is_sample.sum()):
            self._record_events([self._event_factory.create_retirement(author)])
        return count

    def import_table(
        self,
        table: Any,
        *,
        column_map: str | os.PathLike[str] | None = None,
        encoding: str | None = None,
        sheet: str | None = None,
        revise: bool = False,
        extend: bool = False,
        ignore: Sequence[str] = (),
        inventory: Any = None,
        replace_inventory: bool = False,
        learn: bool = True,
        reason: str = "",
        author: str | None = None,
        progress: Progress | None = None,
    ) -> Imported:
        """Add the rows that are not cases yet: all of them, or on any error none.

        With `revise`, a row that differs from the case of its id changes that case's values in
        the table's columns. A withdrawn case stays withdrawn. With `extend`, unknown values and
        the unknown columns not in `ignore` are added to domain.yaml. `inventory` is the table
        from which the treated rows were chosen. With `learn`, the domain learns if that is due.
        """
        from casuist.retention import import_steps as steps
        from casuist.workspace.editing import replace_domain_file

        original = self.store.knowledge
        request = steps.read_request(original, table, inventory, column_map, encoding, sheet)
        domain_text, extension = steps.draft_domain_file(original, request, extend, ignore)
        draft = self
        if domain_text is not None:
            extended = steps.reload_knowledge(self.store, original.directories, domain_text)
            draft = Casebook(KnowledgeStore(extended, self.store.logbook))
        rows = steps.read_rows(draft.store.knowledge, request, partial=revise)
        added_names = [attribute.name for attribute in extension.attributes]
        draft.refresh()
        events, result = create_import_events(
            draft.store, draft.projection, rows, added_names, revise, reason, author
        )
        inventory_events, notices = steps.plan_inventory(
            draft.store.knowledge, draft.serializer, request, replace_inventory, reason, author
        )
        if domain_text is None:
            self._record_events([*events, *inventory_events])
        else:
            workspace = steps.get_workspace(self.store)
            with replace_domain_file(original.directories, workspace, domain_text) as directories:
                self.store.logbook.record([*events, *inventory_events])
            self._reload(steps.reload_knowledge(self.store, directories))
        result = replace(result, notices=(*extension.notices, *result.notices, *notices))
        if learn:
            file_case_count = len(self._loaded.cases)
            result = steps.learn_if_due(self.store, result, extension, file_case_count, progress)
        return steps.complete_result(result, original, self.store.knowledge, extension)

    @property
    def _event_factory(self) -> CaseEventFactory:
        return CaseEventFactory(self.store.name, self.projection)

    def _reload(self, knowledge: KnowledgeBase) -> None:
        """Continue with `knowledge`, which was loaded from changed files."""
        self.store.update_knowledge(knowledge)
        self._loaded = replace(knowledge)
        vars(self).pop("projection", None)
        self.refresh()

    def get_outcome_changes(self, before: Mapping[str, Any], outcome: Any) -> Record:
        """Return the changes that set `outcome` in `before` and clear the old parameters."""
        if outcome is None:
            return {}
        vocabulary = self.store.vocabulary
        if not isinstance(outcome, Mapping):
            outcome = {next(iter(vocabulary.decisions)): outcome}
        changes, old = self.normalize_values(outcome), self.normalize_values(before)
        for name, decision in vocabulary.decisions.items():
            if name in changes and changes[name] != old.get(name):
                changes = dict.fromkeys(decision.list_stale_parameters(changes[name])) | changes
        return changes

    def normalize_values(self, values: Mapping[str, Any]) -> Record:
        """Return `values` validated and in stored form: canonical names, None for unknown."""
        full_vocabulary = add_case_columns(self.store.vocabulary)
        named, facts = read_answers(values, full_vocabulary, results=True)
        return dict.fromkeys(named) | self.serializer.to_records(facts)[0]

    def _parse_facts(self, values: Mapping[str, Any]) -> Facts:
        return read_answers(values, add_case_columns(self.store.vocabulary), results=True)[1]

    def _add_record_date(self, facts: Facts) -> Facts:
        """Return a record's `facts` with the date that rules derive, such as from `today()`."""
        knowledge = self.store.knowledge
        if (record := knowledge.file.record) is None:
            return facts
        context = EvaluationContext(knowledge.vocabulary, knowledge.rule_set, facts)
        if not all(context.get_column(name).is_complete for name in record.key):
            return facts
        date = context.get_column(record.date)
        return replace(facts, columns={**facts.columns, record.date: date})

    def _resolve_id(self, case: str) -> str:
        self.refresh()
        case = self.projection.resolve_id(case.strip())
        if not self.projection.get_heads(case):
            hint = _("casuist cases list {name} shows the ids", name=self.store.name)
            raise create_error(_("there is no case {case}", case=case), hint=hint)
        return case

    def _apply_changes(self, case: str, changes: Mapping[str, Any]) -> Facts:
        stored = self.serializer.to_records(self.projection.get_latest_facts(case))[0]
        values = stored | self.normalize_values(changes)
        return self.serializer.deserialize(build_frame([values]), self.serializer.form)

    def _validate_case(self, case: str, facts: Facts, anyway: bool) -> None:
        require_outcome(
            self.store.vocabulary, [name for name, c in facts.columns.items() if c.is_complete]
        )
        if not anyway and (
            conflicts := find_conflicts(self.store.knowledge.interactive, facts, case)
        ):
            raise Objected(*conflicts)

    def _record_version(
        self, case: str, action: str, facts: Facts, reason: str, author: str | None, **body: Any
    ) -> Case:
        versions = [(case, self.serializer.to_records(facts)[0])]
        self._record_events(
            self._event_factory.create_versions(versions, action, reason, author, **body)
        )
        return self._build_case(case, self.projection.get_heads(case)[0])

    def _record_events(self, events: list[PendingEvent]) -> None:
        self.store.logbook.record(events)
        self.refresh()

    def _build_case(self, case: str, version: Version) -> Case:
        facts, event = list_known_facts(version.facts, self.serializer.vocabulary), version.event
        if event is None:
            return Case(case, facts, False, "filed", "", None, "")
        reason = event.reason or event.body.get("file", "")
        action = event.body["action"]
        return Case(case, facts, version.is_withdrawn, action, event.author, event.time, reason)
