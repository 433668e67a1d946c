"""Reading tagged corpora: a token and its BIO or BIOES tag on each line."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from casuist.diagnostics import CasuistError, Place, Problem, create_error
from casuist.extraction.characters import LETTER
from casuist.extraction.entities import Entity, Sentence
from casuist.extraction.texts import read_lines, unquote_cell
from casuist.i18n import _

_TAG = re.compile(r"([BIMESLU])(?:[-_](.+))?|O", re.IGNORECASE)
_SYNONYMS = {"M": "I", "L": "E", "U": "S"}  # BMES and BILOU are BIOES under other letters.
_EMPTY_ROW = re.compile(r'[\s,;"]*|-DOCSTART-.*')
_HEADER = re.compile(r"(tag|label|ner|标签|标注|标记)s?", re.IGNORECASE)
_COMMENT = re.compile(r"#(?!\s+[BIMESLU][-_]\S*$)")
_SPACED = re.compile(rf"({LETTER.pattern}|[\d,.;:)%])({LETTER.pattern}|[\d(])")
_SPREADSHEET_ROW = re.compile(r'(?P<token>"[^"]+"|.[^\s,;]*)(?P<separator>[,;])(?P<rest>\S+)\s*')
_UNTYPED = "entity"


class _Token(NamedTuple):
    line: int
    text: str
    role: str
    type: str


def read_corpus(path: Path, encoding: str | None = None) -> list[Sentence]:
    """Read a corpus in which empty lines end sentences, and the last column is the tag."""
    problems: list[Problem] = []
    blocks = list(_parse_blocks(path, read_lines(path, encoding), problems))
    if not blocks:
        raise create_error(_("there are no tagged sentences here"), Place(path), _get_format_hint())
    tokens = [token for block in blocks for token in block]
    if all(token.text.isdecimal() for token in tokens):
        raise create_error(
            _("the first column holds only numbers"), Place(path), _get_format_hint()
        )
    if not problems:  # An unparsed line would cause spurious errors in the tag order.
        has_ends = any(token.role == "E" for token in tokens)
        problems += [problem for block in blocks for problem in _check_order(path, block, has_ends)]
    if problems:
        raise CasuistError(*problems)
    is_word_level = 100 * sum(len(token.text) > 1 for token in tokens) > len(tokens)
    return [_build_sentence(block, is_word_level) for block in blocks]


def _get_format_hint() -> str:
    return _(
        "put a character and its tag on each line, such as O, B-PLACE or I-PLACE, "
        "and an empty line after each sentence"
    )


def _parse_blocks(path: Path, lines: list[str], problems: list[Problem]) -> Iterator[list[_Token]]:
    tags: dict[str, tuple[str, str] | None] = {}
    numbered = enumerate(lines, start=1)
    for is_empty, run in groupby(numbered, lambda item: bool(_EMPTY_ROW.fullmatch(item[1]))):
        tokens = []
        for number, line in () if is_empty else run:
            text, tag = _split_line(line)
            if tag not in tags:
                tags[tag] = _parse_tag(tag)
            if text is not None and (parsed := tags[tag]):
                tokens.append(_Token(number, text, *parsed))
            elif tokens or not (_COMMENT.match(line) or (number == 1 and _HEADER.fullmatch(tag))):
                problems.append(_describe_bad_line(Place(path, number), text, tag))
        if tokens:
            yield tokens


def _split_line(line: str) -> tuple[str | None, str]:
    """Return the token of `line`, or None, and its tag."""
    if "\t" in line.strip():
        cells = line.split("\t")
    elif match := _SPREADSHEET_ROW.fullmatch(line):
        cells = [match["token"], *match["rest"].split(match["separator"])]
    else:
        cells = line.split()
    filled = [cell for cell in map(unquote_cell, cells) if cell]
    if len(filled) > 1 and not cells[0].isspace():
        return filled[0], filled[-1]
    return " " if line.lstrip('"')[:1].isspace() else None, "".join(filled[-1:])


def _parse_tag(tag: str) -> tuple[str, str] | None:
    match = _TAG.fullmatch(unicodedata.normalize("NFKC", tag))
    if match is None:
        return None
    role = match[0][0].upper()
    return _SYNONYMS.get(role, role), "" if role == "O" else match[2] or _UNTYPED


def _describe_bad_line(location: Place, text: str | None, tag: str) -> Problem:
    if text is None:
        return Problem(_("this line needs a character and a tag"), location, _get_format_hint())
    return Problem(_("{tag} is not a BIO or BIOES tag", tag=tag[:40]), location, _get_format_hint())


def _check_order(path: Path, tokens: list[_Token], has_ends: bool) -> Iterator[Problem]:
    boundary = _Token(0, "", "O", "")
    for before, token in zip([boundary, *tokens], [*tokens, boundary], strict=True):
        is_open, continues = before.role in "BI", token.role in "IE"
        if continues and not (is_open and before.type == token.type):
            message = _("this tag continues a {type} entity that has no B- tag", type=token.type)
            hint = _("tag the first character of the name B-{type}", type=token.type)
            yield Problem(message, Place(path, token.line), hint)
        elif has_ends and is_open and not continues:
            message = _("this {type} has no end tag, though others have", type=before.type)
            hint = _("end it with E-{type}, or S-{type} if it is one character", type=before.type)
            yield Problem(message, Place(path, before.line), hint)


def _build_sentence(tokens: list[_Token], is_word_level: bool) -> Sentence:
    text = ""
    entities: list[Entity] = []
    for token in tokens:
        if is_word_level and _SPACED.fullmatch(text[-1:] + token.text[0]):
            text += " "
        start = entities.pop().start if token.role in "IE" else len(text)
        text += token.text
        if token.role != "O":
            entities.append(Entity(start, len(text), token.type))
    return Sentence(text, tuple(entities))
