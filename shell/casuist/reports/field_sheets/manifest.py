"""The hidden sheet that tells the reader of a field sheet what each row asks."""

import base64
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import pydantic

from casuist.diagnostics import Place, create_error
from casuist.i18n import _
from casuist.retention.row_origin import RowOrigin
from casuist.storage.documents import Schema, require_format

FIELD_SHEET_FORMAT = 1
MANIFEST_SHEET = MANIFEST_HEADER = "casuist"
_CHUNK_LENGTH = 8000
_CHUNK_PREFIX = "x"
"""Keeps a spreadsheet from reading a chunk as a number or a formula."""
_MAX_BYTES = 200_000_000


class QuestionEntry(Schema):
    name: str
    table: str | None = None
    child_row: Annotated[int, pydantic.Field(ge=0, le=100_000)] = 0
    unit: str = ""
    """The unit of an answer that states none."""
    stored_unit: str = ""
    """The attribute's unit in `Manifest.form`."""
    choices: dict[str, str] = pydantic.Field(default_factory=dict)


class RecordEntry(Schema):
    name: str
    origin: RowOrigin
    child_rows: dict[str, list[dict[str, Any]]] = pydantic.Field(default_factory=dict)
    """The child tables whose cells are asked, as they were."""


class Headers(Schema):
    line: str
    name: str
    title: str
    answer: str


class Manifest(Schema):
    format: Annotated[int, require_format(FIELD_SHEET_FORMAT)] = FIELD_SHEET_FORMAT
    id: str
    domain: str
    form: str
    headers: Headers
    questions: dict[str, QuestionEntry]
    """By title."""
    records: dict[int, RecordEntry]
    """By row number in the table."""


def encode_manifest(manifest: Manifest) -> list[str]:
    """Return the cells that hold `manifest`."""
    text = base64.b32encode(zlib.compress(manifest.model_dump_json().encode())).decode()
    starts = range(0, len(text), _CHUNK_LENGTH)
    return [_CHUNK_PREFIX + text[start : start + _CHUNK_LENGTH] for start in starts]


def decode_manifest(cells: Iterable[str], path: Path) -> Manifest:
    try:
        compressed = base64.b32decode("".join(cell.removeprefix(_CHUNK_PREFIX) for cell in cells))
        return Manifest.model_validate_json(zlib.decompressobj().decompress(compressed, _MAX_BYTES))
    except (ValueError, zlib.error):
        message = _("the field sheet is damaged, or needs a newer Casuist")
        hint = _("write a new one, and copy the answers into it")
        raise create_error(message, Place(path), hint) from None
