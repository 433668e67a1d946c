"""Mistakes that experts make: each is pointed at, and told in their words."""

import re

import pytest

from casuist.i18n import set_language
from tests.rules.workbench import get_marked_text, get_problems


def with_condition(condition):
    return f"rule r\n  when {condition}\n  then forbid felling"


def with_action(action):
    return f"rule r\n  when protected\n  then {action}"


# The text, the part of it that is pointed at, and words of the message or the hint.
ERROR_CASES = [
    ("rule r\n  when protected\n  recommend thinning", "recommend", "then is missing"),
    ("rule r\n  when count > 1 and forbid felling", "forbid", "then is missing"),
    ("规则 甲\n  当 郁闭度 > 0.5\n  建议 疏伐", "建议", "则 is missing"),
    ("rule r\n  if protected\n  then forbid felling", "if", "did you mean when?"),
    ("rule r\n  wehn protected\n  then forbid felling", "wehn", "did you mean when?"),
    ("rule r\n  when count > 1 thne forbid felling", "thne", "did you mean then?"),
    ("rule r\n  when protected\n  than forbid felling", "than", "did you mean then?"),
    ("rule r:\n  then forbid felling", ":", "leave it out"),
    ("rule thin dense stands\n  then forbid felling", "dense", "in quotes"),
    ("rule\n  when protected\n  then forbid felling", "rule", "has no name"),
    ("rul r\n  then forbid felling", "rul", "did you mean rule?"),
    ("when protected then forbid felling", "when", "rule its_name"),
    ("rule r\n  when protected", "r", "starts with `then`"),
    ("rule r\n  source GB/T 15781\n  then forbid felling", "GB", "needs quotes"),
    ('rule r\n  source "a" unverifed\n  then forbid felling', "unverifed", "unverified?"),
    ("rule r “Title\n  then forbid felling", "“", "not closed"),
    ("rule r\n  when protected\n  when count > 1\n  then forbid felling", "when", "given twice"),
    ("rule r\nwhen protected\nthen let a = 1\nlet b = 2", "let", "indent it"),
    ("// a comment\nlet a = 1", "//", "comment with #"),
    ("a = 1", "a", "rule, let, setting"),
    ("IF protected THEN forbid felling", "IF", "rule its_name"),
    ("let a = =height * 2", "=", "leave it out"),
    ("let a = AVERAGE(count, value)", "AVERAGE", "(a + b) / 2"),
    ("setting a = 15-20", "15-20", "give one number"),
    (with_condition("closure is greater than 0.8"), "greater than", "write: > …"),
    (with_condition("height is less than or equal to 3"), "less than or equal to", "write: <= …"),
    (with_condition("closure at least 0.8"), "at least", "write: >= …"),
    (with_condition("closure is above 0.8"), "above", "write: > …"),
    (with_condition("surveyed before 2020-03-01"), "before", "write: < …"),
    (with_condition("height between 3 to 5"), "3 to 5", "between 1 and 5"),
    (with_condition("height from 3 to 5"), "from 3 to 5", "between 1 and 5"),
    (with_condition("郁闭度 在 0.6 到 0.8 之间"), "在 0.6 到 0.8 之间", "between 1 and 5"),
    (with_condition("crop is one of (wheat, rice)"), "is one of", "x in (a, b)"),
    (with_condition("crop is not wheat or rice"), "rice", "`not in`"),
    (with_condition("pests does not include moth"), "does not include", "not x includes a"),
    (with_condition("height is missing"), "missing", "`is unknown`"),
    (with_condition("郁闭度大于0.8"), "郁闭度大于0", "each side of 大于"),
    (with_condition("不 受保护"), "不", "非"),
    (with_condition("郁闭度 ≥ 0.8 以上"), "以上", "<= or >="),
    (with_condition("郁闭度 ≥ 0.8，"), "，", "leave it out"),
    (with_condition("surveyed - planted ≥ 48 时"), "时", "for hours write 小时"),
    (with_action("recommend thinning with intensity = 15-20%"), "15-20%", "give one number"),
    (with_action("recommend thinning with intensity <= 15%"), "<=", "adjust intensity <="),
    (with_action("recommend revisit = 7-10"), "7-10", "give one number"),
    (with_action("adjust intensity = 15-20"), "15-20", "give one number"),
    (with_condition("count => 15"), "=>", "did you mean >=?"),
    (with_condition("count > = 15"), "> =", "did you mean >=?"),
    (with_condition("count >= 14,5"), "14,5", "with a point"),
    (with_condition("count = 15-20"), "15-20", "between 15 and 20"),
    (with_condition("count = 15~20"), "15~20", "between 1 and 5"),
    (with_condition("count > 1 and < 5"), "<", "repeat the name"),
    (with_condition("count > 1, value > 2"), ",", "`and` or `or`"),
    (with_condition("count > 1\n  value > 2"), "value", "`and` or `or`"),
    (with_condition("count > 1 && protected"), "&", "did you mean and?"),
    (with_condition("count >"), ">", "missing after >"),
    (with_condition("count > 1 and"), "and", "missing after and"),
    (with_condition("(count > 1 or protected"), "(", "not closed"),
    (with_condition("count > 1)"), ")", "no bracket"),
    (with_condition("count between 1"), "1", "only one end"),
    (with_condition("count between 5 and 1"), "count between 5 and 1", "smaller end first"),
    (with_condition("1 < count > 5"), ">", "do not form a range"),
    (with_condition("age in young, mature"), "young", "needs brackets"),
    (with_condition("age in (young or mature)"), "or", "with commas"),
    (with_condition("age = young or mature"), "mature", "write age = mature"),
    (with_condition("age = middle aged"), "aged", "in quotes"),
    (with_condition("pests has moth"), "has", "did you mean includes?"),
    (with_condition("pests = moth"), "pests", "pests includes moth"),
    (with_condition("closur > 0.5"), "closur", "did you mean closure?"),
    (with_condition("郁闭渡 > 0.5"), "郁闭渡", "did you mean 郁闭度?"),
    (with_condition("受保护且郁闭度 > 0.5"), "受保护且郁闭度", "space on each side of 且"),
    (with_condition("郁闭度>0.5且受保护"), "且受保护", "space on each side of 且"),
    ("规则 甲\n  当郁闭度 > 0.5\n  则 建议 疏伐", "当郁闭度", "space on each side of 当"),
    (with_condition("crop = weat"), "weat", "did you mean wheat?"),
    (with_condition("source = rivr"), "rivr", "`values` in domain.yaml"),
    (with_condition("crop > wheat"), "crop", "no order"),
    (with_condition("crop = age"), "age", "different lists"),
    (with_condition("count = unknown"), "unknown", "`is unknown`"),
    (with_condition("closure >= 80"), "80", "write 0.8 or 80%"),
    (
        "let after = closure - closure_removed\n" + with_condition("after < 60"),
        "60",
        "write 0.6 or 60%",
    ),
    (with_condition("height > 5 kg"), "5 kg", "does not convert to m"),
    (with_condition("height > area"), "area", "does not convert to m"),
    (with_condition("count > 5 m"), "5 m", "without a unit"),
    (with_condition("volume * area > 5 kg"), "5 kg", "use m3"),
    (with_condition("height > diameter / 100"), "diameter / 100", "converted twice"),
    (with_condition("aspect > -5"), "-5", "between 350 and 10"),
    (with_condition('count > "5"'), '"5"', "leave the quotes out"),
    (with_condition("closure"), "closure", "not a condition"),
    (with_condition("surveyed > 2026"), "2026", "2026-03-01"),
    (with_condition("surveyed > 2026-02-30"), "2026-02-30", "date"),
    (with_action("recomend thinning"), "recomend", "did you mean recommend?"),
    (with_action("suggest thinning"), "suggest", "did you mean recommend?"),
    (with_action("thinning"), "thinning", "start it with: let, recommend"),
    (with_action("not thinning"), "not", "did you mean forbid?"),
    (with_action("recommend thining"), "thining", "did you mean thinning?"),
    (with_action("recommend none"), "none", "treatment = none"),
    (with_action("recommend thinning or pruning"), "or", "require one of"),
    (with_action("recommend thinning intensity = 5"), "intensity", "with intensity"),
    (with_action("recommend thinning with intensty = 5"), "intensty", "did you mean intensity?"),
    (with_action("recommend thinning\n  else recommend pruning"), "else", "second rule"),
    (with_action("forbid thinning and felling"), "and", "with commas"),
    (with_action("adjust intensity < 20"), "<", "<= or >="),
    (with_action("adjust intensity to 20"), "to", "did you mean =?"),
    (with_action("adjust closure = 0.5"), "closure", "not a parameter"),
    (with_action("let treatment = pruning"), "treatment", "recommend treatment ="),
    (with_action("let crop = barley"), "barley", "wheat, rice, maize"),
    (with_action("warn too dense"), "too", "needs quotes"),
    (with_action('warn "It is {closur}"'), "closur", "did you mean closure?"),
    ("let a = IF(protected, 1, 2)", ",", "then VALUE else VALUE"),
    ("let a = if protected then 1", "1", "not finished"),
    ("let a = 2 value", "2 value", "2 * value"),
    ("let a = 2 (count + 1)", "(", "missing before it"),
    ("let a = closur", "closur", "did you mean closure?"),
    ("let a = sqr(count)", "sqr", "did you mean sqrt?"),
    ("let a = round()", "round()", "takes 1–2"),
    ("let a = crop + 1", "crop", "a number is needed"),
    ("let a = count / 0", "0", "divides by zero"),
    ("let a = 2 ^ 3 ^ 2", "^", "add brackets"),
    ("let a = planted + 1 month", "1 month", "months_between"),
    ("let a = interpolate(count, 5: 1, 0: 2)", "0", "rising order"),
    ("let height = height * 2", "height", "depends on itself"),
    ("let a = b + 1\nlet b = a", "a", "a → b → a"),
    ("let a = 1\nrule r overrides a when a > 0", "a", "a → a"),
    ("rule r unless a > 1 then let a = 2", "r", "a → a"),
    ("let a = 1\nlet A = 2", "a", "already used"),
    ("rule r then forbid felling\nrule r then forbid pruning", "r", "used, at"),
    ("rule keep then forbid felling\nrule r overrides kep", "kep", "did you mean keep?"),
    ("rule a overrides b\nrule b overrides a", "a", "a → b → a"),
    ("let x = intensity\nrule r when x > 5 then recommend pruning", "r", "reads it too"),
    ("rule r when follow_up = inspect then forbid felling", "r", "decided after it"),
    ("setting a = 1\nsetting a = 2", "a", "two values at once"),
    ("setting a = 1 from 2020", "2020", "2026-03-01"),
    ("setting a = 80\n" + with_condition("closure > a"), "a", "write 0.8 or 80%"),
]


