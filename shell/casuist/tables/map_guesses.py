"""Guess the attribute of an unmatched column, and the value that an unknown code stands for."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from casuist.identifiers import find_closest, fold
from casuist.tables.cells import as_texts
from casuist.tables.decoding import Decoder, is_percent_scale
from casuist.tables.headers import split_unit
from casuist.tables.mapping import MappedColumn
from casuist.tables.matching import split_camel_case
from casuist.tables.table import Table
from casuist.vocabulary.attributes import Attribute, Kind
from casuist.vocabulary.reading import find_conversion

_SAMPLE_ROWS = 1000
_MAX_INVALID_FRACTION = 0.05
_SYNONYMS = {"average": "mean", "avg": "mean", "level": "grade", "type": "class", "kind": "class"}
_STOP_WORDS = frozenset({"of", "the", "at", "per", "in"})
_VALUES_ONLY_SCORE = 0.2


def guess_columns(
    table: Table, headers: Iterable[str], attributes: Sequence[Attribute]
) -> dict[str, MappedColumn]:
    """Pair `headers` one to one with `attributes`, best score first. A tied header has no guess."""
    candidates = []
    for header in headers:
        scored = [
            (score, attribute.name, entry)
            for attribute, score in _score_attributes(table, header, attributes)
            if (entry := _create_entry(table, header, attribute))
        ]
        scored.sort(key=lambda candidate: -candidate[0])
        if scored and (len(scored) == 1 or scored[0][0] > scored[1][0]):
            candidates.append((-scored[0][0], header, scored[0][2]))
    guesses: dict[str | None, tuple[str, MappedColumn]] = {}
    for _score, header, entry in sorted(candidates, key=lambda candidate: candidate[:2]):
        guesses.setdefault(entry.attribute, (header, entry))
    return dict(guesses.values())


def guess_code(attribute: Attribute, text: str) -> str | None:
    """Return the name of the listed value that `text` probably misspells or abbreviates."""
    if any(map(str.isdigit, text)):  # Similar numbers are unrelated codes.
        return None
    spelling = find_closest(text, attribute.value_names.spellings)
    value = attribute.value_names.get(spelling) if spelling else None
    return value.name if value else None


def _score_attributes(
    table: Table, header: str, attributes: Sequence[Attribute]
) -> list[tuple[Attribute, float]]:
    """Return the attributes with a similar name, or else those that list the column's values."""
    name = split_unit(header)[0]
    scores = [(a, max(_score_spelling(name, s) for s in a.spellings)) for a in attributes]
    texts = as_texts(table.frame[header].head(_SAMPLE_ROWS)).drop_nulls().unique()
    words = [text for text in texts if not fold(text).isdigit()]
    bonuses = [
        _VALUES_ONLY_SCORE * (len(words) > 1 and all(map(attribute.value_names.get, words)))
        for attribute in attributes
    ]
    totals = ((a, score + bonus) for (a, score), bonus in zip(scores, bonuses, strict=True))
    return [(attribute, total) for attribute, total in totals if total]


def _score_spelling(name: str, spelling: str) -> float:
    """Return the similarity of a column `name` to `spelling`, from 0 (unrelated) to 1."""
    tokens, known_tokens = _tokenize(name), _tokenize(spelling)
    if not tokens or not known_tokens:
        return 0.0
    text, known_text = "".join(tokens), "".join(known_tokens)
    ratio = SequenceMatcher(None, text, known_text).ratio()
    if set(known_tokens) <= set(tokens) and _is_distinctive(known_text):
        return 0.5 + 0.5 * len(known_tokens) / len(tokens)
    is_prefix = _is_distinctive(text) and known_text.startswith(text)
    if is_prefix or (not text.isascii() and ratio > 0.5):
        return max(0.9 * ratio, 0.3)
    # A misspelling changes a few letters; "stand type" and "land type" differ in a whole word.
    is_misspelling = len(tokens) == len(known_tokens) and all(
        map(_is_similar, tokens, known_tokens)
    )
    return 0.9 * ratio if is_misspelling else 0.0


def _is_distinctive(text: str) -> bool:
    """Return whether `text` is too long to be part of another name by chance."""
    return len(text) > (2 if text.isascii() else 1)


def _is_similar(token: str, known_token: str) -> bool:
    return token[0] == known_token[0] and find_closest(token, [known_token]) is not None


def _tokenize(name: str) -> list[str]:
    """Split `name` into normalized words. Each Chinese character is a token."""
    tokens = re.findall(r"[\u4e00-\u9fff]|[^\W\u4e00-\u9fff]+", fold(split_camel_case(name)))
    return [_SYNONYMS.get(token, token) for token in tokens if token not in _STOP_WORDS]


def _create_entry(table: Table, header: str, attribute: Attribute) -> MappedColumn | None:
    """Return the entry that reads `header` as `attribute`, or None if its numbers do not fit."""
    entry = MappedColumn(attribute=attribute.name)
    if not attribute.kind.is_numeric:
        return entry
    unit = split_unit(header)[1] if attribute.kind is not Kind.DATE else ""
    unit = unit if unit and find_conversion(attribute, unit) else ""
    cells = table.frame[header].head(_SAMPLE_ROWS).drop_nulls()
    faults = Decoder(attribute, header, table.notation, unit).decode(cells)[1]
    invalid_count = sum(len(fault.rows) for fault in faults)
    if invalid_count > len(cells) / 2 and is_percent_scale(attribute, faults):
        return replace(entry, scale=0.01)
    return (
        entry if invalid_count <= max(_MAX_INVALID_FRACTION * len(cells), len(cells) > 2) else None
    )
