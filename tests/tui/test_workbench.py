"""The case browser and the rule editor."""

import shutil
from pathlib import Path

import pytest

import casuist
from casuist import frontend

HOSTILE = "[bold]x[/]\x1b[2J"
AS_TEXT = r"[bold]x[/]\x1b[2J"


async def test_cases_are_found_revised_withdrawn_and_restored(pumps, start):
    async with start() as user:
        await user.press_keys("f2")
        await user.type_text("LOUD 90")
        assert "1 of 4" in user.screen
        await user.press_keys("f2")
        await user.enter_text("heat")
        await user.type_text("92")
        await user.press_keys("f9")  # Without Enter: what is typed still counts.
        await user.enter_text("Misread")
        assert pumps.cases.get("warm-2").values["heat"] == 92
        await user.press_keys("backspace", "backspace")
        await user.type_text("92")
        assert "Heat: 90 degC -> 92 degC" in user.screen
        await user.press_keys("f4")
        await user.enter_text("A duplicate")
        assert "Withdrawn: it has no vote." in user.screen
        await user.press_keys("f6")
        await user.enter_text("It was not")
    history = pumps.cases.history("warm-2")
    assert [each.withdrawn for each in history] == [False, False, True, False]


async def test_later_outcomes(pumps, start):
    async with start() as user:
        await user.press_keys("f2", "f3", "enter")
        await user.enter_text("stop", "It seized")
        await user.press_keys("down", "f3", "right", "right", "enter")
        await user.enter_text("It burned out")
    assert pumps.cases.get("cool-1").values["action"] == "stop"
    assert pumps.cases.get("cool-2").values["case_ending"] == "bad"


async def test_a_merge_brings_a_dispute_which_is_settled(pumps, start, tmp_path):
    for part in ("knowledge", "rules", "cases"):
        shutil.copytree(tmp_path / part, tmp_path / "stick" / part)
    casuist.load("pumps", tmp_path / "stick").cases.revise("warm-1", {"heat": 81})
    pumps.cases.revise("warm-1", {"heat": 82})
    async with start() as user:
        await user.press_keys("f7")
        await user.enter_text("stick", "logbook.sqlite")
        await user.press_keys("f9")
        assert "Pump care: Cases in force: 4; in dispute: 1." in user.screen
        await user.press_keys("escape")
        assert "Cases in dispute: 1" in user.screen
        second = pumps.cases.disputes()["warm-1"][1].values["heat"]
        await user.press_keys("f2", "f5", "right", "enter")
        await user.enter_text("The field book says so")
    assert pumps.cases.disputes() == {}
    assert pumps.cases.get("warm-1").values["heat"] == second


async def test_the_last_of_very_many_cases_is_reached(make_pumps, start):
    rows = "".join(f"c{n:06},no,{n % 70},low,run\n" for n in range(100_000))
    make_pumps(cases="case_id,leak,heat,noise,action\n" + rows)
    async with start() as user:
        await user.press_keys("f2")
        assert "100000 of 100000" in user.screen
        await user.type_text("c099999")
        assert f"{99_999 % 70} degC" in user.screen


@pytest.fixture
def rule_file(pumps):
    return pumps.knowledge.directories.rules / "test.rules"


async def test_problems_are_live_and_saved_rules_take_effect(rule_file, start):
    async with start() as user:
        await user.press_keys("f4", "enter")
        user.app.screen.focused.insert("rule warm\n  when haet > 80\n  then require stop\n")
        await user.wait_for_text("did you mean Heat?")
        await user.press_keys("f8", "delete", "delete", "delete")
        await user.type_text("hea")
        await user.wait_until(lambda: "haet" not in user.screen)
        assert "warm" not in rule_file.read_text("utf-8")
        await user.press_keys("ctrl+s", "escape", "enter")
        await user.enter_text("no", "85")
        assert "Action: stop it" in user.screen


async def test_unsaved_text_outlives_the_application(rule_file, start):
    before = rule_file.read_bytes()
    async with start() as user:
        await user.press_keys("f4", "enter")
        await user.type_text("#thought")
    user.app.executor._thread.shutdown()
    assert rule_file.read_bytes() == before
    async with start() as user:
        await user.press_keys("f4")
        assert "#thought" in user.screen
        await user.press_keys("f3", "enter")
        assert "#thought" not in user.screen
    assert not list(Path(".drafts").rglob("*.json"))


@pytest.mark.parametrize(
    ("keys", "kept", "spare"), [([], "#mine", "#theirs"), (["right"], "#theirs", "#mine")]
)
async def test_an_outside_change_is_never_overwritten(rule_file, start, keys, kept, spare):
    async with start() as user:
        await user.press_keys("f4", "enter")
        await user.type_text("#mine")
        rule_file.write_text("#theirs\n")
        await user.press_keys("ctrl+s")
        assert "changed in another program" in user.screen
        assert rule_file.read_text("utf-8") == "#theirs\n"
        await user.press_keys(*keys, "enter")
    assert rule_file.read_text("utf-8").startswith(kept)
    assert rule_file.with_name("test.rules.1.bak").read_text("utf-8").startswith(spare)


