"""Constants, requested values, unit costs, budgets of money and subtotals."""

import random

import polars as pl
import pytest

import casuist
from casuist.batch.money import parse_money

STANDS = """
    attributes:
      area: {type: number, unit: ha, label: {en: Area, zh: 面积}}
      density: {type: number, range: [0, 100]}
      site: {type: category, values: {good: {zh: 好}, poor: {zh: 差}}}
    decisions:
      work:
        values: {rest: {}, thin: {zh: 疏伐}, prune: {zh: 修枝}, both: {combines: [thin, prune]}}
        no_action: [rest]
    plan: {size: area, priority: density}
"""
RULES = """
    let excess = density - 50
    rule dense
      when density > 50
      then recommend thin
    rule branchy
      when site = good
      then recommend prune
    rule open
      when density <= 50 and site = poor
      then recommend rest
"""
UNIT_COSTS = {"疏伐": "300元/亩", "修枝": "120"}
PRICES = {"thin": 300, "prune": 120, "both": 420, "rest": 0}


def generate_stands(count, seed=0):
    rng = random.Random(seed)
    return [
        {
            "town": rng.choice(["East", "east ", "West 10", "West 9", None]),
            "area (亩)": rng.randint(1, 200),
            "density": density,
            "site": rng.choice(["good", "poor"]),
        }
        for density in rng.sample(range(100), count)
    ]


@pytest.fixture
def stands(make_domain):
    return make_domain(STANDS, RULES)


def test_a_constant_fills_only_blank_cells(stands):
    rows = [{"density": text} for text in ("10", "", "bad", "20", "30", "40")]
    frame = stands.decide(rows, constants={"density": 80, "Site": "差"}, values="excess,site")
    assert frame["excess"].to_list()[:3] == [-40, 30, None]
    assert frame["decision"].to_list()[:2] == ["rest", "thin"]
    assert (frame["status"][2], frame["density"][1], frame["site"][0]) == ("invalid", "", "poor")


def test_all_values_are_the_derived_ones(stands):
    rows = generate_stands(3)
    plain_columns = stands.decide(rows).columns
    assert stands.decide(rows, values="all").columns == [*plain_columns, "excess"]


@pytest.mark.parametrize("seed", range(3))
def test_money_and_area_budgets_match_a_plain_loop(stands, monkeypatch, seed):
    monkeypatch.setattr("casuist.batch.batches.BATCH_ROWS", 25)
    rows = generate_stands(60, seed)
    plan = stands.plan(
        rows, ["3000亩", f"{70 + 20 * seed}万元"], unit_costs=UNIT_COSTS, group_by="TOWN"
    )
    area = cost = 0
    expected = dict.fromkeys(["East", "West 9", "West 10", ""], 0)
    for row in plan.frame.sort("density", descending=True).to_dicts():
        assert row["cost"] == PRICES[row["decision"]] * row["area (亩)"]
        if row["decision"] != "rest":
            area, cost = area + row["area (亩)"], cost + row["cost"]
            assert row["selected"] == (area <= 3000 and cost <= (70 + 20 * seed) * 10_000)
            expected[(row["town"] or "").strip().title()] += row["cost"] * row["selected"]
    assert plan.subtotals.select("group", "cost").rows() == list(expected.items())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("300元/亩", 9000),
        ("每亩３００元", 9000),
        ("¥300 per mu", 9000),
        ("0.45万元/公顷", 9000),
        ("4,500 EUR/ha", 9000),
        ("80元/row", 80),
        ("2/density", 120),
    ],
)
def test_spellings_of_a_unit_cost(stands, text, expected):
    row = {"area": 2, "density": 60, "site": "poor"}
    assert stands.decide([row], unit_costs={"thin": text})["cost"].to_list() == [expected]


@pytest.mark.parametrize(
    "text", ["90万元", "９０万", "900,000", "￥90万", "0.9 million yuan", "900k"]
)
def test_spellings_of_money(text):
    assert parse_money(text).amount == 900_000


def test_a_run_overrides_the_unit_costs_of_the_domain(make_domain):
    costs = "priority: density, unit_costs: {thin: 300 元/亩, prune: 120}"
    domain = make_domain(STANDS.replace("priority: density", costs), RULES)
    rows = [{"area": 1, "density": 60, "site": "good"}]
    assert domain.decide(rows)["cost"].to_list() == [420 * 15]
    assert domain.decide(rows, unit_costs={"prune": 100})["cost"].to_list() == [400 * 15]
    assert domain.decide(rows, unit_costs={"both": 350})["cost"].to_list() == [350 * 15]


def test_an_outcome_without_a_unit_cost_is_named_and_not_selected(stands):
    plan = stands.plan(generate_stands(20), "cost=1亿", unit_costs={"thin": "300元/亩"})
    assert set(plan.frame.filter("selected")["decision"]) == {"thin"}
    assert "No unit cost is given for: both, 修枝." in plan.warnings


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"constants": {"densty": 1}}, "no attribute densty"),
        ({"constants": {"density": 200}}, "above the maximum"),
        ({"constants": {"density": ""}}, "has no value"),
        ({"values": "exces"}, "did you mean excess"),
        ({"group_by": "twn"}, "did you mean town"),
        ({"budget": "90万元"}, "needs unit costs"),
        ({"unit_costs": {"thin": "300"}}, "what it is per"),
        ({"unit_costs": {"thin": "300元/吨"}}, "which number"),
        ({"unit_costs": {"thin": "-3元/亩"}}, "not an amount of money"),
        ({"unit_costs": {"thin": "200-300元/亩"}}, "not an amount of money"),
        ({"unit_costs": {"rest": "3元/亩"}}, "requires no work"),
        ({"unit_costs": {"thin": "3元/亩", "prune": "3 EUR/ha"}}, "several currencies"),
        ({"unit_costs": UNIT_COSTS, "budget": "900 EUR"}, "cannot be converted"),
    ],
)
def test_an_invalid_option_is_refused(stands, options, message):
    with pytest.raises(casuist.CasuistError, match=message):
        stands.plan(generate_stands(5), **{"budget": "rows=2", **options})


@pytest.mark.parametrize(
    ("table", "options"),
    [
        ("town,area (亩),density\nA,5000,60\n", []),
        ("town,area,density\nA,5000亩,60\n", []),
        ("town,density\nA,60\n", ["--set", "area=5000 亩"]),
    ],
)
def test_the_summary_is_in_the_unit_of_the_input(stands, run, tmp_path, table, options):
    (tmp_path / "in.csv").write_text(table, "utf-8")
    options = [*options, "--set", "site=poor", "--budget", "area=400", "--group-by", "town"]
    result = run("decide", "test", "in.csv", "-o", "out.csv", "--values", "excess", *options)
    assert "using 5000 of 6000 亩." in result.err
    assert "Subtotals by town" in result.err
    assert "333" not in result.err
    written = pl.read_csv(tmp_path / "out.csv")
    assert written.select("excess", "running_total").row(0) == (10, pytest.approx(5000 / 15))
