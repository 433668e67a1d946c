import json
import threading

import polars as pl
import pytest

import casuist
from casuist import frontend

WARM = {"leak": "no", "heat": "85", "noise": "loud"}


async def answer_all(user, facts=WARM):
    while "/ Consultation" in user.screen:
        await user.enter_text(facts[user.app.screen.query_one("AnswerBox").question.name])


@pytest.mark.parametrize(
    "facts",
    [WARM, {"leak": "no", "heat": "35", "noise": "quiet"}, WARM | {"heat": "71", "noise": "quiet"}],
)
async def test_every_interface_gives_the_same_advice(pumps, start, run, plain, tmp_path, facts):
    async with start("pumps") as user:
        await answer_all(user, facts)
        screen = user.screen
        await user.press_keys("escape")
    (record,) = pumps.consultations()
    given = {fact.name: facts[fact.name] for fact in record.answers}
    advice = pumps.ask(given)
    expected = advice.decision, advice.status.value
    assert (record.rulings[0].decision, record.rulings[0].status) == expected

    asked = json.loads(run("ask", "pumps", *map("=".join, given.items()), "--json").out)
    pl.DataFrame([given]).write_csv(tmp_path / "in.csv")
    run("decide", "pumps", "in.csv", "-o", "out.csv")
    assert (asked["decision"], asked["status"]) == expected
    assert pl.read_csv(tmp_path / "out.csv").select("decision", "status").row(0) == expected
    outcome = advice.outcome.text if advice.decision else "no decision"
    headline = f"Action: {outcome}  [{advice.status.word}]"
    assert headline in screen
    assert headline in plain(*given.values()).out


async def test_an_urgent_warning_shows_at_once(make_pumps, start):
    make_pumps(rules='rule boiling urgent\n  when heat > 150\n  then warn "Stand clear"\n')
    async with start("pumps") as user:
        await user.enter_text("no")
        assert "Stand clear" not in user.screen
        await user.enter_text("160")
        assert "URGENT Stand clear" in user.screen


async def test_a_bad_answer_is_refused_and_units_are_converted(pumps, start):
    async with start("pumps") as user:
        await user.press_keys("enter")
        assert "Question 1" in user.screen  # A stray Enter answers nothing.
        await user.enter_text("no", "900")
        assert "900 is above the maximum" in user.screen
        await user.enter_text("185 degF")
    assert pumps.consultations()[0].answers[1].value == 85


async def test_dont_know_why_and_undo(pumps, start):
    async with start("pumps") as user:
        await user.press_keys("f3")
        assert "Manual, 4.2" in user.screen
        await user.press_keys("escape", "f2")
        assert "Leak  don't know" in user.screen
        await user.press_keys("f4")
        assert "Does it leak?" in user.screen
        assert "None yet." in user.screen


async def test_changing_an_earlier_answer_equals_starting_afresh(pumps, start):
    async with start("pumps") as user:
        await user.enter_text("no", "85")
        await user.press_keys("tab", "home", "enter")
        await user.enter_text("yes")
        assert "URGENT Close the valve" in user.screen
        if "/ Consultation" in user.screen:
            await user.press_keys("f6")
        assert "Action: stop it" in user.screen
        await user.press_keys("escape")
    assert pumps.consultations()[0].rulings[0].status == pumps.ask({"leak": 1, "heat": 85}).status


async def test_the_mouse_alone_is_enough(pumps, start):
    async with start("pumps") as user:
        await user.click_text("yes")
        assert "Action: stop it" in user.screen
        await user.click_text("Rules")
        assert "Leak: yes" in user.screen
        await user.click_text("F2 Confirm")
        await user.click_text("Record  ")
    pumps.cases.refresh()
    assert len(pumps.cases) == 5


async def test_the_form_takes_every_kind_of_answer(pumps, start):
    async with start("pumps") as user:
        await user.press_keys("f5")
        await user.enter_text("no", "85", "", "smo", "rust")
        assert "[x] smoke" in user.screen
        await user.press_keys("pageup", "enter")
        assert "    gear" in user.screen  # Below the broader value.
        await user.enter_text("gear", "2026/3/1", "轴承异响已更换密封圈")
        await user.press_keys("down", "enter")
        await user.enter_text("3.5", "across")
        assert "1. shake 3.5, axis across" in user.screen
        await user.press_keys("enter", "f9")
        assert "Action: grease it" in user.screen
    assert {fact.name: fact.value for fact in pumps.consultations()[0].answers} == {
        "leak": False,
        "heat": 85,
        "signs": ["rust", "smoke"],
        "make": "gear",
        "fitted": "2026-03-01",
        "remark": "轴承异响已更换密封圈",
        "readings": [{"shake": 3.5, "axis": "across"}],
    }


