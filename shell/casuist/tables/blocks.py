"""Read a text file as blocks of complete lines in UTF-8, the only encoding that Polars reads."""

import codecs
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from casuist.diagnostics import Place, create_error
from casuist.i18n import _
from casuist.storage.files import create_decode_error, detect_encoding
from casuist.tables.table import Request

BLOCK_BYTES = 8_000_000
MAX_LINE_BYTES = 8_000_000
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def read_text_blocks(path: Path, request: Request) -> Iterator[tuple[bytes, bool]]:
    """Yield each block and whether it is the last; only one if `request.rows` is None."""
    return ((block, is_last) for block, is_last, _encoding in read_blocks(path, request))


def read_blocks(path: Path, request: Request) -> Iterator[tuple[bytes, bool, str]]:
    """Yield as `read_text_blocks`, plus the encoding if it had to be guessed."""
    remainder = b""
    for index, (chunk, is_last, encoding) in enumerate(_read_utf8_chunks(path, request)):
        block = remainder + chunk if index else chunk.removeprefix(codecs.BOM_UTF8)
        if b"\n" not in block:
            block = block.replace(b"\r", b"\n")
        _check_first_line(block, path)
        # Old Windows programs close a file with Ctrl-Z.
        end = len(block) - block.endswith(b"\x1a") if is_last else block.rfind(b"\n") + 1
        remainder = block[end:]
        if end or is_last:
            yield block[:end], is_last, encoding


def _read_utf8_chunks(path: Path, request: Request) -> Iterator[tuple[bytes, bool, str]]:
    encoding, guessed_encoding, decoder = "", "", None
    with path.open("rb") as file:
        _check_first_line(file.readline(MAX_LINE_BYTES + 1), path)  # Before all of it is in memory.
        file.seek(0)
        is_last = False
        while not is_last:
            chunk = file.read(BLOCK_BYTES if request.rows else -1)
            # Plain ASCII is the same in every encoding, and may go on for gigabytes.
            if not encoding and (request.encoding or not chunk.isascii()):
                has_bom = file.tell() == len(chunk) and chunk.startswith(_BYTE_ORDER_MARKS)
                chunk += _read_to_line_end(file, chunk)
                encoding = detect_encoding(chunk, path, request.encoding)
                guessed_encoding = "" if request.encoding or has_bom else encoding
                decoder = None if encoding == "utf_8" else codecs.getincrementaldecoder(encoding)()
            is_last = not file.peek(1)
            try:
                chunk = decoder.decode(chunk, is_last).encode() if decoder else chunk
            except UnicodeError:
                raise create_decode_error(Place(path), encoding) from None
            yield chunk, is_last, guessed_encoding


def _read_to_line_end(file: BinaryIO, chunk: bytes) -> bytes:
    """Return the bytes that complete the last line of `chunk`, so that no character is split."""
    tail = file.readline(MAX_LINE_BYTES)
    is_split = chunk.startswith(codecs.BOM_UTF16_LE) and (len(chunk) + len(tail)) % 2
    return tail + file.read(1) if is_split else tail


def _check_first_line(block: bytes, path: Path) -> None:
    if len(block) > MAX_LINE_BYTES and all(
        block.find(end, 0, MAX_LINE_BYTES) < 0 for end in b"\n\r"
    ):
        message = _("a row is longer than {size} MB", size=MAX_LINE_BYTES // 10**6)
        raise create_error(message, Place(path))
