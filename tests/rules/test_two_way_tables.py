"""Two-way tables, laid out as standards print them."""

import csv
from itertools import pairwise
from random import Random

import pytest
import xlsxwriter

import casuist
from casuist.authoring.checking.check import check
from casuist.diagnostics import CasuistError

DOMAIN = """
attributes:
  height: {type: number, unit: m, label: {zh: 树高}}
  age: {type: number, label: {zh: 林龄}}
  species: {type: category, values: {pine: {zh: 松}, oak: {zh: 栎}, birch: {zh: 桦}}}
decisions:
  work: {type: set, values: [thin, prune]}
"""
HEAD = "table: t\ndown: height\nacross: age\noutputs: [score]\n"


@pytest.fixture
def load_table(make_domain, tmp_path):
    make_domain(DOMAIN)

    def load_text(head, rows=""):
        block = "rows: |\n" + "".join(f"  {line}\n" for line in rows.split("\n")) if rows else ""
        (tmp_path / "rules/test/t.yaml").write_text(head + block, encoding="utf-8")
        return casuist.load("test", tmp_path)

    return load_text


def get_scores(domain, ages, **facts):
    return [domain.ask({"age": age, "height": 1, **facts}).values["score"] for age in ages]


@pytest.mark.parametrize(
    ("header", "key", "expected"),
    [
        ("<15 | 15～20 | >20", "", [1, 2, 2, 3]),
        ("≤15 | 15-20 | ≥20", "", [1, 1, 3, 3]),
        ("＜15 | 15～＜20 | 20及以上", "", [1, 2, 3, 3]),
        ("up to 15 | >15~20 | Over 20", "", [1, 1, 2, 3]),
        ("不足15 | 15≤x<20 | 20+", "", [1, 2, 3, 3]),
        ("-5 to 14 | 15–20 | 21—30", "", [1, 2, 2, 3]),
        ("15以下 | 15至20 | 20以上", "分界: 上档\n", [1, 2, 3, 3]),
        ("0～15 | 15～20 | 20～25", "boundary: lower\n", [1, 1, 2, 3]),
        ("<15 | [15, 20) | 20..25", "", [1, 2, 3, 3]),
    ],
)
def test_neighbouring_bands_settle_their_shared_ends(load_table, header, key, expected):
    domain = load_table(HEAD + key, f"height | {header}\n- | 1 | 2 | 3")
    assert get_scores(domain, [14, 15, 20, 21]) == expected


def generate_bands(random):
    """Return header cells for some cut points, and a function from a number to its band's index."""
    cuts, is_upper = (
        sorted(random.sample(range(-9, 30), random.randint(1, 4))),
        random.random() < 0.5,
    )
    inner = [f"{a}{random.choice(['～', '-', ' to '])}{b}" for a, b in pairwise(cuts)]
    first, last = ("<", "≥") if is_upper else ("≤", ">")
    cells = [f"{first}{cuts[0]}", *inner, f"{last}{cuts[-1]}"]
    return cells, lambda number: sum(number >= c if is_upper else number > c for c in cuts)


def write_rows(path, rows, merged_ranges):
    if path.suffix == ".csv":
        with path.open("w", encoding="gb18030", newline="") as file:
            csv.writer(file, delimiter=";").writerows(rows)
        return
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for top, left, bottom, right in merged_ranges:
            sheet.merge_range(top + 1, left + 1, bottom + 1, right + 1, "")
        for index, row in enumerate(rows):
            sheet.write_row(index + 1, 1, row)


