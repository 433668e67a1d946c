"""Formulas with parameters."""

import pytest

from tests.rules.workbench import derive_value, get_marked_text, get_problems, load_texts


@pytest.mark.parametrize(
    ("rules", "facts", "expected"),
    [
        (
            "let PMT(p, r, n) = (p*r/12) / (1 - (1+r/12)^-n)\n"
            "let x = round(pmt(count, value, 360), 2)",
            {"count": 600000, "value": 0.0375},
            2778.69,
        ),
        ("let f(a, b) = a-b * 2\nlet x = f(1 + 9, 2 + 1) * 2", {}, 8),
        ("let f(a, b) = count > a - b\nlet x = f(1, 5)", {"count": 0}, True),
        ("let f(d in m) = d / 1 m\nlet x = f(diameter) + f(50 cm) + f(2)", {"diameter": 25}, 2.75),
        ("let f(a in m, b in m) in cm2 = a * b\nlet x = f(height, 1 cm)", {"height": 2}, 200),
        ("let f(t in °F) = t / 1 °F\nlet x = f(temperature)", {"temperature": 100}, 212),
        ("let f(t in °F) = t / 1 °F\nlet x = f(temperature - temperature)", {"temperature": 9}, 0),
        ("let f(height) = height * count\nlet x = f(3)", {"height": 9, "count": 2}, 6),
        ("let f(c) = crop = c\nlet x = f(小麦)", {"crop": "wheat"}, True),
        ("let f(c) = c in (wheat, rice)\nlet x = not f(crop)", {"crop": "rice"}, False),
        ('let f(rice) = rice = "rice"\nlet x = f(crop)', {"crop": "wheat"}, False),
        ('let f("net size") = "net size" + 1\nlet x = f(count)', {"count": 1}, 2),
        ("let f(n) = if n > 1 then high else low\nlet x = f(count)", {"count": 2}, "high"),
        ("let g(a) = f(f(a))\nlet f(a) = a * y\nlet y = 3\nlet x = g(count)", {"count": 2}, 18),
        ("令 加倍（甲 单位 厘米）＝ 甲 × 2\n令 x ＝ 加倍（树高）", {"height": 1}, 200),
        ('let twice(a) "加倍" = a * 2\nlet x = 加倍(4)', {}, 8),
        ("let f(a) = a + 1\nlet x = f(count)", {}, None),
    ],
)
def test_a_call_has_the_value_of_the_body(rules, facts, expected):
    assert derive_value(load_texts(rules), "x", **facts) == expected


def test_a_table_cell_can_call_a_formula():
    table = 'table: t\ninputs: count\noutputs: x\nrows: [["> twice(2)", "twice(count)"]]'
    assert derive_value(load_texts("let twice(a) = a * 2", table), "x", count=5) == 10


DOUBLING = "let f0(a) = a + a\n" + "".join(f"let f{n + 1}(a) = f{n}(f{n}(a))\n" for n in range(40))


@pytest.mark.parametrize(
    ("rules", "marked", "message"),
    [
        ("let f(a) = g(a)\nlet g(a) = f(a)\nlet x = f(1) \nlet y = g(1)", "f", "f → g → f"),
        ("let f(a) = f(a)", "f", "calls itself"),
        ("let f(a in m) = a\nlet x = f(area)", "area", "does not convert to m"),
        ("let f(a in m) = a\nlet x = f(crop)", "crop", "a number is needed"),
        ("let f(a) = a * 2\nlet x = f(crop)", "a", "called as f(crop)"),
        ("let f(a) = a * hieght\nlet x = f(1)\nlet y = f(2)", "hieght", "did you mean height"),
        ("let f(a in m) in kg = a * 2", "a * 2", "does not convert to kg"),
        ("let f(a) = a\nlet x = f(1, 2)", "f(1, 2)", "takes 1 value(s), not 2"),
        ("let f(a, A) = a\nlet x = f(1, 2)", "A", "given twice"),
        ("let max(a) = a", "max", "built-in function"),
        ("let f(a) = a\nlet F(a) = a", "F", "already used"),
        ("let f(a) = (a\nlet x = f(1)", "(", "not closed"),
        (DOUBLING + "let x = f40(count)", "f40(count)", "too large"),
    ],
    ids=lambda value: value[:40],
)
def test_one_mistake_gives_one_located_error(rules, marked, message):
    [problem] = get_problems(rules)
    assert get_marked_text(rules, problem) == marked
    assert message in f"{problem.message} {problem.hint}"


def test_an_uncalled_formula_without_units_is_noted():
    [notice] = load_texts("let f(a) = a + 1").notices
    assert "never called" in notice.message
