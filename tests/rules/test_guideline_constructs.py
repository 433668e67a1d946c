"""Scores, counts, defaults and `contains` in advice, consultations, `check` and diagnostics."""

import pytest

from casuist.authoring.checking.check import analyse_rules
from casuist.domain.facade import ask_why_not
from casuist.i18n import set_language
from tests.rules.workbench import (
    derive_value,
    evaluate_formula,
    get_marked_text,
    get_problems,
    load_texts,
)

VOCABULARY = """
attributes:
  a: {type: yes/no}
  b: {type: yes/no}
  c: {type: yes/no}
  d: {type: yes/no}
  rare: {type: yes/no, assume: no}
  remark: {type: text}
decisions:
  action: {values: [run, stop, wait]}
"""
OTHERWISE = "\nrule otherwise default then recommend run"
COUNT = "rule signs when at least 2 of (a, b, c, d) then recommend stop" + OTHERWISE
SCORE = "let score = points(a: 2, b, c, d)\nrule signs when score >= 3 then recommend stop"


@pytest.mark.parametrize(
    ("rules", "answer", "expected", "question_count"),
    [(COUNT, "yes", "stop", 2), (COUNT, "no", "run", 3), (SCORE + OTHERWISE, "yes", "stop", 3)],
)
def test_a_consultation_stops_once_the_result_is_bounded(
    make_domain, rules, answer, expected, question_count
):
    consultation = make_domain(VOCABULARY, rules).consult()
    while question := consultation.next_question():
        consultation.answer(question.name, answer)
    advice = consultation.advice
    assert (advice.decision, advice.status, advice.needs) == (expected, "firm", ())
    assert len(consultation.answers) <= question_count


def test_a_default_needs_what_the_other_rules_need(make_domain):
    advice = make_domain(VOCABULARY, COUNT).ask({"a": "yes", "b": "no"})
    assert (advice.decision, set(advice.needs)) == (None, {"c", "d"})


@pytest.mark.parametrize(("action", "expected"), [("stop", "stop"), ("one of (run, wait)", "run")])
def test_a_default_yields_to_a_required_outcome_but_not_to_a_choice(make_domain, action, expected):
    domain = make_domain(VOCABULARY, f"rule guard when a then require {action}{OTHERWISE}")
    assert domain.ask({"a": "yes"}).decision == expected


def test_an_assumption_behind_a_bound_is_reported(make_domain):
    rules = "let score = points(not rare, a, b)\nrule r when score >= 2 then recommend stop"
    advice = make_domain(VOCABULARY, rules).ask({"a": "yes"})
    assert advice.decision == "stop"
    assert "assumed rare" in str(advice.as_json())


@pytest.mark.parametrize(
    ("rules", "outcome", "language", "expected"),
    [
        (COUNT, "stop", "en", "0 of 4 conditions are known to be met, of 2 needed"),
        (COUNT, "stop", "zh", "4 项条件中已知 0 项成立，至少需要 2 项"),
        (SCORE, "stop", "en", "score: 0 to 1, below 3"),
        (
            'rule r when remark contains "oil" then recommend stop',
            "stop",
            "en",
            "not contain “oil”",
        ),
        ("rule r when not a then recommend stop" + OTHERWISE, "run", "en", "a: no"),
    ],
)
def test_why_not(make_domain, rules, outcome, language, expected):
    set_language(language)
    answers = {"a": "no", "b": "no", "c": "no", "remark": "dry"}
    [reason] = ask_why_not(make_domain(VOCABULARY, rules), answers, outcome).reasons
    assert expected in "\n".join(reason.details)


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        (COUNT, []),
        (SCORE, ["gap"]),
        (SCORE + "\nrule low when score < 3 then recommend run", []),
        (SCORE + "\nrule high when score > 5 then recommend stop" + OTHERWISE, ["dead"]),
        (
            'rule r when remark contains "oil leak" and not remark contains "LEAK" '
            "then recommend stop" + OTHERWISE,
            ["dead"],
        ),
        (
            'rule r when remark contains "oil" then recommend stop\n'
            'rule s when remark contains "gas" then recommend wait' + OTHERWISE,
            ["overlap"],
        ),
    ],
)
def test_check_analyses_the_rules(make_domain, rules, expected):
    findings = analyse_rules(make_domain(VOCABULARY, rules).knowledge).findings
    assert sorted({finding.kind for finding in findings}) == expected


