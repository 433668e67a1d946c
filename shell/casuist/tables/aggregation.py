"""The protocol of plug-ins that reduce the rows of a raw table to the rows that are decided."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Protocol

from casuist.tables.facts import DecodedTable, read_facts
from casuist.tables.table import Table
from casuist.vocabulary.attributes import Vocabulary

DecodedBatch = tuple[Table, DecodedTable]


class Aggregator(Protocol):
    def accepts_table(self, decoded: DecodedTable) -> bool:
        """Return whether the table whose first batch is `decoded` needs aggregating."""

    def aggregate_rows(self, batches: Iterable[DecodedBatch]) -> Table:
        """Return the rows to decide, with the notices of `batches`."""


def aggregate_batches(
    aggregator: Aggregator, vocabulary: Vocabulary, batches: Iterator[DecodedBatch], row_count: int
) -> Iterator[DecodedBatch]:
    """Yield `batches`, or their aggregate in batches of `row_count` if the plug-in accepts them."""
    first = next(batches)
    batches = chain([first], batches)
    if not aggregator.accepts_table(first[1]):
        yield from batches
        return
    for table in aggregator.aggregate_rows(batches).split_batches(row_count):
        decoded = read_facts(table, vocabulary, strict_columns=False)
        yield table, replace(decoded, assumed_units=first[1].assumed_units)
