"""Learned scores adapt precedents, and `firm` is a measured promise. All tables are generated."""

import numpy as np
import polars as pl
import pytest

import casuist


def generate_parity(row_count, seed):
    """Return a diagonal boundary in five numbers, which neighbours alone follow poorly."""
    numbers = np.random.default_rng(seed).uniform(-1, 1, (row_count, 5)).round(3)
    action = np.where(numbers @ [1, -1, 1, -1, 1] > 0, "thin", "keep")
    return pl.DataFrame(numbers, schema=list("abcde")).with_columns(action=pl.Series(action))


def generate_prices(row_count, seed):
    random = np.random.default_rng(seed)
    area, age, rooms = (random.uniform(1, top, row_count).round(1) for top in (200, 60, 6))
    price = 100 + 3 * area - 2 * age + 10 * rooms + random.normal(0, 2, row_count)
    return pl.DataFrame({"area (m2)": area, "age": age, "rooms": rooms, "price": price.round(1)})


def create_domain(workspace, table, **options):
    return casuist.create("d", table, table.columns[-1], workspace=workspace, **options).domain


def reload_with(domain, retrieval):
    path = domain.knowledge.directories.domain_file
    text = path.read_text("utf-8").partition("\nretrieval:")[0]
    path.write_text(f"{text}\nretrieval: {retrieval}\n", "utf-8")
    return casuist.load("d", domain.workspace)


def measure_accuracy(domain, table):
    return (domain.decide(table.drop("action"))["decision"] == table["action"]).mean()


def test_scores_reweight_the_vote_and_can_be_turned_off(tmp_path):
    domain, queries = create_domain(tmp_path, generate_parity(250, 1)), generate_parity(400, 2)
    accuracy = measure_accuracy(domain, queries)
    assert accuracy > 0.95
    assert measure_accuracy(casuist.load("d", tmp_path), queries) == accuracy
    assert measure_accuracy(reload_with(domain, "{scores: no}"), queries) < accuracy - 0.03
    with pytest.raises(casuist.CasuistError, match=r"domain.yaml:\d+.*mpl"):
        reload_with(domain, "{scores: mpl}")


def test_scored_advice_has_a_precedent_and_equals_that_of_a_batch(tmp_path):
    domain = create_domain(tmp_path, generate_parity(250, 1))
    queries = generate_parity(25, 3).drop("action")
    for query, row in zip(queries.to_dicts(), domain.decide(queries).to_dicts(), strict=True):
        advice = domain.ask(query)
        assert (advice.decision, advice.confidence) == (row["decision"], row["confidence"])
        outcomes = {match.case: match.outcome.value for match in advice.explanation.matches}
        assert outcomes[advice.precedent] == advice.decision
        scores = advice.explanation.scores
        assert sum(scored.vote for scored in scores) == pytest.approx(1, abs=1e-3)
        assert scores[0].outcome.value == advice.decision
        assert min(scores[0].vote, scores[0].score) - 1e-3 <= scores[0].share


def test_scores_do_not_count_when_few_facts_are_known(tmp_path):
    domain = create_domain(tmp_path, generate_parity(250, 1))
    queries = generate_parity(50, 4).select("a", "b")
    expected = reload_with(domain, "{scores: no}").decide(queries)
    assert domain.decide(queries).equals(expected)


def test_an_outcome_that_is_newer_than_the_scores_keeps_its_vote(tmp_path):
    domain = create_domain(tmp_path, generate_parity(250, 1))
    for index in range(12):
        facts = {**dict.fromkeys("abcd", 0.9), "e": 0.9 + index / 1000}
        domain.cases.retain({**facts, "action": "burn"}, anyway=True)
    assert domain.ask(dict.fromkeys("abcde", 0.895)).decision == "burn"


def test_scores_adjust_a_number_and_explain_it_by_attribute(tmp_path, run):
    domain, queries = create_domain(tmp_path, generate_prices(120, 1)), generate_prices(200, 2)
    estimates = domain.decide(queries.drop("price"))["decision"]
    assert (estimates - queries["price"]).abs().mean() < 4
    advice = domain.ask({"area": 150, "age": 10, "rooms": 3})
    adjustment = advice.explanation.adjustment
    steps = [adjustment.precedents, *adjustment.attributes, adjustment.remainder]
    assert sum(step.value for step in steps) == pytest.approx(advice.decision)
    assert advice.decision == pytest.approx(560, abs=4)
    explained = run("ask", "d", "area=150", "age=10", "rooms=3", "--explain")
    assert "Mean of the nearest cases" in explained.out


