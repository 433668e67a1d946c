"""`casuist rules suggest`: rules that load unchanged, with held-out figures."""

import csv
import io
import random
import shutil
from datetime import date, timedelta

import pytest
import yaml

import casuist
from benchmarks.suggested_rules import measure_table

STORE = """
attributes:
  moisture: {type: number, unit: "%"}
  weight: {type: number, unit: kg}
decisions:
  action: {values: [keep, dry]}
"""
WORDS = [
    *("when", "rule", "default", "且", "是", "含水 率", "a b", "a-b", "10-19", "007", "1.5", "x#y"),
    *('12" pipe', "it's", "“引”", "＞５", "(mm)", "<=50", "2026-03-01", "at least", "a.b", "5 kg"),
]


def format_table(header, rows):
    csv.writer(buffer := io.StringIO(), lineterminator="\n").writerows([header, *rows])
    return buffer.getvalue()


def create_store_cases(count=300, limit=15, seed=0):
    generator = random.Random(seed)
    rows = [(generator.randint(1000, 2000) / 100, generator.randint(1, 99)) for _ in range(count)]
    rows = [(*row, "dry" if row[0] >= limit else "keep") for row in rows]
    return format_table(["moisture", "weight", "action"], rows)


def load_rules_alone(domain, suggestions):
    directories = domain.knowledge.directories
    suggestions.save(directories.rules / "suggested.rules")
    report = casuist.check(domain.name, domain.workspace)
    assert [p for p in report.problems if p.severity == "error"] == []
    shutil.rmtree(directories.cases)
    return casuist.load(domain.name, domain.workspace)


def test_thresholds_are_round_and_rules_are_unverified(make_domain):
    domain = make_domain(STORE, cases=create_store_cases())
    suggestions = casuist.suggest_rules(domain)
    assert [(r.condition, r.outcome, r.precision) for r in suggestions.rules] == [
        ("moisture >= 15%", "dry", 1.0),
        ("moisture < 15%", "keep", 1.0),
    ]
    assert sum(rule.coverage for rule in suggestions.rules) == pytest.approx(1)
    advice = load_rules_alone(domain, suggestions).ask({"moisture": 16})
    assert advice.decision == "dry"
    assert "unverified rule" in advice.caveats


