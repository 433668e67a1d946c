import json

import numpy as np
import pytest

import casuist
from benchmarks.graph import compute_filtered_ranks, load_umls
from casuist.extraction.dictionary import Dictionary
from casuist.extraction.model import Tagger
from casuist.graph.transe import TransE

FAN = {"unit": "f1"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("引风机在夏季易发磨损。", {"f1 wear"}),
        ("一号泵和引风机易发磨损、起火。", {"p1 wear", "p1 fire", "f1 wear", "f1 fire"}),
        ("The DRAUGHT FAN often suffers from wear and fire.", {"f1 wear", "f1 fire"}),
        ("给水泵很可靠，引风机易发磨损", {"f1 wear"}),
        ("引风机不仅噪声大，还易发磨损", {"f1 wear"}),
        ("引风机不易发磨损。", set()),
        ("未见引风机易发磨损。", set()),
        ("引风机是否易发磨损？", set()),
        ("The draught fan never suffers from wear.", set()),
        ("引风机很旧。易发磨损。", set()),
        ("泄漏易发磨损", set()),
        ("给水泵易发泄漏", set()),
    ],
)
def test_patterns(plant, document, text, expected):
    actual = plant().graph_book.read([document(text)])
    assert {f"{item.triple[0]} {item.triple[2]}" for item in actual} == expected


def test_a_proposal_is_no_fact_until_it_is_accepted(plant, document, tmp_path):
    domain = plant()
    book, version = domain.graph_book, domain.knowledge.version
    notes = document("引风机易发泄漏。\n别的话。The draught fan suffers from leak.")
    [proposal] = book.read([notes])
    assert [(q.text, q.line) for q in proposal.quotations] == [
        ("The draught fan suffers from leak.", 2),
        ("引风机易发泄漏。", 1),
    ]
    assert book.read([notes]) == []
    assert domain.ask(FAN).decision == casuist.load("plant", tmp_path).ask(FAN).decision == "run"
    book.accept(proposal.id)
    for item in (domain, casuist.load("plant", tmp_path)):
        advice = item.ask(FAN)
        assert (advice.decision, advice.caveats) == ("guard", ())
        assert "notes.txt:1" in advice.explanation.rows[0].facts[2].value
        assert item.knowledge.version != version
    book.reject(proposal.id)
    assert (domain.ask(FAN).decision, book.queue(), book.read([notes])) == ("run", [], [])


def test_reviews_merge_like_cases(plant, document):
    ours, theirs = plant("a"), plant("b")
    notes = document("引风机易发泄漏、起火。")
    fire, leak = ours.graph_book.read([notes])
    theirs.graph_book.read([notes])
    ours.graph_book.accept(fire.id, leak.id)
    theirs.graph_book.reject(leak.id)
    ours.workspace.merge(theirs.workspace.root, both=True)
    for domain in (ours, theirs):
        book = domain.graph_book
        book.refresh()
        assert [edge.tail for edge in book.graph.neighbours("f1")] == ["fire"]
        assert [(item.id, item.state) for item in book.queue()] == [(leak.id, "disputed")]
    theirs.graph_book.accept(leak.id)
    ours.workspace.merge(theirs.workspace.root)
    assert casuist.load("plant", ours.workspace).ask(FAN).decision == "guard"


def test_a_tagger_adds_new_names_but_never_overrides_the_graph(
    plant, document, monkeypatch, tmp_path
):
    names = {"气蚀": "FLT", "渗漏": "FLT", "风机": "FLT", "夏季": "season"}
    monkeypatch.setattr(
        "casuist.extraction.storage.load_tagger", lambda _path: Tagger(None, Dictionary(names))
    )
    book = plant().graph_book
    notes = document("引风机夏季易发气蚀和渗漏。")
    new, alias = book.read([notes], model="model")
    assert (new.new, alias.new) == ({"气蚀": "fault"}, {"渗漏": "fault"})
    book.accept(new.id, alias.id, same_as={"渗漏": "泄漏"})
    graph = casuist.open_graph("plant", tmp_path).graph
    assert [edge.tail for edge in graph.neighbours("f1")] == ["leak", "气蚀"]
    assert graph.node("渗漏").name == "leak"
    assert book.read([notes], model="model") == []


def test_an_accepted_fact_that_no_longer_fits_is_reported(plant, document, tmp_path):
    book = plant().graph_book
    book.accept(book.read([document("引风机易发泄漏")])[0].id)
    path = tmp_path / "knowledge/plant/entities.csv"
    text = path.read_text("utf-8")
    path.write_text(text.replace("f1,fan,draught fan,引风机,", "f2,fan,,,f1"), "utf-8")
    assert casuist.load("plant", tmp_path).ask({"unit": "f2"}).decision == "guard"
    path.write_text(text.replace("f1,", "f2,"), "utf-8")
    [notice] = casuist.open_graph("plant", tmp_path).graph.notices
    assert "there is no entity f1" in notice.message


def test_suggestions_fit_the_ontology_and_stay_unverified(plant, run, tmp_path):
    before = plant().graph_book.graph
    made = json.loads(run("graph", "suggest", "plant", "--relation", "易发", "--json").out)
    pairs = {(item["head"], item["tail"]) for item in made}
    assert pairs == {("p1", "wear"), ("p1", "fire"), ("p2", "leak"), ("p2", "fire")}
    assert casuist.open_graph("plant", tmp_path).graph.edges == before.edges
    assert run("graph", "review", "plant", "--accept", made[0]["id"], "--reject", "x").status == 2
    assert len(json.loads(run("graph", "review", "plant", "--json").out)) == 4
    assert "accepted" in run("graph", "review", "plant", "--accept", made[0]["id"]).out
    [added] = set(casuist.open_graph("plant", tmp_path).graph.edges) - set(before.edges)
    assert (added.source, added.unverified) == ("TransE", True)


def test_ranks_are_filtered_and_share_ties():
    costs = np.array([0, 1, 1, 1])
    ranks = compute_filtered_ranks(
        lambda trials: costs[trials[:, 2]], np.array([[0, 0, 1]]), np.array([[0, 0, 0]]), 4
    )
    assert ranks.tolist() == [2.5, 2]


def test_transe_on_umls(data):
    train, valid, entities, relations = load_umls(data / "grain/umls")
    model = TransE().fit(train, entities, relations)
    assert (
        np.mean(compute_filtered_ranks(model.measure_triples, valid, train, entities) <= 10) >= 0.95
    )


def test_a_case_stays_readable_when_the_fact_that_brought_its_value_is_rejected(
    plant, document, tmp_path, monkeypatch
):
    tagger = Tagger(None, Dictionary({"冷却泵": "pump"}))
    monkeypatch.setattr("casuist.extraction.storage.load_tagger", lambda _path: tagger)
    book = plant().graph_book
    [proposal] = book.read([document("冷却泵易发泄漏。")], model="model")
    book.accept(proposal.id)
    domain = casuist.load("plant", tmp_path)
    case = domain.cases.retain({"unit": "冷却泵", "action": "guard"})
    domain.graph_book.reject(proposal.id)
    again = casuist.load("plant", tmp_path)
    assert again.cases.get(case.id).values["unit"] == "冷却泵"
    assert list(again.graph_book.graph.neighbours("冷却泵")) == []
