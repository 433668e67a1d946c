"""Identifying the records of an inventory, and linking them to the cases that treated them."""

from collections.abc import Collection, Sequence

import numpy as np
import polars as pl

from casuist.case_base.cases import CaseBase
from casuist.case_base.ids import (
    Fingerprints,
    count_earlier_equal,
    create_content_ids,
    hash_rows,
    select_fields,
)
from casuist.domain_schema.domain_file import DomainFile
from casuist.vocabulary.attributes import Vocabulary
from casuist.vocabulary.columns import Facts, Mask


def create_record_ids(file: DomainFile, facts: Facts, given_ids: pl.Series) -> pl.Series:
    """Return each record's id: the given one, else a hash of its record key or of its content."""
    key_names = _get_key_names(file, _get_populated_names(facts))
    hashes = hash_rows(facts)
    if key_names:
        key_hashes = hash_rows(select_fields(facts, key_names))
        hashes = np.where(_has_unique_key(file, facts, key_hashes), key_hashes, hashes)
    derived_ids = create_content_ids(hashes, count_earlier_equal(hashes))
    return given_ids.zip_with(given_ids.is_not_null() & given_ids.is_unique(), derived_ids)


def link_cases(file: DomainFile, inventory: CaseBase, cases: CaseBase) -> tuple[Mask, Mask]:
    """Return the masks of the records that have one of `cases`, and of the cases that have one.

    They are linked by record key, then by id, then one to one by the columns that both have.
    """
    shared_names = _get_populated_names(inventory.facts) & _get_populated_names(cases.facts)
    has_case, has_record = np.zeros(len(inventory), np.bool_), np.zeros(len(cases), np.bool_)
    if key_names := _get_key_names(file, shared_names):
        record_keys, case_keys = (
            hash_rows(select_fields(part.facts, key_names)) for part in (inventory, cases)
        )
        has_case = _has_unique_key(file, inventory.facts, record_keys)
        has_case &= np.isin(record_keys, case_keys)
        has_record = np.isin(case_keys, record_keys[has_case])
    same_id = inventory.ids.is_in(cases.ids.filter(~has_record).implode()).to_numpy()
    has_case = has_case | same_id
    has_record = has_record | cases.ids.is_in(inventory.ids.filter(same_id).implode()).to_numpy()
    record_rows, case_rows = np.flatnonzero(~has_case), np.flatnonzero(~has_record)
    record_hashes, case_hashes = (
        hash_rows(select_fields(part.facts, shared_names))[rows]
        for part, rows in ((inventory, record_rows), (cases, case_rows))
    )
    record_ids, case_ids = (
        create_content_ids(hashes, count_earlier_equal(hashes))
        for hashes in (record_hashes, case_hashes)
    )
    has_case[record_rows] = record_ids.is_in(case_ids.implode()).to_numpy()
    has_record[case_rows] = case_ids.is_in(record_ids.implode()).to_numpy()
    return has_case, has_record


def _get_populated_names(facts: Facts) -> set[str]:
    return {name for name, column in facts.columns.items() if column.known.any()}


def _get_key_names(file: DomainFile, available_names: Collection[str]) -> Sequence[str]:
    if file.record is None or not all(name in available_names for name in file.record.key):
        return ()
    return [name for name in (*file.record.key, *file.record.within) if name in available_names]


def _has_unique_key(file: DomainFile, facts: Facts, key_hashes: Fingerprints) -> Mask:
    assert file.record is not None
    known = [facts.columns[name].known for name in file.record.key]
    mask: Mask = np.logical_and.reduce([pl.Series(key_hashes).is_unique().to_numpy(), *known])
    return mask


def label_records(
    file: DomainFile, vocabulary: Vocabulary, inventory: CaseBase, cases: CaseBase
) -> tuple[Facts, Mask]:
    """Return the inventory's records and the treated cases that it lacks, and which are treated.

    The cases keep only the inventory's columns, since any other would reveal that they are treated.
    """
    name, decision = next(iter(vocabulary.decisions.items()))
    outcomes = cases.facts.column(decision.outcome)
    no_action_codes = [*map(decision.outcome.levels.index, file.decisions[name].no_action)]
    treated = cases.take(
        outcomes.known & ~np.isin(outcomes.data, no_action_codes) & ~cases.is_sample
    )
    has_case, has_record = link_cases(file, inventory, treated)
    field_names = {*_get_populated_names(inventory.facts), *inventory.facts.children}
    unlinked = select_fields(treated.facts, field_names).take(np.flatnonzero(~has_record))
    is_treated = np.append(has_case, np.ones(unlinked.size, np.bool_))
    return Facts.concatenate([inventory.facts, unlinked]), is_treated
