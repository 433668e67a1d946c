"""Detect multi-select columns, whose cells each list several options."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations

from casuist.identifiers import fold
from casuist.vocabulary.notation import EMPTY_TOKENS

_JSON_LIST = re.compile(r'\[(?:"[^"\\]+"(?:, ?)?)*\]')
_LIST_SEPARATOR = re.compile(r"[;|、；]")
_PHRASE_SEPARATOR = re.compile(r"[;|、；,，\n]")
_WORD_SEPARATOR = re.compile(r"[;|、；,，\s/+&]+")
_FUNCTION_WORDS = frozenset(
    {"the", "is", "are", "was", "were", "has", "of", "to", "at", "with", "and", "or", "not", "very"}
)
_MAX_OPTIONS = 100
_MAX_EXCLUDED_SHARE = 0.12
"""The share of option pairs that may be absent beyond what sampling explains."""


def find_options(counts: Mapping[str, int]) -> Counter[str]:
    """Return the row count of each option, or an empty counter if the cells are not lists.

    `counts` gives the row count of each distinct cell. Commas and spaces also occur inside
    ordinary categories and free text, so they separate options only on statistical evidence.
    """
    if all(_JSON_LIST.fullmatch(text) for text in counts):
        return _count_options([re.findall('"(.+?)"', text) for text in counts], counts)
    if sum(bool(_LIST_SEPARATOR.search(text)) for text in counts) >= 2:
        options = _count_options([_split_cell(text, _LIST_SEPARATOR) for text in counts], counts)
        if len(set(map(fold, options))) <= len(counts) and not re.search("[,，]", "".join(options)):
            return options
    for separator in (_PHRASE_SEPARATOR, _WORD_SEPARATOR):
        cells = _drop_write_ins(_split_cells(counts, separator))
        if cells and _is_multi_select(cells, by_word=separator is _WORD_SEPARATOR):
            return _count_options([_split_cell(text, separator) for text in counts], counts)
    return Counter()


def _split_cell(text: str, separator: re.Pattern[str]) -> list[str]:
    return [option for part in separator.split(text) if (option := part.strip())]


def _count_options(cells: Sequence[list[str]], counts: Mapping[str, int]) -> Counter[str]:
    options = Counter[str]()
    for cell, row_count in zip(cells, counts.values(), strict=True):
        options.update(dict.fromkeys(cell, row_count))
    return options


def _split_cells(counts: Mapping[str, int], separator: re.Pattern[str]) -> Counter[tuple[str, ...]]:
    """Return the row count of each list of folded options; empty above `_MAX_OPTIONS`."""
    cells, options = Counter[tuple[str, ...]](), set[str]()
    for text, row_count in counts.items():
        cell = tuple(map(fold, _split_cell(text, separator)))
        options.update(cell)
        if len(options) > _MAX_OPTIONS:
            return Counter()
        if cell and fold(text) not in EMPTY_TOKENS:
            cells[cell] += row_count
    return cells


def _drop_write_ins(cells: Counter[tuple[str, ...]]) -> Mapping[tuple[str, ...], int]:
    """Return `cells` without those with an option of one row only, if such rows are rare."""
    frequencies = Counter[str]()
    for cell, row_count in cells.items():
        frequencies.update(dict.fromkeys(cell, row_count))
    regular = {cell: n for cell, n in cells.items() if all(frequencies[o] > 1 for o in cell)}
    return regular if len(cells) - len(regular) <= max(1, cells.total() / 10) else cells


def _is_multi_select(cells: Mapping[tuple[str, ...], int], by_word: bool) -> bool:
    """Return whether options combine freely, unlike the words of a name or of a sentence."""
    lists = {cell: count for cell, count in cells.items() if len(cell) > 1}
    options = {option for cell in lists for option in cell}
    if not lists or len(set(map(frozenset, cells))) < len(options):
        return False
    if sum(len(set(cell)) < len(cell) for cell in lists) > len(lists) / 20:
        return False
    standalone_share = sum((option,) in cells for option in options) / len(options)
    is_reordered = len(set(map(frozenset, lists))) < len(lists)
    if standalone_share > 0.5 and not by_word and (len(lists) > 1 or standalone_share == 1):
        return True
    if by_word and not options.isdisjoint(_FUNCTION_WORDS):
        return False
    if is_reordered and standalone_share == 1:
        return True
    pairs = {frozenset(pair) for cell in lists for pair in combinations(cell, 2)}
    if not _has_triangle(pairs, options):
        return False  # Modifiers and nouns, such as "light red", form a bipartite graph.
    if standalone_share >= 0.8:
        return True
    positions = {(option, index) for cell in lists for index, option in enumerate(cell)}
    is_short = sum(map(len, lists)) / len(lists) <= max(3, len(options) / 2)
    if len(positions) == len(options) or not (is_short or standalone_share):
        return False
    return _get_excluded_share(lists, pairs) <= _MAX_EXCLUDED_SHARE


def _has_triangle(pairs: set[frozenset[str]], options: set[str]) -> bool:
    neighbours = {a: {b for b in options - {a} if frozenset((a, b)) in pairs} for a in options}
    return any(neighbours[a] & neighbours[b] for a in options for b in neighbours[a])


def _get_excluded_share(lists: Mapping[tuple[str, ...], int], pairs: set[frozenset[str]]) -> float:
    """Return the probability mass of option pairs that never occur, less its expected value.

    It is near 0 for independent options. Alternative words for one position of a name, such as
    "light" and "dark", exclude each other and raise it.
    """
    frequencies = Counter[str]()
    for cell, row_count in lists.items():
        frequencies.update(dict.fromkeys(cell, row_count))
    weights = {(a, b): frequencies[a] * frequencies[b] for a, b in combinations(frequencies, 2)}
    total = sum(weights.values())
    draw_count = sum(math.comb(len(cell), 2) * row_count for cell, row_count in lists.items())
    return math.fsum(
        weight / total * ((frozenset(pair) not in pairs) - math.exp(-draw_count * weight / total))
        for pair, weight in weights.items()
    )