def test_scores_follow_a_change_of_unit(tmp_path):
    domain, queries = create_domain(tmp_path, generate_prices(120, 1)), generate_prices(20, 2)
    expected = domain.decide(queries.drop("price"))["decision"]
    path = domain.knowledge.directories.domain_file
    path.write_text(path.read_text("utf-8").replace("unit: m2", "unit: ha"), "utf-8")
    changed = casuist.load("d", tmp_path)
    assert changed.vocabulary.attributes["area"].unit == "ha"
    estimates = changed.decide(queries.drop("price"))["decision"]
    assert estimates.to_list() == pytest.approx(expected.to_list(), abs=0.02)


@pytest.mark.parametrize("component", ["ga-bp", "rbf", "ridge"])
def test_new_trains_a_named_component(tmp_path, run, component):
    generate_prices(60, 1).write_csv(tmp_path / "past.csv")
    result = run("new", "d", "--from", "past.csv", "--outcome", "price", "--model", component)
    assert f"Learned scores ({component})" in result.out
    advice = casuist.load("d", tmp_path).ask({"area": 150, "age": 10, "rooms": 3})
    assert advice.decision == pytest.approx(560, abs=15)


@pytest.mark.parametrize("component", ["ridge", "art1"])
def test_any_component_can_score_a_category(tmp_path, component):
    domain = create_domain(tmp_path, generate_parity(120, 1), model=component)
    assert measure_accuracy(domain, generate_parity(200, 2)) > 0.75
    with pytest.raises(casuist.CasuistError, match="no plug-in named gabp"):
        create_domain(tmp_path / "other", generate_parity(40, 1), model="gabp")


def generate_noisy_step(row_count, seed):
    """Return outcomes that are nearly certain for a large `size`, and ever less so below it."""
    random = np.random.default_rng(seed)
    size, side = random.uniform(0, 1, row_count).round(3), random.choice(["n", "s"], row_count)
    follows_side = random.random(row_count) < 0.55 + 0.44 * size
    action = np.where((side == "n") == follows_side, "thin", "keep")
    return pl.DataFrame({"size": size, "side": np.char.add("side_", side), "action": action})


def test_firm_advice_is_as_accurate_as_promised(tmp_path):
    domain, queries = (
        create_domain(tmp_path, generate_noisy_step(900, 1)),
        generate_noisy_step(3000, 2),
    )
    firm_counts = []
    for firm_accuracy in (0.8, 0.9):
        changed = reload_with(domain, f"{{firm_accuracy: {firm_accuracy}}}")
        advice = changed.decide(queries)
        firm = advice.filter(pl.col("status") == "firm")
        assert (firm["decision"] == firm["action"]).mean() > firm_accuracy - 0.02
        firm_counts.append(len(firm))
    assert firm_counts[0] > 1500 > firm_counts[1] > 300
    assert advice["note"].str.contains(r"was right about \d+ % of the time").any()


@pytest.mark.parametrize("distinct_count", [4, 60, 10_000])
def test_coin_tosses_are_never_firm(tmp_path, run, distinct_count):
    random = np.random.default_rng(distinct_count)
    numbers = random.integers(0, distinct_count, 400)
    action = random.choice(["heads", "tails"], 400)
    pl.DataFrame({"x": numbers, "y": numbers % 7, "action": action}).write_csv(tmp_path / "t.csv")
    result = run("new", "d", "--from", "t.csv", "--outcome", "action")
    assert "no better than always giving the same answer" in result.out
    advice = casuist.load("d", tmp_path).decide(tmp_path / "t.csv")
    assert not (advice["status"] == "firm").any()
    assert advice.drop_nulls("decision")["note"].str.contains("no better than").all()


def test_an_unseen_value_of_a_weighty_category_is_never_firm(tmp_path):
    table = generate_noisy_step(300, 1).with_columns(
        action=pl.when(pl.col("side") == "side_n").then(pl.lit("thin")).otherwise(pl.lit("keep"))
    )
    domain = create_domain(tmp_path, table)
    assert domain.ask({"size": 0.5, "side": "side_n"}).status == "firm"
    sizes = np.linspace(0, 1, 50)
    advice = domain.decide(pl.DataFrame({"size": sizes, "side": ["side_east"] * 50}))
    assert not (advice["status"] == "firm").any()


def test_sample_cases_give_no_confidence(tmp_path):
    table, query = generate_parity(60, 1), {"a": 1, "b": -1, "c": 1, "d": -0.9, "e": 0.9}
    assert create_domain(tmp_path / "real", table).ask(query).confidence > 0.5
    samples = table.select(pl.lit("sample").alias("case_mark"), pl.all())
    advice = create_domain(tmp_path / "samples", samples).ask(query)
    assert (advice.basis, advice.confidence, advice.caveats) == ("case", None, ("sample cases",))
