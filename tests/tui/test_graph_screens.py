from pathlib import Path

import pytest

import casuist
from casuist.extraction.dictionary import Dictionary
from casuist.extraction.model import Tagger
from tests.chinese_text import assert_chinese

FILES = {
    "graph.yaml": """
types:
  machine: {zh: 设备}
  fault: {zh: 故障}
relations:
  suffers: {zh: 易发, from: machine, to: fault, patterns: ["{machine}...易发{fault}"]}
  leads_to: {en: leads to, zh: 导致, from: fault, to: fault, ends: [cause, effect]}
""",
    "entities.csv": """id,type,en,zh,aliases
p1,machine,feed pump,给水泵,P-1
p2,machine,sump pump,排污泵,
leak,fault,leak,泄漏,
fire,fault,fire,起火,
""",
    "facts.csv": """head,relation,tail,source
p1,suffers,leak,Manual 1
leak,leads_to,fire,Manual 2
""",
}
VOCABULARY = """
attributes:
  unit: {type: category, values_from: machine, label: {zh: 设备}}
  heat: {type: number, unit: degC, label: {zh: 温度}}
decisions:
  action: {values: [run, guard]}
"""
RULES = """
let frail = exists(s in suffers where s.machine = unit)
rule guard when frail and heat > 50 then recommend guard
rule run when not frail or heat <= 50 then recommend run
"""


@pytest.fixture
def plant(make_domain):
    Path("knowledge/plant").mkdir(parents=True)
    for name, content in FILES.items():
        Path("knowledge/plant", name).write_text(content, "utf-8")
    return make_domain(VOCABULARY, RULES, name="plant")


async def test_the_graph_is_searched_and_walked(plant, start):
    async with start() as user:
        await user.press_keys("f5")
        await user.type_text("P-1")
        assert "Manual 1" in user.screen
        await user.press_keys("enter", "enter")
        assert "feed pump > leak" in user.screen
        assert "-> leads to" in user.screen
        await user.press_keys("f4", "f2")
        await user.enter_text("fire")
        assert plant.graph_book.graph.sentence(("leak", "leads_to", "fire")) in user.screen


@pytest.mark.parametrize("language", ["en", "zh"])
async def test_a_fact_counts_only_once_it_is_accepted(plant, start, language):
    def advice():
        return casuist.load("plant").ask({"unit": "p2", "heat": 60}).decision

    casuist.set_language(language)
    Path("notes.txt").write_text("排污泵夏季易发泄漏。\n", "utf-8")
    async with start() as user:
        await user.press_keys("f5")
        user.assert_snapshot("graph")
        await user.press_keys("f3", "f5")
        await user.enter_text("notes.txt")
        user.assert_snapshot("review")
        assert advice() == "run"
        await user.press_keys("f2", "enter")
        assert advice() == "guard"
        await user.press_keys("f3", "enter")
        assert advice() == "run"


async def test_the_graph_and_review_screens_are_wholly_in_chinese(plant, start):
    casuist.set_language("zh")
    Path("笔记.txt").write_text("排污泵夏季易发泄漏。\n", "utf-8")
    allowed = ["English", "plant", "Manual", "P-1", "tester", "txt", "logbook.sqlite"]
    allowed.append("│ >")  # The cursor of a list.
    async with start() as user:
        await user.press_keys("f5")
        assert_chinese(user.screen, allowed)
        await user.enter_text("给水泵")
        assert_chinese(user.screen, allowed)
        await user.press_keys("f3", "f5")
        await user.enter_text("笔记.txt")
        assert "排污泵" in user.screen
        assert_chinese(user.screen, allowed)


async def test_suggestions_wait_in_the_queue(plant, start):
    async with start() as user:
        await user.press_keys("f6", "f6")
        assert "That is no proof." in " ".join(user.screen.replace("│", "").split())
    assert casuist.open_graph("plant").queue()


async def test_a_sentence_is_shown_as_understood_before_it_is_used(plant, start, plain):
    sentence = "给水泵温度60度，天气不错"
    async with start("plant") as user:
        await user.press_keys("f7")
        await user.enter_text(sentence)
        assert all(words in user.screen for words in ("feed pump", "60 degC", "天气不错"))
        assert plant.consultations() == []
        await user.press_keys("enter")
        assert "action: guard" in user.screen
    printed = plain(f":say {sentence}", "y", domain="plant").out
    assert "Not understood" in printed
    assert "action: guard" in printed


async def test_a_new_name_is_accepted_as_one_that_is_known(plant, start, monkeypatch):
    tagger = Tagger(None, Dictionary({"渗漏": "fault"}))
    monkeypatch.setattr("casuist.extraction.storage.load_tagger", lambda _path: tagger)
    Path("notes.txt").write_text("排污泵易发渗漏。\n", "utf-8")
    plant.graph_book.read([Path("notes.txt")], model="model")
    async with start() as user:
        await user.press_keys("f6", "f4")
        await user.enter_text("leak", "")
    assert casuist.open_graph("plant").graph.node("渗漏").name == "leak"
