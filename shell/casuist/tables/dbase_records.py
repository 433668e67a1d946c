"""The binary layout of a DBF table: its header, field descriptors, records and null flags."""

import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from casuist.tables.dbase_encodings import DRIVER_CODE_PAGES
from casuist.vocabulary.columns import IndexArray, Mask

_HEADER = struct.Struct("<B3xIHH3xB13xB2x")
_DESCRIPTOR = struct.Struct("<11sc4xBBB13x")
_LEVEL_7_DESCRIPTOR = struct.Struct("<32scBBB12x")
_LEVEL_7_HEADER_BYTES = 68
_LEVEL_7_VERSIONS = (0x04, 0x8C)
_FOXPRO_VERSIONS = (0x30, 0x31, 0x32, 0xF5, 0xFB)
_NULLABLE_FLAG = 0x02


@dataclass(frozen=True, eq=False)
class Field:
    name: bytes
    type_code: bytes
    decimal_places: int
    flags: int
    cells: NDArray[np.uint8]
    """One row of bytes for each record."""
    null_mask: Mask | None = None


@dataclass(frozen=True, eq=False)
class Records:
    """The fields of the records that are not marked as deleted."""

    version: int
    code_page: str
    fields: list[Field]
    indices: IndexArray
    deleted_indices: IndexArray
    uncounted_count: int
    """How many more records the file holds than its header declares."""

    @property
    def is_foxpro(self) -> bool:
        return self.version in _FOXPRO_VERSIONS

    @property
    def is_level_7(self) -> bool:
        return self.version in _LEVEL_7_VERSIONS


class EncryptedTableError(ValueError):
    """The header's encryption flag is set."""


def parse_records(content: bytes) -> Records:
    """Split `content` into fields. Raise ValueError or struct.error if it is malformed."""
    version, count, start, record_size, encryption, driver_id = _HEADER.unpack_from(content)
    if record_size < 2:
        raise ValueError("the table has no fields")
    records = np.frombuffer(content, np.uint8, count * record_size, start).reshape(-1, record_size)
    if encryption == 1:
        raise EncryptedTableError
    is_deleted = records[:, 0] == ord("*")
    indices = np.flatnonzero(~is_deleted)
    code_page = DRIVER_CODE_PAGES.get(driver_id, "")
    if version in _LEVEL_7_VERSIONS and (match := re.match(rb"DB(\d{3})", content[32:64])):
        code_page = f"cp{match[1].decode()}"
    descriptors = list(_parse_descriptors(content[:start], version))
    # Clipper and FoxPro store the high byte of a text's width as its decimal places.
    sizes = [size + 256 * high * (code == b"C") for _name, code, size, high, _flags in descriptors]
    if sum(sizes) >= record_size:
        sizes = [descriptor[2] for descriptor in descriptors]
    if not (sizes and all(sizes) and sum(sizes) < record_size):
        raise ValueError("a field lies outside its record")
    fields, offset = [], 1
    for (name, code, _size, decimal_places, flags), size in zip(descriptors, sizes, strict=True):
        cells = np.ascontiguousarray(records[indices, offset : offset + size])
        fields.append(Field(name.partition(b"\0")[0], code, decimal_places, flags, cells))
        offset += size
    first_bytes = content[start + records.size : len(content) - record_size + 1 : record_size]
    uncounted_count = len(first_bytes) - len(first_bytes.lstrip(b" *"))
    fields = list(_apply_null_flags(fields))
    return Records(version, code_page, fields, indices, np.flatnonzero(is_deleted), uncounted_count)


def _parse_descriptors(header: bytes, version: int) -> Iterator[tuple[bytes, bytes, int, int, int]]:
    layout, start = _DESCRIPTOR, _HEADER.size
    if version in _LEVEL_7_VERSIONS:
        layout, start = _LEVEL_7_DESCRIPTOR, _LEVEL_7_HEADER_BYTES
    for offset in range(start, len(header) - layout.size + 1, layout.size):
        if header[offset] == ord("\r"):
            return
        yield layout.unpack_from(header, offset)


def _apply_null_flags(fields: list[Field]) -> Iterator[Field]:
    """Yield the visible fields, with Visual FoxPro's hidden `_NullFlags` field applied to them.

    In field order, it has one bit for a varchar that is shorter than its field, in which case the
    last byte holds the length, and then one bit for a field that is nullable.
    """
    hidden = next((field for field in fields if field.type_code == b"0"), None)
    if hidden is None:
        yield from fields
        return
    bits = iter(np.unpackbits(hidden.cells, axis=1, bitorder="little").astype(bool).T)
    for field in fields:
        if field.type_code in b"VQ" and (is_short := next(bits, None)) is not None:
            is_padding = np.arange(field.cells.shape[1]) >= field.cells[:, -1:]
            field.cells[is_padding & is_short[:, None]] = ord(" ")
        null_mask = next(bits, None) if field.flags & _NULLABLE_FLAG else None
        if null_mask is not None:
            field.cells[null_mask] = 0  # They may still hold the previous value.
        if field is not hidden:
            yield replace(field, null_mask=null_mask)