@pytest.mark.parametrize(
    ("formula", "facts", "expected"),
    [
        ("max(height, diameter) > 10", {"diameter": 1100}, True),
        ("max(height, diameter) > 10", {"diameter": 900}, None),
        ("min(points(protected: 3, count > 1), 2)", {"protected": "yes"}, 2),
        ("points(if count > 74 then 2 else if count > 64 then 1 else 0) <= 2", {}, True),
        ("计分（受保护：1.5，树高 ＞ 3）", {"protected": "yes", "height": 4}, 2.5),
        ("至少两项（受保护，树高 ＞ 3，作物 为 小麦）", {"protected": "yes", "height": 4}, True),
        ("At\u00a0Least One Of (protected, height > 3)", {"height": 4}, True),
        ("remark 含有 任一（“漏油”，“ＸＹ”）", {"remark": "3号泵xy"}, True),
        ('remark includes all of ("a", "b")', {"remark": "a"}, False),
    ],
)
def test_formulas(formula, facts, expected):
    assert evaluate_formula(formula, **facts) == expected


@pytest.mark.parametrize(
    ("options", "rows", "expected"),
    [
        ("outputs: p", '[["< 5", 0], [">= 5", 2]]', True),
        ("outputs: p", '[["< 5", 0], ["> 5", 2]]', None),
        ("outputs: [{name: p, default: 0}]\nhit: first", '[["> 5", 2]]', True),
        ("outputs: [{name: p, default: 0}]\naggregate: sum", '[["> 5", 2], ["> 7", 1]]', True),
        ("outputs: p\naggregate: sum", '[["> 5", 2], ["> 7", 1]]', None),
    ],
)
def test_a_table_bounds_its_output_if_it_has_no_gap(options, rows, expected):
    table = f"table: t\ninputs: count\n{options}\nrows: {rows}"
    rules = load_texts("let x = points(p, protected: 3) >= 3", table)
    assert derive_value(rules, "x", protected="yes") is expected


def test_overlapping_rows_of_a_unique_table_give_no_bound():
    table = 'table: t\ninputs: count\noutputs: p\nrows: [["<= 5", 1], [">= 5", 1]]'
    assert derive_value(load_texts("let x = p > 0", table), "x", count=5) is None


@pytest.mark.parametrize(
    "name", ["default", "contains", "by", "points", "exactly", "of", "默认", "含有", "按", "至少"]
)
def test_a_new_keyword_is_still_a_name_a_value_and_a_rule_name(name):
    rules = load_texts(
        f"let {name} = count\nrule r when {name} > 1 and 2 < {name} then let x = {name}"
    )
    assert derive_value(rules, "x", count=3) == 3
    rules = load_texts(f"rule {name}\n when protected then let x = {name}\nlet y = x = {name}")
    assert derive_value(rules, "y", protected="yes") is True


READERS = "\nlet b = stock * 2\nrule r when stock > 3 m3 and 蓄积 < 9 m3 then warn '{stock}'"


@pytest.mark.parametrize(
    ("rules", "marked"),
    [
        ('let stock "蓄积" = volme * area' + READERS, "volme"),
        ('let stock "蓄积" = (volume * area' + READERS, "("),
        ('lte stock "蓄积" = volume * area' + READERS, "lte"),
        ('let stock "蓄积" = volume * area。' + READERS, "。"),
        ('let stock "蓄积" in kg = volume * area' + READERS, "volume * area"),
        ('let sotck "蓄积" = volume * area' + READERS, "stock"),
        ('setting stock "蓄积" = 5 mtr' + READERS, "3 m3"),
        ('rule s when protected let stock "蓄积" = 5 m3' + READERS, "let"),
        ("let x = at least 3 of (protected, height > 1)", "3"),
        ("let x = at least 2 of (protected, protected = yes)", "protected = yes"),
        ("let x = at least 2 of (protectd, height > 1, protected)", "protectd"),
        ("let x = at least 2 of protected, height > 1", "at least 2 of"),
        ("rule r then let f(a) = a", "("),
        ("let x = points(protected: crop)", "crop"),
        ('let x = remark contains " "', '" "'),
        ("let x = remark contains oil", "oil"),
        ('let x = height contains "a"', "height"),
        ("rule r default then forbid felling", "r"),
        ("rule r default overrides s then recommend felling", "s"),
    ],
)
def test_one_mistake_gives_one_diagnostic(rules, marked):
    [problem] = get_problems(rules)
    assert get_marked_text(rules, problem) == marked
