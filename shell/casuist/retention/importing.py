"""Classifying the rows of an imported table as new, changed or already known."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np
import polars as pl

from casuist.case_base.cases import CaseBase, CaseTable
from casuist.case_base.ids import (
    Fingerprints,
    count_earlier_equal,
    create_content_ids,
    hash_rows,
    select_fields,
)
from casuist.diagnostics import CasuistError, Problem
from casuist.i18n import _
from casuist.retention.projection import CaseProjection
from casuist.vocabulary.attributes import Attribute, Vocabulary
from casuist.vocabulary.columns import IndexArray, Mask

if TYPE_CHECKING:
    from casuist.explanation.held_back import HeldBack
    from casuist.knowledge_base.learning_triggers import LearningTrigger

_MAX_PROBLEMS = 20


@dataclass(frozen=True)
class Imported:
    """The row counts and diagnostics of an import."""

    added: int
    known: int
    """Rows that were cases already, including any that have since been revised or withdrawn."""
    revised: int
    without_outcome: int
    samples_retired: int
    unmatched: Sequence[str]
    """Columns that the domain does not know, which were left out."""
    notices: Sequence[Problem]
    added_attributes: Sequence[Attribute] = ()
    added_values: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """With `added_attributes`, what was added to domain.yaml."""
    excluded_columns: Mapping[str, str] = field(default_factory=dict)
    """The reason for each of `unmatched` that `extend` did not add."""
    copied_to: Path | None = None
    """The knowledge directory of the copy that now replaces a bundled domain."""
    learned: "LearningTrigger | None" = None
    """Why the domain learned, if it did."""
    inventory_count: int = 0
    """The number of records in the domain's inventory."""
    action_basis: Literal["cases", "inventory", "rules"] = "cases"
    """What now decides whether to act."""
    held_back: Sequence["HeldBack"] = ()


@dataclass(frozen=True, eq=False)
class ImportPlan:
    new: CaseBase
    changed: IndexArray
    """The rows whose id is in use with different content."""
    new_rows: IndexArray
    """The table row of each case in `new`."""
    without_outcome: int
    superseded: IndexArray
    """The rows that equal an earlier version of their case, and not the current one."""


def plan_import(rows: CaseTable, projection: CaseProjection, vocabulary: Vocabulary) -> ImportPlan:
    """Match `rows` to stored cases by id or, without an id, one to one by content."""
    outcomes = (rows.facts.column(decision.outcome) for decision in vocabulary.decisions.values())
    has_outcome: Mask = np.logical_or.reduce([column.known for column in outcomes])
    if not vocabulary.decisions:
        has_outcome = np.ones(rows.facts.size, np.bool_)
    hashes, stored = hash_rows(rows.facts), _get_stored_hashes(projection)
    is_stored = rows.ids.is_in(stored["id"].implode()).fill_null(False).to_numpy()
    given = {*rows.facts.columns, *rows.facts.children}
    if not given >= vocabulary.decisions.keys():
        has_outcome = has_outcome | is_stored
    table = pl.DataFrame({"id": rows.ids, "print": hashes, "row": np.arange(len(hashes))})
    with_id = _deduplicate_ids(table.filter(has_outcome).drop_nulls("id"), rows)
    # A row says nothing about the fields for which its table has no column.
    comparable = _get_stored_hashes(projection, given) if is_stored.any() else stored
    changed = with_id.join(stored, on="id", how="semi").join(
        comparable, on=["id", "print"], how="anti"
    )
    repeated = with_id.join(comparable, on=["id", "print"], how="semi")
    edited = projection.changed_ids.implode()
    active = projection.cases.take(projection.cases.ids.is_in(edited).to_numpy())
    current = {"id": active.ids, "print": hash_rows(select_fields(active.facts, given))}
    superseded = repeated.filter(pl.col("id").is_in(edited)).join(
        pl.DataFrame(current), on=["id", "print"], how="anti"
    )
    new = with_id.join(stored, on="id", how="anti").select("id", "row")

    rows_without_id = np.flatnonzero(has_outcome & rows.ids.is_null().to_numpy())
    unmatched = np.sort(stored.join(with_id, on="id", how="anti")["print"].to_numpy())
    earlier = count_earlier_equal(new_hashes := hashes[rows_without_id])
    is_new = earlier >= _count_occurrences(unmatched, new_hashes)
    renamed = (source.content_ids["today"] for source in projection.sources)
    former = pl.Series(list(projection.former_ids), dtype=pl.String)
    used_ids = pl.concat([stored["id"], with_id["id"], former, *renamed])
    ids = _allocate_ids(new_hashes[is_new], earlier[is_new], used_ids)
    new = pl.concat([new, pl.DataFrame({"id": ids, "row": rows_without_id[is_new]})]).sort("id")
    return ImportPlan(
        CaseBase(new["id"], rows.facts.take(new["row"].to_numpy())),
        np.sort(changed["row"].to_numpy()),
        new["row"].to_numpy(),
        int(np.count_nonzero(~has_outcome)),
        np.sort(superseded["row"].to_numpy()),
    )


