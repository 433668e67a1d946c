import json
from dataclasses import replace

import numpy as np
import pytest

import casuist
from casuist.diagnostics import CasuistError
from casuist.evaluation.evaluating import evaluate_domain

DOMAIN = """
attributes:
  heat: {type: number, unit: degC}
  load: {type: number}
  make: {type: category, values: [a, b, c]}
  site: {type: text}
  year: {type: number}
  wear: {type: number, ask: no}
  least: {type: number, ask: no}
  most: {type: number, ask: no}
decisions:
  action: {values: [run, stop], compare: %(compare)s}
models:
  wearing:
    component: %(component)s
    inputs: %(inputs)s
    %(rest)s
"""
TYPICAL_INPUTS = "target: wear\n    outputs: {low: least, high: most}"
RULES = """
rule worn when wear > 10 then recommend stop
rule sound when wear <= 10 then recommend run
"""
QUERY = {"heat": 8, "load": 8, "make": "a"}


def generate_machines(count=60, seed=0, signal=1):
    random = np.random.default_rng(seed)
    heat, load = random.uniform(0, 10, (2, count)).round(2)
    wear = (signal * (heat + load) + random.normal(0, 0.5, count)).round(3)
    return [
        {"heat": h, "load": lo, "make": "ab"[n % 2], "site": f"s{n // 3}", "year": n, "wear": w}
        for n, (h, lo, w) in enumerate(zip(heat, load, wear, strict=True))
    ]


@pytest.fixture
def build(make_domain):
    def build_domain(rows=None, *, learn=True, rules=RULES, **parts):
        rows = generate_machines() if rows is None else rows
        defaults = {"component": "ridge", "inputs": "[heat, load, make]", "compare": "[]"}
        lines = [",".join(map(str, [*row.values(), "run"])) for row in rows]
        cases = "\n".join([",".join([*rows[0], "action"]), *lines]) if rows else ""
        domain = make_domain(DOMAIN % (defaults | {"rest": TYPICAL_INPUTS} | parts), rules, cases)
        if learn:
            domain.learn()
        return casuist.load("test", domain.workspace)

    return build_domain


def test_a_score_reaches_the_rules_marked_as_an_estimate(build):
    advice = build().ask(QUERY)
    assert (advice.decision, advice.status) == ("stop", "firm")
    assert advice.values["wear"] == pytest.approx(16, abs=0.4)
    assert advice.values["least"] < advice.values["wear"] < advice.values["most"]
    assert advice.caveats[0].startswith("estimated wear (± 0.")


def test_a_given_value_and_a_formula_come_before_the_model(build):
    assert build().ask({**QUERY, "wear": 1}).caveats == ()
    ruled = build(rules=RULES + "rule idle when load = 0 then let wear = 0")
    assert ruled.ask({**QUERY, "load": 0}).values["wear"] == 0


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"heat": 11}, "heat is outside the training range of model wearing"),
        ({"heat": 1e300}, "heat is outside the training range of model wearing"),
        ({"make": "c"}, "trained on no case with such a make"),
        ({"load": None}, "had to do without load"),
    ],
)
def test_an_out_of_range_query_gets_no_firm_advice(build, change, reason):
    advice = build().ask(QUERY | change)
    assert advice.status == "provisional"
    assert reason in advice.note


def test_missing_inputs_are_asked_for_and_too_many_give_no_score(build):
    domain = build()
    assert domain.ask({"heat": 8, "make": "a"}).needs == ("load",)
    advice = domain.ask({"heat": 8})
    assert (advice.status, set(advice.needs)) == ("undecided", {"load", "make"})


def test_an_input_that_was_screened_out_is_not_missed(build):
    domain = build(rest=TYPICAL_INPUTS + "\n    settings: {keep: 2}")
    assert domain.ask({"heat": 8, "load": 8}).status == "firm"


@pytest.mark.parametrize("unknown", [(), ("load",)])
def test_intervals_hold_nine_in_ten_also_with_gaps(build, unknown):
    knowledge, fresh = build(generate_machines(300)).knowledge, generate_machines(2000, seed=1)
    values = np.array([[np.nan if n in unknown else r[n] for n in ("heat", "load")] for r in fresh])
    scores = knowledge.models[0].compute_scores(np.column_stack([values, np.zeros(len(fresh))]))
    truth = np.array([row["wear"] for row in fresh])
    assert np.mean((scores["low"] <= truth) & (truth <= scores["high"])) == pytest.approx(
        0.9, abs=0.05
    )


@pytest.mark.parametrize("component", ["ridge", "ga-bp", "iboa-rbf"])
def test_on_noise_it_claims_no_skill(build, component):
    advice = build(generate_machines(signal=0), component=component).ask(QUERY)
    assert advice.status == "provisional"
    assert "model wearing is no better than the mean" in advice.note


def test_a_constant_target_is_no_skill_either(build):
    advice = build([{**row, "wear": 3} for row in generate_machines()], component="ga-bp").ask(
        QUERY
    )
    assert (advice.values["wear"], advice.status) == (3, "provisional")


