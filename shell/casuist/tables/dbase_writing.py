"""Writing dBASE III tables. Their widths count bytes, not characters."""

import struct
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from casuist.diagnostics import Place, create_error
from casuist.i18n import _
from casuist.tables.cells import as_texts, flatten_frame
from casuist.tables.dbase import NAME_BYTES

_TEXT_BYTES = 254
_MAX_FIELDS = 255
_FILE_HEAD = struct.Struct("<4BIHH17xB2x")
_FIELD_HEAD = struct.Struct("<11sc4xBB14x")
_GBK_DRIVER_ID = 0x4D


class _Field(NamedTuple):
    name: bytes
    kind: bytes
    cells: NDArray[np.bytes_]
    decimals: int


def encode_dbase(frame: pl.DataFrame, path: Path) -> dict[str, bytes]:
    """Return the .dbf and .cpg contents by suffix. Long text continues in extra fields."""
    frame = flatten_frame(frame)
    texts = "".join(frame.columns + [c.str.join()[0] for c in frame if c.dtype == pl.String])
    # GBK fits five Chinese characters into a name, and is what Chinese Excel assumes.
    encoding = "gbk" if texts.encode("gbk", "replace").decode("gbk") == texts else "utf-8"
    fields: list[_Field] = []
    for column in frame:
        for kind, cells, decimals in _encode_column(column, encoding):
            name = _shorten_name(column.name, encoding, {field.name.lower() for field in fields})
            fields.append(_Field(name, kind, cells, decimals))
    width = 1 + sum(field.cells.itemsize for field in fields)
    if len(fields) > _MAX_FIELDS:
        message = _("a DBF table may have {count} fields", count=_MAX_FIELDS)
        raise create_error(message, Place(path), _("write a .gpkg or .csv file instead"))
    today, start = date.today(), 32 * len(fields) + 33
    language = _GBK_DRIVER_ID if encoding == "gbk" else 0
    stamp = (today.year - 1900, today.month, today.day)
    parts = [_FILE_HEAD.pack(3, *stamp, frame.height, start, width, language)]
    parts += [_FIELD_HEAD.pack(f.name, f.kind, f.cells.itemsize, f.decimals) for f in fields]
    grids = [f.cells.view(np.uint8).reshape(frame.height, f.cells.itemsize) for f in fields]
    body = np.hstack([np.zeros((frame.height, 1), np.uint8), *grids])
    body[body == 0] = ord(" ")
    content = b"".join([*parts, b"\r", body.tobytes(), b"\x1a"])
    return {".dbf": content, ".cpg": encoding.upper().encode()}


def _encode_column(
    column: pl.Series, encoding: str
) -> Iterator[tuple[bytes, NDArray[np.bytes_], int]]:
    """Yield the type code, cells and decimal places of each field that `column` needs."""
    if column.dtype == pl.Boolean:
        yield b"L", np.array([{True: b"T", False: b"F"}.get(v, b"?") for v in column], "S1"), 0
    elif column.dtype == pl.Date:
        yield b"D", np.array(column.dt.strftime("%Y%m%d").fill_null("").to_list(), "S8"), 0
    elif column.dtype.is_numeric() and not as_texts(column).str.contains("[a-z]").any():
        yield _encode_numbers(column)
    else:
        texts = as_texts(column).fill_null("").to_list()
        while True:
            cells = [_truncate_text(text, encoding, _TEXT_BYTES) for text in texts]
            yield b"C", np.array(cells, "S"), 0
            texts = [t[len(cell.decode(encoding)) :] for t, cell in zip(texts, cells, strict=True)]
            if not any(texts):
                return


def _encode_numbers(column: pl.Series) -> tuple[bytes, NDArray[np.bytes_], int]:
    parts = [text.partition(".") for text in as_texts(column).fill_null("")]
    decimals = max((len(part[2]) for part in parts), default=0) or int(column.dtype.is_float())
    cells = [f"{w}.{f:0<{decimals}}" if w and decimals else w for w, _point, f in parts]
    width = max(decimals + 2, *map(len, cells), 0)
    return b"N", np.array([cell.rjust(width) for cell in cells], f"S{width}"), decimals


def _truncate_text(text: str, encoding: str, size: int) -> bytes:
    content = text.encode(encoding)
    if len(content) <= size:
        return content
    return content[:size].decode(encoding, "ignore").encode(encoding)


def _shorten_name(name: str, encoding: str, taken: set[bytes]) -> bytes:
    short, number = _truncate_text(name, encoding, NAME_BYTES), 1
    while short.lower() in taken:
        number += 1
        ending = b"_%d" % number
        short = _truncate_text(name, encoding, NAME_BYTES - len(ending)) + ending
    return short
