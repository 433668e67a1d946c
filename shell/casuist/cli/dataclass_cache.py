"""Caches the bytecode of the methods that `dataclasses` generates, as Python does for modules.

The standard library compiles up to six methods from source for each class, at every start. For
Casuist's hundreds of classes that is a sixth of a short command's time.
"""

import atexit
import dataclasses
import marshal
import sys
from importlib.util import MAGIC_NUMBER
from types import CodeType
from typing import Any

from casuist.disk_cache import load_entry, save_entry

_ENTRY_NAME = f"dataclasses-{sys.implementation.cache_tag}-{MAGIC_NUMBER.hex()}"
_MAX_CACHED_COUNT = 5_000
"""Past this many methods the cache starts afresh, which drops those of older releases."""


def install_dataclass_cache() -> None:
    """Make `dataclasses` look up its source text here. The cache is saved at exit if it grew."""
    payload = load_entry(_ENTRY_NAME)
    codes: dict[str, CodeType] = marshal.loads(payload) if payload else {}
    if len(codes) > _MAX_CACHED_COUNT:
        codes = {}
    loaded_count = len(codes)

    def execute_source(source: str, *namespaces: Any) -> None:
        if source not in codes:
            codes[source] = compile(source, "<string>", "exec", dont_inherit=True)
        exec(codes[source], *namespaces)

    def save_codes() -> None:
        if len(codes) > loaded_count:
            save_entry(_ENTRY_NAME, marshal.dumps(dict(codes)))

    vars(dataclasses)["exec"] = execute_source  # It shadows the built-in for that module only.
    atexit.register(save_codes)
