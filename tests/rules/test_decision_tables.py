"""Decision tables: cells, hit policies, outputs and sheets."""

import itertools
import json
import random
from typing import get_args

import numpy as np
import pytest
import xlsxwriter

from casuist.diagnostics import CasuistError
from casuist.rules import model
from casuist.rules.interpreter.trace import JustificationTrace
from casuist.rules.loading import load_rules
from casuist.rules.model import Constant, Name
from tests.rules.workbench import (
    VOCABULARY,
    derive_value,
    get_marked_text,
    get_problems,
    load_texts,
    make_context,
)


def format_table(inputs, outputs, *rows, **keys):
    entries = {"table": "t", "inputs": inputs, "outputs": outputs, **keys}
    lines = [f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in entries.items()]
    return "\n".join([*lines, "rows:", *(f"  - {json.dumps(r, ensure_ascii=False)}" for r in rows)])


def load_cell(column, cell):
    return format_table([column], [{"name": "hit", "default": "no"}], [cell, "yes"])


@pytest.mark.parametrize(
    ("column", "cell", "inside", "outside"),
    [
        ("moisture", "≥ 15", 15, 14.9),
        ("moisture", ">= 15%", 15, 0.15),
        ("closure", ">= 15%", 0.15, 0.14),
        ("moisture", "＜１５", 14, 15),
        ("moisture", "[15..20)", 15, 20),
        ("moisture", "(15..20]", 20, 15),
        ("moisture", "]15..20[", 16, 20),
        ("moisture", "（15，20]", 20, 15),
        ("moisture", "[14.5%..20%]", 14.5, 14),
        ("moisture", "between 15 and 20", 20, 21),
        ("moisture", ">= 15 and < 20", 15, 20),
        ("moisture", "< 5, [10..12], 20", 11, 13),
        ("moisture", "not([10..12], 20)", 13, 20),
        ("moisture", "not (10..12)", 12, 11),
        ("moisture", "!= 3", 4, 3),
        ("moisture", "unknown", None, 3),
        ("count", "-5", -5, 5),
        ("diameter", "> 0.2 m", 21, 20),
        ("height * 2", "<= min(4, 5)", None, None),
        ("aspect", "[315..45)", 0, 45),
        ("surveyed", "[2026-03-01..2026-04-01)", "2026-03-31", "2026-04-01"),
        ("crop", "Wheat", "wheat", "rice"),
        ("crop", "小麦、rice", "rice", "maize"),
        ("crop", 'not("wheat", "rice")', "maize", "rice"),
        ("crop", "not wheat", "maize", "wheat"),
        ("rain", "10-19, above normal", "above-normal", "normal"),
        ("age", ">= middle aged", "mature", "young"),
        ("age", "[young..mature)", "middle_aged", "mature"),
        ("species", "conifer", "larch", "oak"),
        ("pests", "moth, rust", "rust", "borer"),
        ("pests", "moth and rust", "rust, moth", "rust"),
        ("protected", "false", "no", "yes"),
        ("remark", "see map", "see map", "other"),
    ],
)
def test_cells(column, cell, inside, outside):
    rules = load_texts(tables=load_cell(column, cell))
    name = column.split()[0]
    inside, outside = (2, 2.1) if " " in column else (inside, outside)
    assert derive_value(rules, "hit", **{name: inside}) is True
    assert derive_value(rules, "hit", **{name: outside}) is False


@pytest.mark.parametrize(
    ("column", "cell", "marked_text", "hint"),
    [
        ("moisture", "=> 15", "=>", "did you mean >=?"),
        ("moisture", "15-20", "15-20", "[15..20) or (15..20]"),
        ("moisture", "15%～20%", "15%～20%", "[15%..20%) or (15%..20%]"),
        ("moisture", ">= 14,5", "14,5", "write 14.5"),
        ("moisture", "≥15，<20", "≥15，<20", "≥15 and <20"),
        ("moisture", "< 20, > 15", "< 20, > 15", "< 20 and > 15"),
        ("moisture", "15以上", "15以上", ">= 15 or > 15"),
        ("moisture", "[15, 20]", "[15, 20]", "[1..5]"),
        ("moisture", "[20..15]", "[20..15]", "smaller end first"),
        ("closure", "> 70", "70", "0.7 or 70%"),
        ("height", "> 5 kg", "5 kg", "use m"),
        ("crop", "rice, weat", "weat", "did you mean wheat?"),
        ("crop", "not rice, wheat", "not rice, wheat", "not(a, b)"),
        ("moistrue", "> 1", "moistrue", "did you mean moisture?"),
    ],
)
def test_faulty_cells_are_refused_with_place_and_suggestion(column, cell, marked_text, hint):
    text = load_cell(column, cell)
    (problem,) = get_problems(tables=text)
    assert get_marked_text(text, problem) == marked_text
    assert hint in problem.hint


