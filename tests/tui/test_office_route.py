"""An office's whole job with keys alone, at 80x24: from its own files to an exported plan."""

import os
import re
import shutil
from pathlib import Path

import openpyxl
import polars as pl
import pytest

import casuist
from samples.forest_office import DESIGNS_FILE, INVENTORY_FILE, write_office_files
from tests.chinese_text import assert_chinese, extract_html_text, find_untranslated

IS_SELECTED = pl.col("selected").cast(pl.String).is_in(["是", "true", "yes"])
QUEUE_ROW = re.compile(r"(\d+) +入选 +(\S+) +(\S+) +(\S+)")


@pytest.fixture
def forest(checkout, bundle):
    for part in ("knowledge", "rules", "cases"):
        shutil.copytree(checkout / part / "forest-tending", bundle / part / "forest-tending")


def record_screens(user):
    """Return a list that receives the screen after every key."""
    screens, wait_for_idle = [], user.wait_for_idle

    async def wait_and_record():
        await wait_for_idle()
        screens.append(user.screen)

    user.wait_for_idle = wait_and_record
    return screens


def remove_paths(screen):
    """Remove the names of existing files and directories, which no language changes."""
    paths = "\n".join(f"{path.as_posix()}/" for path in Path.cwd().glob("*"))
    return re.sub(
        r"(?:[A-Z]:)?[\w-]*[/.][\w./-]*",
        lambda match: "" if match[0] in f"{paths} logbook.sqlite" else match[0],
        screen.replace(os.sep, "/"),
        flags=re.ASCII,
    )


async def open_table(user, task_key, path):
    await user.press_keys(task_key)
    await user.enter_text(str(path))


async def match_column(user, header, title):
    await user.select_row(header)
    await user.enter_text("", title)


async def enter_codes(user, meanings):
    await user.press_keys("f5")
    for code, meaning in meanings.items():
        await user.select_row(f"{code} ")
        await user.enter_text("", meaning)
    await user.press_keys("escape")


async def set_option(user, row_text, *texts):
    await user.select_row(row_text)
    await user.enter_text("", *texts)


async def export_file(user, kind):
    await user.press_keys("f6")
    await user.enter_text(kind, "")


def read_cells(path):
    """Return the non-empty cells of each row of every visible sheet."""
    sheets = [sheet for sheet in openpyxl.load_workbook(path) if sheet.sheet_state == "visible"]
    return [[cell for cell in row if cell is not None] for s in sheets for row in s.values]


def assert_within_budget(advice, header, limit):
    """Check that the selection is the longest prefix of the ranking within `limit`; return it."""
    ranked = advice.drop_nulls("rank").sort("rank")
    selected = ranked.filter(IS_SELECTED)
    assert 0 < selected.height < ranked.height
    assert selected.equals(ranked.filter(pl.col(header).cum_sum() <= limit))
    return selected


