import json
from dataclasses import replace
from itertools import product
from math import comb

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len
from sklearn import metrics

from casuist import CasuistError
from casuist.evaluation.evaluating import evaluate_domain
from casuist.evaluation.folds import iter_folds
from casuist.evaluation.keys import SplitKeyReader
from casuist.evaluation.splitting import split_cases
from casuist.models.significance import compute_p_value
from casuist.retrieval.tuning.parameters import LearnedParameters
from casuist.vocabulary.columns import Column

VOCABULARY = """
attributes:
  x: {type: number}
  y: {type: number}
decisions:
  action:
    values: [a, b, c]
    parameters:
      dose: {type: number}
"""
METHODS = [{"folds": 2}, {"folds": 2, "leave_one_out": True}]


def format_csv(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)])


def generate_points(size, seed=0):
    return np.random.default_rng(seed).random((size, 2)).round(4).tolist()


def generate_separable(size=60):
    return format_csv("x,y,action", [(x, y, "ab"[x > 0.5]) for x, y in generate_points(size)])


def to_values(column):
    return [column.at(row) for row in range(len(column))]


def test_figures_agree_with_scikit_learn(make_domain):
    rows = [(x, y, "abc"[int(3 * x * 0.7 + 0.9 * y)]) for x, y in generate_points(90)]
    rules = "rule edge\n  when x < 0.1\n  then forbid a, b, c\n"
    observed = make_domain(VOCABULARY, rules, format_csv("x,y,action", rows)).evaluate(folds=3)
    (result,), held = observed.decisions, observed.held_out["action"]
    truth, advised = to_values(held.truth), [v or "?" for v in to_values(held.advice.outcome)]
    assert advised.count("?") == sum(x < 0.1 for x, _y, _action in rows) > 0
    assert result.both.accuracy == pytest.approx(metrics.accuracy_score(truth, advised))
    names = [item.outcome for item in result.outcomes]
    precision, recall, *_ = metrics.precision_recall_fscore_support(truth, advised, labels=names)
    assert [item.precision for item in result.outcomes] == pytest.approx(precision)
    assert [item.recall for item in result.outcomes] == pytest.approx(recall)
    assert result.both.balanced_accuracy == pytest.approx(recall.mean())
    labels = [*names, "?"]
    matrix = metrics.confusion_matrix(truth, advised, labels=labels)
    expected = {(labels[i], labels[j]): matrix[i, j] for i, j in np.argwhere(matrix)}
    assert {(c.actual, c.advised or "?"): c.cases for c in result.confusion} == expected
    assert sum(part.share for part in result.by_status) == pytest.approx(1)
    assert {p.name: p.score.accuracy for p in result.by_status}["undecided"] == 0
    assert result.cases_only.accuracy > result.both.accuracy
    gaps = {}
    for confidence, actual, advice in zip(held.advice.confidence, truth, advised, strict=True):
        if advice != "?":
            gaps.setdefault(min(int(confidence * 10), 9), []).append(
                confidence - (actual == advice)
            )
    ece = sum(abs(sum(band)) for band in gaps.values()) / sum(map(len, gaps.values()))
    assert result.calibration.ece == pytest.approx(ece)


@pytest.mark.parametrize("method", METHODS)
def test_copies_of_noise_do_not_vote_for_each_other(make_domain, method):
    labels = np.random.default_rng(1).choice(["a", "b"], 60)
    rows = [(x, y, label) for (x, y), label in zip(generate_points(60), labels, strict=True)] * 3
    vocabulary = VOCABULARY + "retrieval: {neighbours: 1}"
    observed = make_domain(vocabulary, cases=format_csv("x,y,action", rows)).evaluate(**method)
    assert (observed.tested, observed.units) == (180, 60)
    assert observed.decisions[0].both.accuracy < 0.65
    assert observed.decisions[0].against_guess.finding != "better"


def test_what_was_learned_from_all_cases_is_not_used(make_domain):
    knowledge = make_domain(VOCABULARY, cases=generate_separable()).knowledge
    misled = replace(
        knowledge, tunings={"action": LearnedParameters(method="equal", weights={"x": 0})}
    )
    assert evaluate_domain(misled, folds=2) == evaluate_domain(knowledge, folds=2)
    assert evaluate_domain(misled, folds=2).decisions[0].against_guess.finding == "better"


