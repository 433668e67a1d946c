import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from casuist.diagnostics import CasuistError
from casuist.retrieval import measures as m
from casuist.retrieval.index import Index
from casuist.retrieval.matches import Matches
from casuist.retrieval.similarity import Criterion, Similarity
from casuist.retrieval.tree import SEARCH_KERNEL
from casuist.vocabulary.attributes import Kind
from casuist.vocabulary.columns import Column, Facts
from tests.retrieval import oracle
from tests.retrieval.samples import (
    MAKERS,
    create_attribute,
    create_facts,
    generate_criteria,
    generate_records,
    to_pairs,
)

X, Y = create_attribute("x", Kind.NUMBER), create_attribute("y", Kind.NUMBER)
FLAG = create_attribute("flag", Kind.YES_NO)
REGION = create_attribute("region", Kind.CATEGORY, ["north", "south"])
ZONE = create_attribute("zone", Kind.NUMBER)

both_methods = pytest.mark.parametrize("method", ["scan", "tree"])


def create_columns(**values):
    known = {item.name: item for item in (X, Y, FLAG, REGION)}
    created = {name: Column.of(known[name], cells) for name, cells in values.items()}
    return Facts(len(next(iter(values.values()))), created)


def create_similarity(reach=1.0):
    return Similarity((Criterion(X, m.Linear(reach=reach)),))


class RandomDataset:
    """Random cases and queries, with unknowns on both sides."""

    def __init__(self, seed, kinds, size, queries, aggregation="mean", borders=()):
        random = Random(seed)
        criteria, draws = generate_criteria(random, kinds)
        draws["region"] = lambda: random.choice(["north", "south", "east"])
        draws["zone"] = lambda: random.choice([1.0, 2.5])
        self.similarity = Similarity(criteria, aggregation, borders)
        self.case_records = generate_records(random, draws, size, random.choice([0, 0.1, 0.5]))
        self.query_records = generate_records(random, draws, queries, random.choice([0, 0.2, 0.6]))
        self.query_records += self.query_records[:2]
        attributes = [*(item.attribute for item in criteria), REGION, ZONE]
        self.cases = create_facts(attributes, self.case_records)
        self.queries = create_facts(attributes, self.query_records)

    def create_index(self, method):
        return Index(self.similarity, self.cases, method=method)

    def check_search(self, k, threshold=0.0, groups=None):
        far = self.create_index("scan").far_out(self.queries).values()
        expected = []
        for row, query in enumerate(self.query_records):
            excluded = set(np.flatnonzero(groups[1] == groups[0][row])) if groups else ()
            actual = oracle.find_nearest(
                self.similarity, query, self.case_records, k, threshold, excluded
            )
            expected.append([] if any(item[row] for item in far) else actual)
        from_scan, from_tree = (
            to_pairs(
                self.create_index(method).nearest(
                    self.queries, k, threshold=threshold, groups=groups
                )
            )
            for method in ("scan", "tree")
        )
        assert from_tree == from_scan
        assert from_scan == expected


@pytest.mark.parametrize("aggregation", ["mean", "euclidean"])
@pytest.mark.parametrize("kind", MAKERS)
def test_each_measure_equals_the_oracle(kind, aggregation):
    for seed in range(3):
        RandomDataset(f"{kind}{aggregation}{seed}", [kind], 200, 4, aggregation).check_search(
            k=1 + 20 * seed
        )


def test_a_distant_exponential_term_does_not_change_the_last_digit():
    kinds = ["exponential", "linear", "linear", "linear", "linear"]
    RandomDataset(160, kinds, 64, 4, "mean", ()).check_search(64)


@settings(max_examples=120)
@given(
    seed=st.integers(0, 2**32),
    kinds=st.lists(st.sampled_from(list(MAKERS)), min_size=1, max_size=5),
    size=st.sampled_from([0, 1, 5, 64, 65, 250]),
    aggregation=st.sampled_from(["mean", "euclidean"]),
    borders=st.sampled_from([(), (REGION,), (REGION, ZONE)]),
    k=st.integers(1, 8) | st.integers(1, 400),
    threshold=st.sampled_from([0, 0, 0.3, 0.5, 0.7, 1]),
    grouped=st.booleans(),
)
def test_search_equals_the_oracle(seed, kinds, size, aggregation, borders, k, threshold, grouped):
    dataset = RandomDataset(seed, kinds, size, 4, aggregation, borders)
    groups = np.arange(dataset.queries.size) % 3, np.arange(size) % 3
    dataset.check_search(k, threshold, groups if grouped else None)