@pytest.mark.parametrize("seed", range(16))
def test_rules_with_any_names_load_and_reproduce_the_cases(make_domain, seed):
    generator = random.Random(seed)
    casuist.set_language(["en", "zh"][seed // 8])
    name, other, decision = generator.sample([word for word in WORDS if word != "when"], 3)
    values, outcomes = generator.sample(WORDS, 4), generator.sample(WORDS, 2)
    days = [str(date(2020, 1, 1) + timedelta(days)) for days in (0, 40, 400, 900)]
    tree = {values[0]: {}, values[1]: {"parent": values[0]}, values[2]: {}, values[3]: {}}
    entry, cells = [
        ({"type": "number", "unit": "m3/ha"}, ["-2.5", "0.00001", "3", "1e9"]),
        ({"type": "category", "values": values}, values),
        ({"type": "ordinal", "values": values}, values),
        ({"type": "set", "values": values}, values),
        ({"type": "taxonomy", "values": tree}, values[1:]),
        ({"type": "date"}, days),
        ({"type": "yes/no"}, ["yes", "no"]),
        ({"type": "angle"}, ["10", "100", "200", "350"]),
    ][seed % 8]
    truth = {cell: outcomes[index % 2] for index, cell in enumerate([*cells, ""])}
    rows = [(cell, index, truth[cell]) for index in range(20) for cell in truth]
    vocabulary = {
        "attributes": {name: entry, other: {"type": "number"}},
        "decisions": {decision: {"values": outcomes}},
    }
    domain = make_domain(
        yaml.safe_dump(vocabulary, allow_unicode=True),
        cases=format_table([name, other, decision], rows),
    )
    suggestions = casuist.suggest_rules(domain)
    assert ("规则" in suggestions.text) == (seed >= 8)
    rules = load_rules_alone(domain, suggestions)
    assert {cell: rules.ask({name: cell, other: 1}).decision for cell in truth} == truth


def test_figures_are_not_inflated_by_duplicates(make_domain):
    generator = random.Random(1)
    rows = [(10 + index / 10, index, generator.choice(["keep", "dry"])) for index in range(60)]
    domain = make_domain(STORE, cases=format_table(["moisture", "weight", "action"], rows * 8))
    rules = casuist.suggest_rules(domain, max_rules=60).rules
    assert sum(rule.coverage * (rule.precision or 0) for rule in rules) < 0.8


def test_the_order_of_rows_and_columns_does_not_matter(make_domain):
    header, *rows = csv.reader(io.StringIO(create_store_cases()))
    rows = [[*row[:2], "dry"] if index % 7 == 0 else row for index, row in enumerate(rows)]
    tables = format_table(header, rows), format_table(header[::-1], [r[::-1] for r in rows[::-1]])
    first, second = (casuist.suggest_rules(make_domain(STORE, cases=t)).text for t in tables)
    assert first == second


@pytest.mark.parametrize(("limit", "is_reported"), [(13, True), (17, True), (15, False)])
def test_a_threshold_that_differs_from_practice_is_named(make_domain, limit, is_reported):
    rules = f"setting limit = {limit}%\nrule wet when moisture >= limit then recommend dry"
    domain = make_domain(STORE, rules, create_store_cases())
    suggestions = casuist.suggest_rules(domain)
    notes = [n.message for n in suggestions.notices if n.place and n.place.line == 2]
    assert len(notes) == is_reported
    assert all(f"at least {limit}" in note and "at least 15" in note for note in notes)
    assert load_rules_alone(domain, suggestions).ask({"moisture": limit}).decision == "dry"


@pytest.mark.parametrize("rules", ["", "rule heavy when weight > 98 then recommend keep\n"])
def test_a_written_default_yields_without_a_conflict(make_domain, rules):
    rules += "rule usual default then recommend keep"
    domain = make_domain(STORE, rules, create_store_cases())
    domain = load_rules_alone(domain, casuist.suggest_rules(domain))
    assert domain.ask({"moisture": 18, "weight": 5}).decision == "dry"


def test_a_number_gets_rounded_means_with_their_error(make_domain):
    vocabulary = STORE.replace("{values: [keep, dry]}", "{type: number, unit: h}")
    rows = [(10 + index / 10, 1, 2 + 6 * (index >= 50) + index % 2 - 0.5) for index in range(100)]
    domain = make_domain(vocabulary, cases=format_table(["moisture", "weight", "action"], rows))
    suggestions = casuist.suggest_rules(domain)
    assert [(r.outcome, r.mean_error) for r in suggestions.rules] == [(2, 0.5), (8, 0.5)]
    assert load_rules_alone(domain, suggestions).ask({"moisture": 19}).decision == 8


def test_the_command_names_samples_and_never_overwrites(make_domain, run, tmp_path):
    header, *rows = create_store_cases().splitlines()
    make_domain(STORE, cases="\n".join([f"{header},case_mark", *(f"{r},sample" for r in rows)]))
    path = tmp_path / "rules" / "test" / "new.rules"
    result = run("rules", "suggest", "test", "-o", path)
    assert "are samples" in result.err
    text = path.read_text("utf-8")
    assert "are samples" in text
    path.write_text(f"{text}# edited", "utf-8")
    assert run("rules", "suggest", "test", "-o", path).status == 2
    assert path.read_text("utf-8").endswith("# edited")
    assert run("rules", "suggest", "test", "-o", path, "--force").status == 0
    assert path.read_text("utf-8") == text


def test_a_set_decision_is_skipped_by_name(make_domain):
    vocabulary = STORE + "  checks: {type: set, values: [smell, sieve]}"
    domain = make_domain(vocabulary, "rule always then recommend sieve", create_store_cases())
    suggestions = casuist.suggest_rules(domain)
    assert {rule.decision for rule in suggestions.rules} == {"action"}
    assert "checks need 12 distinct cases, but there are 0" in suggestions.notices[-1].message


def test_too_few_cases_are_refused(make_domain):
    with pytest.raises(casuist.CasuistError, match="need 12 distinct cases, but there are 5"):
        casuist.suggest_rules(make_domain(STORE, cases=create_store_cases(5)))


def test_rules_are_about_as_accurate_as_a_pruned_tree(data):
    paths = (data / "casebases" / "suite" / f"{name}.csv" for name in ("balance_scale", "diabetes"))
    _rule_count, accuracy, *baselines = sum(map(measure_table, paths)) / 2
    assert accuracy >= max(baselines) - 0.02
