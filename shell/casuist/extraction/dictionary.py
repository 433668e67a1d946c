"""Finds dictionary entries in running text."""

import re
from collections.abc import Iterable, Mapping
from typing import Generic, TypeVar

from casuist.extraction.characters import LETTER, fold_case, normalize_name, normalize_text
from casuist.extraction.entities import remove_overlaps

T = TypeVar("T")
_SPACED = re.compile(rf"{LETTER.pattern}|\d")


class Dictionary(Generic[T]):
    """Maps names to values of any type. If two names normalize alike, the first is kept.

    Matching ignores case, width and spacing, and Latin names match only as whole words. Search time
    is linear in the text, whatever the number of names.

    >>> names = Dictionary({"轴承": "part", "轴承座": "housing", "pump": "machine"})
    >>> names.find("PUMP的轴承座, not pumpkin")
    [(0, 4, 'machine'), (5, 8, 'housing')]
    """

    def __init__(self, names: Mapping[str, T] | Iterable[tuple[str, T]] = ()) -> None:
        self.entries: dict[str, T] = {}
        for name, value in names.items() if isinstance(names, Mapping) else names:
            if key := normalize_name(name):
                self.entries.setdefault(key, value)
        self._prefixes = {key[:end] for key in self.entries for end in range(1, len(key) + 1)}
        self._spaced = set(filter(_SPACED.search, self.entries))

    def __len__(self) -> int:
        return len(self.entries)

    def find(self, text: str) -> list[tuple[int, int, T]]:
        """Return (start, end, value) of each match in `text`, preferring longer, then earlier."""
        if not self.entries:
            return []
        normalized = normalize_text(text)
        ranked = sorted(self.find_all(normalized.text), key=lambda span: span[0] - span[1])
        return [
            (*normalized.map_span(start, end), value)
            for start, end, value in remove_overlaps(ranked, len(text))
        ]

    def find_all(self, normalized_text: str) -> list[tuple[int, int, T]]:
        """Return every match in `normalized_text`, including overlapping ones."""
        text = fold_case(normalized_text) + "\n"  # A sentinel that ends every prefix scan.
        prefixes, entries, spaced = self._prefixes, self.entries, self._spaced
        matches = []
        for start, prefix in enumerate(text):
            end = start + 1
            while prefix in prefixes:
                if prefix in entries and not (prefix in spaced and _splits_token(text, start, end)):
                    matches.append((start, end, entries[prefix]))
                prefix += text[end]
                end += 1
        return matches


def _splits_token(text: str, start: int, end: int) -> bool:
    return _is_inside_token(text, start) or _is_inside_token(text, end)


def _is_inside_token(text: str, offset: int) -> bool:
    """Return whether `offset` is inside a word or a number. 12|mm is a boundary."""
    before, after = text[offset - 1], text[offset]
    if before.isdecimal():
        return after.isdecimal()
    return bool(LETTER.match(before) and LETTER.match(after))
