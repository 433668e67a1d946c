"""`first`, `last` and `slope` over child rows."""

from fractions import Fraction
from itertools import product
from random import Random
from statistics import mean

import pytest

from casuist.diagnostics import CasuistError

VOCABULARY = """
attributes:
  limit: {type: number}
tables:
  readings:
    attributes:
      day: {type: number, unit: d}
      date: {type: date}
      temperature: {type: number, unit: °C}
      moisture: {type: number, unit: "%"}
      valid: {type: yes/no}
      state: {type: ordinal, values: [good, fair, bad]}
decisions:
  action: {values: [run, stop]}
"""
ROWS = "for r in readings where r.valid"
FORMULAS = f"""
let earliest = first(r.temperature by r.day {ROWS})
let latest = last(r.temperature by r.day {ROWS})
let rise = slope(r.temperature by r.day {ROWS})
let hot = max(r.temperature {ROWS}) > 20.15
let cold = min(r.temperature {ROWS}) < 20.15
let several = count(r in readings where r.valid) >= 2
"""
CELLS = {"day": [1, 2, 4], "temperature": [20.1, 20.2, 20.4], "valid": [True, True, False]}


def evaluate_complete(rows):
    points = [(r["day"], Fraction(str(r["temperature"]))) for r in rows if r["valid"]]
    days, values = [day for day, _ in points], [value for _, value in points]

    def select_value(pick):
        tied = {value for day, value in points if day == pick(days)}
        return float(*tied) if len(tied) == 1 else None

    rise = None
    if len(set(days)) > 1:
        centre = Fraction(sum(days), len(days))
        covariation = sum((day - centre) * (value - mean(values)) for day, value in points)
        rise = round(float(covariation / sum((day - centre) ** 2 for day in days)), 11)
    return {
        "earliest": select_value(min),
        "latest": select_value(max),
        "rise": rise,
        "hot": max(values) > 20.15 if values else None,
        "cold": min(values) < 20.15 if values else None,
        "several": len(points) >= 2,
    }


def list_completions(rows):
    """Fill the blanks in every way, including days before and after all the known ones."""
    choices = {"day": [0, 1, 2, 4, 5], "temperature": [19, 21], "valid": [True, False]}
    row_options = [
        [
            dict(zip(CELLS, cells, strict=True))
            for cells in product(*(choices[n] if row[n] is None else [row[n]] for n in CELLS))
        ]
        for row in rows
    ]
    return product(*row_options)


def evaluate_queries(domain, tables, names):
    [batch] = domain.batches([{"limit": 1, "readings": rows} for rows in tables])
    columns = {name: batch.cycle_result.context.get_column(name) for name in names}
    return [{name: c.at(row) for name, c in columns.items()} for row in range(len(tables))]


def test_results_agree_with_all_completions_in_any_row_order(make_domain):
    random = Random(1)
    tables = [
        [
            {"state": "good"}
            | {n: None if random.random() < 0.1 else random.choice(v) for n, v in CELLS.items()}
            for _ in range(random.randrange(5))
        ]
        for _ in range(200)
    ]
    domain, names = make_domain(VOCABULARY, FORMULAS), evaluate_complete([])
    results = evaluate_queries(domain, tables, names)
    assert results == evaluate_queries(domain, [random.sample(t, len(t)) for t in tables], names)
    for rows, result in zip(tables, results, strict=True):
        worlds = [evaluate_complete(world) for world in list_completions(rows)]
        for name, value in result.items():
            actual = (
                round(value, 11)
                if isinstance(value, float)
                else {"yes": True, "no": False}.get(value)
            )
            expected = {world[name] for world in worlds}
            if actual is not None or len(worlds) == 1:
                assert expected == {actual}, (name, rows)
            elif name in ("earliest", "latest", "several"):
                assert len(expected) > 1 or expected == {None}, (name, rows)


READINGS = [
    {"date": "2026-03-08", "day": 8, "temperature": 20.8, "moisture": 14, "state": "bad"},
    {"date": "2026-03-01", "day": 1, "temperature": 20.1, "moisture": 12.6, "state": "good"},
]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("x = slope(r.temperature by r.date for r in readings)", 0.1),
        ("x in °C/week = slope(r.temperature by r.day for r in readings)", 0.7),
        ("x in °F/d = slope(r.temperature by r.day for r in readings)", 0.18),
        ("x = slope(r.temperature by r.date for r in readings) >= 0.7 °C/week", "yes"),
        ("x = slope(r.moisture by r.date for r in readings) >= 0.2 %/d", "yes"),
        ("x in °F = slope(r.temperature by r.day for r in readings) * 10 d", 1.8),
        ("x = last(r.state by r.date for r in readings) > fair", "yes"),
        ("x = first(r.day * 2 by r.state for r in readings)", 2),
        ("x = 最晚（r.moisture 按 r.date 对每个 r 属于 readings）", 14),
        ("x = count(r in readings) = 2", "yes"),
    ],
)
def test_units_dates_and_ordinals(make_domain, formula, expected):
    [result] = evaluate_queries(make_domain(VOCABULARY, f"let {formula}"), [READINGS], ["x"])
    assert result["x"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("first(r.day for r in readings)", "needs `by`"),
        ("sum(r.day by r.day for r in readings)", "only first, last and slope"),
        ("slope(r.state by r.day for r in readings)", "a number is needed"),
        ("last(r.day by r.valid for r in readings)", "a number is needed"),
        ("last(r.day by limit for r in readings)", "the same for every row"),
        ("slope(r.temperature by r.day for r in readings) > 1 m", "does not convert"),
        ("f(r.day) for r in readings\nlet f(d) = exists(r in readings where r.day > d)", "own"),
    ],
)
def test_errors(make_domain, formula, message):
    name = "r.x" if "\n" in formula else "x"
    with pytest.raises(CasuistError) as caught:
        make_domain(VOCABULARY, f"let {name} = {formula}")
    [problem] = caught.value.problems
    assert message in problem.message
