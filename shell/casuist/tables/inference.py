"""Infer a vocabulary from a table of past decisions."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from types import MappingProxyType

import numpy as np

from casuist.diagnostics import CasuistError, Problem, create_error
from casuist.i18n import Label, _
from casuist.identifiers import RESERVED_WORDS, NameIndex, fold, listing, suggest_name
from casuist.tables.data_quality import is_leaking
from casuist.tables.decoding import Decoder
from casuist.tables.headers import is_column_unit, split_unit
from casuist.tables.inference_notices import (
    DecodedColumn,
    report_column,
    report_faults,
    report_null_tokens,
)
from casuist.tables.profiles import Profile
from casuist.tables.table import Table
from casuist.vocabulary.attributes import Attribute, Decision, Kind, Vocabulary
from casuist.vocabulary.columns import IndexArray
from casuist.vocabulary.notation import clean_text

ID_HEADER = re.compile(
    r"\b(id|uuid|guid|key|serial|[fo]id|objectid|rowid)$|^id\b|^(no|nr|#)\.?$|号$"
)
_POSSIBLE_ID_HEADER = re.compile(r"\b(no|nr|num|number|code|name|index|row)\.?$|名称?$|[代编]码$")
_COUNT_HEADER = re.compile(r"\b(num|number|index)\.?$")
_CODE = re.compile(r"(?=.*\d)[!-~]+")
_SEVERAL_WORDS = re.compile(r"\S \S|[一-鿿]{5}")
_MIN_ID_ROWS = 8
_MAX_CATEGORIES = 20


@dataclass(frozen=True, eq=False)
class Inference:
    """The inferred vocabulary, with the columns and rows that it covers."""

    vocabulary: Vocabulary
    id_column: str | None
    """A column that identifies each row, with no missing or repeated value."""
    set_aside: dict[str, str]
    """Each column that is not an attribute, with the reason."""
    rows: IndexArray
    """The rows that become cases."""
    findings: list[Problem]


def infer_vocabulary(
    table: Table,
    outcome: str | None,
    ignore: Sequence[str] = (),
    metadata: Sequence[Attribute] = (),
    *,
    features: Collection[str] = (),
    keys: Collection[str] = (),
    kinds: Mapping[str, Kind] = MappingProxyType({}),
) -> Inference:
    """Infer attributes from the rows of `table` that have a value in the column `outcome`.

    The columns of `metadata` describe a case and not its inputs, so they become no attributes.
    The first of `metadata` is the case id. The columns in `features` are never taken for ids, and
    `kinds` declares columns as a number or a category. Without `outcome`, every row is a case, and
    the id columns are kept as text attributes. So are the headers in `keys`, in any case.
    """
    ignored = resolve_headers(table, [*([] if outcome is None else [outcome]), *ignore])
    outcome = None if outcome is None else ignored.pop(0)
    if outcome in ignored:
        raise create_error(
            _("column {column} is the outcome, so it cannot be ignored", column=outcome)
        )
    names = _create_names(table.frame.columns)
    all_outcomes = None if outcome is None else _decode_outcomes(table, outcome, kinds.get(outcome))
    rows, findings = _select_case_rows(table, all_outcomes)
    cases = table if len(rows) == len(table) else table.take(rows)
    profiles = _create_profiles(cases, outcome)
    inputs = {header: profile for header, profile in profiles.items() if header != outcome}
    metadata_columns = list(_find_metadata(inputs, metadata, cases))
    for decoded in metadata_columns:
        del inputs[decoded.header]
        message = _("column {column} is case metadata, and is not compared", column=decoded.header)
        findings += [Problem(message, table.get_place(), severity="note"), *report_faults(decoded)]
    excluded, ids = _find_excluded(inputs, ignored, features)
    decisions, outcomes = {}, None
    if all_outcomes is not None:
        target = profiles[header := all_outcomes.header]
        outcomes = _decode_column(
            target.infer_outcome(names[header], kinds.get(header)), target, cases
        )
        findings += [*report_faults(all_outcomes), *report_column(outcomes)]
        decisions[names[header]] = Decision(outcome=_complete_attribute(outcomes, names))
    texts: dict[str, Attribute] = {}
    if outcome is None:
        texts = {
            header: _create_text(names[header], profile)
            for header, profile in inputs.items()
            if header not in ignored and (header in ids or _is_description(profile))
        }
        excluded = {header: reason for header, reason in excluded.items() if header not in texts}
        # A code is a better case id than a name, and a description is none.
        phrases = [header for header in ids if _holds_phrases(profiles[header])]
        ids = [header for header in ids if header not in phrases]
        ids += [h for h in phrases if _POSSIBLE_ID_HEADER.search(profiles[h].words)]
    for header in (header for header in inputs if header in keys):
        texts[header] = Attribute(name=names[header], kind=Kind.TEXT, asked=False)
        excluded.pop(header, None)
    if len(excluded) + sum(not text.asked for text in texts.values()) == len(inputs):
        raise create_error(_("no column is left to compare cases by"), table.get_place())
    columns = [
        _decode_column(
            texts.get(header) or profile.infer_attribute(names[header], kinds.get(header)),
            profile,
            cases,
        )
        for header, profile in inputs.items()
        if header not in excluded
    ]
    for decoded in columns:
        if decoded.header in keys:
            continue
        findings += report_column(decoded)
        if outcomes and is_leaking(decoded.column, outcomes.column):
            message = _("column {column} gives the outcome away", column=decoded.header)
            hint = _("if it is not known before the decision, leave it out with --ignore")
            findings.append(Problem(message, table.get_place(), hint, "warning"))
    findings += report_null_tokens([all_outcomes, *columns] if all_outcomes else columns)
    vocabulary = Vocabulary(
        attributes={c.attribute.name: _complete_attribute(c, names) for c in columns},
        decisions=decisions,
    )
    ids = [*(c.header for c in metadata_columns if c.attribute is metadata[0]), *ids]
    ids = [header for header in ids if header not in keys]  # A record can have several cases.
    id_column = next(
        (h for h in ids if len(profiles[h].spellings) == len(cases) == profiles[h].filled), None
    )
    return Inference(vocabulary, id_column, excluded, rows, findings)


def _create_text(name: str, profile: Profile) -> Attribute:
    """Return the column as text. A code is only displayed, which `asked=False` marks."""
    return Attribute(name=name, kind=Kind.TEXT, asked=_holds_phrases(profile))


def _is_description(profile: Profile) -> bool:
    """Return whether the column is a category of mostly distinct values of several words."""
    count = sum(bool(_SEVERAL_WORDS.search(text)) for text in profile.counts)
    return 2 * count > profile.filled and profile.infer_attribute("").kind is Kind.CATEGORY


def _holds_phrases(profile: Profile) -> bool:
    """Return whether the column holds names or descriptions, and not codes such as A-17."""
    if profile.is_numeric or ID_HEADER.search(profile.words):
        return False
    return 2 * sum(bool(_CODE.fullmatch(text)) for text in profile.counts) < len(profile.counts)


def infer_columns(
    table: Table, headers: Sequence[str]
) -> tuple[list[DecodedColumn], dict[str, str]]:
    """Return the columns `headers` as inferred attributes, and why any of them is not one."""
    names, profiles = _create_names(table.frame.columns), _create_profiles(table, None)
    excluded, _ids = _find_excluded({header: profiles[header] for header in headers}, (), ())
    columns = [
        _decode_column(profiles[header].infer_attribute(names[header]), profiles[header], table)
        for header in headers
        if header not in excluded
    ]
    return [replace(c, attribute=_complete_attribute(c, names)) for c in columns], excluded


def resolve_headers(table: Table, requested: Sequence[str]) -> list[str]:
    headers = table.frame.columns
    by_header = NameIndex((header, [header]) for header in headers)
    bare = NameIndex((header, [split_unit(header)[0]]) for header in headers)
    matches = [by_header.get(name) or bare.get(name) for name in requested]
    problems = [
        Problem(
            _("there is no column {column}", column=name),
            table.get_place(),
            suggest_name(name, headers, headers),
        )
        for name, header in zip(requested, matches, strict=True)
        if header is None
    ]
    if problems:
        raise CasuistError(*problems)
    return [header for header in matches if header]


def _create_names(headers: Sequence[str]) -> dict[str, str]:
    """Map each header to a unique identifier that is valid in rules and on the command line."""
    names: dict[str, str] = {}
    ordered = sorted(headers, key=lambda header: (not header.isidentifier(), header))
    taken = {fold(header): header for header in reversed(ordered)}
    for header in ordered:
        bare, unit = split_unit(header)
        stem = (
            re.sub(r"\W+", "_", bare if is_column_unit(unit) else clean_text(header)).strip("_")
            or "column"
        )
        name = stem = f"x{stem}" if stem[0].isdigit() else stem
        if stem.lower() in RESERVED_WORDS:
            name = stem = f"{stem}_value"
        suffix = 1
        while taken.setdefault(fold(name), header) != header:
            suffix += 1
            name = f"{stem}_{suffix}"
        names[header] = name
    return names


def _decode_outcomes(table: Table, outcome: str, kind: Kind | None) -> DecodedColumn:
    profile = Profile(table.frame[outcome], table.notation)
    if not profile.filled:
        raise create_error(_("column {column} holds no outcome", column=outcome), table.get_place())
    return _decode_column(profile.infer_outcome(outcome, kind), profile, table)


def _select_case_rows(
    table: Table, outcomes: DecodedColumn | None
) -> tuple[IndexArray, list[Problem]]:
    """Return the rows that can become cases, and diagnostics that list the other rows."""
    known = outcomes.column.known if outcomes else np.ones(len(table), np.bool_)
    overlong = np.zeros_like(known) if table.overlong is None else table.overlong
    findings = []
    if len(rows := np.flatnonzero(overlong)):
        lines = listing(str(table.get_line(row)) for row in rows.tolist())
        message = _("rows with more cells than the header were left out: {rows}", rows=lines)
        findings.append(Problem(message, table.get_place(rows[0]), severity="warning"))
    if len(rows := np.flatnonzero(~known & ~overlong)):
        lines = listing(str(table.get_line(row)) for row in rows.tolist())
        message = _("rows with no outcome were left out: {rows}", rows=lines)
        findings.append(Problem(message, table.get_place(), severity="note"))
    return np.flatnonzero(known & ~overlong), findings


def _create_profiles(cases: Table, outcome: str | None) -> dict[str, Profile]:
    """Profile each column, given the null tokens that the numeric columns use."""
    profiles = {cells.name: Profile(cells, cases.notation) for cells in cases.frame}
    tokens = frozenset().union(*(p.find_numeric_null_tokens() for p in profiles.values()))
    for header, profile in profiles.items():
        if tokens and header != outcome and not profile.is_numeric:
            profiles[header] = replace(profile, null_tokens=tokens)
    return profiles


def _find_metadata(
    profiles: Mapping[str, Profile], metadata: Sequence[Attribute], cases: Table
) -> Iterator[DecodedColumn]:
    """Yield the columns with a metadata attribute's name, or with its label and valid values."""
    names = NameIndex((attribute, attribute.spellings) for attribute in metadata)
    for header, profile in profiles.items():
        if attribute := names.get(header):
            decoded = _decode_column(attribute, profile, cases)
            if not decoded.faults or fold(header) == fold(attribute.name):
                yield decoded