DOMAIN = """
attributes:
  heat: {type: number}
decisions:
  action: {values: [run, stop]}
"""
HEAD = "table: t\ninputs: [moisture]\noutputs: [score]\n"


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (HEAD + "rows:\n  - {moistrue: 1, score: 2}", 5, "did you mean moisture?"),
        (HEAD + "rows: |\n  moistrue | score\n  1 | 2", 5, "did you mean moisture?"),
        (HEAD + "rows: |\n  1 | 2\n  3 | 4", 5, "first line must name every column"),
        (HEAD + "rows: |\n  moisture | score\n  1 | 2\n    | 4", 7, "write - or any"),
        (HEAD + "rows:\n  - moisture: >5\n    score: 2", 5, "put it in quotes"),
        (HEAD + "rows:\n  - moisture: != 5\n    score: 2", 5, "put it in quotes"),
        (HEAD + "rows:\n  - [>= 5, 2]", 5, "in quotes"),
        (HEAD + "rows:\n\t- [5, 2]", 5, "not tabs"),
        (HEAD + "rows:\n  - [14,5, 2]", 5, "3 cells, not 2"),
        (HEAD + "rows:\n  - [1, '2,5']", 5, "decimals with a point"),
        (HEAD + "rows:\n  - [1, 15-20]", 5, "subtraction"),
        (HEAD + "rows:\n  - [1, 2]\n  - [2, about 1.5]", 6, "unknown name about 1.5"),
        (HEAD + "hit: frist\nrows: [[1, 2]]", 4, "did you mean first?"),
        (HEAD + "hit: priority\nrows: [[1, 2]]", 4, "`values`"),
        (HEAD + "hit: first\naggregate: sum\nrows: [[1, 2]]", 5, "hit: collect"),
        (HEAD + "row: [[1, 2]]", 4, "did you mean rows?"),
        (HEAD + "rows: scores.csv", 4, "under `file`"),
        (HEAD + "file: absent.csv", 4, "no file absent.csv"),
        (HEAD.replace("score", "treatment") + "rows: [[1, pruning]]", 3, "recommend treatment"),
    ],
)
def test_table_errors_are_located(text, line, words):
    (problem,) = get_problems(tables=text)
    assert problem.place.line == line
    assert words in f"{problem.message} {problem.hint}"


def evaluate_naively(policy, rows, default, facts):
    """Return the results of all assignments to the unknown rows, and whether any row is unknown."""

    def holds(limits):
        tests = [
            True if n is None else None if x is None else x >= n
            for n, x in zip(limits, facts, strict=True)
        ]
        return False if False in tests else None if None in tests else True

    def result(truths):
        hits = [value for (_limits, value), truth in zip(rows, truths, strict=True) if truth]
        if not hits:
            return ((default,) if "order" in policy or policy == "collect" else default,)
        return (
            {
                "unique": hits[0] if len(hits) == 1 else None,
                "any": hits[0] if len(set(hits)) == 1 else None,
                "first": hits[0],
                "priority": max(hits),
                "rule order": tuple(hits),
                "collect": tuple(hits),
                "output order": tuple(sorted(hits, reverse=True)),
                "sum": sum(hits),
                "min": min(hits),
                "max": max(hits),
                "count": len(hits),
            }[policy],
        )

    truths = [holds(limits) for limits, _value in rows]
    ways = itertools.product(*([True, False] if t is None else [t] for t in truths))
    return {result(way)[0] for way in ways}, None in truths