@pytest.mark.parametrize("method", METHODS)
def test_a_fold_learns_nothing_from_the_cases_that_it_tests(make_domain, method):
    knowledge = make_domain(VOCABULARY, cases=generate_separable()).knowledge
    case_split, facts = split_cases(knowledge, **method), knowledge.cases.facts
    codes = facts.columns["action"].data.copy()
    codes[case_split.folds[0].test] = 2
    columns = {**facts.columns, "action": Column(codes, facts.columns["action"].levels)}
    changed = replace(
        knowledge, cases=replace(knowledge.cases, facts=replace(facts, columns=columns))
    )
    first, second = (next(iter_folds(item, case_split)) for item in (knowledge, changed))
    assert first.knowledge.tunings == second.knowledge.tunings != {}
    assert first.queries.columns.keys() == {"x", "y"}


def test_cases_rules_and_both_are_scored_apart(make_domain):
    rules = """
    let big = x > 0.8
    rule big_ones
      when big
      then require c
    """
    rows = [(x, y, "ab"[x > 0.4]) for x, y in generate_points(40) if x < 0.8 and abs(x - 0.4) > 0.1]
    cases = format_csv("x,y,action", [*rows, (0.9, 0.5, "c")])
    (result,) = make_domain(VOCABULARY, rules, cases).evaluate(folds=3).decisions
    size = len(rows) + 1
    assert result.rules_only.accuracy == result.rules_only.decided == pytest.approx(1 / size)
    assert result.both.accuracy == pytest.approx(result.cases_only.accuracy + 1 / size)
    assert {part.name: part.score.cases for part in result.by_basis}["rule"] == 1


def test_a_number_and_a_later_decision(make_domain):
    vocabulary = VOCABULARY + "  cost: {type: number}\n  unused: {values: [p, q]}\n"
    rows = [
        (x, y, "ab"[x > 0.5], round(100 * y) if x > 0.2 else "") for x, y in generate_points(80)
    ]
    knowledge = make_domain(vocabulary, cases=format_csv("x,y,action,cost", rows)).knowledge
    observed = evaluate_domain(knowledge, folds=2)
    (action, cost), held = observed.decisions, observed.held_out["cost"]
    assert observed.untested == ("unused",)
    assert (action.both.cases, cost.both.cases) == (80, sum(row[3] != "" for row in rows))
    truth, advice = held.truth.data, held.advice
    advised = np.where(advice.outcome.known, advice.outcome.data, held.guess.data)
    assert cost.both.mae == pytest.approx(metrics.mean_absolute_error(truth, advised))
    assert cost.both.rmse == pytest.approx(metrics.root_mean_squared_error(truth, advised))
    inside = (advice.low <= truth) & (truth <= advice.high)
    assert cost.coverage.covered == pytest.approx(inside.sum() / advice.by_cases.sum())
    assert cost.against_guess.finding == "better"
    assert cost.rules_only.mae == cost.guess.mae


def test_the_guess_comes_from_the_training_cases(make_domain):
    rows = [(x, 0, "a" if x < 3 else "b", 2020 + (x >= 3)) for x in range(9)]
    knowledge = make_domain(VOCABULARY, cases=format_csv("x,y,action,year", rows)).knowledge
    observed = evaluate_domain(knowledge, by_time="year")
    assert (observed.tested, observed.decisions[0].guess.accuracy) == (6, 0)


def test_splits_keep_units_whole_and_outcomes_even(make_domain):
    rows = [
        (x, y, "abc"[(n % 5 == 0) + (n % 20 == 0)]) for n, (x, y) in enumerate(generate_points(100))
    ]
    knowledge = make_domain(VOCABULARY, cases=format_csv("x,y,action", rows + rows[1:2])).knowledge
    outcomes = knowledge.cases.facts.columns["action"].data
    for fold in split_cases(knowledge).folds:
        assert np.bincount(outcomes[fold.test]).tolist()[1:] == [3, 1]
    columns = knowledge.cases.facts.columns
    spots = columns["x"].data + 1j * columns["y"].data

    @settings(max_examples=25)
    @given(st.integers(0, 1000), st.integers(2, 8), st.integers(5, 60), st.booleans())
    def check(seed, folds, count, timed):
        random = np.random.default_rng(seed)
        groups, times = random.integers(count, size=101), random.integers(30, size=101)
        keys = {"groups": Column(groups * 1.0), "times": Column(times * 1.0) if timed else None}
        try:
            case_split = split_cases(knowledge, folds=folds, seed=seed, **keys)
        except CasuistError:
            assert timed
            return
        for fold in case_split.folds:
            assert not {*groups[fold.train]} & {*groups[fold.test]}
            assert not {*spots[fold.train]} & {*spots[fold.test]}
            assert not timed or times[fold.train].max() < times[fold.test].min()
        assert timed or sorted(case_split.tested) == list(range(101))

    check()


