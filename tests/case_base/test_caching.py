"""The load cache is never stale, and a damaged entry is harmless."""

import gc
import os
import weakref
from datetime import date

import numpy as np
import platformdirs
import pytest
from polars.testing import assert_frame_equal

import casuist
from casuist.case_base import cache as case_cache
from casuist.retrieval.tree import partition
from casuist.rules import loading
from casuist.storage import caching
from tests.retrieval.samples import to_pairs
from tests.retrieval.test_search import RandomDataset

VOCABULARY = """
attributes:
  heat: {type: number}
  signs: {type: set, values: [leak, noise]}
  maker: {type: text}
tables:
  parts:
    attributes: {wear: {type: number}}
decisions:
  action: {values: [run, off]}
"""
CASES = """
case_id,heat,signs,maker,parts,action
a,10,leak;noise,泵厂,"[{""wear"": 1}, {""wear"": 2}]",run
b,90,,,,off
c,,noise,Acme,[],run
"""
RULES = "rule hot when heat > 50 then require off"


@pytest.fixture
def store(tmp_path, monkeypatch):
    """The cache directory, with the minimum file size disabled."""
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    monkeypatch.setattr(case_cache, "MIN_CACHED_BYTES", 0)
    return tmp_path / "cache" / "arrays"


def edit_unnoticeably(path, old, new):
    before = path.stat()
    assert len(old) == len(new) and old.encode() in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_kept_cases_are_those_of_the_files(store, make_domain, tmp_path, monkeypatch):
    first = make_domain(VOCABULARY, cases=CASES)
    monkeypatch.setattr(case_cache, "load_cases", None)
    again = casuist.load("test", tmp_path)
    assert_frame_equal(again.cases.frame(), first.cases.frame())
    assert again.knowledge.version == first.knowledge.version
    asked = [{"heat": 20, "signs": "noise", "maker": "Acme"}]
    assert_frame_equal(again.decide(asked), first.decide(asked))


def test_an_edit_of_cases_or_vocabulary_is_seen(store, make_domain, tmp_path):
    make_domain(VOCABULARY, cases=CASES)
    edit_unnoticeably(tmp_path / "cases/test/cases.csv", "b,90", "b,70")
    assert casuist.load("test", tmp_path).cases.get("b").values["heat"] == 70
    (tmp_path / "cases/test/more.csv").write_text("case_id,heat,action\nd,5,run\n")
    assert len(casuist.load("test", tmp_path).knowledge.cases) == 4
    edit_unnoticeably(tmp_path / "knowledge/test/domain.yaml", "leak", "drip")
    with pytest.raises(casuist.CasuistError, match="leak"):
        casuist.load("test", tmp_path)


def test_cases_saved_while_they_are_read_are_not_kept(store, make_domain, tmp_path, monkeypatch):
    path, read = tmp_path / "cases/test/cases.csv", case_cache.load_cases
    with monkeypatch.context() as patch:
        patch.setattr(
            case_cache, "load_cases", lambda *a: edit_unnoticeably(path, "90", "70") or read(*a)
        )
        make_domain(VOCABULARY, cases=CASES)
    edit_unnoticeably(path, "70", "90")
    assert casuist.load("test", tmp_path).cases.get("b").values["heat"] == 90


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_the_tree_is_sorted_again_only_for_other_cases(store, monkeypatch):
    monkeypatch.setattr(partition, "MIN_CACHED_CASES", 0)

    def check(seed):
        dataset = RandomDataset(seed, ["linear", "linear"], 5000, 30)
        scanned, walked = (
            dataset.create_index(m).nearest(dataset.queries, 5) for m in ("scan", "tree")
        )
        assert to_pairs(walked) == to_pairs(scanned)

    check(1)
    check(2)
    assert len([path for path in store.iterdir() if "order" in np.load(path)]) == 2
    monkeypatch.setattr(partition, "_bisect_cases", None)
    check(1)


