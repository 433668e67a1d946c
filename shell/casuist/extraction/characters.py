"""Normalizes text, keeping offsets. `identifiers.fold` changes lengths, as when ℃ becomes °c."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import NamedTuple

HAN = "\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_UNSPACED = HAN + "\u3040-\u30ff"
LETTER = re.compile(rf"[^\W\d_{_UNSPACED}]")
"""Matches a letter of a script that separates words with spaces."""

_INVISIBLE = "\0\u00ad\u200b-\u200f\u2060\ufeff"
_REDUNDANT = re.compile(rf"[{_INVISIBLE}]+|(?<= )[ {_INVISIBLE}]+")
_LOOKALIKES = str.maketrans("‐‑‒–−‘’“”", "-----''\"\"")


class _Translation(dict[int, str]):
    """A table for `str.translate` that computes each entry on first use."""

    def __init__(self, transform: Callable[[str], str]) -> None:
        self._transform = transform

    def __missing__(self, code: int) -> str:
        self[code] = self._transform(chr(code))
        return self[code]


def _create_translation(transform: Callable[[str], str]) -> _Translation:
    return _Translation(lambda old: new if len(new := transform(old)) == 1 else old)


def _normalize_character(character: str) -> str:
    if character.isspace():
        return " "
    return unicodedata.normalize("NFKC", character).translate(_LOOKALIKES)


_STANDARD = _create_translation(_normalize_character)
_CASELESS = _create_translation(str.casefold)


class NormalizedText(NamedTuple):
    text: str
    origins: Sequence[int]
    """For each character, its offset in the original text."""

    def map_span(self, start: int, end: int) -> tuple[int, int]:
        return self.origins[start], self.origins[end - 1] + 1


def normalize_text(text: str) -> NormalizedText:
    """Normalize widths, collapse white space and remove invisible characters.

    >>> normalize_text("Ｂt\\t 28℃")
    NormalizedText(text='Bt 28℃', origins=[0, 1, 2, 4, 5, 6])
    """
    standard = text.translate(_STANDARD)
    if not _REDUNDANT.search(standard):
        return NormalizedText(standard, range(len(text)))
    marked = _REDUNDANT.sub(lambda match: "\n" * len(match[0]), standard)
    origins = [offset for offset, character in enumerate(marked) if character != "\n"]
    return NormalizedText(marked.replace("\n", ""), origins)


def fold_case(text: str) -> str:
    """Return `text` in lower case, with the same length."""
    return text.translate(_CASELESS)


def normalize_name(name: str) -> str:
    """Return the lookup key that all spellings of `name` share.

    >>> normalize_name(" Ｓitophilus  ZEAMAIS")
    'sitophilus zeamais'
    """
    return fold_case(normalize_text(name).text).strip()
