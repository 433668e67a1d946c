import numpy as np
import pytest

from casuist.diagnostics import CasuistError
from casuist.evaluation.evaluating import evaluate_domain

DOMAIN = """
attributes:
  zone: {type: category, values: [east, west]}
  bearing: {type: angle}
  reach: {type: number}
  pace: {type: number}
decisions:
  action: {values: [wait, go]}
retrieval:
  sub_library: [zone]
  threshold: 0
"""
STRATEGY = "  strategy: {plugin: art1, settings: %s}\n"


def generate_records(count, seed):
    random = np.random.default_rng(seed)
    return [
        {"zone": ("east", "west")[n % 2], "bearing": round(360 * a, 1), "reach": b, "pace": c}
        for n, (a, b, c) in enumerate(random.random((count, 3)).round(3).tolist())
    ]


def format_cases(rows):
    lines = [
        f"c{n:03},{','.join(map(str, row.values()))},{'go' if row['reach'] > 0.5 else 'wait'}"
        for n, row in rows
    ]
    return "\n".join(["case_id,zone,bearing,reach,pace,action", *lines])


@pytest.fixture
def make_clustered_domain(make_domain):
    def create_domain(settings, rows):
        return make_domain(
            DOMAIN + (STRATEGY % settings if settings else ""), cases=format_cases(rows)
        )

    return create_domain


def test_a_case_finds_itself_and_nothing_beyond_its_sub_library(make_clustered_domain):
    cases = generate_records(300, 0)
    matches = make_clustered_domain("{cluster_size: 10}", enumerate(cases)).retrieve(cases, k=3)
    assert matches.filter(rank=1)["case"].to_list() == [f"c{n:03}" for n in range(300)]
    assert all(int(case[1:]) % 2 == row % 2 for row, case in matches["row", "case"].rows())


def test_a_cluster_wraps_at_north_and_hides_a_nearer_case_outside_it(make_clustered_domain):
    cases = [{"zone": "east", "bearing": b, "reach": 1, "pace": 1} for b in (340, 31, 180)]
    settings = "{features: bearing, cuts: {bearing: [30, 150, 210, 330]}, vigilance: 1}"
    queries = [{**cases[0], "bearing": 29}, {**cases[0], "bearing": 230}]
    matches = make_clustered_domain(settings, enumerate(cases)).retrieve(queries, k=1)
    # No cluster accepts 230, so the whole sub-library is searched.
    assert matches["case"].to_list() == ["c000", "c002"]


def test_with_the_sub_library_unknown_the_search_is_exact(make_clustered_domain):
    cases, queries = (
        list(enumerate(generate_records(200, 0))),
        [{**r, "zone": None} for r in generate_records(30, 1)],
    )
    exact = make_clustered_domain("", cases).retrieve(queries)
    assert make_clustered_domain("{cluster_size: 5}", cases).retrieve(queries).equals(exact)


def test_case_ids_do_not_affect_the_result(make_clustered_domain):
    cases, queries = generate_records(200, 0), generate_records(60, 1)
    first, second = (
        make_clustered_domain("{cluster_size: 10}", enumerate(item)).retrieve(queries)["similarity"]
        for item in (cases, cases[::-1])
    )
    assert first.equals(second)


def test_evaluation_reports_its_recall(make_clustered_domain):
    knowledge = make_clustered_domain(
        "{cluster_size: 10}", enumerate(generate_records(120, 0))
    ).knowledge
    exact, clustered = evaluate_domain(knowledge, folds=2).decisions[0].searches
    assert 0.1 < clustered.recall < exact.recall == 1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("{vigilance: 2}", "the setting vigilance"),
        ("{features: [baering]}", "did you mean bearing"),
    ],
)
def test_bad_settings_are_refused(make_clustered_domain, settings, message):
    with pytest.raises(CasuistError, match=message):
        make_clustered_domain(settings, enumerate(generate_records(10, 0))).retrieve(
            generate_records(1, 1)
        )
