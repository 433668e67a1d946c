"""A corrupt cache entry is rebuilt, and a cache that cannot be written stops no work."""

import errno
import importlib
import os
import shutil
from types import SimpleNamespace

import numba
import numpy as np
import platformdirs
import pytest

from casuist.deployment.doctor import environment
from casuist.jit.dispatcher import KernelCache, jit_compile
from casuist.rules.dsl.automaton import load_parse_table
from casuist.storage.caching import load_arrays, save_arrays

CORRUPTIONS = {
    "empty": lambda content: b"",
    "truncated": lambda content: content[: len(content) // 2],
    "zeroed": lambda content: bytes(len(content)),
    "one-digit": lambda content: content.replace(b"1", b"2", 1),
    "valid-json": lambda content: b"{}",
}
each_corruption = pytest.mark.parametrize("corrupt", CORRUPTIONS.values(), ids=CORRUPTIONS)


def add_one(number):
    return number + 1


@pytest.fixture(autouse=True)
def cache_directory(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda *_, **__: tmp_path)


def list_files(directory):
    return [path for path in directory.rglob("*") if path.is_file()]


def corrupt_files(directory, corrupt):
    assert list_files(directory)
    for path in list_files(directory):
        path.write_bytes(corrupt(path.read_bytes()))


def count_cache_hits():
    kernel = jit_compile()(add_one)
    assert kernel(41) == 42
    return sum(kernel.stats.cache_hits.values())


@each_corruption
def test_corrupt_kernel_is_recompiled_and_cached_again(tmp_path, corrupt):
    assert count_cache_hits() == 0
    corrupt_files(tmp_path, corrupt)
    assert [count_cache_hits(), count_cache_hits()] == [0, 1]


def test_each_signature_has_its_own_entry():
    for expected_hits in (0, 2):
        kernel = jit_compile()(add_one)
        assert (kernel(1), kernel(0.5)) == (2, 1.5)
        assert sum(kernel.stats.cache_hits.values()) == expected_hits


def test_kernel_of_another_numba_version_is_not_loaded(monkeypatch):
    count_cache_hits()
    monkeypatch.setattr(numba, "__version__", "0.0")
    assert count_cache_hits() == 0


def test_kernel_runs_when_the_cache_disk_is_full(tmp_path, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "replace", fail)
    assert count_cache_hits() == 0
    assert not list_files(tmp_path)


@pytest.mark.parametrize(
    "module_name",
    [
        "learners.art_kernel",
        "extraction.gradients",
        "toolkits.navigation.compiled_kernel",
    ],
)
def test_every_cached_kernel_uses_the_verified_cache(module_name):
    members = vars(importlib.import_module(f"casuist.{module_name}")).values()
    kernels = [member for member in members if isinstance(member, numba.core.dispatcher.Dispatcher)]
    caches = [kernel._cache for kernel in kernels if kernel.stats.cache_path]
    assert caches
    assert all(isinstance(cache, KernelCache) for cache in caches)


@each_corruption
def test_corrupt_arrays_are_a_cache_miss(tmp_path, corrupt):
    arrays = {"order": np.arange(1000)}
    save_arrays("key", arrays)
    corrupt_files(tmp_path, corrupt)
    assert load_arrays("key") is None
    save_arrays("key", arrays)
    assert load_arrays("key")["order"].tolist() == list(range(1000))


@each_corruption
def test_corrupt_parse_tables_are_rebuilt(tmp_path, corrupt, monkeypatch):
    tables = {"moves": [{"rule": 1}]}
    monkeypatch.setattr("casuist.rules.dsl.automaton.build", lambda: tables)
    load_parse_table.__wrapped__()
    corrupt_files(tmp_path, corrupt)
    assert load_parse_table.__wrapped__() == tables


def test_doctor_reports_a_full_cache_disk(monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
    results = list(environment.check_caches())
    assert [result.subject for result in results] == ["cache", "kernel-cache"]
    assert all("only 0 MB free" in result.cure for result in results)
