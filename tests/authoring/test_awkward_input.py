"""Small tables, loosely typed commands, and DMN as modelling tools save it."""

import json
from html import escape

import pytest

import casuist

STANDS = [
    {"depth": n % 10, "area": 1 + n % 3, "work": "dig" if n % 10 > 4 else "None"} for n in range(60)
]


@pytest.fixture
def stands(tmp_path):
    return casuist.create("stands", STANDS, "work", workspace=tmp_path).domain


def test_a_budget_is_not_spent_on_doing_nothing(stands, run, tmp_path):
    (tmp_path / "in.csv").write_text("depth,area\n1,1\n9,1\n")
    assert run("decide", "stands", "in.csv", "-o", "out.jsonl", "--budget", "area=5").status == 0
    rows = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert [(row["decision"], row["selected"]) for row in rows] == [("None", False), ("dig", True)]


@pytest.mark.parametrize("typed", ["depth = 9 area=1", "depth =9 area ＝ 1", "area = depth=9"])
def test_spaces_around_the_equals_sign_are_accepted(stands, run, typed):
    assert json.loads(run("ask", "stands", *typed.split(), "--json").out)["decision"] == "dig"


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("ask stands =3", "NAME=VALUE"),
        ("ask stands work=dig", "work is decided"),
        ("new other --like stands --outcome depth", "not for a copy"),
    ],
)
def test_invalid_arguments_are_rejected(stands, run, command, words):
    refused = run(*command.split())
    assert refused.status == 2
    assert words in refused.err


def test_confidence_is_never_shown_as_certainty(stands, run):
    assert stands.ask({"depth": 9, "area": 1}).confidence > 0.995
    assert "confidence over 0.99" in run("ask", "stands", "depth=9", "area=1").out


def test_a_single_outcome_gives_a_warning(tmp_path):
    creation = casuist.create(
        "one", [{"x": 1.5, "y": "a"}, {"x": 2, "y": "a"}], "y", workspace=tmp_path
    )
    assert any("same outcome" in finding.message for finding in creation.findings)
    assert not casuist.check("one", tmp_path).findings


def test_check_notes_a_weight_that_was_set_after_learning(stands, run, tmp_path):
    assert "casuist learn" not in run("check", "stands").out
    path = stands.knowledge.directories.domain_file
    path.write_text(
        path.read_text("utf-8").replace("  area:\n", "  area:\n    weight: 3\n"), "utf-8"
    )
    assert "weighted: area" in run("check", "stands").out
    run("learn", "stands")
    assert "casuist learn" not in run("check", "stands").out


def test_complexity_notes_are_summarized_without_all(make_domain, run):
    rules = "".join(f'rule r{n} when x * y > {n} then warn "high"\n' for n in range(4))
    numbers = "attributes: {x: {type: number}, y: {type: number}}"
    make_domain(numbers + "\ndecisions: {d: {values: [a], last_resort: a}}", rules)
    assert run("check", "test").out.lower().count("too complex") == 1
    assert run("check", "test", "--all").out.count("too complex") == 4


def test_numbers_that_nearly_agree_are_no_contradiction(make_domain):
    vocabulary = "attributes: {x: {type: number}}\ndecisions: {price: {type: number}}"
    domain = make_domain(vocabulary, cases="x,price\n1,35.24\n1,35.22\n2,50\n2,90\n")
    (found,) = domain.audit().contradictions
    assert {side.outcome for side in found.sides} == {50, 90}


def decision(key, name, reads, outputs, *rows):
    heading = f"<input><inputExpression><text>{reads}</text></inputExpression></input>"
    heading += "".join(f'<output name="{output}"/>' for output in outputs)
    rules = "".join(
        f"<rule><inputEntry><text>{escape(test)}</text></inputEntry>"
        + "".join(f"<outputEntry><text>{value}</text></outputEntry>" for value in values)
        + "</rule>"
        for test, *values in rows
    )
    table = f"<decisionTable>{heading}{rules}</decisionTable>"
    return f'<decision id="{key}" name="{name}">{table}</decision>'


@pytest.fixture
def imported(run, tmp_path):
    def load(*parts):
        space = "https://www.omg.org/spec/DMN/20191111/MODEL/"
        text = f'<definitions xmlns="{space}">{"".join(parts)}</definitions>'
        (tmp_path / "model.dmn").write_text(text)
        creation = run("new", "model", "--from", "model.dmn")
        return creation.err if creation.status else casuist.load("model", tmp_path)

    return load


@pytest.mark.parametrize(
    ("reads", "outputs"), [("risk", ["points"]), ("risk.points", ["points", "more"])]
)
def test_a_decision_may_be_called_by_its_id(imported, reads, outputs):
    domain = imported(
        decision("risk", "Risk Score", "age", outputs, ["< 30", *"5" * len(outputs)]),
        decision("end", "Result", reads, ["level"], ["> 3", '"high"'], ["<= 3", '"low"']),
    )
    assert list(domain.vocabulary.attributes) == ["age"]
    assert domain.ask({"age": 20}).decision == "high"


def test_unused_input_data_is_dropped(imported):
    captions = '<inputData name="Season"/><inputData name="Number of Guests"/>'
    domain = imported(captions, decision("d", "Dish", "season", ["dish"], ['"Fall"', '"Stew"']))
    assert list(domain.vocabulary.attributes) == ["season"]
    assert domain.ask({"Season": "Fall"}).decision == "Stew"


def test_an_unread_input_without_a_type_takes_any_value(imported):
    inputs = '<inputData name="season"/><inputData name="Host"/>'
    domain = imported(inputs, decision("d", "Dish", "season", ["dish"], ['"Fall"', '"Stew"']))
    assert domain.ask({"season": "Fall", "Host": "the mayor"}).decision == "Stew"


def test_a_decision_with_the_name_of_an_input_is_refused_by_name(imported):
    refused = imported(decision("g", "Grade", "grade", ["out"], ['"a"', '"good"']))
    assert "Grade beside the name grade" in refused