def test_without_training_there_is_no_score(build, run):
    for domain in (build(learn=False), build(generate_machines(5)), build([])):
        advice = domain.ask(QUERY)
        assert advice.status == "undecided"
        assert "model wearing is not trained: run casuist learn" in advice.note
    assert "it needs 10 cases" in run("learn", "test").out


def test_changed_cases_make_it_stale_until_it_learns_again(build):
    build()
    advice = build(generate_machines(61), learn=False).ask(QUERY)
    assert (advice.decision, advice.status) == ("stop", "provisional")
    assert "model wearing is stale" in advice.note
    assert build(generate_machines(61)).ask(QUERY).status == "firm"


@pytest.mark.parametrize(
    "change",
    [{"inputs": "[heat, load]"}, {"rest": TYPICAL_INPUTS + "\n    settings: {penalty: 3}"}],
)
def test_a_changed_declaration_gives_no_score(build, change):
    build()
    advice = build(learn=False, **change).ask(QUERY)
    assert advice.values["wear"] is None
    assert "model wearing is stale" in advice.note


def test_a_model_is_discarded_when_its_sample_cases_retire(build):
    assert (
        "sample cases"
        in build([{**r, "case_mark": "sample"} for r in generate_machines()]).ask(QUERY).caveats
    )
    assert build(generate_machines(seed=1), learn=False).ask(QUERY).values["wear"] is None


def test_row_order_and_line_endings_change_nothing(build, tmp_path):
    file = tmp_path / "knowledge/test/models.json"
    build(component="ga-bp")
    first = file.read_bytes()
    build(generate_machines()[::-1], component="ga-bp", inputs="[make, load, heat]")
    assert file.read_bytes() == first
    for path in filter(lambda path: path.is_file(), tmp_path.rglob("*/test/*")):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert casuist.load("test", tmp_path).ask(QUERY).status == "firm"
    build(component="ga-bp", rest=TYPICAL_INPUTS + "\n    seed: 1")
    assert file.read_bytes() != first


def test_a_damaged_file_is_not_used_and_a_newer_one_is_refused(build, tmp_path):
    build()
    file = tmp_path / "knowledge/test/models.json"
    text = file.read_text()
    for damaged in (text[:200], "[]", "", text.replace('"values":[', '"values":[1,', 1)):
        file.write_text(damaged)
        assert "not trained" in casuist.load("test", tmp_path).ask(QUERY).note
    file.write_text(json.dumps({"format": 2}))
    with pytest.raises(CasuistError, match="needs a newer Casuist"):
        casuist.load("test", tmp_path)


def test_cases_are_compared_by_scores_that_did_not_see_them(build):
    rest = "target: wear\n    outputs: {value: most}\n    preset: paper\n    settings: {epochs: 60}"
    rows = generate_machines(30, signal=0)
    knowledge = build(rows, component="bp", rest=rest, compare="[most]").knowledge
    truth, model = knowledge.cases.facts.columns["wear"].data, knowledge.models[0]
    memorised = model(knowledge.cases.facts).columns["most"].data
    compared = knowledge.retrievers["action"].facts.columns["most"].data
    assert np.corrcoef(memorised, truth)[0, 1] > 0.99
    assert np.corrcoef(compared, truth)[0, 1] < 0.4


def test_a_group_keeps_its_near_copies_out_of_its_own_test(build):
    rows = [
        {**row, "site": f"s{n}", "heat": row["heat"] + copy / 100}
        for n, row in enumerate(generate_machines(20, signal=0))
        for copy in range(4)
    ]
    domains = [
        build(rows, component="iboa-rbf", rest=TYPICAL_INPUTS + extra).knowledge
        for extra in ("", "\n    group: site")
    ]
    assert [item.trained["wearing"].skill.beats_mean for item in domains] == [True, False]
    evaluation = evaluate_domain(domains[1], folds=2)
    assert (evaluation.group, evaluation.models[0].beats_mean) == ("site", False)


def test_art1_scores_familiarity_and_a_later_model_may_read_it(build):
    rest = """outputs: {cluster: least, familiarity: most}
    settings: {vigilance: 1, intervals: 2}
  second: {component: ridge, inputs: [most, heat, load], target: wear}"""
    rows = [{**row, "load": row["heat"]} for row in generate_machines()]
    domain = build(rows, component="art1", inputs="[heat, load]", rest=rest)
    defaults, odd = (domain.ask({"heat": 8, "load": load}).values for load in (8, 1))
    assert (defaults["most"], odd["most"], odd["least"]) == (1, 0.5, 0)
    assert defaults["least"] in (1, 2)
    assert not any(model.stale for model in domain.knowledge.models)