def match_completed_rows(
    rows: CaseTable,
    projection: CaseProjection,
    vocabulary: Vocabulary,
    added_names: Collection[str],
) -> tuple[CaseTable, IndexArray]:
    """Find the rows that equal a stored case except in the new attributes `added_names`.

    Returns `rows`, in which those without an id have that of their case, and their indices.
    """
    old_names = {*rows.facts.columns, *rows.facts.children} - set(added_names)
    table = pl.DataFrame(
        {
            "id": rows.ids,
            "print": hash_rows(select_fields(rows.facts, old_names)),
            "order": hash_rows(rows.facts),
            "row": np.arange(rows.facts.size),
        }
    )
    stored = _get_stored_hashes(projection, old_names)
    by_id = table.join(stored, on=["id", "print"], how="semi")
    # Equal rows are paired one to one, in an order that does not depend on the table's.
    rank = pl.int_range(pl.len()).over("print").alias("rank")
    unclaimed = stored.join(table, on="id", how="anti").sort("id").with_columns(rank)
    without_id = table.filter(pl.col("id").is_null()).drop("id").sort("order").with_columns(rank)
    by_content = without_id.join(unclaimed, on=["print", "rank"]).sort("id", "order")
    by_content = by_content.unique("id", keep="first").sort("row")
    ids = rows.ids.clone().scatter(by_content["row"], by_content["id"])
    return replace(rows, ids=ids), pl.concat([by_id["row"], by_content["row"]]).to_numpy()


def require_facts(rows: CaseTable, plan: ImportPlan, vocabulary: Vocabulary) -> None:
    """Raise an error if a new case has no known attribute: its row was meant as a revision."""
    facts = select_fields(plan.new.facts, {*vocabulary.attributes, *vocabulary.tables})
    if empty_rows := sorted(plan.new_rows[hash_rows(facts) == 0].tolist()):
        message = _("this row has the id of no stored case, and no facts for a new one")
        locations = map(rows.table.get_place, empty_rows[:_MAX_PROBLEMS])
        raise CasuistError(*(Problem(message, location) for location in locations))


def create_id_conflict_error(rows: CaseTable, row_indices: IndexArray, hint: str) -> CasuistError:
    return CasuistError(
        *(
            Problem(
                _("the id {id} belongs to two different cases", id=rows.ids[row]),
                rows.table.get_place(row),
                hint,
            )
            for row in row_indices[:_MAX_PROBLEMS].tolist()
        )
    )


def _count_occurrences(ordered: Fingerprints, values: Fingerprints) -> IndexArray:
    return np.searchsorted(ordered, values, "right") - np.searchsorted(ordered, values, "left")


def _get_stored_hashes(
    projection: CaseProjection, field_names: Collection[str] | None = None
) -> pl.DataFrame:
    """Return the id and fingerprint of every version, so that an old table undoes no change.

    With `field_names`, the fingerprints cover only those fields.
    """
    parts = [
        pl.DataFrame(
            {
                "id": source.cases.ids,
                "print": source.fingerprints
                if field_names is None
                else hash_rows(select_fields(source.cases.facts, field_names)),
            }
        )
        for source in projection.sources
    ]
    return pl.concat([*parts, projection.get_event_hashes(field_names)]).unique()


def _deduplicate_ids(with_id: pl.DataFrame, rows: CaseTable) -> pl.DataFrame:
    with_id = with_id.unique(["id", "print"], keep="first", maintain_order=True)
    if len(duplicates := with_id.filter(~pl.col("id").is_first_distinct())["row"].to_numpy()):
        raise create_id_conflict_error(rows, duplicates, _("an earlier row has the same id"))
    return with_id


def _allocate_ids(hashes: Fingerprints, earlier: IndexArray, used_ids: pl.Series) -> pl.Series:
    ids = create_content_ids(hashes, earlier)
    while (in_use := ids.is_in(used_ids.implode()).to_numpy()).any():
        earlier = earlier + np.isin(hashes, hashes[in_use])
        ids = create_content_ids(hashes, earlier)
    return ids
