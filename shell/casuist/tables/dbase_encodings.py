"""The encoding of a DBF table: the option, else the .cpg file, else the language driver."""

import codecs
import re
from collections.abc import Sequence
from pathlib import Path

from casuist.diagnostics import Place, Problem, create_error
from casuist.i18n import _
from casuist.storage.files import detect_encoding
from casuist.tables.sidecars import find_sidecar

# 0x57 is absent: it stands for the ANSI code page of whichever computer wrote the file.
_DRIVER_IDS = {
    "cp437": "01 09 0b 0d 0f 11 15 18 19 1b",
    "cp737": "6a 86",
    "cp850": "02 0a 0e 10 12 14 16 1a 1d 25 37",
    "cp852": "1f 22 23 40 64 87",
    "cp857": "6b 88",
    "cp860": "24",
    "cp861": "67",
    "cp863": "1c 6c",
    "cp865": "08 17 66",
    "cp866": "26 65",
    "cp874": "50 7c",
    "cp932": "13 7b",
    "cp936": "4d 7a",
    "cp949": "4e 79",
    "cp950": "4f 78",
    "cp1250": "c8",
    "cp1251": "c9",
    "cp1252": "03 58 59",
    "cp1253": "cb",
    "cp1254": "ca",
    "cp1255": "7d",
    "cp1256": "7e",
    "cp1257": "cc",
    "mac-roman": "04",
    "mac-cyrillic": "96",
    "mac-latin2": "97",
    "mac-greek": "98",
}
DRIVER_CODE_PAGES = {
    driver_id: code_page
    for code_page, driver_ids in _DRIVER_IDS.items()
    for driver_id in bytes.fromhex(driver_ids)
}
_SUPERSETS = {"gbk": "gb18030", "gb2312": "gb18030", "big5": "cp950", "shift_jis": "cp932"}
_WESTERN_ENCODINGS = ("cp437", "cp850", "cp1252", "iso8859-1")
_NON_LATIN_WORD = re.compile(
    rb"(?<![A-Za-z\x80-\xff])(?:[\xa1-\xfe]{4}|[\xc0-\xf7][\xa1-\xfe](?![A-Za-z\x80-\xff]))"
)
"""No word of a Western language starts with four accented letters, or consists of two."""
_CJK_CHARACTER = re.compile("[\u3000-\u9fff\uac00-\ud7af]")


def select_encoding(
    path: Path, texts: Sequence[bytes], code_page: str, requested: str | None
) -> tuple[str, list[Problem]]:
    """Return the encoding of the non-ASCII `texts`, and a notice if it had to be guessed.

    Each text ends in a space unless it fills its field. `code_page` is that of the language
    driver, or empty if the header names none.
    """
    if requested:
        if encoding := _look_up_encoding(requested):
            return encoding, []
        raise create_error(
            _("a DBF table cannot have the encoding {name}", name=requested), Place(path)
        )
    if not texts:
        return "ascii", []
    cpg_path = find_sidecar(path, ".cpg")
    hint = _("give the right encoding with --encoding, or write it in {file}", file=cpg_path.name)
    cpg_text = cpg_path.read_text("utf-8-sig", "replace").strip() if cpg_path.is_file() else ""
    if encoding := _look_up_encoding(cpg_text):
        if _is_consistent(texts, encoding):
            return encoding, []
        message = _(
            "{file} declares the encoding {declared}, but the text is in another",
            file=cpg_path.name,
            declared=cpg_text,
        )
        raise create_error(message, Place(path), hint)
    declared = _look_up_encoding(code_page)
    if declared and _is_consistent(texts, declared):
        return declared, []
    encoding = _guess_encoding(texts, path)
    if declared:
        message = _(
            "the header declares the encoding {declared}, but the text is in another;"
            " it was read as {encoding}",
            declared=code_page,
            encoding=encoding,
        )
        return encoding, [Problem(message, Place(path), hint, "warning")]
    message = _("no known encoding is declared; the text was read as {encoding}", encoding=encoding)
    return encoding, [Problem(message, Place(path), hint, "note")]


def decode_cell(cell: bytes, encoding: str) -> str:
    """Decode `cell`, dropping a final character that the field's width cut in half."""
    return codecs.getincrementaldecoder(encoding)("replace").decode(cell)


def _guess_encoding(texts: Sequence[bytes], path: Path) -> str:
    """Return Windows Western, the format's usual default, unless `texts` contradict it."""
    if _is_consistent(texts, "cp1252"):
        return "cp1252"
    # A text that fills its field may end in half a character, which no encoding would accept.
    sample = [text.rstrip(b" ") for text in texts if text.endswith(b" ")] or texts
    encoding = detect_encoding(b"\n".join(sample), path)
    return _look_up_encoding(encoding) or encoding


def _look_up_encoding(name: str) -> str | None:
    """Resolve Python's names and those of ArcGIS, such as `ANSI 1251`, `OEM 866` and `88591`."""
    name = re.sub(r"(?i)^(ANSI|OEM)\s*", "", name)
    name = re.sub(r"(?i)^(ISO)?[ -]?8859[ -]?", "iso8859-", name)
    try:
        encoding = codecs.lookup(f"cp{name}" if name.isdigit() else name).name
        b"a".decode(encoding)  # Rejects UTF-16, and codecs that are not text encodings.
    except (LookupError, ValueError):
        return None
    return _SUPERSETS.get(encoding, encoding)


def _is_consistent(texts: Sequence[bytes], encoding: str) -> bool:
    """Return whether `texts` are valid in `encoding`, and show no evidence of another."""
    texts = [text.rstrip(b" ") for text in texts]  # Some writers pad after half a character.
    if not _is_valid(texts, encoding):
        return False
    if encoding == "utf-8":
        return True
    if encoding in _WESTERN_ENCODINGS and any(map(_NON_LATIN_WORD.search, texts)):
        return False
    if not _is_valid(texts, "utf-8"):
        return True
    # A few double-byte characters can be valid UTF-8 by accident, but not as CJK characters.
    utf8_text = "".join(decode_cell(text, "utf-8") for text in texts)
    is_double_byte = len(decode_cell(b"\xb0\xa1\x88\xa1", encoding)) < 4
    return not _CJK_CHARACTER.search(utf8_text) if is_double_byte else utf8_text.isascii()


def _is_valid(texts: Sequence[bytes], encoding: str) -> bool:
    create_decoder = codecs.getincrementaldecoder(encoding)
    try:
        for text in texts:
            create_decoder().decode(text)
    except UnicodeError:
        return False
    return True
