"""An exception made from a correction decides such cases, and changes what it showed."""

import random
from dataclasses import replace

import numpy as np
import pytest

import casuist
from casuist.decision_cycle.cycle import run_decision_cycle

VOCABULARY = """
attributes:
  heat: {type: number, unit: degC, weight: 3}
  noise: {type: ordinal, values: [low, medium, high], weight: 1}
  leak: {type: yes/no, weight: 0}
  signs: {type: set, values: [rust, smoke], weight: 0}
tables:
  readings: {attributes: {shake: {type: number}}}
decisions:
  action: {values: [run, grease, stop]}
retrieval: {neighbours: 5}
"""
RULES = """
rule loud when noise = high then recommend grease
rule cold when heat < 5 then forbid stop
"""
QUERY = {"heat": 20.5, "noise": "low", "leak": "yes", "signs": "rust"}


def create_cases(generator, count=30):
    lines = ["case_id,heat,noise,leak,signs,action"]
    for index, heat in enumerate(generator.sample(range(100), count)):
        noise = generator.choice(["low", "medium", "high", ""])
        leak, signs = generator.choice(["yes", "no", "no", ""]), generator.choice(["rust", "smoke"])
        lines.append(f"c{index},{heat},{noise},{leak},{signs},{'grease' if heat > 60 else 'run'}")
    return "\n".join(lines)


def correct_advice(domain, query=QUERY, outcome="stop"):
    return domain.consult(query).correct({"action": outcome}, 'It "drips"', anyway=True).id


def decide_each_without_itself(domain):
    """An oracle that really removes each case, where the preview masks it in the search."""
    knowledge, results = domain.knowledge, {}
    for index, case in enumerate(knowledge.cases.ids):
        others = replace(knowledge, cases=knowledge.cases.drop_rows(np.array([index])))
        facts = knowledge.cases.facts.take(np.array([index]))
        inputs = {name: column for name, column in facts.columns.items() if name != "action"}
        result = run_decision_cycle(others, replace(facts, columns=inputs)).primary
        results[case] = result.outcome.at(0), int(result.status[0])
    return results


@pytest.fixture
def domain(make_domain):
    return make_domain(VOCABULARY, RULES, create_cases(random.Random(0)))


@pytest.mark.parametrize("seed", range(4))
def test_an_exception_changes_exactly_the_cases_that_it_showed(make_domain, seed):
    generator = random.Random(seed)
    casuist.set_language(["en", "zh"][seed % 2])
    vocabulary = VOCABULARY.replace("weight: 3", "weight: 3, measure: {kind: linear, reach: 100}")
    domain = make_domain(vocabulary, RULES, create_cases(generator, 20))
    noise = generator.choice(["low", "medium", "high"])
    case = correct_advice(domain, QUERY | {"heat": generator.randint(10, 90) + 0.5, "noise": noise})
    before = decide_each_without_itself(domain)
    draft = casuist.ExceptionDraft(domain, case)
    preview = draft.preview(generator.sample(draft.facts, generator.randint(1, 2)))
    assert [path.name for path in domain.knowledge.directories.rules.iterdir()] == ["test.rules"]
    preview.save()
    after = decide_each_without_itself(casuist.load("test", domain.workspace))
    assert {c.case for c in preview.changes} == {c for c in before if before[c] != after[c]}
    assert all(c.new.startswith(after[c.case][0] or "[") for c in preview.changes)
    assert after[case][0] == "stop"
    assert casuist.check("test", domain.workspace).passed
    results = casuist.run_tests("test", domain.workspace)
    assert (len(results.tests), results.failures) == (1, [])


