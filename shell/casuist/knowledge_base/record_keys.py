"""The key that identifies a record, as columns that can be joined."""

import numpy as np
import polars as pl

from casuist.domain_schema.domain_file import RecordEntry
from casuist.identifiers import fold
from casuist.vocabulary.attributes import Vocabulary
from casuist.vocabulary.columns import Facts, Mask


def list_key_parts(record: RecordEntry | None) -> list[str]:
    """Return the names in `within` and then those in `key`."""
    return list(dict.fromkeys((*record.within, *record.key))) if record else []


def create_key_frame(record: RecordEntry, vocabulary: Vocabulary, facts: Facts) -> pl.DataFrame:
    """Return a column `part NAME` for each key part, folded: a spreadsheet turns 0012 into 12."""
    series = []
    for name in list_key_parts(record):
        column = facts.column(vocabulary.attributes[name])
        texts = pl.Series(f"part {name}", [*map(fold, column.levels or ()), None], pl.String)
        series.append(texts.gather(column.data))
    return pl.DataFrame(series)


def has_key(record: RecordEntry | None, vocabulary: Vocabulary, facts: Facts) -> Mask:
    """Return the mask of the rows that have every attribute of `record.key`."""
    if record is None:
        return np.zeros(facts.size, np.bool_)
    known = [facts.column(vocabulary.attributes[name]).known for name in record.key]
    mask: Mask = np.logical_and.reduce(known)
    return mask