@pytest.mark.parametrize(
    "policy",
    [*get_args(model.HitPolicy)[:-1], *get_args(model.Aggregation)],
)
def test_hit_policies_agree_with_a_naive_reading(policy):
    rng = random.Random(policy)
    keys = {"aggregate" if policy in ("sum", "min", "max", "count") else "hit": policy}
    inputs = list(itertools.product([None, 0, 1, 2], repeat=2))
    for _table in range(25):
        rows = [
            ([rng.choice([None, 1, 2]) for _input in range(2)], rng.randint(1, 3))
            for _row in range(rng.randint(1, 7))
        ]
        cells = [[*("-" if n is None else f">= {n}" for n in ns), str(v)] for ns, v in rows]
        output = {"name": "out", "values": ["3", "2", "1"], "default": "9"}
        rules = load_texts(tables=format_table(["count", "value"], [output], *cells, **keys))
        context = make_context(rules, *({"count": a, "value": b} for a, b in inputs))
        for row, facts in enumerate(inputs):
            value = context.get_column("out").at(row)
            possible, has_unknown = evaluate_naively(policy, rows, 9, facts)
            if not has_unknown:
                assert {value} == possible
            elif policy in ("unique", "any"):
                # A row that holds stands, provisionally; the default never does.
                assert value != 9
            else:
                assert value is None or {value} == possible


def find_conflicts(context, follow):
    trace = JustificationTrace(1)
    follow(trace, np.ones(1, bool))
    return [{rule.name for rule in clash.rules} for clash in trace.conflicts.get_row_keys(0)]


@pytest.mark.parametrize(("hit", "second"), [("unique", "1"), ("unique", "2"), ("any", "2")])
def test_a_violation_is_a_conflict_that_names_both_rows(hit, second):
    text = format_table(["count"], ["out"], ["> 1", "1"], ["< 0", "5"], ["> 2", second], hit=hit)
    context = make_context(load_texts(tables=text), {"count": 3})
    assert context.get_column("out").at(0) is None
    named = find_conflicts(
        context, lambda trace, where: trace.trace_expression(context, Name("out"), where)
    )
    assert named and all(pair == {"t.1", "t.3"} for pair in named)


def test_rows_of_advice_that_breach_unique_stop_the_decision():
    rules = load_texts(
        tables=format_table(["count"], ["recommend"], ["> 1", "pruning"], ["> 2", "pruning"])
    )
    guard = next(rule for rule in rules.rules if rule.critical)
    truth = make_context(rules, {"count": 3}, {"count": 2}, {"count": 0}, {}).evaluate_condition(
        guard.condition
    )
    assert (truth.unknown.tolist(), truth.is_true.any()) == ([True, False, False, False], False)
    context = make_context(rules, {"count": 3})
    assert find_conflicts(
        context, lambda trace, where: trace.record_unfired_rule(context, guard, where)
    ) == [{"t.1", "t.2"}]


@pytest.mark.parametrize(
    ("outputs", "cell", "rules"),
    [("recommend", "stop", ""), ("hot", "yes", "rule r when hot then recommend stop")],
)
def test_a_breach_of_unique_leaves_the_problem_undecided(
    make_domain, tmp_path, outputs, cell, rules
):
    directory = tmp_path / "rules" / "test"
    directory.mkdir(parents=True)
    (directory / "t.yaml").write_text(
        format_table(["heat"], [outputs], ["> 1", cell], ["> 2", cell])
    )
    domain = make_domain(DOMAIN, rules)
    alone, both = domain.decide([{"heat": 2}, {"heat": 3}]).iter_rows(named=True)
    assert (alone["decision"], alone["status"]) == ("stop", "firm")
    assert (both["decision"], both["status"]) == (None, "undecided")
    assert "t.1" in both["note"]
    assert "t.2" in both["note"]


def test_every_action_can_be_an_output():
    rules = load_texts(
        tables="""
table: t
title: {en: By age, zh: 按龄组}
source: Manual
unverified: yes
hit: any
inputs: [age]
outputs: [recommend treatment, with intensity, forbid, require follow_up, adjust revisit <=, warn]
rows: |
  | 龄组   | treatment | intensity | forbid | follow_up | revisit | warn | source |
  |--------|-----------|-----------|--------|-----------|---------|------|--------|
  | young  | 疏伐 | 15% | felling, pruning | inspect, none | 1 week | Is {age} | 6.2 |
  | mature | -    |     | thinning         |               |        |          |     |
"""
    )
    first, second = rules.rules
    assert (first.name, first.source, first.unverified) == ("t.1", "Manual, 6.2", True)
    assert (first.place.line, second.place.line, str(first.title)) == (12, 13, "By age")
    assert first.actions[:4] == (
        model.Recommend("treatment", "thinning", (("intensity", Constant(15.0)),)),
        model.Forbid("treatment", ("felling", "pruning")),
        model.Require("follow_up", ("inspect", "none")),
        model.Adjust("revisit", "revisit", "<=", Constant(7.0)),
    )
    assert first.actions[4].names == ("age",)
    assert second.actions == (model.Forbid("treatment", ("thinning",)),)