def test_row_order_does_not_matter(make_domain):
    rows = [(x, y, "ab"[x + y > 1]) for x, y in generate_points(40)]
    first, second = (
        make_domain(VOCABULARY, cases=format_csv("x,y,action", r)).evaluate(folds=2)
        for r in (rows, rows[::-1])
    )
    assert first == second


def test_plain_columns_follow_their_cases(make_domain):
    rows = [(x, 0, "a", f"Plot {x % 3}", f"2024/{x}/5", "why") for x in range(12, 0, -1)]
    knowledge = make_domain(
        VOCABULARY, cases=format_csv("x,y,action,site,day,case_note", rows)
    ).knowledge
    xs = knowledge.cases.facts.columns["x"].data
    assert to_values(SplitKeyReader(knowledge).read_groups("Site")) == [
        f"plot {x % 3:.0f}" for x in xs
    ]
    assert (SplitKeyReader(knowledge).read_times("day").data.argsort() == xs.argsort()).all()
    with pytest.raises(CasuistError, match="cannot put cases in order"):
        SplitKeyReader(knowledge).read_times("site")
    with pytest.raises(CasuistError, match="did you mean site"):
        SplitKeyReader(knowledge).read_groups("sites")


@pytest.mark.parametrize("method", METHODS)
def test_a_record_has_its_past_but_not_the_tested_case(make_domain, method):
    vocabulary = """
    attributes:
      site: {type: text, weight: 0}
      day: {type: date, weight: 0}
      x: {type: number}
      last: {type: category, values: [a, b]}
    decisions:
      action: {values: [a, b]}
    record: {key: [site], date: day, last_outcome: last}
    """
    rules = "rule again\n  when last = a\n  then recommend b\n"
    visits = ((0, "2020-01-01", "a"), (1, "2024-01-01", "b"))
    rows = [(f"s{n}", day, 2 * n + x, done) for n in range(8) for x, day, done in visits]
    knowledge = make_domain(vocabulary, rules, format_csv("site,day,x,action", rows)).knowledge
    for evaluation_fold in iter_folds(knowledge, split_cases(knowledge, **method)):
        assert not {*evaluation_fold.knowledge.cases.ids} & {
            *knowledge.cases.ids.gather(evaluation_fold.rows)
        }
    rules_only = evaluate_domain(knowledge, **method).decisions[0].rules_only
    assert 0 < rules_only.accuracy == rules_only.decided <= 0.5
    assert evaluate_domain(knowledge, group="site", **method).decisions[0].rules_only.decided == 0


def test_the_paired_test_is_exact():
    gains = np.array([1.0] * 14 + [-1.0] * 6 + [0.0] * 80)
    mcnemar = sum(comb(20, wins) for wins in range(14, 21)) / 2**20
    assert compute_p_value(gains, np.arange(100)) == pytest.approx(mcnemar)
    sums = np.array([3.0, -1, 2, 5, -2, 1, 4])
    flips = [np.dot(signs, sums) >= sums.sum() for signs in product((1, -1), repeat=7)]
    assert compute_p_value(sums, np.arange(7)) == pytest.approx(np.mean(flips))
    many = np.array([1.0] * 530 + [-1.0] * 470)
    exact = sum(comb(1000, wins) for wins in range(530, 1001)) / 2**1000
    assert compute_p_value(many, np.arange(1000)) == pytest.approx(exact, abs=0.003)
    assert compute_p_value(np.zeros(4), np.arange(4)) == 1


def test_searches_are_compared(make_domain):
    cases = format_csv("x,y,action", [(x, y, "ab"[x > y]) for x, y in generate_points(120)])
    knowledge = make_domain(VOCABULARY, cases=cases).knowledge
    (asked,) = evaluate_domain(knowledge, folds=2, strategies=["origin-window"]).decisions
    exact, window = asked.searches
    assert (exact.name, exact.recall, exact.score) == ("exact", 1, asked.both)
    assert 0 < window.recall < 1 and window.problems_per_second > 0
    vocabulary = VOCABULARY + "retrieval: {strategy: {plugin: origin-window}}"
    (subset,) = make_domain(vocabulary, cases=cases).evaluate(folds=2).decisions
    assert [item.score for item in subset.searches] == [exact.score, window.score]
    assert subset.both == window.score