@pytest.mark.parametrize("kind", MAKERS)
def test_a_deep_tree_equals_the_scan_to_the_bit(kind):
    random = Random(kind)
    kinds = [kind, *random.sample(list(MAKERS), random.randint(0, 3))]
    aggregation, borders = random.choice(["mean", "euclidean"]), random.choice([(), (REGION,)])
    dataset = RandomDataset(kind, kinds, 6000, 60, aggregation, borders)
    from_scan, from_tree = (
        dataset.create_index(item).nearest(dataset.queries, 7) for item in ("scan", "tree")
    )
    assert len(from_scan.cases)
    assert to_pairs(from_tree) == to_pairs(from_scan)


def test_a_large_taxonomy_alone_is_bounded_by_runs_of_its_values():
    dataset = RandomDataset(3, ["taxonomy of many"], 9000, 100)
    from_scan, from_tree = (
        dataset.create_index(item).nearest(dataset.queries, 200) for item in ("scan", "tree")
    )
    assert to_pairs(from_tree) == to_pairs(from_scan)


def test_eighty_attributes():
    RandomDataset(1, [*MAKERS] * 4 + ["linear"] * 4, 70, 2, "euclidean").check_search(k=3)


@pytest.mark.parametrize("aggregation", ["mean", "euclidean"])
@pytest.mark.parametrize(
    "measure",
    [
        m.Linear(),
        m.Linear(reach=1e-9),
        m.Equality(),
        m.Threshold(within=1e-6),
        m.Threshold(within=1e290),
        m.Exponential(half=1e-4),
        m.Asymmetric(below=1e-300, above=1e300),
        m.Circular(period=1e-3),
        m.Circular(period=1e30, reach=1e-3),
    ],
    ids=repr,
)
def test_bounds_hold_where_single_precision_cannot_tell_numbers_apart(measure, aggregation):
    random = np.random.default_rng(0)
    centres = random.choice([-1e300, -1e12, 0, 1e-30, 1, 1e6, 1e25, 1e300], 3200)
    numbers = centres * (1 + random.integers(-20, 20, 3200) * random.choice([2e-16, 1e-9], 3200))
    numbers[::50] = np.nan
    cases, queries = create_columns(x=numbers[:3000]), create_columns(x=numbers[3000:])
    similarity = Similarity((Criterion(X, measure),), aggregation)
    from_scan, from_tree = (
        Index(similarity, cases, method=item).nearest(queries, 3) for item in ("scan", "tree")
    )
    assert len(from_scan.cases)
    assert np.array_equal(from_tree.cases, from_scan.cases)
    assert np.array_equal(from_tree.similarity, from_scan.similarity)


def test_scores_are_the_local_similarities():
    dataset = RandomDataset(5, list(MAKERS), 90, 8)
    assert not any(column.is_complete for column in dataset.cases.columns.values())
    rows, cases = np.arange(90) % dataset.queries.size, np.arange(90)
    scores = dataset.create_index("scan").scores(dataset.queries, rows, cases)
    for criterion in dataset.similarity.criteria:
        name = criterion.attribute.name
        pairs = [
            (dataset.query_records[rows[c]][name], dataset.case_records[c][name]) for c in cases
        ]
        expected = [
            np.nan
            if a is None
            else float(oracle.compute_local(criterion, a, b, dataset.case_records))
            for a, b in pairs
        ]
        assert scores[name] == pytest.approx(expected, abs=1e-9, nan_ok=True)


