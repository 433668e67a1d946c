"""Suggested rules and exceptions for a decision of `type: set`."""

import random

import pytest

import casuist
from casuist.i18n import set_language

VOCABULARY = """
attributes:
  heat: {type: number, weight: 3}
  leak: {type: yes/no, weight: 1}
  old: {type: yes/no, weight: 0}
decisions:
  work:
    type: set
    values: {cool: {zh: 冷却}, seal: {zh: 密封}, paint: {zh: 刷漆}}
    parameters:
      coats: {type: number, outcome: paint}
retrieval: {neighbours: 5}
"""


def compute_work(heat, leak):
    return {name for name, is_due in [("cool", heat >= 60), ("seal", leak == "yes")] if is_due}


def create_cases(count):
    generator, lines = random.Random(0), ["case_id,heat,leak,old,work"]
    for index in range(count):
        leak, old = generator.choices(["yes", "no"], k=2)
        heat = index * 100 / count
        work = "+".join(sorted(compute_work(heat, leak))) or "none"
        lines.append(f"c{index},{heat},{leak},{old},{work}")
    return "\n".join(lines)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_suggested_rules_alone_reproduce_the_sets(make_domain, language):
    set_language(language)
    suggestions = casuist.suggest_rules(make_domain(VOCABULARY, cases=create_cases(100)))
    assert [(r.decision, r.outcome, r.precision) for r in suggestions.rules] == [
        ("work", "cool", 1),
        ("work", "seal", 1),
    ]
    domain = make_domain(VOCABULARY, suggestions.text)
    for heat, leak in [(10, "no"), (10, "yes"), (90, "no"), (90, "yes")]:
        assert set(domain.ask({"heat": heat, "leak": leak}).decision) == compute_work(heat, leak)


def save_exception(domain, tmp_path, correction):
    query = {"heat": 81.5, "leak": "no", "old": "yes"}
    case = domain.consult(query).correct(correction, "Worn out", anyway=True).id
    preview = casuist.ExceptionDraft(domain, case).preview(["old"])
    preview.save()
    assert not any(test.failures for test in casuist.run_tests("test", tmp_path).tests)
    return preview, casuist.load("test", tmp_path)


@pytest.mark.parametrize(
    ("correction", "expected"),
    [
        ({"work": "cool, paint", "coats": 2}, ["paint", "seal"]),
        ({"work": "paint"}, ["paint", "seal"]),
        ({"work": "none"}, ["seal"]),
    ],
)
def test_an_exception_changes_only_the_corrected_outcomes(
    make_domain, tmp_path, correction, expected
):
    domain = make_domain(VOCABULARY, cases=create_cases(40))
    preview, domain = save_exception(domain, tmp_path, correction)
    advice = domain.ask({"heat": 11, "leak": "yes", "old": "yes"})
    assert sorted(advice.decision) == expected
    assert {p.name: p.value for p in advice.parameters}.get("coats") == correction.get("coats")
    assert ("forbid work = cool" in preview.rule_text) == ("cool" not in correction["work"])
    assert list(domain.ask({"heat": 91, "leak": "no", "old": "no"}).decision) == ["cool"]
    rows = [line.split(",") for line in create_cases(40).split("\n")]
    changed = {change.case for change in preview.changes}
    assert {old for case, _heat, _leak, old, _work in rows if case in changed} == {"yes"}


def test_an_exception_keeps_the_default_that_it_displaces(make_domain, tmp_path):
    rules = "rule drips when leak then recommend seal\nrule usual default then recommend cool"
    _preview, domain = save_exception(
        make_domain(VOCABULARY, rules), tmp_path, {"work": "cool, paint"}
    )
    advice = domain.ask({"heat": 5, "leak": "no", "old": "yes"})
    assert sorted(advice.decision) == ["cool", "paint"]
