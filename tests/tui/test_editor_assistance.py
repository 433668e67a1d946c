"""The editor's completion, trial, suggestions and domain.yaml, and exceptions from corrections."""

import shutil
from pathlib import Path

import pytest

import casuist
from casuist import frontend
from casuist_tui.screens.exception import ExceptionPage
from casuist_tui.screens.rules import RulesPage

QUERY = {"leak": "no", "heat": 35, "noise": "low", "signs": "smoke"}


async def open_page(user, page_type, *arguments):
    app = user.pilot.app
    await app.push_screen(page_type(app.get_handle("pumps"), *arguments))
    await user.wait_for_idle()


@pytest.mark.parametrize(
    ("file", "head", "expected"),
    [
        ("a.rules", "when hea", ("heat",)),
        ("a.rules", "当 温", ("温度",)),
        ("a.rules", "当 噪声 ＝ ", ("low", "high")),
        ("a.rules", "when noise not in (low, h", ("high",)),
        ("a.rules", "则 建议 加", ("加注润滑脂",)),
        ("a.rules", 'then forbid stop, "keep r', ('"keep running"',)),
        ("a.rules", "  overrides lea", ("leaking",)),
        ("a.rules", "  unl", ("unless",)),
        ("a.rules", "when ", ()),
        ("a.rules", "# hea", ()),
        ("domain.yaml", "    type: o", ("ordinal",)),
        ("domain.yaml", "    uni", ("unit: ",)),
    ],
)
def test_words_are_completed_by_context(pumps, file, head, expected):
    assert frontend.Completer(pumps).complete_line(Path(file), head).options == expected


async def test_a_rule_is_completed_and_tried_as_it_is_typed(pumps, start):
    async with start() as user:
        await open_page(user, RulesPage)
        await user.press_keys("enter", "enter", "up")
        await user.type_text("rule x when hea")
        await user.press_keys("tab")
        await user.type_text(" > 35 then recommend gre")
        await user.press_keys("tab")
        await user.wait_for_text("x holds for 3 of 4 cases, agrees with 2")
        await user.wait_for_text("Disagrees: cool-2 (keep running)")


def test_a_rule_about_child_rows_is_tried(make_pumps):
    domain = make_pumps(rules='rule shaky for r in readings when r.shake > 1 then warn "Shaky"')
    trial = frontend.try_rule(domain, domain.knowledge.directories.rules / "test.rules", 99)
    assert (trial.rule, trial.applicable_count, trial.agreeing_count) == ("shaky", 0, None)


async def test_an_attribute_is_added_through_dialogs(pumps, start, tmp_path):
    async with start() as user:
        await open_page(user, RulesPage)
        await user.press_keys("f7", "enter")
        await user.enter_text("磨损: 程度", "ranked", "轻，中、重")
        await user.wait_for_text("Added to the draft")
        await user.press_keys("f2")
        await user.wait_for_text("Saved")
    assert casuist.load("pumps", tmp_path).vocabulary.attributes["磨损: 程度"].levels == (
        *"轻中重",
    )


def test_values_are_added_in_either_layout_and_duplicates_are_refused(pumps):
    path = pumps.knowledge.directories.domain_file
    text = path.read_text("utf-8")
    for name in ("signs", "action"):
        text = frontend.VocabularyEditor(path, text).add_values(name, "a: b, no")
    names = casuist.load("pumps", pumps.workspace, drafts={path: text}).vocabulary.names
    assert names.get("signs").levels[-2:] == names.get("action").levels[-2:] == ("a: b", "no")
    with pytest.raises(casuist.CasuistError, match="exists already"):
        frontend.VocabularyEditor(path, text).add_values("action", "停机")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("type: number", "typ: number"),
        ("type: number", "type: nubmer"),
        ("type: ordinal", "type: number"),
        ("attributes:\n  leak", "atributes:\n  leak"),
        ("    unit: degC", "     unit: degC"),
        ("range: [-40, 200]", "range: -40 to 200"),
        ("  heat:\n    type: number\n", "  heat:\n"),
    ],
)
def test_one_mistake_in_the_domain_file_gives_one_diagnostic_and_loses_nothing(pumps, old, new):
    files, path = (
        frontend.RuleFiles(pumps.workspace, "pumps"),
        pumps.knowledge.directories.domain_file,
    )
    edit = files.read()[path]
    text = edit.text.replace("\r\n", "\n").replace(old, new, 1)
    with pytest.raises(casuist.CasuistError) as error:
        files.save(frontend.Edit(path, edit.base, text, edit.on_disk))
    assert [problem.place.file for problem in error.value.problems] == [path]
    assert (files.read()[path].text, path.read_bytes().decode()) == (text, edit.text)


async def test_suggested_rules_open_as_a_draft(make_pumps, start):
    rows = (f"no,{heat},low,{'grease' if heat >= 50 else 'run'}" for heat in range(20, 80))
    domain = make_pumps(cases="\n".join(["leak,heat,noise,action", *rows]))
    async with start() as user:
        await open_page(user, RulesPage)
        await user.press_keys("f9")
        await user.wait_for_text("Open as a draft")
        await user.press_keys("enter")
        await user.wait_for_text("*suggested.rules")
    assert not (domain.knowledge.directories.rules / "suggested.rules").exists()


async def test_an_exception_is_saved_for_a_bundled_domain(pumps, bundle, start, tmp_path):
    for part in ("knowledge", "rules", "cases"):
        shutil.move(tmp_path / part, bundle / part)
    case = casuist.load("pumps", tmp_path).consult(QUERY).correct({"action": "stop"}, "Smoke")
    async with start() as user:
        await open_page(user, ExceptionPage, case.id)
        await user.press_keys("f3")
        await user.enter_text("signs includes smoke")
        await user.wait_for_text("The advice would change")
        assert not (tmp_path / "rules").exists()
        await user.press_keys("f2")
    assert not list(bundle.rglob("exceptions.*"))
    assert casuist.load("pumps", tmp_path).ask(QUERY | {"heat": 31}).decision == "stop"


def test_plain_mode_offers_a_rule_after_a_correction(pumps, plain, tmp_path):
    answers = ("no", "35", ":done", "correct", "stop", "", "Hot")
    result = plain(*answers, "y", "99", "heat = 35", "y")
    assert "there is no fact 99" in result.err
    assert "Saved exception_1" in result.out
    assert casuist.run_tests("pumps", tmp_path).passed
