"""Sources of cases, and detection of one case stored under two ids.

A row without an id gets one from its content, including attribute and value names. So two laptops
assign different ids if one imports it before a rename and one after.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from casuist.case_base.cases import CaseBase
from casuist.case_base.ids import Fingerprints, hash_rows, recompute_ids
from casuist.logbook.events import Event
from casuist.storage.caching import cached_property
from casuist.vocabulary.columns import Mask


@dataclass(frozen=True, eq=False)
class CaseSource:
    """The domain's files or, with an event, one import."""

    cases: CaseBase
    from_content: Mask
    """The imported cases whose ids were made from their content."""
    event: Event | None = None

    @cached_property
    def fingerprints(self) -> Fingerprints:
        return hash_rows(self.cases.facts)

    def get_fingerprint(self, row: int) -> int:
        """Hash only `row`, unless all are hashed already: a source may have millions."""
        if "fingerprints" in vars(self):
            return int(self.fingerprints[row])
        return int(hash_rows(self.cases.facts.take(np.array([row])))[0])

    @cached_property
    def content_ids(self) -> pl.DataFrame:
        """Each content-derived `id`, with the id that the row would get `today`."""
        rows = np.flatnonzero(self.from_content)
        ids = self.cases.ids.gather(rows)
        hashes = self.fingerprints[rows] if len(rows) else np.zeros(0, np.uint64)
        return pl.DataFrame({"id": ids, "today": recompute_ids(ids, hashes)})

    def drop_ids(self, ids: pl.Series) -> "CaseSource":
        kept = ~self.cases.ids.is_in(ids.implode()).to_numpy()
        if kept.all():
            return self
        return CaseSource(self.cases.take(kept), self.from_content[kept], self.event)


def map_duplicate_ids(
    file_cases: CaseBase, carried: pl.DataFrame, imports: Sequence[CaseSource]
) -> dict[str, str]:
    """Map each duplicate id to its canonical id: that in the files, else of the first import.

    `imports` are ordered oldest first. `carried` has the `content_ids` of the imports that reached
    the files through a package or a copy.
    """
    if len(imports) + bool(len(file_cases) or len(carried)) < 2:
        return {}
    tables = [carried, *(source.content_ids for source in imports)]
    if all(table["id"].equals(table["today"]) for table in tables):
        return {}
    # Rows of one table stay distinct, even if two values have since been merged.
    rows = pl.concat(t.with_columns(twin=pl.int_range(pl.len()).over("today")) for t in tables)
    in_files = file_cases.ids.implode()
    as_filed = rows.filter(pl.col("today").is_in(in_files), twin=0).with_columns(id="today")
    ranked = pl.concat([as_filed, rows.filter(pl.col("id").is_in(in_files)), rows])
    pairs = ranked.select("id", kept=pl.col("id").first().over("today", "twin"))
    pairs = pairs.filter(~pl.col("id").is_in(in_files)).unique("id", keep="first")
    return dict(pairs.filter(pl.col("id") != pl.col("kept")).iter_rows())
