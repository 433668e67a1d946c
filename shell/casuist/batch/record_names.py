"""The names by which the review queue, reports and field sheets refer to a table's rows."""

import polars as pl

from casuist.batch.batches import Batch
from casuist.batch.grouping import read_labels
from casuist.batch.row_identity import find_name_header, get_cell_texts
from casuist.i18n import _
from casuist.knowledge_base.record_keys import has_key, list_key_parts
from casuist.tables.cells import as_trimmed_texts


def name_records(batch: Batch) -> tuple[str, pl.Series]:
    """Return a heading, and each row's record key, or else its id; null where both are blank."""
    record, vocabulary = batch.knowledge.file.record, batch.knowledge.vocabulary
    matched = batch.reading.matched
    heading, ids = _read_ids(batch)
    if record is None or not any(name in matched for name in record.key):
        return heading, ids
    parts = [_read_texts(batch, matched[n]) for n in list_key_parts(record) if n in matched]
    keys = pl.select(pl.concat_str(parts, separator="-", ignore_nulls=True)).to_series()
    is_keyed = pl.Series(has_key(record, vocabulary, batch.reading.facts))
    names = keys.replace("", None).zip_with(is_keyed, ids)
    return vocabulary.attributes[record.key[-1]].title, names


def _read_ids(batch: Batch) -> tuple[str, pl.Series]:
    """Return the heading and the cells of the column that `find_name_header` selects."""
    vocabulary, matched = batch.knowledge.vocabulary, batch.reading.matched
    if (header := find_name_header(batch.table, vocabulary)) is None:
        return _("Record"), pl.repeat(None, len(batch.table), dtype=pl.String, eager=True)
    attribute = next(
        (a for a in vocabulary.attributes.values() if matched.get(a.name) == header), None
    )
    if attribute and attribute.values:
        return attribute.title, read_labels(batch, attribute)
    return attribute.title if attribute else _("Record"), _read_texts(batch, header)


def _read_texts(batch: Batch, header: str) -> pl.Series:
    return as_trimmed_texts(get_cell_texts(batch.table.frame[header]))