@both_methods
def test_results_depend_on_neither_order_nor_batch_nor_threads(method, monkeypatch):
    dataset = RandomDataset(5, list(MAKERS), 150, 700)
    monkeypatch.setenv("CASUIST_THREADS", "1")
    index = dataset.create_index(method)
    expected = to_pairs(index.nearest(dataset.queries, 4))
    monkeypatch.setenv("CASUIST_THREADS", "3")
    attributes = [criterion.attribute for criterion in dataset.similarity.criteria]
    cases = create_facts(attributes, dataset.case_records[::-1])
    queries = create_facts(attributes, dataset.query_records[::-1])
    backwards = to_pairs(Index(dataset.similarity, cases, method=method).nearest(queries, 4))[::-1]
    assert [{(149 - c, s) for c, s in row} for row in backwards] == [set(row) for row in expected]
    for row in range(10):
        alone = create_facts(attributes, [dataset.query_records[row]])
        assert to_pairs(index.nearest(alone, 4)) == [expected[row]]


@both_methods
def test_decimals_tie_and_meet_a_threshold_as_typed(method):
    index = Index(create_similarity(), create_columns(x=[0.8, 0.6, 0.4]), method=method)
    assert to_pairs(index.nearest(create_columns(x=[0.7]), 1)) == [[(0, 0.9), (1, 0.9)]]
    assert to_pairs(index.nearest(create_columns(x=[0.1]), 3, threshold=0.7)) == [[(2, 0.7)]]


@both_methods
def test_a_half_empty_case_is_not_the_best_match(method):
    similarity = Similarity((*create_similarity().criteria, Criterion(Y, m.Linear(reach=1))))
    index = Index(similarity, create_columns(x=[0.5, 0.6, 0], y=[None, 0, 1]), method=method)
    assert to_pairs(index.nearest(create_columns(x=[0.5], y=[0]), 2)) == [[(1, 0.95), (0, 0.75)]]


def test_known_share_is_by_weight():
    similarity = Similarity((Criterion(X, m.Linear(), 3), Criterion(FLAG, m.Equality(), 1)))
    index = Index(similarity, create_columns(x=[1], flag=["no"]))
    queries = create_columns(x=[1, 1, None, None], flag=["no", None, "no", None])
    assert index.known_share(queries).tolist() == [1, 0.75, 0.25, 0]
    assert index.nearest(queries, 1).counts.tolist() == [1, 1, 1, 0]


@both_methods
def test_no_queries_no_columns_and_no_criteria(method):
    cases = create_columns(x=[1, 2])
    index = Index(create_similarity(), cases, method=method)
    assert to_pairs(index.nearest(create_columns(x=[]), 1)) == []
    assert [rows for rows, _ in index.nearest_in_blocks(create_columns(x=[]), 1)] == [slice(0, 0)]
    assert to_pairs(index.nearest(Facts(2, {}), 1)) == [[], []]
    assert to_pairs(Index(create_similarity(), Facts(2, {}), method=method).nearest(cases, 1)) == [
        [],
        [],
    ]
    assert to_pairs(Index(Similarity(()), cases, method=method).nearest(cases, 1)) == [[], []]


@both_methods
def test_a_high_weight_number_far_out_matches_nothing(method):
    criteria = (Criterion(X, m.Linear()), Criterion(FLAG, m.Equality()))
    similarity = Similarity((*criteria, Criterion(Y, m.Linear(), 0.05)))
    numbers = np.linspace(10, 40, 100)
    index = Index(
        similarity, create_columns(x=numbers, y=numbers, flag=["no"] * 100), method=method
    )
    queries = create_columns(x=[90, 900, -900, 20, None], y=[20, 20, 20, 900, 20], flag=["no"] * 5)
    far = {name: rows.tolist() for name, rows in index.far_out(queries).items()}
    assert far == {"x": [False, True, True, False, False]}
    assert (index.nearest(queries, 1).counts > 0).tolist() == [True, False, False, True, True]


def test_a_number_within_the_measure_s_reach_is_not_far_out():
    index = Index(create_similarity(reach=1000), create_columns(x=np.linspace(1, 2, 50)))
    assert index.far_out(create_columns(x=[900, 1100]))["x"].tolist() == [False, True]


@pytest.mark.parametrize("size", [30, 1000])
def test_held_out_rows_of_heavy_tailed_data_are_almost_never_far_out(size):
    random = np.random.default_rng(size)
    draws = [
        lambda count: random.lognormal(0, 2, count),
        lambda count: random.pareto(1.2, count),
        lambda count: random.exponential(500, count) * (random.random(count) < 0.2),
    ]
    shares = [
        Index(create_similarity(), create_columns(x=draw(size)))
        .far_out(create_columns(x=draw(2000)))["x"]
        .mean()
        for draw in draws * 20
    ]
    assert np.mean(shares) < 0.1 / size