def _decode_column(attribute: Attribute, profile: Profile, table: Table) -> DecodedColumn:
    column, faults = Decoder(attribute, profile.cells.name, profile.notation).decode(profile.cells)
    return DecodedColumn(attribute, profile, column, faults, table)


def _complete_attribute(decoded: DecodedColumn, names: Mapping[str, str]) -> Attribute:
    """Return the attribute with its header as label and alias, and with its observed range."""
    attribute, column, header = decoded.attribute, decoded.column, decoded.header
    if header != attribute.name:
        bare = clean_text(header) if not attribute.unit else split_unit(header)[0]
        if bare != attribute.name and (bare in names.values() or bare in names):
            bare = header  # Without its unit, the label would name another column.
        label = Label(zh=bare) if re.search("[一-鿿]", bare) else Label(en=bare)
        attribute = replace(attribute, label=label, aliases=(header,))
    if attribute.kind is Kind.NUMBER and column.known.any():
        seen = float(np.nanmin(column.data)), float(np.nanmax(column.data))
        attribute = replace(attribute, seen=seen)
    return attribute


def _find_excluded(
    profiles: Mapping[str, Profile], ignored: Sequence[str], features: Collection[str]
) -> tuple[dict[str, str], list[str]]:
    """Return the reason for each excluded column, and the id columns, most likely first."""
    ids = [header for header, profile in profiles.items() if profile.filled and _is_id(profile)]
    ids += [
        header
        for header, profile in profiles.items()
        if header not in ids and any(_is_id_alias(profile, profiles[other]) for other in ids)
    ]
    ids = [header for header in ids if header not in features]
    reasons = {}
    for header, profile in profiles.items():
        if header in ignored:
            reasons[header] = _("ignored, as asked")
        elif not profile.filled:
            reasons[header] = _("it is empty")
        elif header in ids:
            reasons[header] = _("it is a row identifier")
    return reasons, sorted(ids, key=lambda h: (not ID_HEADER.search(profiles[h].words), h))