@pytest.mark.parametrize(
    ("cases", "options", "message"),
    [
        ("", [], "no past cases"),
        ("x,action\n1,a\n1,b", [], "at least 2 different cases"),
        ("x,action,case_ending\n1,a,bad\n2,b,bad", [], "no past cases"),
        ("x,action\n1,a\n2,b", ["--folds", 1], "at least 2 folds"),
        ("x,action\n1,a\n2,b", ["--group", "y"], "no case has a value for y"),
        ("x,action\n1,a\n2,b", ["--group", "plot"], "--cases"),
        ("x,y,action\n1,5,a\n2,5,b", ["--by-time", "y"], "no case has earlier cases"),
        ("x,action\n1,a\n2,b", ["--by-time", "x", "--leave-one-out"], "give either"),
        ("x,action\n1,a\n2,b", ["--strategy", "origin-widow"], "did you mean origin-window"),
    ],
)
def test_what_cannot_be_evaluated_is_explained(make_domain, run, cases, options, message):
    make_domain(VOCABULARY, cases=cases)
    result = run("evaluate", "test", *options)
    assert result.status == 2 and message in result.err


@pytest.mark.parametrize("options", [[], ["--leave-one-out", "--strategy", "origin-window"]])
def test_few_sample_cases_are_warned_about(make_domain, run, options):
    make_domain(VOCABULARY, cases="x,action,case_mark\n1,a,sample\n2,a,sample\n9,b,sample")
    out = run("evaluate", "test", *options).out
    assert "figures mean nothing" in out and "Only 3 independent" in out
    assert "no better than guessing" in out and "with only one case" in out
    assert "示例" in run("evaluate", "test", "--lang", "zh", *options).out
    content = json.loads(run("evaluate", "test", "--json", *options).out)
    assert (content["format"], content["samples"], content["tested"]) == (1, 3, 3)


def test_unique_outcomes_get_no_accuracy_figures(make_domain, run):
    vocabulary = "attributes: {x: {type: number}}\ndecisions: {fix: {type: text}}\n"
    make_domain(vocabulary, cases=format_csv("x,fix", [(x, f"step {x}") for x in range(12)]))
    out = run("evaluate", "test").out
    assert "accuracy cannot be measured" in out
    assert "Confusion" not in out and "0.0%" not in out


def test_every_json_key_is_documented(make_domain, run, checkout):
    vocabulary = VOCABULARY + "  cost: {type: number}\n"
    rows = [(x, y, "ab"[x > 0.5], y) for x, y in generate_points(30)]
    make_domain(vocabulary, cases=format_csv("x,y,action,cost", rows))
    keys = set()
    out = run("evaluate", "test", "--json", "--folds", 2, "--strategy", "origin-window").out
    json.loads(out, object_hook=keys.update)
    manual = (checkout / "docs" / "evaluation.md").read_text("utf-8")
    assert len(keys) > 40 and [key for key in keys if f"`{key}`" not in manual] == []


def test_24_outcomes_fit_80_columns(run, data):
    run("new", "ears", "--from", data / "casebases" / "audiology.csv", "--outcome", "diagnosis")
    lines = run("evaluate", "ears", "--folds", 2).out.splitlines()
    assert max(map(cell_len, lines)) <= 80
    assert [*map(str, range(1, 25)), "?"] in [line.split() for line in lines]


def test_94_per_cent_is_no_better_than_guessing(run, data):
    plots = data / "forest" / "us-fia-northeast.csv"
    later = [w for c in ("MEASYEAR", "BALIVE", "TRTCD1") for w in ("--ignore", f"next_{c}")]
    assert run("new", "fia", "--from", plots, "--outcome", "treatment", *later).status == 0
    out = run("evaluate", "fia", "--cases", plots, "--group", "plot_id", "--folds", 2).out
    (finding,) = (line for line in out.splitlines() if line.startswith("treatment: "))
    assert finding.startswith("treatment: 94.") and "no better than guessing" in finding
    assert "Balanced accuracy, where each outcome counts alike: 33." in out


@pytest.mark.parametrize(("mark", "announced"), [("real", True), ("sample", False)])
def test_no_success_is_announced_on_sample_cases(run, make_domain, tmp_path, mark, announced):
    vocabulary = "attributes:\n  x: {type: number}\ndecisions:\n  action: {values: [run, stop]}"
    rows = (f"{x},{'run' if x < 30 else 'stop'},{mark}" for x in range(60))
    make_domain(vocabulary, cases="\n".join(["x,action,case_mark", *rows]))
    printed = run("evaluate", "test", "--report", "page.html").out
    for text in (printed, (tmp_path / "page.html").read_text("utf-8")):
        assert ("is better than guessing" in text) == announced
        assert ("mean nothing" in text) != announced