@both_methods
def test_huge_ties_come_in_bounded_blocks(method, monkeypatch):
    monkeypatch.setenv("CASUIST_THREADS", "2")
    cases, queries = (
        create_columns(flag=["no", "yes"] * 15_000),
        create_columns(flag=["yes", None, "no"] * 100),
    )
    index = Index(Similarity((Criterion(FLAG, m.Equality()),)), cases, method=method)
    blocks = list(index.nearest_in_blocks(queries, 5, max_matches=50_000))
    assert max(len(matches.cases) for _, matches in blocks) <= 65_000
    assert [row for rows, _ in blocks for row in range(rows.start, rows.stop)] == list(range(300))
    whole = Matches.concatenate([matches for _, matches in blocks])
    assert whole.counts.tolist() == [15_000, 0, 15_000] * 100
    assert np.array_equal(whole.cases, np.tile(np.r_[1:30_000:2, 0:30_000:2], 100))


def test_an_index_is_shared_by_threads_and_pickled():
    dataset = RandomDataset(2, list(MAKERS), 300, 300)
    expected = to_pairs(dataset.create_index("scan").nearest(dataset.queries, 3))
    index = dataset.create_index("tree")
    with ThreadPoolExecutor(4) as pool:
        actual = list(pool.map(lambda _: to_pairs(index.nearest(dataset.queries, 3)), range(4)))
    assert actual == [expected] * 4
    assert to_pairs(pickle.loads(pickle.dumps(index)).nearest(dataset.queries, 3)) == expected


def test_the_kernel_is_compiled_for_one_signature_only():
    for kinds in (["linear"], ["table"], ["text", "equality of many", "angle"]):
        RandomDataset(0, kinds, 70, 3).check_search(
            k=2, groups=(np.arange(5, dtype=np.int8), np.zeros(70, int))
        )
        RandomDataset(0, kinds, 1, 3, "euclidean", (REGION,)).check_search(k=2)
    with pytest.raises(TypeError, match="was compiled for"):
        SEARCH_KERNEL(np.zeros(1))


def test_a_wrong_thread_count_is_refused(monkeypatch):
    monkeypatch.setenv("CASUIST_THREADS", "many")
    with pytest.raises(CasuistError, match="CASUIST_THREADS must be 1 or more, not many"):
        Index(create_similarity(), create_columns(x=[1])).nearest(create_columns(x=[1]), 1)


def run_script(script, checkout, **environment):
    preamble = "import sys\nfrom tests.retrieval.test_search import *\n"
    command = [sys.executable, "-c", preamble + script]
    subprocess.run(command, cwd=checkout, env=os.environ | environment, check=True)


def test_the_kernel_is_loaded_without_numba_once_scanning_has_cost_as_much(checkout):
    run_script(
        'RandomDataset(0, ["linear"], 70, 3).check_search(k=2)', checkout
    )  # Fills the cache.
    script = """
cases = create_columns(x=np.arange(5000))
index = Index(create_similarity(), cases)
for row in range(200):
    index.nearest(cases.take(slice(row, row + 1)), 5)
assert "llvmlite" not in sys.modules
index.nearest(create_columns(x=np.arange(50_000) / 10), 5)
assert SEARCH_KERNEL.is_loaded and "numba" not in sys.modules
"""
    run_script(script, checkout)


def test_the_kernel_runs_without_wide_vectors_and_replaces_code_for_another_processor(
    checkout, tmp_path
):
    script = """
from casuist.storage.caching import load_arrays, save_arrays
key, foreign = SEARCH_KERNEL._cache_key, np.array("another processor")
save_arrays(key, {"target": foreign, "symbol": foreign, "code": np.zeros(9, np.uint8)})
RandomDataset(5, list(MAKERS), 200, 3, "euclidean").check_search(k=5)
assert load_arrays(key)["target"] != foreign
"""
    run_script(script, checkout, NUMBA_CPU_NAME="generic", XDG_CACHE_HOME=str(tmp_path))