async def test_the_workbook_of_a_bundled_domain_is_written_into_a_copy(
    pumps, bundle, start, tmp_path
):
    (tmp_path / "rules/pumps/limit.rules").write_text("setting heat_limit = 90", "utf-8")
    for part in ("knowledge", "rules", "cases"):
        shutil.move(tmp_path / part, bundle / part)
    async with start() as user:
        await user.press_keys("f4", "f10")
        await user.wait_for_text("The workbook is written")
        await user.press_keys("escape")
        await user.wait_for_text("Saves to")
    assert (tmp_path / "rules/pumps/local-tables.xlsx").exists()


async def test_a_bundled_domain_is_read_only_until_it_is_copied(pumps, bundle, start, tmp_path):
    for part in ("knowledge", "rules", "cases"):
        shutil.move(tmp_path / part, bundle / part)
    async with start() as user:
        await user.press_keys("f4", "enter")
        await user.type_text("#no")
        assert "#no" not in user.screen
        await user.press_keys("f4", "enter")
        await user.press_keys("enter")
        await user.type_text("#yes")
        await user.press_keys("ctrl+s")
    assert (tmp_path / "rules/pumps/test.rules").read_text("utf-8").startswith("#yes")
    assert (bundle / "rules/pumps/test.rules").read_text("utf-8").startswith("rule")


async def test_a_new_file_is_a_draft_until_it_is_saved(rule_file, start):
    new = rule_file.with_name("保养.rules")
    async with start() as user:
        await user.press_keys("f4", "f6")
        await user.enter_text("TEST")
        assert "exists already" in user.screen
        await user.enter_text("../outside")
        assert "cannot be the name of a file" in user.screen
        await user.enter_text("保养")
        await user.type_text("rule warm when heat > 80 then require stop")
        assert not new.exists()
        await user.press_keys("ctrl+s", "escape", "enter")
        await user.enter_text("no", "85")
        assert "Action: stop it" in user.screen
    assert new.read_text("utf-8").endswith("\nrule warm when heat > 80 then require stop")


@pytest.mark.parametrize("name", ["more", "bands.yaml", "zone/north.yml", "more.test.yaml"])
def test_a_new_file_saved_as_it_is_breaks_nothing(pumps, name):
    files = frontend.RuleFiles(pumps.workspace, "pumps")
    assert files.save(files.add(name)).path.is_file()
    assert casuist.check("pumps", pumps.workspace).passed
    assert casuist.run_tests("pumps", pumps.workspace).passed


async def test_the_experts_tests_run_from_the_editor(rule_file, start):
    test = "- name: A leak is ignored\n  given: {leak: yes}\n  expect: {action: run}\n"
    rule_file.with_name("x.test.yaml").write_text(test)
    async with start() as user:
        await user.press_keys("f4", "f5")
        assert "Tests: 1; failed: 1." in user.screen


async def test_markup_and_escape_codes_stay_text_everywhere(make_domain, start, plain):
    quoted = '"[bold]x[/]\\e[2J"'
    domain = make_domain(
        f"title: {quoted}\nnotice: {quoted}\nattributes:\n"
        f"  heat: {{type: number, label: {quoted}, help: {quoted}, unit: '[/]'}}\n"
        "decisions:\n  action: {open: yes, values: [run]}",
        f"# {HOSTILE}\n",
        f"case_id,heat,action,case_note\n{HOSTILE},5,{HOSTILE},{HOSTILE}\n",
    )
    Path("in.csv").write_text(f"id,heat\n{HOSTILE},{HOSTILE}\n")
    steps = [
        *(["f2"], ["f2"], ["escape", "f4"], ["escape", "escape", "enter"], ["f3"]),
        *(["escape", "5", "enter"], ["right"], ["f2"], ["enter"], ["escape"], ["tab", "enter"]),
        *(["escape", "f3", *"in.csv", "enter"], ["down", "f5"], ["escape", "f9", "enter", "f9"]),
    ]
    async with start(size=(110, 30)) as user:
        for keys in steps:
            await user.press_keys(*keys)
            assert AS_TEXT in user.screen, user.screen
            assert "\x1b" not in user.screen
        await user.press_keys("escape", "f4")
        assert "[bold]x[/]?[2J" in user.screen
    assert len(casuist.load(domain.name).cases) == 2
    printed = plain("5", "why", domain=domain.name).out
    assert AS_TEXT in printed
    assert "\x1b" not in printed
