"""The queue of a plan: its units, reasons, progress and language."""

import re
import threading
from pathlib import Path

import pytest

import casuist
from casuist.reports.run import RunReport
from casuist_tui.case_index import CaseIndex
from tests.chinese_text import assert_chinese

VOCABULARY = """
title: {en: Plots, zh: 地块}
attributes:
  plot: {type: text, label: {en: Plot, zh: 地块号}, weight: 0}
  area: {type: number, unit: ha, range: [0, 100], label: {en: Area, zh: 面积}}
  cover: {type: number, range: [0, 1], label: {en: Cover, zh: 盖度}}
decisions:
  action:
    label: {en: Action, zh: 措施}
    values: {mow: {en: mow, zh: 割草}, graze: {en: graze, zh: 放牧}}
plan: {size: area, budget: rows=2}
"""
RULES = """
rule small "Small plots are mown" "小地块割草" when area < 2 then recommend mow
rule large "Large plots are grazed" "大地块放牧" when area >= 2 then recommend graze
"""


@pytest.fixture
def plots(make_domain):
    casuist.set_language("zh")
    Path("地块.csv").write_text("地块号,面积（亩）\n甲,45\n乙,\n", "utf-8")
    return make_domain(VOCABULARY, RULES, name="plots")


async def run_plan(user):
    await user.press_keys("1")
    await user.enter_text("地块.csv")
    await user.press_keys("f9", "f9")


async def test_an_opened_row_shows_and_asks_in_the_unit_of_the_table(plots, start):
    async with start() as user:
        await run_plan(user)
        assert "面积为 45 亩" in user.screen
        await user.press_keys("enter")
        assert "45 亩" in user.screen
        assert "公顷" not in user.screen
        await user.press_keys("escape")
        await user.select_row("乙")
        await user.press_keys("enter")
        assert "0 至 1500" in user.screen
        assert "公顷" not in user.screen
        await user.enter_text("15")  # 15 亩 is 1 ha; 15 ha would be grazed.
        assert "措施：割草" in user.screen
        await user.press_keys("escape", "ctrl+l")
        assert "Selected 2 of the 2" in user.screen
        assert "放牧" not in user.screen
        await user.press_keys("escape", "up", "enter")
        assert user.app.executor.get_display_unit is None


async def test_the_file_is_named_while_a_report_is_written(plots, start, monkeypatch):
    is_shown, write = threading.Event(), RunReport.write
    monkeypatch.setattr(RunReport, "write", lambda *args: is_shown.wait(30) and write(*args))
    async with start() as user:
        await run_plan(user)
        await user.press_keys("f6", "enter")
        user.send_keys("enter")
        await user.wait_for_text("正在写入 地块-计划.xlsx", settle=False)
        is_shown.set()
        await user.wait_for_text("已写入")


async def test_an_import_shows_the_id_column_and_suggests_a_factor(plots, start):
    Path("以往.csv").write_text("case_id,盖度,措施\n7,60,割草\n8,40,放牧\n", "utf-8")
    async with start() as user:
        await user.press_keys("2")
        await user.enter_text("以往.csv")
        assert "随案例读入" in user.screen
        assert "不使用" not in user.screen
        await user.select_row("盖度")
        assert "请按 F4 指定单位或倍数" in user.screen


async def test_a_form_a_record_and_an_unnumbered_case_show_no_identifier(plots, start):
    allowed = ["English", "tester", "logbook.sqlite"]
    async with start("plots") as user:
        await user.enter_text("1")
        await user.press_keys("f5")
        assert_chinese(user.screen, allowed)
        await user.press_keys("escape", "f2", "enter", "escape", "f2")
        assert re.search(r"\d{8}号", user.screen)
        assert_chinese(user.screen, allowed)
        await user.press_keys("escape", "tab", "enter")
        assert "决策记录" in user.screen
        assert_chinese(user.screen, allowed)


def test_a_case_is_found_by_the_number_that_the_advice_shows(plots):
    domain = casuist.load("plots")
    expected = [domain.consult({"area": area}).confirm().id for area in (1, 5)]
    index = CaseIndex.from_domain(domain)
    for case_id, area in zip(expected, (1, 5), strict=True):
        match = domain.ask({"area": area}).explanation.matches[0]
        matches = index.filter_cases(casuist.frontend.format_case_id(match.title))
        assert (len(matches), matches.get_id(0)) == (1, case_id)


async def test_a_corrected_row_gives_the_author_and_the_reason(plots, start):
    queue = casuist.load("plots").review("地块.csv")  # Its only row is 乙, which is undecided.
    async with start() as user:
        await run_plan(user)
        await user.press_keys("enter", "escape")
        assert "改动已保存" not in user.screen
        await user.select_row("乙")
        await user.press_keys("enter")
        await user.enter_text("15")
        await user.press_keys("escape")
        assert "改动已保存" in user.screen

        casuist.load("plots").consult_row(queue, 0, author="李").correct("graze", "杂草多")
        await user.press_keys("f9")
        await user.select_row("乙")
        assert "已纠正" in user.screen
        assert re.search(r"人工纠正（李，[\d-]+）：杂草多", user.screen)
        assert "案例" not in user.screen
        await user.press_keys("escape")
        assert re.search("李 +乙", user.screen)


async def test_leading_outcomes_have_no_percentage_without_cases(make_domain, start):
    rules = """
    rule small when area < 2 and cover > 0.5 then recommend mow
    rule large when area >= 2 and cover > 0.2 then recommend graze
    """
    make_domain(VOCABULARY, rules, name="plots")
    async with start("plots") as user:
        await user.enter_text("1")
        assert "Leading outcomes" in user.screen
        assert re.search("- +(mow|graze)", user.screen)
        assert "%" not in user.screen
