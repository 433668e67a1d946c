"""Diagnostics for the guesses that type inference makes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from casuist.diagnostics import Problem
from casuist.i18n import _
from casuist.identifiers import listing
from casuist.tables.cells import as_texts
from casuist.tables.data_quality import find_typos
from casuist.tables.decoding import CellError
from casuist.tables.headers import is_column_unit, split_unit
from casuist.tables.profiles import Profile
from casuist.tables.table import Table
from casuist.vocabulary.attributes import Attribute, Kind
from casuist.vocabulary.columns import Column
from casuist.vocabulary.notation import clean_text, is_null_token


@dataclass(frozen=True, eq=False)
class DecodedColumn:
    """A source column, decoded as the attribute that was inferred for it."""

    attribute: Attribute
    profile: Profile
    column: Column
    faults: Sequence[CellError]
    table: Table

    @property
    def header(self) -> str:
        return self.profile.cells.name


def report_column(decoded: DecodedColumn) -> Iterator[Problem]:
    """Yield a diagnostic for each guess about the column's type, unit and spellings."""
    yield from report_faults(decoded)
    for message, hint in _describe_guesses(decoded):
        yield Problem(message, decoded.table.get_place(), hint, "note")
    if decoded.attribute.kind is Kind.CATEGORY:
        for rare, common in find_typos(decoded.profile):
            message = _(
                "column {column}: {rare} may be a typo for {common}",
                column=decoded.header,
                rare=rare,
                common=common,
            )
            hint = _("if so, correct it in the table")
            yield Problem(message, decoded.table.get_place(), hint, "warning")


def report_faults(decoded: DecodedColumn) -> Iterator[Problem]:
    if faults := decoded.faults:
        message = _(
            "column {column}: {count} of its cells cannot be read; for example, {fault}",
            column=decoded.header,
            count=sum(len(fault.rows) for fault in faults),
            fault=faults[0].message,
        )
        location = decoded.table.get_place(faults[0].rows[0])
        yield Problem(message, location, faults[0].hint, "warning")


def report_null_tokens(columns: Sequence[DecodedColumn]) -> Iterator[Problem]:
    """Yield one note for each non-blank text that was read as unknown, at its first row."""
    occurrences: dict[str, list[tuple[DecodedColumn, int, int]]] = {}
    for decoded in columns:
        is_null = ~decoded.column.known
        for fault in decoded.faults:
            is_null[fault.rows] = False
        if not len(rows := np.flatnonzero(is_null)):
            continue
        texts = as_texts(decoded.profile.cells.gather(rows)).str.strip_chars()
        tokens = pl.DataFrame({"token": texts, "row": rows}).filter(pl.col("token") != "")
        for token, row, count in tokens.group_by("token").agg(pl.min("row"), pl.len()).rows():
            occurrences.setdefault(token, []).append((decoded, row, count))
    for token, matches in sorted(occurrences.items()):
        message = _(
            "{token} is read as unknown. Cells by column: {columns}",
            token=token,
            columns=", ".join(f"{decoded.header} ({count})" for decoded, _row, count in matches),
        )
        hint = _("if it is a real value, spell it differently in the table")
        decoded, row, _count = matches[0]
        yield Problem(message, decoded.table.get_place(row), hint, "note")


def _describe_guesses(decoded: DecodedColumn) -> Iterator[tuple[str, str]]:
    """Yield the message and the hint of each guess."""
    attribute, profile, header = decoded.attribute, decoded.profile, decoded.header
    type_hint = _("if that is wrong, change its type in domain.yaml")
    if attribute.kind is Kind.ANGLE:
        message = _("column {column} is read as an angle, which wraps at 360", column=header)
        yield message, type_hint
    elif attribute.kind is Kind.SET:
        message = _(
            "column {column} is read as a set of the options {options}",
            column=header,
            options=listing(attribute.levels),
        )
        yield message, ""
    elif attribute.kind is Kind.DATE:
        if as_texts(profile.cells).str.contains(r"[1-9]\d?:\d\d|:0?[1-9]").any():
            yield _("column {column} is read as dates, without the time of day", column=header), ""
    elif attribute.kind is Kind.CATEGORY and profile.is_numeric and profile.is_coded:
        yield _("column {column} is read as codes, not as quantities", column=header), type_hint
    elif profile.is_clock_times:
        message = _(
            "column {column} holds times or durations, which are stored as numbers in {unit}",
            column=header,
            unit=attribute.unit,
        )
        yield message, ""
    elif attribute.unit and not is_column_unit(split_unit(header)[1]):
        message = _(
            "column {column} gets the unit {unit}, from its cells",
            column=header,
            unit=attribute.unit,
        )
        yield message, ""
    if attribute.kind not in (Kind.CATEGORY, Kind.SET):
        return
    for name in attribute.levels:
        if is_null_token(clean_text(name)):
            message = _(
                "column {column}: {token} is kept as a value, not read as unknown",
                column=header,
                token=name,
            )
            yield message, _("if it means unknown, leave those cells empty")
    groups = profile.option_spellings if attribute.kind is Kind.SET else profile.spellings
    for texts in groups.values():
        if len(spellings := dict.fromkeys(text.strip() for text in texts)) > 1:
            names = listing(spellings)
            message = _(
                "column {column}: {names} are taken as one value", column=header, names=names
            )
            yield message, ""
    if attribute.kind is Kind.SET:
        dropped = [text for text in profile.option_counts if is_null_token(clean_text(text))]
        if dropped := [text for text in dropped if text not in attribute.levels]:
            message = _(
                "column {column}: {tokens} is dropped from the lists as unknown",
                column=header,
                tokens=listing(dropped),
            )
            yield message, _("if it is a real value, spell it differently in the table")
