import json
import re
from itertools import pairwise, permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

import casuist


def test_rules_join_over_the_graph_and_show_their_path(plant):
    domain = plant()
    advice = domain.ask({"unit": "一号泵"})
    assert (advice.decision, advice.status, advice.caveats) == ("guard", "firm", ())
    assert [[fact.value for fact in row.facts] for row in advice.explanation.rows] == [
        ["p1", "leak", "Manual 1", False],
        ["leak", "fire", "Manual 2", False],
    ]
    table = domain.decide([{"unit": "p1"}, {"unit": "p2"}, {"unit": "f1"}, {"unit": None}])
    assert table["decision"].to_list() == ["guard", "guard", "run", None]
    assert table["caveats"].to_list() == [None, "unverified fact", None, None]


def test_a_broad_value_is_not_taken_to_have_no_facts(plant):
    assert plant().ask({"unit": "pump"}).decision != "run"


def test_similarity_follows_the_types(plant, tmp_path):
    plant()
    (tmp_path / "cases/plant").mkdir(parents=True)
    (tmp_path / "cases/plant/c.csv").write_text("case_id,unit,action\na,f1,run\nb,p2,guard\n")
    actual = casuist.load("plant", tmp_path).retrieve([{"unit": "p1"}], k=1)
    assert (actual["case"].to_list(), actual["similarity"].to_list()) == (["b"], [0.5])


@pytest.mark.parametrize(
    ("file", "old", "new", "line", "message"),
    [
        ("facts.csv", "p2,suffers", "sump pmp,suffers", 3, "did you mean sump pump?"),
        ("facts.csv", "p2,suffers", "p2,sufers", 3, "did you mean suffers?"),
        ("facts.csv", "p2,suffers", "fire,suffers", 3, "suffers needs machine"),
        ("facts.csv", "Hearsay", "", 3, "no source"),
        ("facts.csv", "Hearsay,yes", "Hearsay,perhaps", 3, "perhaps"),
        ("facts.csv", "unverified", "unverfied", 0, "did you mean unverified?"),
        ("entities.csv", "f1,fan", "f1,fann", 4, "did you mean fan?"),
        ("entities.csv", "f1,fan", "p1,fan", 4, "already has the type pump"),
        ("graph.yaml", "{zh: 设备}", "{parent: fan}", 2, "its own ancestor"),
        ("graph.yaml", "from: machine", "from: machin", 9, "did you mean machine?"),
        ("graph.yaml", "易发{fault}", "易发{falt}", 11, "once each"),
        ("graph.yaml", "易发{fault}", "(易发{fault}", 11, "(one|other)"),
        ("domain.yaml", "from: machine", "from: machines", 2, "did you mean machine?"),
    ],
)
def test_errors_are_located(plant, tmp_path, file, old, new, line, message):
    plant()
    path = tmp_path / "knowledge/plant" / file
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(casuist.CasuistError) as caught:
        casuist.load("plant", tmp_path)
    problem = caught.value.problems[0]
    assert (problem.place.file, problem.place.line) == (path, line)
    assert message in str(problem)


def test_check_reports_the_graph(plant, run, tmp_path):
    plant()
    (tmp_path / "knowledge/plant/facts-2.csv").write_text("head,relation,tail,source\na,b,c,d\n")
    result = run("check", "plant")
    assert result.status == 1
    assert "there is no entity a" in result.out + result.err


def test_entity_lookup(plant, run):
    plant()
    assert "feed pump → suffers → leak  (Manual 1)" in run("graph", "show", "plant", "p-1").out
    actual = json.loads(run("graph", "show", "plant", "泵", "--json").out)
    assert {node["id"] for node in actual} == {"p1", "p2"}
    assert "磨损" in run("graph", "neighbours", "plant", "fire", "--lang", "zh").out
    [path] = json.loads(run("graph", "paths", "plant", "p1", "p2", "--json").out)
    assert [edge["head"] for edge in path] == ["p1", "leak", "wear", "p2"]
    assert "machine → fault" in run("graph", "show", "plant").out
    assert run("graph", "neighbours", "plant", "nothing").status == 2


@given(st.sets(st.tuples(st.sampled_from("abcdef"), st.sampled_from("abcdef")), max_size=12))
def test_paths_are_those_of_an_exhaustive_search(pairs):
    nodes = {name: casuist.Node(name=name, type="t") for name in "abcdef"}
    graph = casuist.Graph(None, nodes, tuple(casuist.Edge(a, "r", b) for a, b in sorted(pairs)))
    expected = []
    for between in (p for n in range(4) for p in permutations("bcde", n)):
        ways = 1
        for a, b in pairwise(("a", *between, "f")):
            ways *= ((a, b) in pairs) + ((b, a) in pairs)
        expected += [len(between) + 1] * ways
    actual = [len(path) for path in graph.paths("a", "f", longest=4, limit=999)]
    assert actual == [n for n in expected if n <= expected[0] + 2]


def test_the_example_of_the_manual(plant, checkout, tmp_path):
    plant()
    page = (checkout / "docs/graph.md").read_text("utf-8")
    ontology, vocabulary, rules = re.findall(r"```(?:yaml|rules)\n(.*?)```", page, re.S)
    directory = tmp_path / "knowledge/plant"
    (directory / "graph.yaml").write_text(ontology.replace("types:", "types:\n  fan:"), "utf-8")
    (directory / "domain.yaml").write_text(vocabulary, "utf-8")
    (tmp_path / "rules/plant/a.rules").write_text(rules, "utf-8")
    assert casuist.load("plant", tmp_path).ask({"unit": "P-1"}).decision == "guard"


def test_facts_are_read_from_any_kind_of_table(plant, tmp_path):
    assert plant().ask({"unit": "f1"}).decision == "run"
    more = tmp_path / "knowledge/plant/facts-2.txt"
    more.write_text("head\trelation\ttail\tsource\nf1\tsuffers\tleak\tManual 4\n", "utf-16")
    assert plant().ask({"unit": "f1"}).decision == "guard"


def test_an_export_does_not_overwrite_the_source_tables(plant, run, tmp_path):
    plant()
    before = (own := tmp_path / "knowledge/plant/entities.csv").read_bytes()
    assert run("graph", "export", "plant", "-o", own).status == 2
    assert own.read_bytes() == before
