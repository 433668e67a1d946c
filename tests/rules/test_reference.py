"""The examples in the manual load, and give what it says."""

import re
import sys
from importlib.metadata import EntryPoint
from pathlib import Path
from types import ModuleType

import pytest

from casuist.plugins import list_plugins
from casuist.rules.dsl.lexer import CHINESE
from casuist.rules.functions.builtin import BUILT_IN
from tests.rules.workbench import derive_value, evaluate_formula, get_problems, load_texts

DOCS = Path(__file__).parents[2] / "docs"
RULES = (DOCS / "rules.md").read_text("utf-8")
TABLES = (DOCS / "decision-tables.md").read_text("utf-8")


def find_code_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)


def find_table_rows(page, heading):
    section = page.split(f"\n## {heading}\n")[1].split("\n#")[0]
    return [line.split("|")[1:-1] for line in section.splitlines() if line.startswith("|")][2:]


def extract_code(cell):
    return re.findall("`(.*?)`", cell)


def test_the_examples_load_together():
    tables = "\n".join(
        "- " + block.replace("\n", "\n  ") for block in find_code_blocks(TABLES, "yaml")
    )
    rules = load_texts("\n".join(find_code_blocks(RULES, "rules")), tables)
    assert derive_value(rules, "closure_class", closure=0.4) == "medium"
    assert derive_value(rules, "need", crop="wheat", moisture=17) == "at once"
    assert derive_value(rules, "need", moisture=13) is None
    assert derive_value(rules, "points", moisture=15, temperature=20, pests="borer") == 6
    assert derive_value(rules, "safe_days", temperature=20, moisture=15) == 125
    assert derive_value(rules, "risk", moisture=14) == "medium"
    assert derive_value(rules, "most_removed") == 20


@pytest.mark.parametrize(
    "text", [c for row in find_table_rows(RULES, "Conditions") for c in extract_code(row[1])]
)
def test_conditions(text):
    assert evaluate_formula(text) is {"height is known": False, "height is unknown": True}.get(text)


@pytest.mark.parametrize(
    ("example", "value"), [row[1:] for row in find_table_rows(RULES, "Functions")]
)
def test_functions(example, value):
    assert evaluate_formula(extract_code(example)[0]) == float(value)


@pytest.mark.parametrize(
    ("column", "cell"),
    [
        (extract_code(row[0])[0], cell)
        for row in find_table_rows(TABLES, "Input cells")
        for cell in extract_code(row[1])
    ],
)
def test_cells(column, cell):
    rules = load_texts(tables=f'table: t\ninputs: {column}\noutputs: x\nrows: [["{cell}", 1]]')
    assert (derive_value(rules, "x") == 1) == (cell in ("-", "any", "任意", "unknown"))


def test_every_keyword_and_function_is_listed():
    assert [
        word for word, chinese in CHINESE.items() if f"`{word}` | {chinese} |" not in RULES
    ] == []
    assert [name for name in BUILT_IN if f"`{name}" not in RULES] == []


def test_the_plug_in_function(monkeypatch):
    package = ModuleType("my_package")
    exec(find_code_blocks(RULES, "python")[0], vars(package))
    monkeypatch.setitem(sys.modules, "my_package", package)
    for name in ("basal_area", "compute"):
        entry = EntryPoint(name, f"my_package:{name}", "casuist.functions")
        monkeypatch.setitem(list_plugins("functions"), name, entry)
    assert evaluate_formula("round(basal_area(diameter), 4)", diameter=20) == 0.0314
    assert evaluate_formula("basal_area(diameter) > 300 cm2", diameter=20) is True
    assert evaluate_formula("basal_area(diameter)") is None
    assert "does not convert to m" in get_problems("let a = basal_area(area)")[0].message
    assert "does not declare a function" in get_problems("let a = compute(area)")[0].message