@pytest.mark.parametrize(
    ("text", "marked_text", "words"), ERROR_CASES, ids=[text for text, *_ in ERROR_CASES]
)
def test_error_has_a_location_and_a_hint(text, marked_text, words):
    (problem,) = get_problems(text)
    told = f"{problem.message} {problem.hint}"
    assert words in told
    assert get_marked_text(text, problem) == marked_text
    assert not re.search(r"\b(TEXT|NUMBER|DATE|END)\b|__|<\w+>", told)


def test_every_error_is_translated():
    set_language("zh")
    for text, _spot, _words in ERROR_CASES:
        assert re.search("[\u4e00-\u9fff]", get_problems(text)[0].message), text


def test_all_problems_come_at_once_in_reading_order_and_none_twice():
    text = """let a = (1 +
let b = a * 2
rule one when count => 1 then forbid felling
rule two overrides one when cont > 1 and crop = weat then forbid feling
"""
    found = get_problems(text, "table: t\ninputs: [count]\noutputs: [x]\nrows: [[1-5, 2]]")
    assert [get_marked_text(text, problem) for problem in found[:-1]] == [
        "+",
        "=>",
        "cont",
        "weat",
        "feling",
    ]
    assert (found[-1].place.file.name, found[-1].place.line) == ("b.yaml", 4)


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        ("3≤x＜5", "write: [3..5)"),
        ("3 m < height <= 5 m", "write: (3 m..5 m]"),
        ("more than 3", "write: > …"),
        ("otherwise", "`default`"),
        ("其他", "`default`"),
    ],
)
def test_a_cell_as_a_printed_standard_has_it(cell, words):
    (problem,) = get_problems(
        tables=f'table: t\ninputs: [height]\noutputs: [y]\nrows: [["{cell}", 1]]'
    )
    assert words in problem.hint
