"""Resolves what a cell alone leaves ambiguous, and reports the assumptions that were made."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date

import numpy as np
import polars as pl

from casuist.diagnostics import Problem
from casuist.i18n import _
from casuist.identifiers import fold, listing
from casuist.storage.files import describe_encoding
from casuist.tables.decoding import SMALL_ROW_COUNT
from casuist.tables.evidence import get_default_decimal
from casuist.tables.mapping import ColumnMap
from casuist.tables.matching import Match, split_camel_case
from casuist.tables.table import Table
from casuist.vocabulary.attributes import Attribute, Kind
from casuist.vocabulary.columns import Column
from casuist.vocabulary.notation import CENTURY_PIVOT_YEAR, ParseOptions
from casuist.vocabulary.units import comparable, is_unit, same_unit

_AMBIGUOUS_NUMBER = r"\d[.,．，]\d{3}(?:\D|$)"
_AMBIGUOUS_COMMA = r"^[^\d.,]*[1-9]\d?\d?[,，]\d{3}(?:[^\d.,]|$)"
_SHORT_DATE = r"^\s*\d\d? ?[-/.－／．]"
_TWO_DIGIT_YEAR = r"^\D*\d\d?(?:[^\d:]+\d\d?){1,2}(?:[^\d:/.-]|\.?$)(?:[^\d]*\d\d?:|\D*$)"


def resolve_notation(
    table: Table, match: Match, matches: Sequence[Match], column_map: ColumnMap | None
) -> tuple[ParseOptions, list[Problem]]:
    """Return the notation of the column `match`, and a notice for each assumption."""
    overrides = column_map or ColumnMap()
    notation, attribute = overrides.override_options(table.notation), match.term
    if not isinstance(attribute, Attribute) or not attribute.kind.is_numeric:
        return notation, []
    cells = table.frame.get_column(match.header)
    if cells.dtype != pl.String:
        return notation, []
    row: int | None = None
    if attribute.kind is Kind.DATE:
        if notation.date_order is None and _find_row(cells, _SHORT_DATE) is not None:
            order = table.get_evidence().get_date_order(match.header, _get_text_columns(matches))
            notation = replace(notation, date_order=order)
        if notation.first_year is None:
            row = _find_row(cells, _TWO_DIGIT_YEAR)
        if row is None:
            return notation, []
        message = _(
            "column {column}: two-digit years are read as {first} to {last}",
            column=match.header,
            first=CENTURY_PIVOT_YEAR,
            last=date.today().year + 1,
        )
        hint = _("write the year with four digits, or set first_year in a --map file")
        return notation, [Problem(message, table.get_place(row), hint, "note")]
    evidence = table.get_evidence()
    if overrides.decimal or not evidence.needs_decimal_scan:
        return notation, []
    if _find_row(cells, _AMBIGUOUS_NUMBER) is None:
        return notation, []
    if marks := evidence.get_decimal_marks(match.header, _get_text_columns(matches)):
        return replace(notation, decimal=marks[0] if len(marks) == 1 else None), []
    if not evidence.has_native_numbers:  # The file's own mark may come from an ignored column.
        notation = replace(notation, decimal=get_default_decimal(table.separator))
    if notation.decimal != "." or (row := _find_row(cells, _AMBIGUOUS_COMMA)) is None:
        return notation, []
    message = _("column {column}: commas are read as thousands separators", column=match.header)
    hint = _("state the decimal mark in a --map file")
    return notation, [Problem(message, table.get_place(row), hint, "warning")]


def resolve_unit(table: Table, match: Match, attribute: Attribute) -> tuple[str, list[Problem]]:
    """Return the unit of the column `match`: its own, or else a comparable one of the caption."""
    is_stated = match.unit or (match.mapped and match.mapped.scale != 1)
    if not is_stated and (rate_unit := _find_rate_unit(match.header, attribute.unit)):
        return rate_unit, []
    units = [unit for unit in table.caption_units if comparable(unit, attribute.unit)]
    if not units or not attribute.unit or is_stated:
        return match.unit, []
    if comparable(fold(match.header).rpartition(" ")[2], attribute.unit):  # As in area_ha.
        return "", []
    hint = _("if that is wrong, put the unit in the column's header")
    if all(same_unit(unit, units[0]) for unit in units):
        message = _(
            "column {column} is read in {unit}, as stated above the header",
            column=match.header,
            unit=units[0],
        )
        return units[0], [Problem(message, table.get_place(), hint, "note")]
    message = _(
        "column {column} is read in {unit}, since several units are stated above it: {units}",
        column=match.header,
        unit=attribute.unit,
        units=listing(units),
    )
    return "", [Problem(message, table.get_place(), hint, "warning")]


def _find_rate_unit(header: str, unit: str) -> str:
    """Return `unit` with the different denominator that `header` names in words, or else "".

    >>> _find_rate_unit("每亩株数", "stems/ha"), _find_rate_unit("TreesPerAcre", "stems/ha")
    ('stems/亩', 'stems/acre')
    >>> _find_rate_unit("每公顷株数", "stems/ha"), _find_rate_unit("每年面积", "ha")
    ('', '')
    """
    numerator, *denominators = unit.split("/")
    text = fold(split_camel_case(header)) if denominators else ""
    candidates = re.findall(r"\bper (\w+)", text)
    # Chinese has no word boundaries, so each prefix after 每 is tried, the longest first.
    for tail in re.findall(r"每(\w{1,4})", text):
        candidates += (tail[:length] for length in range(len(tail), 0, -1))
    for candidate in filter(is_unit, candidates):
        for index, denominator in enumerate(denominators):
            if comparable(candidate, denominator) and not same_unit(candidate, denominator):
                denominators[index] = candidate
                return "/".join([numerator, *denominators])
    return ""


def get_encoding_hint(table: Table, matches: Sequence[Match]) -> str:
    """Return a hint that names the detected encoding, unless a non-ASCII header confirms it."""
    is_confirmed = any(not match.header.isascii() and not match.mapped for match in matches)
    return describe_encoding(table.encoding) if table.encoding and not is_confirmed else ""


def find_misdecoded_text(
    table: Table, matches: Sequence[Match], columns: Mapping[str, Column]
) -> Iterator[Problem]:
    """Yield a warning for each column with an unknown non-ASCII header or undeclared value."""
    if not (hint := get_encoding_hint(table, matches)):
        return
    terms = {match.header: match.term for match in matches}
    for header in table.frame.columns:
        term = terms.get(header)
        if term is None and table.may_be_misdecoded(header):
            message = _("column {column} is not recognized", column=header)
            yield Problem(message, table.get_place(), hint, "warning")
        elif isinstance(term, Attribute) and (levels := columns[term.name].levels):
            # Free text declares no values, and English text often has symbols such as £.
            is_free_text = term.kind is Kind.TEXT and table.encoding == "utf_8"
            codes = [
                code
                for code, level in enumerate(levels)
                for text in ([level] if isinstance(level, str) else level)
                if text not in term.by_name and table.may_be_misdecoded(text)
                if not (is_free_text and re.search("[A-Za-z0-9]", text))
            ]
            if codes and len(rows := np.flatnonzero(np.isin(columns[term.name].data, codes))):
                message = _(
                    "column {column} has non-ASCII values that are not recognized", column=header
                )
                yield Problem(message, table.get_place(rows[0]), hint, "warning")


def _get_text_columns(matches: Sequence[Match]) -> set[str]:
    return {
        match.header
        for match in matches
        if not (isinstance(match.term, Attribute) and match.term.kind.is_numeric)
    }


def _find_row(cells: pl.Series, pattern: str) -> int | None:
    """Return the index of the first cell that matches `pattern`."""
    if len(cells) <= SMALL_ROW_COUNT:
        texts = enumerate(cells.to_list())
        return next((index for index, text in texts if text and re.search(pattern, text)), None)
    rows = cells.str.contains(pattern).arg_true()
    return int(rows[0]) if len(rows) else None