def _is_id(profile: Profile) -> bool:
    filled, is_numeric = profile.filled, profile.is_numeric
    distinct = profile.distinct_numbers if is_numeric else len(profile.counts)
    if ID_HEADER.search(profile.words):
        return distinct > min(filled / 2, max(_MAX_CATEGORIES, filled / 10))
    if distinct < 0.95 * filled or profile.is_dates or profile.is_clock_times:
        return False
    is_named = bool(_POSSIBLE_ID_HEADER.search(profile.words))
    if not is_numeric:
        if is_named:
            return True
        return filled >= _MIN_ID_ROWS and profile.infer_attribute("").kind is Kind.CATEGORY
    if not profile.is_integer or split_unit(profile.cells.name)[1] or filled < 3:
        return False
    # Measurements are often unique too, but are neither consecutive nor of equal length.
    numbers = profile.numbers
    is_unique = distinct == filled
    is_counter = np.ptp(numbers) == filled - 1 and numbers.min() in (0, 1)
    if is_named or filled >= _MIN_ID_ROWS:
        is_consecutive = is_unique and np.ptp(numbers) == filled - 1
        is_counter |= is_consecutive and not 1800 < numbers.min() < 2200
    if is_counter:
        return is_named or filled >= _MIN_ID_ROWS or profile.words == "column 1"
    one_length = len(f"{numbers.min():.0f}") == len(f"{numbers.max():.0f}")
    if is_named:
        is_serial = not _COUNT_HEADER.search(profile.words) or np.ptp(numbers) < 3 * filled
        return bool((is_unique and is_serial) or (one_length and numbers.min() >= 1e4))
    return profile.has_leading_zeros or bool(one_length and numbers.min() >= 1e10)


def _is_id_alias(profile: Profile, identifier: Profile) -> bool:
    """Return whether `profile` maps one-to-one onto the id column `identifier`."""
    if not _POSSIBLE_ID_HEADER.search(profile.words) or len(identifier.counts) == identifier.filled:
        return False
    pairs = profile.cells.to_frame().with_columns(identifier.cells).n_unique()
    return pairs == profile.cells.n_unique() == identifier.cells.n_unique()
