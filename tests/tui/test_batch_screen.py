"""The batch screens: column matching, settings, the queue and the exports."""

import threading
from pathlib import Path

import openpyxl
import polars as pl
import xlsxwriter

from casuist import frontend
from casuist.tables.writing import write_table

TABLE = "pump,leak,heat,noise\nA,no,35,low\nB,,85,high\nC,no,hot,low\n"


async def run_table(user, path="in.csv"):
    await user.press_keys("1")
    await user.enter_text(path)
    await user.press_keys("f9")
    if "Go on like this?" in user.screen:
        await user.press_keys("enter")
    await user.press_keys("f9")


async def export_advice(user):
    await user.press_keys("f6")
    await user.enter_text("Your table", "")


async def test_the_export_equals_decide_and_has_the_answers_given_since(pumps, start, run):
    Path("in.csv").write_text(TABLE)
    run("decide", "pumps", "in.csv", "-o", "expected.csv")
    async with start() as user:
        await run_table(user)
        queue = user.screen.split("Rows that need a person")[1]
        assert ["undecided" in queue, "invalid" in queue, " A " in queue] == [True, True, False]
        await export_advice(user)
        assert Path("in-advice.csv").read_bytes() == Path("expected.csv").read_bytes()
        await user.press_keys("enter")
        await user.enter_text("yes")
        await user.press_keys("escape")
        assert "stop it" in user.screen
        await export_advice(user)
        assert "That file exists" in user.screen
        assert Path("in-advice.csv").read_bytes() == Path("expected.csv").read_bytes()
        await user.press_keys("enter", "enter")
        assert "hot is not a number" in user.screen
    assert pl.read_csv("in-advice.csv")["decision"][1] == "stop"


async def test_the_input_is_never_replaced(pumps, start):
    Path("in.csv").write_text(TABLE)
    async with start() as user:
        await run_table(user, f'"{Path("in.csv").resolve()}"')
        await user.press_keys("f6")
        await user.enter_text("Your table")
        await user.press_keys("ctrl+u")
        await user.enter_text("in", "")
        assert "That is the table being read" in user.screen
    assert Path("in.csv").read_text() == TABLE


async def test_a_foreign_table_needs_a_match_or_a_map_file(pumps, start):
    Path("in.csv").write_text("L,T1\nno,35\n")
    Path("map.yaml").write_text("columns: {T1: heat, L: leak}\n")
    async with start() as user:
        await user.press_keys("1")
        await user.enter_text("in.csv")
        await user.press_keys("f9")
        assert "no column is matched yet" in user.screen
        await user.press_keys("escape", "f8")
        await user.enter_text("map.yaml")
        await user.press_keys("f9")
        assert "these are assumed: T1 (degC)" in user.screen
        await user.press_keys("enter", "f9")
        await export_advice(user)
    assert pl.read_csv("in-advice.csv")["decision"].to_list() == ["run"]


async def test_a_sheet_is_chosen_where_several_fit(pumps, start):

    with xlsxwriter.Workbook("in.xlsx") as book:
        for name, heat in (("north", 35), ("south", 85)):
            pl.DataFrame({"leak": ["no"], "heat": [heat]}).write_excel(book, name)
    async with start() as user:
        await user.press_keys("1")
        await user.enter_text("in.xlsx")
        assert "several sheets hold such a table" in user.screen
        await user.press_keys("f6")
        await user.enter_text("south")
        await user.press_keys("f9", "f9", "f5")
        assert "grease it" in user.screen


async def test_an_encoding_is_chosen(pumps, start):
    Path("in.csv").write_bytes("heat,備註\n35,軸承\n".encode("big5"))
    async with start() as user:
        await user.press_keys("1")
        await user.enter_text("in.csv")
        await user.press_keys("f7")
        await user.enter_text("Big5")
        assert "軸承" in user.screen


async def test_settings_are_validated_applied_and_remembered(pumps, start):
    Path("in.csv").write_text("pump,heat,noise\nA,85,high\nB,90,high\n")
    async with start() as user:
        await user.press_keys("1")
        await user.enter_text("in.csv")
        await user.press_keys("f9")
        await user.select_row("rows")
        await user.enter_text("", "many")
        assert "many is not a number" in user.screen
        await user.enter_text("1")
        await user.select_row("a value for the blanks")
        await user.enter_text("", "Leak", "yes")
        await user.press_keys("f9")
        await export_advice(user)
    advice = pl.read_csv("in-advice.csv")
    assert (advice["decision"].to_list(), advice["selected"].n_unique()) == (["stop", "stop"], 2)
    async with start() as user:
        await run_table(user)
        assert user.screen.count("stop it") == 1
        assert "Rank" in user.screen


async def test_a_stopped_export_writes_nothing(pumps, start, monkeypatch):
    write_table(pl.DataFrame({"leak": ["no"], "heat": [35]}), Path("in.csv"))
    gate, run_batch = threading.Event(), frontend.BatchRun.run
    async with start() as user:
        await run_table(user)
        monkeypatch.setattr(frontend.BatchRun, "run", lambda *a: gate.wait(30) and run_batch(*a))
        await user.press_keys("f6")
        await user.enter_text("Your table")
        user.send_keys("enter")
        await user.wait_for_text("F8 Stop", settle=False)
        await user.pilot.press("f8")
        gate.set()
        await user.wait_for_text("stopped; nothing was written")
    assert not Path("in-advice.csv").exists()


async def test_a_filled_field_sheet_is_read_back_into_the_run(pumps, start):
    Path("in.csv").write_text("pump,leak,heat,noise\nB,,85,high\n")
    async with start() as user:
        await run_table(user)
        await user.press_keys("f6")
        await user.enter_text("fill in", "")
        book = openpyxl.load_workbook("in-field-sheet.xlsx")
        (header,) = (c for row in book.active.rows for c in row if c.value == "Your answer")
        header.offset(row=1).value = "yes"
        book.save("in-field-sheet.xlsx")
        await user.press_keys("f7")
        await user.enter_text("in-field-sheet.xlsx")
        await user.press_keys("escape")
        await export_advice(user)
    assert pl.read_csv("in-advice.csv")["decision"].to_list() == ["stop"]