def test_damaged_arrays_are_whole_or_absent(store):
    arrays = {"one": np.arange(9.0), "two": np.arange(2000, dtype=np.int32)}
    caching.save_arrays("key", arrays)
    [path] = store.iterdir()
    whole = path.read_bytes()
    places = [*range(700), *range(len(whole) - 300, len(whole))]
    flipped = (whole[:n] + bytes([whole[n] ^ 1 << n % 8]) + whole[n + 1 :] for n in places)
    for damaged in (b"", whole[:100], whole[:-1], whole.replace(b"(2000,", b"(1000,"), *flipped):
        path.write_bytes(damaged)
        if (found := caching.load_arrays("key")) is not None:
            np.testing.assert_equal(found, arrays)


def test_a_cache_that_cannot_be_written_is_no_obstacle(store, make_domain):
    store.parent.mkdir()
    store.write_text("a file in the folder's place")
    assert len(make_domain(VOCABULARY, cases=CASES).knowledge.cases) == 3


def test_the_arrays_used_longest_ago_make_room(store, monkeypatch):
    monkeypatch.setattr(caching, "MAX_KEPT_BYTES", 200_000)
    for age, key in enumerate("ab"):
        caching.save_arrays(key, {"numbers": np.zeros(10_000)})
        os.utime(store / f"{key}.npz", (age, age))
    caching.load_arrays("a")
    caching.save_arrays("c", {"numbers": np.zeros(10_000)})
    caching.save_arrays("too large", {"numbers": np.zeros(30_000)})
    assert sorted(path.stem for path in store.iterdir()) == ["a", "c"]


def test_rules_are_compiled_again_only_after_an_edit(make_domain, tmp_path):
    def load(**options):
        return casuist.load("test", tmp_path, **options)

    first, path = make_domain(VOCABULARY, RULES), tmp_path / "rules/test/test.rules"
    assert load().knowledge.rules is first.knowledge.rules
    assert load().ask({"heat": 60}).decision == "off"
    assert load(drafts={path: RULES.replace("off", "run")}).ask({"heat": 60}).decision == "run"
    edit_unnoticeably(path, "50", "70")
    assert load().ask({"heat": 60}).decision is None
    renamed = path.rename(path.with_name("other.rules"))
    assert load().knowledge.rules.rules[0].place.file == renamed
    edit_unnoticeably(tmp_path / "knowledge/test/domain.yaml", "heat", "cold")
    with pytest.raises(casuist.CasuistError, match="heat"):
        load()


def test_an_edit_of_a_decision_table_s_sheet_is_seen(make_domain, tmp_path):
    make_domain(VOCABULARY)
    table = "table: t\ninputs: [heat]\noutputs: [recommend action]\nfile: rows.csv\n"
    (tmp_path / "rules/test/t.yaml").write_text(table)
    (sheet := tmp_path / "rules/test/rows.csv").write_text("heat,action\n> 50,off\n")
    assert casuist.load("test", tmp_path).ask({"heat": 60}).decision == "off"
    edit_unnoticeably(sheet, "off", "run")
    assert casuist.load("test", tmp_path).ask({"heat": 60}).decision == "run"


def test_rules_are_compiled_again_on_another_day(make_domain, tmp_path, monkeypatch):
    make_domain(VOCABULARY, "rule late when today() > 2030-01-01 then require off")
    for year, decision in ((2029, None), (2031, "off")):
        calendar = type("Calendar", (), {"today": staticmethod(lambda y=year: date(y, 1, 1))})
        monkeypatch.setattr(loading, "date", calendar)
        assert casuist.load("test", tmp_path).ask({"heat": 60}).decision == decision


def test_a_batch_with_joins_is_freed_without_a_garbage_collection(checkout):
    domain = casuist.load("grain-storage", checkout)
    gc.disable()
    try:
        [batch] = domain.batches([{"grain": "wheat", "pests": "maize_weevil"}])
        batch.frame()
        scope = weakref.ref(batch.cycle_result.primary.context)
        del batch
        assert scope() is None
    finally:
        gc.enable()