@pytest.mark.parametrize("seed", range(9))
def test_generated_tables_agree_with_a_lookup(load_table, tmp_path, seed):
    random, file_name = Random(seed), ["", "t.csv", "t.xlsx"][seed % 3]
    heights, find_row = generate_bands(random)
    ages = {"pine": generate_bands(random), "oak": generate_bands(random)}
    columns = [(name, i) for name, (cells, _find) in ages.items() for i in range(len(cells))]
    columns.append(("birch", 0))
    results = {(r, *c): random.randrange(1000) for r in range(len(heights)) for c in columns}
    rows = [
        ["表3 示例", *[""] * len(columns)],
        ["树高/m", *("" if index else name for name, index in columns)],
        ["", *ages["pine"][0], *ages["oak"][0], ""],
        *([cell, *(results[r, *c] for c in columns)] for r, cell in enumerate(heights)),
        ["注：示例", *[""] * len(columns)],
    ]
    split, width = len(ages["pine"][0]), len(columns)
    merged = [(0, 0, 0, width), (1, 0, 2, 0), (1, 1, 1, split), (1, split + 1, 1, width - 1)]
    head = "table: t\n纵向: 树高\n横向: [species, 林龄]\noutputs: [score]\n"
    if file_name:
        write_rows(tmp_path / "rules/test" / file_name, rows, [*merged, (1, width, 2, width)])
        domain = load_table(f"{head}file: {file_name}\n")
    else:
        domain = load_table(head, "\n".join(" | ".join(map(str, row)).strip() for row in rows))
    for _ in range(15):
        height, age = (random.choice([None, *range(-10, 31)]) for _ in range(2))
        species = random.choice([*ages, "birch"])
        expected = None
        if height is not None and (age is not None or species == "birch"):
            index = ages[species][1](age) if species in ages else 0
            expected = results[find_row(height), species, index]
        facts = {"height": height, "age": age, "species": species}
        assert domain.ask(facts).values["score"] == expected
    assert not domain.notices


def test_merged_results_a_caption_and_two_levels_down_the_side(load_table, tmp_path):
    rows = [
        ["树种", "树高 (m)", "林龄", "", "备注"],
        ["", "", "<15", "≥15", ""],
        ["松", "<5", "thin+prune", "", "Young pine"],
        ["", "≥5", "—", "prune", ""],
        ["栎、桦", "", "thin", "thin", ""],
    ]
    merged = [(0, 0, 1, 0), (0, 1, 1, 1), (0, 2, 0, 3), (2, 0, 3, 0), (2, 2, 2, 3), (4, 0, 4, 1)]
    write_rows(tmp_path / "rules/test/t.xlsx", rows, merged)
    head = "table: t\ndown: [species, height]\nacross: age\noutputs: recommend work\nfile: t.xlsx\n"
    domain = load_table(head)
    advice = domain.ask({"species": "pine", "height": 2, "age": 40})
    assert (advice.decision, advice.rules) == (["prune", "thin"], ("t.1.2",))
    assert advice.explanation.rules[0].title == "Young pine"
    assert domain.ask({"species": "pine", "height": 9, "age": 4}).decision == []
    assert domain.ask({"species": "oak", "age": 4}).decision == ["thin"]
    assert domain.ask({"species": "pine", "height": 9}).needs == ("age",)


def test_a_grid_of_points_is_interpolated(load_table):
    domain = load_table(f"{HEAD}hit: interpolate\n", "x | 10 | 20\n0 | 0 | 10\n2 | 20 | 30")
    assert get_scores(domain, [15, 25]) == [15, None]


def test_check_finds_gaps_and_overlaps_between_bands(load_table, tmp_path):
    load_table(HEAD, "x | <15 | 16～20 | ≥19\n- | 1 | 2 | 3")
    findings = {finding.kind: finding for finding in check("test", tmp_path).findings}
    assert findings["overlap"].rules[:2] == ("t.1.2", "t.1.3")
    assert 15 <= float(findings["gap"].example["age"]) < 16


@pytest.mark.parametrize(
    ("rows", "expected", "line", "column"),
    [
        ("x | <15 | 15～20 | 20～25 | >25\n- | 1 | 2 | 3 | 4", "boundary: upper", 6, 13),
        ("x | <15 | ≥15\n- |  | 2", "merged cell", 7, 6),
        ("x | <15 | ≥15\n- | 1", "merged cell", 7, 7),
        ("x | <15 | ≥15\n- | 1 | 2 | 3", "header cell is empty", 6, 13),
        ("x | <15 | yung\n- | 1 | 2", "yung", 6, 13),
        ("x | 20～15 | ≥25\n- | 1 | 2", "nothing lies", 6, 7),
        ("height (cm) | <15 | ≥15\n- | 1 | 2", "declared unit is m", 6, 3),
        ("x | height |\nx | <15 | ≥15\n- | 1 | 2", "swap", 6, 7),
        ("age \\ height | <15 | ≥15\n- | 1 | 2", "swap", 6, 3),
        ("x | <15 | ≥15", "has no grid", 1, 8),
    ],
)
def test_one_mistake_gives_one_located_error(load_table, rows, expected, line, column):
    with pytest.raises(CasuistError) as error:
        load_table(HEAD, rows)
    [problem] = error.value.problems
    assert expected in f"{problem.message} {problem.hint}"
    assert (problem.place.line, problem.place.column) == (line, column)