async def test_ten_confirmed_stands_keep_their_ranks_in_the_workbook(forest, start):
    casuist.set_language("zh")
    write_office_files(Path(), stand_count=80, design_count=50)
    original = Path(INVENTORY_FILE).read_bytes()
    async with start() as user:
        screens = record_screens(user)
        await open_table(user, "2", DESIGNS_FILE)
        await user.press_keys("f3")
        await user.select_row("经营面积")
        await user.press_keys("f4")
        await user.enter_text("亩")
        await match_column(user, "成林方式", "起源")
        await enter_codes(user, {"甲": "天然", "乙": "人工"})
        await user.press_keys("f9", "enter", "f9")
        assert "新增案例 50 个" in user.screen
        await user.press_keys("escape")

        await open_table(user, "1", INVENTORY_FILE)
        await user.press_keys("f3", "f9", "enter")
        await set_option(user, "面积", "1700亩")
        await set_option(user, "费用", "60万元")
        await set_option(user, "按哪一列", "所在乡镇")
        await set_option(user, "填补", "设计年度", "2027")
        await set_option(user, "各类作业", "300元/亩")
        await user.press_keys("f9")
        expected = [
            (rank, name, advice) for rank, name, _s, advice in QUEUE_ROW.findall(user.screen)
        ]
        assert len(expected) >= 10
        for _rank, name, _advice in expected[:10]:
            await user.press_keys("enter")
            assert name in user.screen
            if "直接看建议" in user.screen:
                await user.press_keys("f6")
            await user.press_keys("f2", "enter", "escape")
        await user.press_keys("f5", "escape")
        await export_file(user, "计划工作簿")
        await user.press_keys("home")
        rows = QUEUE_ROW.findall(user.screen)
        await user.select_row(expected[9][1] + " ")
        rows = list(dict.fromkeys(rows + QUEUE_ROW.findall(user.screen)))[:10]
        assert rows == [(rank, name, "已确认", advice) for rank, name, advice in expected[:10]]
        await export_file(user, "计划报告")
        await export_file(user, "建议明细表")

    advice_table = pl.read_csv("示例小班-建议.csv")
    assert_within_budget(advice_table, "经营面积", 1700)
    cells = read_cells("示例小班-计划.xlsx")
    for rank, name, advice in expected[:10]:
        (row,) = (row for row in cells if row[:1] == [int(rank)] and advice in row)
        assert name in "-".join(map(str, row))
    assert Path(INVENTORY_FILE).read_bytes() == original
    allowed = ["English", "tester", "xlsx", "csv", "html", "Excel", "CSV", "Del"]
    # A dialog leaves one letter of the key names behind it uncovered.
    texts = (re.sub(r"(?m)^ ?\w(?=[┌│└])|(?<=[┐│┘])\w$", "", remove_paths(s)) for s in screens)
    assert {fault for text in texts for fault in find_untranslated(text, allowed)} == set()
    workbook_text = "\n".join(str(cell) for row in cells for cell in row)
    assert_chinese(re.sub("_{4,}", "", workbook_text), allowed)  # The lines for signatures.
    assert_chinese(extract_html_text(Path("示例小班-计划.html").read_text("utf-8")), allowed)


async def test_the_chinese_plots_go_to_a_plan(forest, start, data):
    plots = Path(shutil.copy(data / "forest" / "china-nfi-plots.csv", "plots.csv"))
    async with start() as user:
        await open_table(user, "1", plots)
        await user.press_keys("f3")
        await match_column(user, "survey_year", "Year of the design")
        await match_column(user, "sample_plot_number", "Sub-compartment")
        await user.select_row("land_type")
        await enter_codes(user, {"251": "not forest land"})
        await match_column(user, "crown_density", "Canopy closure")
        await user.press_keys("f4")
        await user.enter_text("%")
        await user.press_keys("f9", "enter")
        await set_option(user, "Number of rows", "10")
        await user.press_keys("f9")
        await export_file(user, "workbook")
        await export_file(user, "Your table")
    advice = pl.read_csv("plots-advice.csv")
    selected = advice.filter(IS_SELECTED)
    assert (advice.height, selected.height) == (262, 10)
    assert "invalid" not in advice["status"]
    assert selected.filter((pl.col("land_type") != 111) | (pl.col("age_group") > 2)).is_empty()
    assert len(read_cells("plots-plan.xlsx")) > 10


async def test_the_finnish_stands_go_to_a_plan(forest, start, data):
    stands = Path(shutil.copy(data / "forest" / "finland-stands.csv", "stands.csv"))
    age_groups = dict.fromkeys(["T1", "T2", "02"], "young")
    age_groups |= {"A0": "does not apply", "03": "middle-aged", "04": "mature"}
    async with start() as user:
        await open_table(user, "1", stands)
        await match_column(user, "MainGroup", "Land class")
        await enter_codes(user, {"1": "tree forest"})
        await match_column(user, "DevelopmentClass", "Age group")
        await enter_codes(user, age_groups)
        await match_column(user, "StemCount", "Stem density")
        await user.press_keys("f9", "enter")
        await set_option(user, "Area", "100 ha")
        await user.press_keys("f9")
        await export_file(user, "workbook")
        await export_file(user, "Your table")
    advice = pl.read_csv("stands-advice.csv", schema_overrides={"DevelopmentClass": pl.String})
    selected = assert_within_budget(advice, "Area", 100)
    assert advice.height == 225
    assert "invalid" not in advice["status"]
    assert set(selected["decision"]) == {"thinning"}
    assert set(selected["DevelopmentClass"]) <= {"T1", "T2", "02", "03"}
    assert len(read_cells("stands-plan.xlsx")) > selected.height
