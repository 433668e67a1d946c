"""Deciding whether a column that is not named `case_id` identifies the imported cases."""

from dataclasses import replace

import numpy as np
import polars as pl

from casuist.case_base.cases import CASE_ID, CaseBase, CaseTable, read_ids
from casuist.case_base.ids import get_id_schemes, hash_rows, is_sequence, select_fields
from casuist.diagnostics import Problem, create_error
from casuist.i18n import _
from casuist.identifiers import fold, listing
from casuist.retention.projection import CaseProjection
from casuist.vocabulary.attributes import Vocabulary


def resolve_ids(
    rows: CaseTable, projection: CaseProjection, vocabulary: Vocabulary, *, revise: bool
) -> tuple[CaseTable, list[Problem]]:
    """Return `rows` with the ids under which they are imported, and a notice of any guess."""
    notices = []
    resolved = rows
    if rows.id_column is None and not vocabulary.id_columns:
        resolved = _infer_id_column(rows, projection)
    column, is_inferred = resolved.id_column, resolved is not rows
    original_ids = resolved.ids
    matches = _match_reformatted_ids(original_ids, projection)
    resolved = replace(
        resolved, ids=original_ids.replace(matches["id"], matches["stored"].list.first())
    )
    is_case_id = column is None or fold(column) in map(fold, CASE_ID.spellings)
    if not (revise or is_case_id) and _is_renumbered(resolved, projection.cases, vocabulary):
        message = _(
            "column {column} restarts at its first number, so rows are identified by content",
            column=column,
        )
        notices.append(Problem(message, rows.table.get_place(), severity="warning"))
        return replace(resolved, ids=resolved.ids.clear(len(rows.ids))), notices
    if len(matches):
        given, stored = matches.sort(pl.col("stored").list.len() == 1, maintain_order=True).row(0)
        location = rows.table.get_place(original_ids.index_of(given))
        if len(stored) > 1:
            message = _("the id {id} could be any of: {ids}", id=given, ids=listing(stored))
            raise create_error(message, location, _("write the id exactly as it is stored"))
        message = _(
            "ids matched to stored cases despite another number format: {count}, as {id} to {case}",
            count=len(matches),
            id=given,
            case=stored[0],
        )
        notices.append(Problem(message, location, severity="note"))
    if is_inferred:
        message = _("column {column} was used as the id of each case", column=column)
        hint = _("declare it in domain.yaml as id_column: {column}", column=column)
        notices.append(Problem(message, rows.table.get_place(), hint, "note"))
    return replace(resolved, ids=resolved.ids.replace(projection.former_ids)), notices


def _match_reformatted_ids(ids: pl.Series, projection: CaseProjection) -> pl.DataFrame:
    """Pair each unknown `id` with the `stored` ids that differ only by leading zeros or `.0`.

    A stored id that `ids` also contains belongs to that row, and matches no other.
    """
    former_ids = pl.Series(list(projection.former_ids), dtype=pl.String)
    table_ids = (source.cases.ids for source in projection.sources)
    stored = pl.concat([projection.changed_ids, former_ids, *table_ids])
    unknown, unclaimed = (
        pl.DataFrame({name: left.filter(~left.is_in(right.implode()))})
        .with_columns(number=pl.col(name).str.extract(r"^0*([0-9]+)(?:\.0+)?$"))
        .drop_nulls()
        for name, left, right in (("id", ids, stored), ("stored", stored, ids))
    )
    pairs = unknown.join(unclaimed, on="number", maintain_order="left")
    return pairs.group_by("id", maintain_order=True).agg(pl.col("stored").unique().sort())


def _infer_id_column(rows: CaseTable, projection: CaseProjection) -> CaseTable:
    """Use the one unmatched id column whose values have the pattern of the ids in the files."""
    from casuist.tables.inference import ID_HEADER

    file_ids = projection.sources[0].cases.ids
    if not rows.unmatched or set(get_id_schemes(file_ids).unique()) != {"explicit"}:
        return rows
    patterns = _get_patterns(file_ids).unique().implode()
    candidates = {}
    for column in rows.unmatched:
        if ID_HEADER.search(fold(column)):
            ids = read_ids(rows.table, column)
            is_key = not ids.has_nulls() and ids.is_unique().all()
            if is_key and _get_patterns(ids).is_in(patterns).all():
                candidates[column] = ids
    if len(candidates) != 1:
        return rows
    ((column, ids),) = candidates.items()
    # An earlier import may have stored these very rows under content ids.
    imported = [source.fingerprints[source.from_content] for source in projection.sources[1:]]
    if imported:
        is_imported = np.isin(hash_rows(rows.facts), np.concatenate(imported))
        if (is_imported | ids.is_in(file_ids.implode()).to_numpy()).all():
            ids = ids.scatter(np.flatnonzero(is_imported), None)
    unmatched = [header for header in rows.unmatched if header != column]
    return replace(rows, ids=ids, id_column=column, unmatched=unmatched)


def _get_patterns(ids: pl.Series) -> pl.Series:
    return ids.str.replace(r"^(\d+)\.0+$", "$1").str.replace_all(r"\d+", "0")


def _is_renumbered(rows: CaseTable, cases: CaseBase, vocabulary: Vocabulary) -> bool:
    """Whether the ids count from 0 or 1, and most of those in use have other attribute values."""
    if not len(cases) or not is_sequence(rows.ids):
        return False
    shared = np.flatnonzero(rows.ids.is_in(cases.ids.implode()).to_numpy())
    stored = cases.ids.search_sorted(rows.ids.gather(shared), "left").to_numpy()
    names = rows.facts.columns.keys() & vocabulary.attributes.keys()
    differs = hash_rows(select_fields(rows.facts, names).take(shared)) != hash_rows(
        select_fields(cases.facts, names).take(stored)
    )
    return bool(2 * differs.sum() > len(shared))
