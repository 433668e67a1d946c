"""An undecided point score needs only the items that can change the comparison."""

import operator
import random
from itertools import product

import polars as pl
import pytest

NAMES = "abcde"
VOCABULARY = (
    "attributes:\n"
    + "".join(f"  {name}: {{type: yes/no}}\n" for name in NAMES)
    + "  heat: {type: number}\ndecisions:\n  action: {values: [run, stop]}\n"
)
RULES = "\nrule high when {test} then recommend stop\nrule low default then recommend run"
OPERATORS = {">=": operator.ge, ">": operator.gt, "<": operator.lt, "<=": operator.le}


def find_pivotal_names(points, answers, is_met):
    """Return the unknown items whose value alone changes the result for some other answers."""
    choices = [(0, 1) if answer is None else (answer,) for answer in answers]
    results = {
        values: is_met(sum(map(operator.mul, points, values))) for values in product(*choices)
    }
    return {
        NAMES[index]
        for values, result in results.items()
        for index, value in enumerate(values)
        if results.get((*values[:index], 1 - value, *values[index + 1 :]), result) != result
    }


@pytest.mark.parametrize("seed", range(12))
def test_needs_are_exactly_the_pivotal_items(make_domain, seed):
    generator = random.Random(seed)
    points = [generator.choice([-2, 0.5, 1, 1, 2, 3, 4, 7]) for _name in NAMES]
    sign, limit = generator.choice([*OPERATORS]), generator.randint(1, 6)
    items = ", ".join(f"{name}: {value}" for name, value in zip(NAMES, points, strict=True))
    rules = f"let score = points({items})" + RULES.format(test=f"score {sign} {limit}")
    rows = list(product((0, 1, None), repeat=len(NAMES)))
    cells = [[{0: "no", 1: "yes"}.get(answer) for answer in row] for row in rows]
    frame = pl.DataFrame(cells, schema=dict.fromkeys(NAMES, pl.String), orient="row")
    advice = make_domain(VOCABULARY, rules).decide(frame.with_columns(heat=1))
    for row, needs in zip(rows, advice["needs"], strict=True):
        expected = find_pivotal_names(points, row, lambda total: OPERATORS[sign](total, limit))
        assert set(filter(None, (needs or "").split(", "))) == expected, row


@pytest.mark.parametrize(
    ("test", "expected"),
    [
        ("points(a: 3, b: 1) >= 3", {"a"}),
        ("3 <= points(a: 3) + points(b: 1)", {"a"}),
        ("points(a: 3, b: 1) = 3", {"a", "b"}),
        ("points(b: 1, if heat > 9 then 6 else if heat > 5 then 3 else 0) >= 3", {"heat"}),
        ("points(a: 3, b: 1, heat) >= 3", {"a", "b", "heat"}),
        ("points(a: 3, b: 1) >= heat", {"a", "b", "heat"}),
        ("points(a: 3, b: 1) >= 3 and b", {"a", "b"}),
    ],
)
def test_needs_of_other_forms(make_domain, test, expected):
    assert set(make_domain(VOCABULARY, RULES.format(test=test)).ask({}).needs) == expected


def test_a_table_that_sums_its_rows(make_domain, tmp_path):
    (directory := tmp_path / "rules" / "test").mkdir(parents=True)
    (directory / "scores.yaml").write_text(
        "table: scores\naggregate: sum\ninputs: [a, b]\noutputs: [{name: score, default: 0}]\n"
        "rows:\n  - [yes, any, 3]\n  - [any, yes, 1]\n"
    )
    assert make_domain(VOCABULARY, RULES.format(test="score >= 3")).ask({}).needs == ("a",)


def test_a_consultation_skips_an_item_that_is_too_small(make_domain):
    rules = RULES.format(test="points(a: 3, b: 3, c: 1) >= 3")
    consultation = make_domain(VOCABULARY, rules).consult()
    while question := consultation.next_question():
        consultation.answer(question.name, None)
    assert set(consultation.answers) == {"a", "b"}
