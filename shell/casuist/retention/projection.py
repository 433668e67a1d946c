"""A domain's current cases: its case files with the logbook's events applied."""

import io
import json
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache

import numpy as np
import polars as pl

from casuist.case_base.cases import CASE_ID, CaseBase
from casuist.case_base.ids import hash_rows, recompute_ids, select_fields
from casuist.diagnostics import Place, create_error
from casuist.i18n import _
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.logbook.events import encode_json, find_heads, sort_by_ancestry, sort_by_time
from casuist.logbook.store import Logbook
from casuist.retention.case_changes import (
    CASE,
    IMPORT,
    RETIREMENT,
    CaseChangeReader,
    CaseEvents,
    Change,
    Version,
    iter_changes,
)
from casuist.retention.case_sources import CaseSource, map_duplicate_ids
from casuist.retention.event_tables import EventTable
from casuist.retention.inventory import INVENTORY, apply_inventory_events
from casuist.retention.relinking import Orphan, link_orphans
from casuist.retention.serialization import FactSerializer
from casuist.vocabulary.columns import Facts, get_false_mask

_CHANGE_SCHEMA = pl.Schema({**CaseChangeReader.schema, "row": pl.Int64(), "case": pl.String()})


class CaseProjection:
    """Works on the columns of all changes. Only the cases that are looked up become objects."""

    def __init__(self, knowledge: KnowledgeBase, logbook: Logbook) -> None:
        self._domain, self._logbook = knowledge.directories.name, logbook
        file_cases = knowledge.cases
        self.serializer = FactSerializer(
            knowledge.vocabulary, Place(knowledge.directories.domain_file)
        )
        self._reader = CaseChangeReader(logbook, self._domain, self.serializer)
        self.carried = knowledge.case_history
        self._carried_table = self._decode_carried_changes(file_cases)
        self._applied_table = None if self.carried else self._reader.empty_table
        self._imports: dict[str, CaseSource] | None = None
        self._table_cases = file_cases
        self._conflicting_ids: list[str] = []
        self.samples_retired = False
        self.sources = [CaseSource(file_cases, get_false_mask(len(file_cases)))]
        """In order of precedence: the files, then the imports from the latest."""
        self.former_ids: dict[str, str] = {}
        """The current id for each former id."""
        self._source_former_ids: dict[str, str] = {}
        self._orphan_event_ids: list[str] | None = None
        self.unlinked_ids: list[str] = []
        """Changed cases whose rows are no longer in any table."""
        self._changes = self._heads = _CHANGE_SCHEMA.to_frame()
        self._change_facts = Facts(0, {})
        self.cases = self.cases_with_samples = file_cases
        self.inventory = self._file_inventory = knowledge.inventory
        self._inventory_event_ids: list[str] = []
        self._accepts_inventory = any(e.no_action for e in [*knowledge.file.decisions.values()][:1])

    def refresh(self) -> bool:
        """Apply the logbook's current events, and return whether they have changed."""
        # All decoding comes first, so that an error leaves everything as it was.
        if (table := self._reader.read_table()) is self._applied_table:
            return False
        import_ids, inventory_ids, retirement_ids = (
            table.frame["event"].filter(table.frame["kind"] == kind).to_list()
            for kind in (IMPORT, INVENTORY, RETIREMENT)
        )
        loaded = self._imports or {}
        imports = {key: loaded.get(key) or self._load_import(key) for key in import_ids}
        if inventory_ids != self._inventory_event_ids:
            self._apply_inventory_events(inventory_ids)
        self.samples_retired = bool(
            retirement_ids or (self.carried and self.carried.samples_retired)
        )
        if imports != self._imports:
            self._imports, self._orphan_event_ids = imports, None
            self._merge_sources(imports.values())
        combined = EventTable.concatenate([self._carried_table, table])
        self._changes, self._change_facts = _index_changes(combined), combined.facts
        self._link_orphans()
        self._changes = self._resolve_cases(self._changes, self.former_ids)
        self.cases_with_samples = cases = self._apply_latest()
        self.cases = cases.take(~cases.is_sample) if self.samples_retired else cases
        self._applied_table = table
        return True

    @property
    def changed_ids(self) -> pl.Series:
        """The id of each case that has events, once for each event."""
        return self._changes["case"]

    def get_entries(self) -> dict[str, CaseEvents]:
        """Return the events of every changed case."""
        entries: dict[str, CaseEvents] = defaultdict(CaseEvents)
        for case, change in self._iter_changes(self._changes):
            entries[case].add_change(change)
        return dict(entries)

    def get_event_hashes(self, field_names: Collection[str] | None = None) -> pl.DataFrame:
        """Return the case `id` and fingerprint (`print`) of each version that an event holds.

        With `field_names`, the fingerprints of only those fields are added.
        """
        redacted, own = pl.col("redacted_fingerprints"), pl.col("fingerprints")
        known = pl.when(redacted.list.len() > 0).then(redacted.list.concat(own.list.slice(1)))
        hashes = self._changes.select(id="case", print=known.otherwise(own))
        parts = [hashes.explode("print")]
        if field_names is not None:
            owners = np.arange(len(self._changes)).repeat(self._changes["row_count"].to_numpy())
            partial = hash_rows(select_fields(self._change_facts, field_names))
            parts.append(pl.DataFrame({"id": self.changed_ids.gather(owners), "print": partial}))
        return pl.concat(parts)

    def get_parents(self, case: str) -> set[str]:
        """Return the ids of the events that a new version of `case` supersedes.

        Carried events are all named, since a logbook that receives the new one may lack them.
        """
        events = self._get_entry(case).events
        carried = [event for event in events if not event.attachments["form"]]
        ancestors = (parent for event in carried for parent in event.parents)
        return {event.id for event in (*find_heads(events), *carried)}.union(ancestors)

    def get_carried_originals(self, case: str) -> list[Facts]:
        """Return the table rows that carried events replaced, which the files no longer have."""
        if self.carried is None:
            return []
        originals = {
            int(fingerprint): change.version.source.take(np.array([row]))
            for change in self._get_carried_changes(pl.col("subject") == case)
            for row, fingerprint in enumerate(change.replaced, change.version.row + 1)
        }
        return list(originals.values())

    def get_latest_facts(self, case: str) -> Facts:
        """Return the facts in force or, after a redacted withdrawal, the last ones before it."""
        versions = [self.get_heads(case)[0]]
        if versions[0].is_redacted:
            versions += [version for version in self.get_history(case) if not version.is_redacted]
        return versions[-1].facts

    def resolve_id(self, case: str) -> str:
        return self.former_ids.get(case, case)

    def get_table_versions(self, case: str) -> list[Version]:
        """Return the versions of `case` in files and imports, in order of precedence."""
        return [version for source in self.sources if (version := _find_version(source, case))]

    def get_history(self, case: str) -> list[Version]:
        """Return every version of `case`, oldest first."""
        entry = self._get_entry(case)
        table_versions = self.get_table_versions(case)[::-1]
        table_versions.sort(key=lambda version: version.event is not None)
        return table_versions + [
            entry.changes[event.id].version for event in sort_by_ancestry(entry.events)
        ]

    def get_heads(self, case: str) -> list[Version]:
        """Return the distinct versions that nothing supersedes. The first is the current one."""
        entry = self._get_entry(case)
        known = entry.known_fingerprints
        versions = [entry.changes[event.id].version for event in reversed(find_heads(entry.events))]
        versions += [
            version for version in self.get_table_versions(case) if version.fingerprint not in known
        ]
        different: dict[int | None, Version] = {}
        for version in versions:
            different.setdefault(None if version.is_withdrawn else version.fingerprint, version)
        return list(different.values())

    def find_disputed_ids(self) -> list[str]:
        if self._changes.is_empty() and not self._conflicting_ids:
            return []
        forked = self._heads["case"].filter(self._heads["case"].is_duplicated())
        candidates = {*forked, *self._conflicting_ids, *self._find_unseen_table_versions()}
        return sorted(case for case in candidates if self.get_heads(case)[1:])

    def find_withdrawn_ids(self) -> list[str]:
        return self._select_latest().filter("withdrawn")["case"].to_list()

    def _find_unseen_table_versions(self) -> list[str]:
        """Return the changed cases that a table has in a version that no event of theirs knows."""
        parts = []
        for source in self.sources:
            cases = source.cases.take(source.cases.ids.is_in(self.changed_ids.implode()).to_numpy())
            parts.append(pl.DataFrame({"id": cases.ids, "print": hash_rows(cases.facts)}))
        if (versions := pl.concat(parts)).is_empty():
            return []
        return versions.join(self.get_event_hashes(), ["id", "print"], "anti")["id"].to_list()

    def _get_entry(self, case: str) -> CaseEvents:
        entry = CaseEvents()
        if (is_own := self.changed_ids == case).any():
            for _case, change in self._iter_changes(self._changes.filter(is_own)):
                entry.add_change(change)
        return entry

    def _get_carried_changes(self, condition: pl.Expr) -> list[Change]:
        frame = _index_changes(self._carried_table).filter(condition)
        changes = iter_changes(self._domain, frame, self._carried_table.facts)
        return [change for _case, change in changes]

    def _iter_changes(self, frame: pl.DataFrame) -> Iterator[tuple[str, Change]]:
        return iter_changes(self._domain, frame, self._change_facts)

    @staticmethod
    def _resolve_cases(changes: pl.DataFrame, former_ids: dict[str, str]) -> pl.DataFrame:
        if not former_ids:
            return changes
        return changes.with_columns(case=pl.col("subject").replace(former_ids))

    def _apply_inventory_events(self, event_ids: list[str]) -> None:
        if event_ids and not self._accepts_inventory:
            message = _("the logbook has an inventory, but the first decision has no no_action")
            raise create_error(message, Place(self._logbook.path), _("declare it in domain.yaml"))
        events = self._logbook.read_by_id(event_ids)
        self.inventory = apply_inventory_events(
            self._file_inventory, events, self._logbook, self.serializer
        )
        self._inventory_event_ids = event_ids

    def _load_import(self, event_id: str) -> CaseSource:
        (event,) = self._logbook.read_by_id([event_id])
        table = pl.read_parquet(
            io.BytesIO(self._logbook.read_attachment(event.attachments["table"]))
        )
        form = self._logbook.read_attachment(event.attachments["form"])
        facts = self.serializer.deserialize(table.drop(CASE_ID.name), form)
        from_content = get_false_mask(len(table))
        if mask_digest := event.attachments.get("id_from_content"):
            bits = np.frombuffer(self._logbook.read_attachment(mask_digest), np.uint8)
            from_content = np.unpackbits(bits, count=len(table)).astype(np.bool_)
        return CaseSource(CaseBase(table[CASE_ID.name], facts), from_content, event)

    def _merge_sources(self, unordered: Collection[CaseSource]) -> None:
        by_event_id = {source.event.id: source for source in unordered if source.event}
        events = sort_by_time(source.event for source in unordered if source.event)
        imports = [by_event_id[event.id] for event in events]
        duplicates = {}
        if imports:
            duplicates = map_duplicate_ids(self.sources[0].cases, self._get_carried_ids(), imports)
        self.former_ids = dict(duplicates)
        for former, current in (self.carried.former_ids if self.carried else {}).items():
            if self.sources[0].cases.find_index(former) is None:
                self.former_ids[former] = current
                if duplicates.get(current) == former:
                    del self.former_ids[current]
        self.former_ids = {old: self.resolve_id(new) for old, new in self.former_ids.items()}
        self._source_former_ids = dict(self.former_ids)
        dropped = pl.Series(list(self.former_ids), dtype=pl.String)
        self.sources[1:] = [source.drop_ids(dropped) for source in reversed(imports)]
        all_cases = CaseBase.concatenate([source.cases for source in self.sources])
        repeated = all_cases.find_duplicates()
        hashes = [hash_rows(all_cases.facts.take(rows)) for rows in (repeated, repeated - 1)]
        self._conflicting_ids = all_cases.ids.gather(repeated[hashes[0] != hashes[1]]).to_list()
        self._table_cases = all_cases.drop_rows(repeated)

    def _get_carried_ids(self) -> pl.DataFrame:
        """Return `CaseSource.content_ids` of the imported rows in the files, as imported."""
        file_cases = self.sources[0].cases
        ids = pl.Series(self.carried.content_ids if self.carried else (), dtype=pl.String)
        rows = file_cases.take(file_cases.ids.is_in(ids.implode()).to_numpy())
        hashes = dict(zip(rows.ids, hash_rows(rows.facts).tolist(), strict=True))
        is_relevant = (pl.col("row_count") > 1) & pl.col("subject").is_in(ids.implode())
        changes = self._get_carried_changes(is_relevant)
        for change in sorted(changes, key=lambda change: -len(change.event.parents)):
            hashes[change.event.subject] = int(change.replaced[-1])
        ids = pl.Series(list(hashes), dtype=pl.String)
        current = recompute_ids(ids, np.array(list(hashes.values()), np.uint64))
        return pl.DataFrame({"id": ids, "today": current})

    def _decode_carried_changes(self, file_cases: CaseBase) -> EventTable:
        """Decode the files' history. A case whose row was deleted from the files stays deleted."""
        if self.carried is None:
            return self._reader.empty_table
        events = self.carried.events
        withdrawn_ids = {event.subject for event in events if event.withdrawn}
        kept = [
            event
            for event in events
            if event.subject in withdrawn_ids or file_cases.find_index(event.subject) is not None
        ]
        return self._reader.decode_carried(kept, encode_json(self.carried.form))

    def _link_orphans(self) -> None:
        """Extend `former_ids` with the cases that the files now have under other ids."""
        carried_ids = self._carried_table.frame["subject"]
        changes = self._changes.filter(pl.col("row_count") > 1, pl.col("form") != "")
        changes = self._resolve_cases(changes, self._source_former_ids)
        if len(changes):
            changes = changes.filter(
                ~pl.col("case").is_in(pl.concat([carried_ids, self._table_cases.ids]).implode())
            )
        changes = changes.sort("time", "event", descending=True)
        if (event_ids := changes["event"].to_list()) == self._orphan_event_ids:
            return
        self.former_ids, get_field_names = dict(self._source_former_ids), cache(self._read_fields)
        orphans: dict[str, Orphan] = {}
        for case, change in self._iter_changes(changes):
            if case in self.former_ids and case not in self._source_former_ids:
                continue
            field_names = get_field_names(change.event.attachments["form"])
            orphans.setdefault(case, Orphan(case, int(change.replaced[0]), field_names))
            if change.event.body["id_from_content"]:
                # A row of the files gets another id when one of its names is changed.
                current = self.resolve_id(recompute_ids(pl.Series([case]), change.replaced[:1])[0])
                if current != case and (
                    current in carried_ids or self._table_cases.find_index(current) is not None
                ):
                    self.former_ids[case] = current
                    del orphans[case]
        self.former_ids |= link_orphans(list(orphans.values()), self.sources[0].cases)
        self.unlinked_ids = sorted(orphans.keys() - self.former_ids.keys())
        self._orphan_event_ids = event_ids

    def _read_fields(self, form_digest: str) -> frozenset[str]:
        """Return the current names of the fields in a stored form."""
        stored_names = json.loads(self._logbook.read_attachment(form_digest))
        return frozenset(filter(None, map(self.serializer.resolve_name, stored_names)))

    def _select_latest(self) -> pl.DataFrame:
        """Return the latest head of each changed case, sorted by case."""
        return self._heads.filter(pl.col("case").ne_missing(pl.col("case").shift(-1)))

    def _apply_latest(self) -> CaseBase:
        """Find the heads, and return the table cases with each changed case at its latest."""
        changes = self._changes
        replaced = changes.filter(pl.col("parents").list.len() > 0)
        replaced = replaced.select("case", event="parents").explode("event")
        is_retained = pl.col("action") == "retained"
        heads = changes.select(
            *("case", "time", "event", "author", "reason", "withdrawn", "row"),
            retained=is_retained,
        )
        if len(replaced) or heads["case"].n_unique() < len(heads):
            heads = heads.with_columns(pl.col("retained").any().over("case"))
            heads = heads.join(replaced, ["case", "event"], "anti")
        # An event that is both carried and in the logbook has its author in the later row.
        self._heads = heads.sort("case", "time", "event", "row")
        latest = self._select_latest()
        active = latest.filter(~pl.col("withdrawn"))
        added = CaseBase(active["case"], self._change_facts.take(active["row"].to_numpy()))
        cases = self._table_cases.replace_cases(latest["case"], added)
        confirmations = active.drop("withdrawn", "row")
        return replace(cases, confirmations=confirmations if len(confirmations) else None)


def _index_changes(table: EventTable) -> pl.DataFrame:
    """Return the `case` events, with their first `row` of facts and their subject as `case`."""
    return table.frame.with_columns(row=table.starts[:-1], case="subject").filter(kind=CASE)


def _find_version(source: CaseSource, case: str) -> Version | None:
    if (row := source.cases.find_index(case)) is None:
        return None
    return Version(source.cases.facts, row, source.get_fingerprint(row), source.event)
