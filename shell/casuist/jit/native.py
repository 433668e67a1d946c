"""Runs a compiled kernel from its cached object code, without importing Numba.

Numba takes most of a second to import, and LLVM's loader a tenth of that. The kernel receives the
address of its arguments, packed as 64-bit words.
"""

import ctypes
import struct
import sys
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from casuist.jit.errors import convert_load_errors
from casuist.jit.progress import report_compilation
from casuist.storage.caching import (
    cached_property,
    has_arrays,
    hash_content,
    load_arrays,
    save_arrays,
)

_INT64_POINTER = ctypes.POINTER(ctypes.c_int64)
_ENTRY_TYPE = ctypes.CFUNCTYPE(ctypes.c_int32, _INT64_POINTER, _INT64_POINTER, ctypes.c_int64)
"""Numba's calling convention: the result, an exception and the argument; it returns a status."""


class NativeKernel:
    """A function, named as `module:function`, that allocates nothing and returns an integer.

    Its arguments are numbers, C-contiguous arrays and named tuples of them, of the same types in
    every call. `sources` are all the files that its code comes from. A call releases the GIL.
    """

    def __init__(self, name: str, sources: Sequence[Path]) -> None:
        self._name, self._sources = name, sources
        self._lock = threading.Lock()
        self._entry: Callable[..., int] | None = None
        self._signature: list[object] = []

    @property
    def is_loaded(self) -> bool:
        return self._entry is not None

    @property
    def is_cached(self) -> bool:
        return has_arrays(self._cache_key)

    def __call__(self, *arguments: Any) -> int:
        words: list[int] = []
        signature: list[object] = []
        _pack_value(arguments, words, signature)
        with self._lock:
            if self._entry is None:
                self._entry, self._signature = self._load_entry(arguments, signature), signature
        if signature != self._signature:
            raise TypeError(f"{self._name} was compiled for {self._signature}, not {signature}")
        packed = (ctypes.c_int64 * len(words))(*words)
        result, exception = ctypes.c_int64(), ctypes.c_int64()
        if status := self._entry(result, exception, ctypes.addressof(packed)):
            raise RuntimeError(f"{self._name} failed with status {status}")
        return result.value

    @cached_property
    def _cache_key(self) -> str:
        sources = [*sorted(Path(__file__).parent.glob("*.py")), *self._sources]
        return hash_content(sources, self._name, sys.platform)

    def _load_entry(self, arguments: tuple[Any, ...], signature: object) -> Callable[..., int]:
        with convert_load_errors():
            import llvmlite.binding as llvm

        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        triple = llvm.get_process_triple()
        # Code for another processor could have instructions that this one lacks.
        target = hash_content([], triple, llvm.get_host_cpu_features().flatten(), signature)
        cached = load_arrays(self._cache_key)
        if cached is None or cached["target"].item() != target:
            with convert_load_errors():
                from casuist.jit.object_code import compile_object_code

            report_compilation()
            symbol, code = compile_object_code(resolve_name(self._name), arguments)
            cached = {
                "target": np.array(target),
                "symbol": np.array(symbol),
                "code": np.frombuffer(code, np.uint8),
            }
            save_arrays(self._cache_key, cached)
        machine = llvm.Target.from_triple(triple).create_target_machine(jit=True)
        # The engine owns the loaded code.
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(cached["code"].tobytes()))
        self._engine.finalize_object()
        return _ENTRY_TYPE(self._engine.get_function_address(cached["symbol"].item()))


def _pack_value(value: Any, words: list[int], signature: list[object]) -> None:
    """Append `value` to `words` as `object_code` unpacks it, and its type to `signature`."""
    if isinstance(value, tuple):
        for item in value:
            _pack_value(item, words, signature)
    elif isinstance(value, np.ndarray):
        if not value.flags.c_contiguous:
            raise ValueError(f"an array of shape {value.shape} is not C-contiguous")
        words += (value.ctypes.data, *value.shape, *value.strides)
        signature += (value.dtype, value.ndim)
    elif isinstance(value, float):
        words += struct.unpack("q", struct.pack("d", value))
        signature.append("float")
    else:
        words.append(value.__index__())
        signature.append("int")