async def test_asking_for_the_advice_keeps_what_was_typed(pumps, start):
    async with start("pumps") as user:
        await user.enter_text("no")
        await user.type_text("85")
        await user.press_keys("f6")
        assert "/ Advice" in user.screen
    assert pumps.consultations()[0].answers[1].value == 85


async def test_thousands_of_choices_are_searched(make_domain, start):
    values = ", ".join(f"part-x{number}" for number in range(3000))
    domain = make_domain(
        f"attributes:\n  part: {{type: category, values: [{values}]}}\n"
        "decisions:\n  order: {values: [now, later]}",
        'rule rare\n  when part is "part-x299"\n  then recommend now',
    )
    async with start("test") as user:
        await user.type_text("x299")
        assert "part-x2995" in user.screen
        await user.press_keys("enter")
    assert domain.consultations()[0].answers[0].value == "part-x299"


async def test_keys_keep_their_order_while_the_executor_is_busy(pumps, start):
    async with start("pumps") as user:
        gate = threading.Event()
        user.app.executor.submit_detached(gate.wait)
        try:
            user.send_keys("n", "enter", "enter", "8", "5")
            await user.wait_for_text("85", settle=False)  # The screen lives on meanwhile.
        finally:
            gate.set()
        await user.wait_for_idle()
        await user.press_keys("enter")
    assert [fact.value for fact in pumps.consultations()[0].answers] == [False, 85]


async def test_why_not_and_what_if(pumps, start):
    async with start("pumps") as user:
        await answer_all(user)
        await user.press_keys("f4")
        await user.enter_text("keep")
        assert "Manual, 5.1" in user.screen
        await user.press_keys("escape", "f5", "enter")
        await user.enter_text("yes")
        assert "Now  Action: grease it" in user.screen
        assert "Then Action: stop it" in user.screen
        await user.press_keys("escape")
        assert "Action: grease it" in user.screen
        await user.press_keys("f5", "enter")
        await user.enter_text("yes")
        await user.press_keys("f9")
        assert "Action: stop it" in user.screen


async def test_of_many_decisions_the_one_that_matters_is_in_sight(make_domain, start):
    decisions = "".join(f"  d{n}: {{values: [low{n}, high{n}]}}\n" for n in range(12))
    make_domain(
        f"attributes:\n  heat: {{type: number}}\ndecisions:\n{decisions}",
        "".join(f"rule r{n} then recommend low{n}\n" for n in range(11))
        + "rule cool when heat < 70 then recommend low11\n"
        + "rule hot when heat >= 70 then recommend high11",
    )
    async with start("test") as user:
        await user.enter_text("20")
        user.send_keys(*["f8"] * 11)
        await user.wait_for_idle()
        assert "> d11: low11" in user.screen
        await user.press_keys("f5", "enter")
        await user.enter_text("30")
        assert "stays the same" in user.screen
        await user.enter_text("", "90")
        assert "Then d11: high11" in user.screen


async def test_a_correction_needs_a_reason_and_shows_objections_first(pumps, start):
    async with start("pumps") as user:
        await user.enter_text("no", "80", "loud")
        await user.press_keys("f3")
        await user.enter_text("keep")
        assert "Recorded in logbook.sqlite" in user.screen
        await user.press_keys("enter")
        assert "the reason first" in user.screen
        await user.enter_text("Spare pump is away")
        assert "case warm-1 has the same facts" in user.screen
        assert len(casuist.load("pumps").cases) == 4
        await user.press_keys("left", "enter")
        assert "Kept as case" in user.screen
        assert "F2 Confirm" not in user.screen  # The advice shown now rests on this very case.
    case = pumps.cases.get(pumps.consultations()[0].case)
    assert (case.values["action"], case.author) == ("run", "tester")
    assert case.reason == "Spare pump is away"


