"""Finding the case of an event whose subject is no longer an id in the case files."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from casuist.case_base.cases import CaseBase
from casuist.case_base.ids import get_id_schemes, hash_rows, is_content_id, select_fields


class Orphan(NamedTuple):
    """A changed case whose row is not in the case files under its id."""

    case_id: str
    fingerprint: int
    """The fingerprint of the row that the change replaced."""
    field_names: frozenset[str]
    """The fields that the domain had at the time."""


def link_orphans(orphans: Sequence[Orphan], file_cases: CaseBase) -> dict[str, str]:
    """Map orphan ids to the ids of rows with the same content, one to one.

    While the files still use an orphan's id scheme, an equal row under another id is another
    case. The exception is a row whose content id changed because it gained a field.
    """
    groups: dict[tuple[frozenset[str], str], dict[int, list[str]]] = defaultdict(dict)
    ordered = sorted(orphans, key=lambda orphan: orphan.case_id)
    schemes = get_id_schemes(pl.Series([orphan.case_id for orphan in ordered], dtype=pl.String))
    for orphan, scheme in zip(ordered, schemes, strict=True):
        group = groups[orphan.field_names, scheme]
        group.setdefault(orphan.fingerprint, []).append(orphan.case_id)
    if not groups or not len(file_cases):
        return {}
    filed_schemes, complete = (
        set(get_id_schemes(file_cases.ids).unique()),
        hash_rows(file_cases.facts),
    )
    links: dict[str, str] = {}
    used_ids: set[str] = set()
    for (field_names, scheme), group in groups.items():
        projected = hash_rows(select_fields(file_cases.facts, field_names))
        eligible = np.full(len(file_cases), scheme not in filed_schemes)
        if scheme == "generated":
            eligible |= (projected != complete) & is_content_id(file_cases.ids, file_cases.facts)
        for fingerprint, case_ids in group.items():
            matches = np.flatnonzero(eligible & (projected == np.uint64(fingerprint)))
            if len(np.unique(complete[matches])) == 1:  # Rows that differ are ambiguous.
                free_ids = [i for i in file_cases.ids.gather(matches) if i not in used_ids]
                links.update(zip(case_ids, free_ids, strict=False))
                used_ids.update(free_ids[: len(case_ids)])
    return links
