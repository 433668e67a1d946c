"""Reads plain text, dictionaries and lexicons."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, takewhile
from operator import not_
from pathlib import Path

from casuist.diagnostics import CasuistError, Place, Problem, create_error
from casuist.extraction.characters import HAN, normalize_name
from casuist.extraction.dictionary import Dictionary
from casuist.extraction.discovery import Word
from casuist.i18n import _
from casuist.storage.files import check_size, decode_text, file_error, write_atomically

MAX_BYTES = 200_000_000
MAX_NAME_LENGTH = 200
_LINE_END = re.compile(r"\r\r\n|\r\n|\r|\n")  # Not `splitlines`, which also breaks at form feeds.
_DOCUMENT_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF-")
_NO_ENTRY = re.compile(r'\s*#|[\s,;"]*$|sep=.$')
_SEPARATORS = [
    re.compile(rf'(?P<quoted>"[^"]*")|{signs}')
    for signs in (r"\t", r"(?<!\d)[,，;；]|[,，;；](?!\d)")
]
_CHINESE_NAME = re.compile(rf"\s*\S*[{HAN}]")
_COUNT = re.compile(rf"(?<=[{HAN}])\s+\d+$")
_MAX_HEADER_ROW = 6
_NAME_HEADERS = {"name", "word", "term", "entity", "名称", "名字", "词", "词语", "实体", "术语"}
_TYPE_HEADERS = {"type", "kind", "label", "tag", "category", "类型", "类别", "标签"}


def read_lines(path: Path, encoding: str | None = None) -> list[str]:
    """Return the lines of a text file as an editor counts them, without line endings."""
    try:
        check_size(path, MAX_BYTES)
        content = path.read_bytes()
    except OSError as error:
        raise file_error(path, error) from None
    if content.startswith(_DOCUMENT_SIGNATURES):
        hint = _("save it as plain text, or as CSV if it is a table")
        raise create_error(_("this is a document or a workbook, not plain text"), Place(path), hint)
    lines = _LINE_END.split(decode_text(content, path, encoding))
    return lines if lines[-1] else lines[:-1]


def read_lexicon(path: Path) -> dict[str, str]:
    """Return each word's type, or an empty string. A count after a word is ignored."""
    return {
        _COUNT.sub("", name): "" if kind[:1].isdecimal() else kind
        for _, name, kind in _read_entries(path)
    }


def read_dictionary(path: Path) -> Dictionary[str]:
    """Read names and types. Types that differ only in case or width take the first spelling."""
    problems = []
    first: dict[str, tuple[int, str]] = {}
    spellings: dict[str, str] = {}
    for line, name, raw_type in _read_entries(path):
        kind = spellings.setdefault(normalize_name(raw_type), raw_type)
        if not kind:
            hint = _("write the name, then a tab or a comma, then its type")
            problems.append(Problem(_("{name} has no type", name=name), Place(path, line), hint))
        elif (earlier := first.setdefault(normalize_name(name), (line, kind)))[1] != kind:
            message = _(
                "{name} has the type {type} here, but {other} on line {line}",
                name=name,
                type=kind,
                other=earlier[1],
                line=earlier[0],
            )
            problems.append(Problem(message, Place(path, line), _("keep one of the two")))
    if problems:
        raise CasuistError(*problems)
    return Dictionary({name: kind for name, (_, kind) in first.items()})


def write_words(words: Iterable[Word], path: Path) -> None:
    """Write a table that can be used as a lexicon or, with types filled in, as a dictionary."""
    separator = "," if path.suffix.lower() == ".csv" else "\t"
    with write_atomically(path) as temp, temp.open("w", encoding="utf-8-sig", newline="") as file:
        table = csv.writer(file, delimiter=separator)
        table.writerow(["word", "type", "count", "cohesion", "freedom"])
        table.writerows(
            (w.text, "", w.count, f"{w.cohesion:.2f}", f"{w.freedom:.2f}") for w in words
        )


def _read_entries(path: Path) -> Iterator[tuple[int, str, str]]:
    """Yield the line number, name and type of each entry."""
    lines = read_lines(path)
    numbered = [(n, line) for n, line in enumerate(lines, 1) if not _NO_ENTRY.match(line)]
    # A name may hold a comma in a file of tabs, and a stray tab in a file of commas.
    has_tabs = 2 * sum("\t" in line for _number, line in numbered) >= len(numbered)
    separators = _SEPARATORS if has_tabs else _SEPARATORS[::-1]
    rows = [(number, _split_cells(line, separators)) for number, line in numbered]
    # Without a header, the names are in the first non-empty column.
    name_index = min((len(list(takewhile(not_, cells))) for _, cells in rows), default=0)
    type_index = name_index + 1
    for count, (_number, cells) in enumerate(rows[:_MAX_HEADER_ROW], start=1):
        if columns := _find_columns(cells):
            (name_index, type_index), rows = columns, rows[count:]
            break
    hint = _("put one name on each line")
    if not rows:
        raise create_error(_("there are no names here"), Place(path), hint)
    for number, cells in rows:
        name, kind = (cells[i] if i < len(cells) else "" for i in (name_index, type_index))
        if not 0 < len(name) <= MAX_NAME_LENGTH:
            message = _("a name must have from 1 to {most} characters", most=MAX_NAME_LENGTH)
            raise create_error(message, Place(path, number), hint)
        yield number, name, kind


def _find_columns(header: list[str]) -> tuple[int, int] | None:
    """Return the indices of the name and type columns, or None if this is not a header."""
    titles = [normalize_name(cell).removesuffix("s") for cell in header]
    name, kind = (
        next((n for n, title in enumerate(titles) if title in known), None)
        for known in (_NAME_HEADERS, _TYPE_HEADERS)
    )
    return None if name is None or kind is None else (name, kind)


def _split_cells(line: str, separators: Sequence[re.Pattern[str]] = _SEPARATORS) -> list[str]:
    """Split `line` at the first kind of separator that it has, except a comma between digits.

    Spaces separate only after a Chinese name, because a Latin one may have several words.

    >>> _split_cells("2,4-D，herbicide"), _split_cells("ball bearing"), _split_cells("轴承 part")
    (['2,4-D', 'herbicide'], ['ball bearing'], ['轴承', 'part'])
    """
    for separator in separators:
        offsets = [match.start() for match in separator.finditer(line) if not match["quoted"]]
        if offsets:
            return [unquote_cell(line[a + 1 : b]) for a, b in pairwise([-1, *offsets, len(line)])]
    line = unquote_cell(line)
    return line.rsplit(maxsplit=1) if _CHINESE_NAME.match(line) else [line]


def unquote_cell(cell: str) -> str:
    cell = cell.strip()
    is_quoted = len(cell) > 1 and cell[0] == cell[-1] == '"'
    return cell[1:-1].replace('""', '"').strip() if is_quoted else cell
