"""The text of memo fields, from a FoxPro .fpt file or a dBASE .dbt file."""

import struct
from collections.abc import Iterable
from pathlib import Path

from casuist.tables.sidecars import find_sidecar

MAX_MEMO_BYTES = 1_000_000_000
_DBASE_III_BLOCK_BYTES = 512
_DBASE_IV_SIGNATURE = b"\xff\xff\x08\x00"


def find_memo_file(path: Path, *, is_foxpro: bool) -> Path:
    """Return the memo file of the table at `path`, or the expected name if there is none."""
    suffixes = (".fpt", ".dbt") if is_foxpro else (".dbt", ".fpt")
    candidates = [find_sidecar(path, suffix) for suffix in suffixes]
    return next(filter(Path.exists, candidates), candidates[0])


def read_memos(memo_path: Path, block_indices: Iterable[int]) -> dict[int, bytes]:
    """Return the content at each block index. Raise ValueError if the file is corrupt."""
    if memo_path.stat().st_size > MAX_MEMO_BYTES:
        raise ValueError(f"memo file exceeds {MAX_MEMO_BYTES} bytes")
    content = memo_path.read_bytes()
    locate = _locate_fpt_memo if memo_path.suffix.lower() == ".fpt" else _locate_dbt_memo
    memos, previous_end = {}, 1
    for block_index in sorted(block_indices):
        try:
            start, end = locate(content, block_index)
        except struct.error:
            raise ValueError(f"block {block_index} is outside the memo file") from None
        if not previous_end <= start <= end <= len(content):
            raise ValueError(f"block {block_index} is truncated or overlaps another")
        memos[block_index], previous_end = content[start:end], end
    return memos


def _locate_fpt_memo(content: bytes, block_index: int) -> tuple[int, int]:
    (block_size,) = struct.unpack_from(">H", content, 6)
    offset = block_index * block_size
    (length,) = struct.unpack_from(">4xI", content, offset)
    return offset + 8, offset + 8 + length


def _locate_dbt_memo(content: bytes, block_index: int) -> tuple[int, int]:
    (block_size,) = struct.unpack_from("<H", content, 20)
    if content.startswith(_DBASE_IV_SIGNATURE, offset := block_index * block_size):
        (length,) = struct.unpack_from("<4xI", content, offset)
        return offset + 8, offset + length
    offset = block_index * _DBASE_III_BLOCK_BYTES
    return offset, content.index(b"\x1a", offset)
