"""A content-keyed disk cache of large case files, stored as arrays."""

import gc
import io
import json
from collections.abc import Collection, Sequence
from dataclasses import astuple
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from casuist.case_base.cases import CaseBase, load_cases
from casuist.diagnostics import Place, Problem
from casuist.i18n import current_language
from casuist.storage.caching import Arrays, hash_content, load_arrays, save_arrays
from casuist.storage.files import list_files
from casuist.vocabulary.attributes import Vocabulary
from casuist.vocabulary.columns import Children, Column, Facts

MIN_CACHED_BYTES = 2_000_000
"""Smaller files are parsed about as quickly as the cache is read."""
_READING_CODE = (
    "identifiers.py",
    "storage/*.py",
    "vocabulary/*.py",
    "tables/*.py",
    "case_base/*.py",
)
_READING_LIBRARIES = ("polars", "fastexcel", "xlrd", "charset-normalizer", "numpy")


def load_cached_cases(
    directory: Path, vocabulary: Vocabulary, learned: Collection[str]
) -> CaseBase:
    """Return the result of `load_cases`, from the cache if possible."""
    if sum(path.stat().st_size for path in _list_files(directory)) < MIN_CACHED_BYTES:
        return load_cases(directory, vocabulary, learned)
    gc.collect()  # An earlier domain may be a reference cycle that holds much memory.
    key = _compute_key(directory, vocabulary, learned)
    if (arrays := load_arrays(key)) is not None:
        return _deserialize_cases(arrays)
    cases = load_cases(directory, vocabulary, learned)
    if _compute_key(directory, vocabulary, learned) == key:  # No file changed while loading.
        save_arrays(key, _serialize_cases(cases))
    return cases


def _list_files(directory: Path) -> list[Path]:
    """Return all regular files, since a sidecar file may declare a table's encoding."""
    return [path for path in list_files(directory) if path.is_file()]


def hash_with_reading_code(
    files: Sequence[Path], *others: object, other_code: Sequence[str] = ()
) -> str:
    """Return `hash_content`, including the code and libraries that decode values.

    `other_code` has further glob patterns, relative to the package.
    """
    package, patterns = Path(__file__).parents[1], (*_READING_CODE, *other_code)
    code = sorted(path for pattern in patterns for path in package.glob(pattern))
    return hash_content([*files, *code], [*map(version, _READING_LIBRARIES)], *others)


def _compute_key(directory: Path, vocabulary: Vocabulary, learned: Collection[str]) -> str:
    files = _list_files(directory)
    names = [path.relative_to(directory).as_posix() for path in files]
    notice_context = (str(directory), current_language())  # Notices hold paths and translated text.
    return hash_with_reading_code(files, names, vocabulary, sorted(learned), notice_context)


def _serialize_cases(cases: CaseBase) -> Arrays:
    notices = json.dumps([astuple(notice) for notice in cases.notices], default=str)
    return serialize_table(cases.ids.to_frame(), cases.facts, notices)


def _deserialize_cases(arrays: Arrays) -> CaseBase:
    frame, facts, metadata = deserialize_table(arrays)
    notices = tuple(
        Problem(message, location and Place(Path(location[0]), *location[1:]), *rest)
        for message, location, *rest in json.loads(metadata)
    )
    return CaseBase(frame.to_series(), facts, notices)


def serialize_table(frame: pl.DataFrame, facts: Facts, metadata: str) -> Arrays:
    arrays: dict[str, NDArray[Any]] = {}

    def add_array(array: NDArray[Any]) -> str:
        arrays[name := str(len(arrays))] = array
        return name

    def encode_facts(facts: Facts) -> list[Any]:
        columns = {name: (add_array(c.data), c.levels) for name, c in facts.columns.items()}
        children = {
            name: (encode_facts(rows.facts), add_array(rows.starts), add_array(rows.known))
            for name, rows in facts.children.items()
        }
        return [facts.size, columns, children]

    outline, content = json.dumps(encode_facts(facts), default=sorted), io.BytesIO()
    frame.rechunk().write_ipc(content)
    parts = {
        "outline": outline.encode(),
        "frame": content.getvalue(),
        "metadata": metadata.encode(),
    }
    return arrays | {name: np.frombuffer(part, np.uint8) for name, part in parts.items()}


def deserialize_table(arrays: Arrays) -> tuple[pl.DataFrame, Facts, str]:
    """Return the arguments of `serialize_table`."""

    def decode_column(data: str, levels: list[Any] | None) -> Column:
        if levels is None:
            return Column(arrays[data])
        return Column(arrays[data], tuple(frozenset(v) if type(v) is list else v for v in levels))

    def decode_facts(size: int, columns: dict[str, Any], children: dict[str, Any]) -> Facts:
        tables = {
            name: Children(decode_facts(*rows), arrays[starts], arrays[known])
            for name, (rows, starts, known) in children.items()
        }
        return Facts(size, {n: decode_column(*c) for n, c in columns.items()}, tables)

    frame = pl.read_ipc(arrays["frame"].tobytes()).rechunk()
    facts = decode_facts(*json.loads(arrays["outline"].tobytes()))
    return frame, facts, arrays["metadata"].tobytes().decode()