def test_overriding_a_table_covers_its_rows_and_default():
    output = {"name": "out", "default": "0"}
    exception = "rule special overrides t when protected then let out = 7"
    rules = load_texts(exception, format_table(["count"], [output], ["1", "10"], ["2", "20"]))
    context = [
        derive_value(rules, "out", count=n, protected=p) for p in ("yes", "no") for n in (1, 2, 3)
    ]
    assert context == [7, 7, 7, 10, 20, 0]


def test_the_rule_set_keeps_each_rows_own_condition():
    text = format_table(["count"], ["out"], ["> 1", "very low"], ["any", "high"], hit="FIRST")
    (kept,) = load_texts(tables=text).tables
    assert (kept.hit, kept.inputs, kept.outputs) == ("first", (Name("count"),), ("out",))
    assert [row.condition for row in kept.rows] == [
        model.Compare(">", Name("count"), Constant(1.0)),
        model.ALWAYS,
    ]
    assert kept.rows[0].actions == (model.Let("out", Constant("very low")),)


def test_a_long_first_table_stays_shallow():
    rows = [[f"<= {n}", str(n)] for n in range(1500)]
    rules = load_texts(tables=format_table(["count"], ["out"], *rows, hit="first"))
    assert derive_value(rules, "out", count=1233.5) == 1234


def test_interpolation_in_two_inputs_clamps_nothing():
    rows = [[str(t), str(m), str(t * 2 + m)] for t in (20, -10, 0) for m in (10, 30)]
    rules = load_texts(
        tables=format_table(["temperature", "moisture"], ["out"], *rows, hit="interpolate")
    )
    assert derive_value(rules, "out", temperature=-5, moisture=15) == 5
    assert derive_value(rules, "out", temperature=20, moisture=30) == 70
    assert derive_value(rules, "out", temperature=21, moisture=30) is None


SHEET = [["作物", "水分", "score", "备注"], ["小麦", "≥ 15", 1.5, "偏湿"], ["-", "< 15", 2, ""]]


def load_sheet(directory, name, rows):
    if name.endswith("csv"):
        text = "\r\n".join(",".join(map(str, row)) for row in rows)
        (directory / name).write_bytes(text.encode("gbk"))
    else:
        with xlsxwriter.Workbook(directory / name) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    (directory / "t.yaml").write_text(
        f"table: t\ninputs: [moisture, crop]\noutputs: score\nfile: {name}"
    )
    return load_rules(directory, VOCABULARY)


@pytest.mark.parametrize("name", ["rows.csv", "rows.xlsx"])
def test_rows_in_a_sheet(tmp_path, name):
    rules = load_sheet(tmp_path, name, SHEET)
    assert derive_value(rules, "score", crop="wheat", moisture=15) == 1.5
    assert derive_value(rules, "score", moisture=3) == 2
    assert (str(rules.rules[0].place), str(rules.rules[0].title)) == (
        f"{tmp_path / name}:2",
        "偏湿",
    )
    with pytest.raises(CasuistError, match=rf"{name}:4:2: 15-20 does not say which ends"):
        load_sheet(tmp_path, name, [*SHEET, ["rice", "15-20", 3, ""]])
    with pytest.raises(CasuistError, match=rf"{name}:1:3: .* scor \(did you mean score\?"):
        load_sheet(tmp_path, name, [["作物", "水分", "scor", "备注"], *SHEET[1:]])


def test_using_the_output_of_a_faulty_table_is_not_a_second_mistake():
    assert len(get_problems("let twice = score * 2", HEAD + "hit: frist\nrows: [[1, 2]]")) == 1


def test_a_unique_table_that_only_warns_reports_a_breach(make_domain, tmp_path):
    directory = tmp_path / "rules" / "test"
    directory.mkdir(parents=True)
    text = format_table(["heat"], ["warn"], ["> 1", "warm"], ["> 2", "hot"], hit="unique")
    (directory / "t.yaml").write_text(text)
    alone, both = make_domain(DOMAIN, "").decide([{"heat": 2}, {"heat": 3}])["note"]
    assert "more than one row" not in alone
    assert all(part in both for part in ("warm", "hot", "more than one row of t"))