def test_an_exception_decides_beside_its_own_case_and_guards_still_veto(domain):
    case = correct_advice(domain, QUERY | {"readings": [{"shake": 2}]})
    nearby = QUERY | {"heat": 21}
    assert domain.ask(nearby).decision == "run"
    casuist.ExceptionDraft(domain, case).preview(["leak"]).save()
    domain = casuist.load("test", domain.workspace)
    assert (domain.ask(nearby).decision, domain.ask(nearby).status) == ("stop", "firm")
    assert "takes precedence over the similar cases" in domain.ask(nearby).note
    assert domain.ask(nearby | {"noise": "high"}).decision == "stop"
    assert domain.ask(nearby | {"leak": "no"}).decision == "run"
    assert domain.ask(nearby | {"leak": None}).status == "provisional"
    assert domain.ask(nearby | {"heat": 2}).decision == "run"
    assert casuist.run_tests("test", domain.workspace).passed


def test_an_exception_has_exceptions_of_its_own(domain):
    casuist.ExceptionDraft(domain, correct_advice(domain)).preview(["leak"]).save()
    domain = casuist.load("test", domain.workspace)
    case = correct_advice(domain, query := QUERY | {"signs": "smoke", "heat": 30}, "grease")
    preview = casuist.ExceptionDraft(domain, case).preview(["leak", "signs includes smoke"])
    assert "overrides cases, exception_1\n" in preview.rule_text
    preview.save()
    domain = casuist.load("test", domain.workspace)
    assert [domain.ask(q | {"heat": 25}).decision for q in (QUERY, query)] == ["stop", "grease"]
    assert len((results := casuist.run_tests("test", domain.workspace)).tests) == 2
    assert results.passed


def test_an_exception_overrides_a_numeric_estimate(make_domain):
    vocabulary = VOCABULARY.replace("{values: [run, grease, stop]}", "{type: number, unit: h}")
    cases = create_cases(random.Random(0)).replace("grease", "8").replace("run", "2")
    domain = make_domain(vocabulary, cases=cases)
    casuist.ExceptionDraft(domain, correct_advice(domain, outcome=2.5)).preview(["leak"]).save()
    assert casuist.load("test", domain.workspace).ask(QUERY | {"heat": 22}).decision == 2.5


def test_a_vetoed_or_needless_exception_is_refused(domain):
    draft = casuist.ExceptionDraft(domain, correct_advice(domain, QUERY | {"heat": 2}))
    with pytest.raises(casuist.CasuistError, match=r"would not decide.*cold"):
        draft.preview(["leak"])
    with pytest.raises(casuist.CasuistError, match="does not hold"):
        draft.preview(["not leak"])
    with pytest.raises(casuist.CasuistError, match="needs no exception"):
        casuist.ExceptionDraft(domain, correct_advice(domain, QUERY | {"heat": 40}, "run"))


def test_the_preview_names_the_rule_tests_that_would_fail(domain):
    test = "- {name: Cool, given: {heat: 30, noise: low, leak: yes}, expect: {action: run}}"
    (domain.knowledge.directories.rules / "a.test.yaml").write_text(test)
    preview = casuist.ExceptionDraft(domain, correct_advice(domain)).preview(["leak"])
    assert "these rule tests would fail: “Cool”" in [notice.message for notice in preview.notices]


def test_an_outdated_preview_is_not_saved(domain):
    preview = casuist.ExceptionDraft(domain, correct_advice(domain)).preview(["leak"])
    domain.cases.withdraw("c1")
    with pytest.raises(casuist.CasuistError, match="changed since the preview"):
        preview.save()


def test_the_command_lists_previews_and_saves(domain, run):
    command = ("rules", "exception", "test", correct_advice(domain))
    path = domain.knowledge.directories.rules / "exceptions.rules"
    assert "leak is yes" in run(*command).out
    assert "would change" in run(*command, "--fact", 1, "--when", "leak or heat > 90").out
    assert run(*command, "--fact", 99, "--save").status == 2
    assert not path.exists()
    assert run(*command, "--fact", 1, "--when", "leak or heat > 90", "--save").status == 0
    assert "and (leak or heat > 90)" in path.read_text("utf-8")
