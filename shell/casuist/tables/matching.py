"""Match the columns of a table to attributes and child tables."""

import re
from collections.abc import Iterator
from enum import IntEnum, auto
from functools import lru_cache
from typing import NamedTuple

from casuist.diagnostics import CasuistError, Problem
from casuist.i18n import _
from casuist.identifiers import fold
from casuist.tables.dbase import NAME_BYTES
from casuist.tables.headers import split_unit
from casuist.tables.mapping import ColumnMap, MappedColumn
from casuist.tables.table import Table
from casuist.vocabulary.attributes import Attribute, ChildTable, Kind, Vocabulary
from casuist.vocabulary.notation import clean_text
from casuist.vocabulary.reading import find_conversion
from casuist.vocabulary.units import is_unit, same_unit

_Term = Attribute | ChildTable
_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


class _Rank(IntEnum):
    MAPPED = auto()
    NAME = auto()
    SPELLING = auto()
    FOLDED = auto()
    WITH_UNIT = auto()
    TRUNCATED = auto()


class Match(NamedTuple):
    """A column and the attribute or child table that it matches."""

    header: str
    term: _Term
    fit: _Rank
    unit: str = ""
    mapped: MappedColumn | None = None


def match_columns(
    table: Table, vocabulary: Vocabulary, column_map: ColumnMap | None, results: bool
) -> list[Match]:
    """Return the best match of each attribute, in column order."""
    best: dict[str, Match] = {}
    problems = []
    matches = list(find_matches(table, vocabulary, column_map, results))
    for match in sorted(matches, key=lambda match: match.fit):
        previous = best.setdefault(match.term.name, match)
        if previous is match:
            problems += _check_unit(match, table)
        elif previous.fit == match.fit and not table.frame[previous.header].equals(
            table.frame[match.header]
        ):
            message = _(
                "columns {first} and {second} both match {name}",
                first=previous.header,
                second=match.header,
                name=match.term.title,
            )
            hint = _("rename one, or name the right one in a --map file")
            problems.append(Problem(message, table.get_place(), hint))
    if problems:
        raise CasuistError(*problems)
    return [match for match in matches if best[match.term.name] is match]


def find_matches(
    table: Table, vocabulary: Vocabulary, column_map: ColumnMap | None, results: bool
) -> Iterator[Match]:
    """Yield a match for every column that has one, including duplicates."""
    terms: dict[str, _Term] = {**vocabulary.results, **vocabulary.attributes, **vocabulary.tables}
    is_truncated = table.path is not None and table.path.suffix.lower() in (".dbf", ".shp", ".gpkg")
    for header in table.frame.columns:
        match: Match | None
        if column_map and (mapped := column_map.headers.get(header)):
            term = terms.get(mapped.attribute or "")
            stated = mapped.unit or ("" if mapped.scale != 1 else None)
            unit = _parse_unit(header, term) if stated is None else stated
            match = Match(header, term, _Rank.MAPPED, unit, mapped) if term else None
        elif header in terms:
            match = Match(header, terms[header], _Rank.NAME)
        else:
            original = table.repeated.get(header, header)
            match = _match_spelling(header, original, vocabulary)
            match = match or (_match_prefix(header, terms) if is_truncated else None)
        if match and (
            results
            or match.term.name in vocabulary.attributes
            or match.term.name in vocabulary.tables
        ):
            yield match


def split_camel_case(text: str) -> str:
    """Insert a space between the words of a name such as MeanAge."""
    return _CAMEL_CASE_BOUNDARY.sub(" ", text)


def _find_term(text: str, vocabulary: Vocabulary) -> _Term | None:
    tables = (t for t in vocabulary.tables.values() if fold(text) in map(fold, t.spellings))
    return vocabulary.names.get(text) or next(tables, None) or _find_unspaced(text, vocabulary)


def _find_unspaced(text: str, vocabulary: Vocabulary) -> _Term | None:
    """Return the only term that equals `text` without word separators: MeanAge, mean.age."""
    terms: dict[str, _Term] = {**vocabulary.results, **vocabulary.attributes, **vocabulary.tables}
    key = _remove_word_separators(text)
    matches = [t for t in terms.values() if key in map(_remove_word_separators, t.spellings)]
    return matches[0] if len(matches) == 1 else None


@lru_cache(maxsize=16_384)
def _remove_word_separators(text: str) -> str:
    # A separator between digits is significant: "depth 1 2" is not "depth 12".
    return re.sub(r"(?<!\d)[ .]|[ .](?!\d)", "", fold(text))


def _match_spelling(header: str, original: str, vocabulary: Vocabulary) -> Match | None:
    text = clean_text(original)
    # Ignore the line breaks, spacing and asterisks that format a header.
    term = _find_term(original, vocabulary) or _find_term(text.strip("*: "), vocabulary)
    if term := term or _find_term(text.replace(" ", ""), vocabulary):
        exact = _Rank.NAME if original == term.name else _Rank.SPELLING
        fit = exact if original in term.spellings else _Rank.FOLDED
        return Match(header, term, fit, _parse_unit(original, term))
    name, qualifier = split_unit(original)
    ending = fold(split_camel_case(text)).rpartition(" ")[2]
    if not qualifier and is_unit(ending):
        name, qualifier = text[: -len(ending)], ending
        term = _find_term(name, vocabulary)
        is_convertible = (
            isinstance(term, Attribute) and term.unit and find_conversion(term, qualifier)
        )
        return Match(header, term, _Rank.WITH_UNIT, qualifier) if term and is_convertible else None
    term = _find_term(name, vocabulary) or _find_term(name.replace(" ", ""), vocabulary)
    # Any other qualifier, such as "(after)", may denote a different attribute.
    if term and (
        (unit := _parse_unit(original, term)) or _find_term(qualifier, vocabulary) is term
    ):
        return Match(header, term, _Rank.WITH_UNIT, unit)
    return None


def _match_prefix(header: str, terms: dict[str, _Term]) -> Match | None:
    if len(header.encode()) < NAME_BYTES - (not header.isascii()):
        return None
    start = fold(header)
    longer = [t for t in terms.values() if any(fold(s).startswith(start) for s in t.spellings)]
    return Match(header, longer[0], _Rank.TRUNCATED) if len(longer) == 1 else None


def _parse_unit(header: str, term: _Term | None) -> str:
    if not isinstance(term, Attribute) or term.kind not in (Kind.NUMBER, Kind.ANGLE):
        return ""
    unit = split_unit(header)[1]
    known = unit and (is_unit(unit) or same_unit(unit, term.unit) or find_conversion(term, unit))
    return unit if known else ""


def _check_unit(match: Match, table: Table) -> list[Problem]:
    term, unit = match.term, match.unit
    if not unit or not isinstance(term, Attribute) or not term.unit or find_conversion(term, unit):
        return []
    if match.fit == _Rank.SPELLING:  # The domain declares this exact header.
        return []
    message = _(
        "column {column} is in {unit}, which cannot be converted to {own}",
        column=match.header,
        unit=unit,
        own=term.unit,
    )
    hint = _("correct the header, or give the unit in a --map file")
    return [Problem(message, table.get_place(), hint)]
