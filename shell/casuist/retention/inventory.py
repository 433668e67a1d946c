"""Reading an inventory table, and storing it in the logbook and in a domain's files."""

import io
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import polars as pl

from casuist.case_base.cases import CASE_ID, INVENTORY_FILE_NAME, CaseBase, read_ids
from casuist.case_base.ids import hash_rows
from casuist.diagnostics import Problem, create_error
from casuist.i18n import _
from casuist.identifiers import NameIndex
from casuist.knowledge_base.inventory_records import create_record_ids
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.logbook.events import Event, PendingEvent, sort_by_time
from casuist.logbook.store import Logbook
from casuist.retention.serialization import FactSerializer
from casuist.tables.facts import read_facts
from casuist.tables.mapping import ColumnMap
from casuist.tables.table import Table
from casuist.tables.writing import write_table
from casuist.vocabulary.attributes import Vocabulary

INVENTORY = "inventory"
"""The kind of the events that add inventory records."""


def read_inventory(
    knowledge: KnowledgeBase, table: Table, column_map: ColumnMap | None
) -> tuple[CaseBase, list[Problem]]:
    """Return the records of `table`, without outcomes, and the diagnostics of reading them."""
    vocabulary = knowledge.vocabulary
    if not len(table):
        raise create_error(_("the inventory has no rows"), table.get_place())
    decoded = read_facts(table, vocabulary, column_map=column_map)
    headers = NameIndex((header, [header]) for header in table.frame.columns)
    id_headers = map(headers.get, (*CASE_ID.spellings, *vocabulary.id_columns))
    given_ids = pl.repeat(None, len(table), dtype=pl.String, eager=True)
    if id_header := next(filter(None, id_headers), None):
        given_ids = read_ids(table, id_header)
    notices = [*table.notices, *decoded.notices]
    if faults := decoded.faults:
        message = _(
            "inventory cells that are invalid, and were read as unknown: {count}, such as {fault}",
            count=sum(len(fault.rows) for fault in faults),
            fault=faults[0],
        )
        notices.append(Problem(message, table.get_place(int(faults[0].rows[0])), "", "warning"))
    ids = create_record_ids(knowledge.file, decoded.facts, given_ids)
    return CaseBase.concatenate([CaseBase(ids, decoded.facts)]), notices


def contains_records(inventory: CaseBase | None, records: CaseBase) -> bool:
    """Return whether `inventory` has all of `records`, with the same content."""
    if inventory is None:
        return False
    stored = inventory.take(inventory.ids.is_in(records.ids.implode()).to_numpy())
    return np.array_equal(hash_rows(stored.facts), hash_rows(records.facts))


def create_inventory_event(
    domain_name: str,
    serializer: FactSerializer,
    records: CaseBase,
    *,
    replaces_all: bool,
    reason: str,
    author: str | None,
) -> PendingEvent:
    content = io.BytesIO()
    frame = serializer.to_frame(records.facts).with_columns(records.ids.alias(CASE_ID.name))
    frame.write_parquet(content)
    body = {"rows": len(records), "replaces_all": replaces_all}
    attachments = {"form": serializer.form, "table": content.getvalue()}
    return PendingEvent(domain_name, INVENTORY, "inventory", body, (), author, reason, attachments)


def apply_inventory_events(
    inventory: CaseBase | None,
    events: Iterable[Event],
    logbook: Logbook,
    serializer: FactSerializer,
) -> CaseBase | None:
    """Return `inventory` with the records of `events`. The latest record of each id is kept."""
    for event in sort_by_time(events):
        table = pl.read_parquet(io.BytesIO(logbook.read_attachment(event.attachments["table"])))
        form = logbook.read_attachment(event.attachments["form"])
        records = CaseBase(
            table[CASE_ID.name], serializer.deserialize(table.drop(CASE_ID.name), form)
        )
        if inventory is None or event.body["replaces_all"]:
            inventory = records
        else:
            inventory = inventory.replace_cases(records.ids, records)
    return inventory


def write_inventory_file(
    inventory: CaseBase | None, vocabulary: Vocabulary, directory: Path
) -> None:
    if inventory is not None:
        directory.mkdir(parents=True, exist_ok=True)
        write_table(inventory.create_file_frame(vocabulary), directory / INVENTORY_FILE_NAME)