async def test_resume_compare_and_save(pumps, make_pumps, start, tmp_path):
    async with start("pumps") as user:
        await user.enter_text("no")
    async with start() as user:
        await user.wait_for_text("unfinished; answers so far: 1")
        await user.press_keys("tab", "enter")
        assert "Question 2" in user.screen
        await answer_all(user)
        await user.press_keys("escape")
    make_pumps(rules="rule warm\n  when heat > 80\n  then require stop\n")
    async with start() as user:
        await user.press_keys("tab", "enter")
        assert all(words in user.screen for words in ("grease it", "stop it", "changed"))
        await user.press_keys("f7", "enter")
        await user.press_keys("f2")
        assert "Action: stop it" in user.screen
    (page,) = tmp_path.glob("pumps-*.html")
    assert "grease it" in page.read_text("utf-8")


async def test_an_unfinished_consultation_can_be_discarded(pumps, start):
    pumps.consult(keep=True).answer("leak", "no")
    async with start() as user:
        await user.press_keys("tab", "delete", "enter")
    assert pumps.consultations() == []


async def test_records_outlive_the_attributes_that_they_answered(make_domain, start):
    vocabulary = "attributes:\n  NAME: {type: number}\ndecisions:\n  action: {values: [grease]}"
    domain = make_domain(vocabulary.replace("NAME", "heat"), "rule a then recommend grease")
    domain.consult({"heat": 61}).finish()
    domain.consult(keep=True).answer("heat", 62)
    domain = make_domain(vocabulary.replace("NAME", "load"), "rule a then recommend grease")
    async with start() as user:
        await user.press_keys("tab", "delete", "enter")
        assert [record.finished for record in domain.consultations()] == [True]
    async with start() as user:
        await user.press_keys("tab", "enter")
        assert all(words in user.screen for words in ("error", "grease", "61"))


async def test_outside_edits_reload_and_a_broken_one_keeps_the_last_good_rules(pumps, start):
    path = pumps.knowledge.directories.rules / "more.rules"
    async with start("pumps") as user:
        await answer_all(user)
        path.write_text("rule warm\n  when heat > 80\n  then require stop\n")
        await user.wait_for_text("Action: stop it")
        path.write_text("rule warm\n  when haet > 80\n  then require stop\n")
        await user.wait_for_text("last good rules")
        assert "more.rules:2" in user.screen
        assert "Action: stop it" in user.screen
        path.unlink()
        await user.wait_for_text("Action: grease it")
        assert "last good rules" not in user.screen


async def test_errors_are_shown_without_exiting(pumps, start, monkeypatch):
    async with start("pumps") as user:
        with monkeypatch.context() as patch:
            patch.setattr(casuist.Consultation, "answer", lambda *_: 1 / 0)
            await user.enter_text("no")
            assert "ZeroDivisionError" in user.screen
        await user.press_keys("enter")
        assert "Question 2" in user.screen


async def test_a_domain_that_does_not_load_says_why(pumps, start):
    (pumps.knowledge.directories.rules / "test.rules").write_text(
        "rule a\n when haet > 1\n then forbid run"
    )
    async with start("pumps") as user:
        assert "did you mean Heat?" in user.screen


async def test_language_and_theme_change_in_the_middle(pumps, start):
    async with start("pumps") as user:
        await user.enter_text("no")
        await user.type_text("8")
        await user.press_keys("ctrl+l", "ctrl+t")
        assert "轴承温度是多少？" in user.screen
        assert not user.app.current_theme.dark
        await user.enter_text("5")
    assert pumps.consultations()[0].answers[1].value == 85


async def test_further_decisions_and_figures(make_domain, start, monkeypatch):
    class Sketch:
        title = "Sketch"

        def text(self, width, height):
            return "o--[bold]-->"

    make_domain(
        "attributes:\n  heat: {type: number}\n"
        "decisions:\n  action: {values: [run, stop]}\n  visit: {values: [soon, late]}",
        "rule a\n when heat > 5\n then recommend stop\n"
        'rule b "Stopped pumps are seen soon"\n when action is stop\n then recommend soon',
    )
    monkeypatch.setattr(frontend, "figures", lambda *_: [Sketch()])
    async with start("test") as user:
        await user.enter_text("9")
        assert "visit: soon" in user.screen
        assert "Stopped pumps" not in user.screen
        await user.press_keys("f8")
        assert "Stopped pumps" in user.screen
        await user.press_keys("right")
        assert "o--[bold]-->" in user.screen