@pytest.mark.parametrize(
    ("parts", "line", "message"),
    [
        ({"component": "ga-pb"}, 14, "did you mean ga-bp"),
        ({"inputs": "[haet]"}, 15, "did you mean heat"),
        ({"inputs": "[site]"}, 15, "must have the type"),
        ({"inputs": "[heat, wear]"}, 13, "is derived from, the target wear"),
        ({"inputs": "[most]"}, 13, "only after the model that gives it"),
        ({"rest": "target: make"}, 16, "must have the type number"),
        ({"rest": "seed: 1"}, 13, "target is missing"),
        ({"rest": "target: wear\n    preset: papr", "component": "bp"}, 17, "did you mean paper"),
        ({"rest": "target: wear\n    settings: {penalti: 1}"}, 17, "did you mean penalty"),
        ({"rest": "target: wear\n    settings: {penalty: -1}"}, 17, "penalty must be > 0"),
        ({"rest": "target: wear\n    outputs: {value: heat}"}, 17, "needs the unit of wear"),
        ({"rest": "target: wear", "component": "art1"}, 16, "art1 takes no target"),
    ],
)
def test_mistakes_in_a_declaration_are_located(build, parts, line, message):
    with pytest.raises(CasuistError, match=message) as error:
        build(**parts)
    assert error.value.problems[0].place.line == line


def test_evaluation_scores_a_model_as_scikit_learn_does_on_the_same_blocks(build):
    from sklearn.dummy import DummyRegressor
    from sklearn.linear_model import Ridge
    from sklearn.model_selection import KFold, cross_val_predict
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    rest = TYPICAL_INPUTS + "\n    blocks: year\n    settings: {penalty: 20}"
    (result,) = build(inputs="[heat, load]", rest=rest).evaluate().models
    table = np.array([[row["heat"], row["load"], row["wear"]] for row in generate_machines()])
    oracles = make_pipeline(StandardScaler(), Ridge(20)), DummyRegressor()
    for fit, oracle in zip((result.model, result.mean), oracles, strict=True):
        errors = cross_val_predict(oracle, table[:, :2], table[:, 2], cv=KFold(5)) - table[:, 2]
        assert fit.rmse == pytest.approx(np.sqrt(np.mean(errors**2)))
    assert result.ridge.rmse < result.model.rmse


@pytest.mark.parametrize("how", [{}, {"leave_one_out": True}, {"by_time": "year"}])
def test_evaluation_uses_neither_the_stored_model_nor_a_cases_own_target(build, how):
    rest = "target: wear\n    preset: paper\n    settings: {epochs: 30}"
    knowledge = build(generate_machines(30, signal=0), component="bp", rest=rest).knowledge
    evaluation = evaluate_domain(knowledge, folds=2, **how)
    assert evaluation.models[0].model.r2 < 0
    assert "firm" not in [part.name for part in evaluation.decisions[0].by_status]
    assert (
        evaluate_domain(replace(knowledge, trained={}), folds=2, **how).models == evaluation.models
    )


def test_the_commands_show_scores_and_plots(build, run, tmp_path):
    build(learn=False)
    (path := tmp_path / "knowledge/test/domain.yaml").write_text("title: <b>\n" + path.read_text())
    assert "Trained model wearing (ridge) on 60 cases" in run("learn", "test").out
    shown = run("evaluate", "test", "--report", "page.html").out
    assert "Model wearing beats the mean" in shown
    assert f"|{'#' * 30}" in shown
    page = (tmp_path / "page.html").read_text("utf-8")
    assert page.count("<circle") > 50
    assert "<b>" not in page
    assert json.loads(run("evaluate", "test", "--json").out)["models"][0]["model"]["r2"] > 0.95
    assert run("evaluate", "test", "--report", "cases/test/cases.csv").status == 2


def test_angles_wrap_and_ranks_and_dates_count_as_numbers(make_domain):
    vocabulary = """
    attributes:
      facing: {type: angle}
      rank: {type: ordinal, values: [low, middle, high]}
      day: {type: date}
      unmeasured: {type: number}
      warmth: {type: number, range: [0, any]}
    decisions:
      action: {values: [run], compare: []}
    models:
      warming: {component: ridge, inputs: [facing, rank, day, unmeasured], target: warmth}
    """
    draws = np.random.default_rng(0).integers([10, 0, 1], [350, 3, 29], (60, 3)).tolist()
    lines = [
        f"{a},{('low', 'middle', 'high')[r]},2020-01-{d:02},{1 + np.cos(np.radians(a)) + r + d},run"
        for a, r, d in draws
    ]
    rules = "rule warm when warmth >= 0 then recommend run"
    domain = make_domain(vocabulary, rules, "\n".join(["facing,rank,day,warmth,action", *lines]))
    domain.learn()
    advice = domain.ask({"facing": 359, "rank": "high", "day": "2020-01-10"})
    assert (advice.values["warmth"], advice.status) == (pytest.approx(14, abs=0.01), "firm")
    early = domain.ask({"facing": 0, "rank": "high", "day": "2019-01-10"})
    assert early.values["warmth"] == 0
    assert "cut to its limits" in early.note
