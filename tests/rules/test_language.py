"""What rule files mean."""

from datetime import date

import pytest

from casuist.diagnostics import CasuistError, Place
from casuist.i18n import Label, set_language
from casuist.rules import model
from casuist.rules.dsl import automaton
from casuist.rules.formatting import format_expression
from casuist.rules.loading import compile_formula, load_rules
from casuist.rules.model import Compare, Constant, Name, OneOf
from casuist.vocabulary.attributes import Kind
from tests.rules.workbench import (
    DIRECTORY,
    VOCABULARY,
    derive_value,
    evaluate_formula,
    get_marked_text,
    get_problems,
    load_texts,
    make_context,
)

ENGLISH = """
let closure_after "伐后郁闭度" = closure - closure_removed   # a comment

RULE keep "Keep the canopy" "保留郁闭度" critical
  source "Manual, 7.2" unverified
  When age in (young, middle_aged) and closure_after < 0.6
  unless protected
  then forbid thinning, felling and warn "Only {closure_after} is left"
"""
CHINESE = """\ufeff令 closure_after “伐后郁闭度” ＝ 郁闭度－closure_removed　＃注释\r
\r
规则 keep “保留郁闭度” "Keep the canopy" 关键\r
　依据 “Manual, 7.2” 未核实\r
　当 龄组 属于 （幼龄林、中龄林） 且 伐后郁闭度 ＜ ０．６\r
　除非 受保护\r
　则 禁止 疏伐，生长伐；警告 「Only ｛伐后郁闭度｝ is left」\r
"""


def test_the_grammar_has_no_ambiguity_and_its_cache_is_faithful():
    assert len(automaton.build()["moves"]) == len(automaton.load_parse_table()["moves"]) > 0


@pytest.mark.parametrize("text", [ENGLISH, CHINESE])
def test_a_whole_rule_in_either_language(text):
    formula, rule = load_texts(text).rules
    assert (formula.name, formula.shorthand) == ("closure_after", True)
    assert rule.title == Label("Keep the canopy", "保留郁闭度")
    assert (rule.source, rule.unverified, rule.critical) == ("Manual, 7.2", True, True)
    assert rule.condition == model.And(
        (
            OneOf(Name("age"), frozenset({"young", "middle_aged"})),
            Compare("<", Name("closure_after"), Constant(0.6)),
        )
    )
    assert rule.unless == OneOf(Name("protected"), frozenset({"yes"}))
    assert rule.actions == (
        model.Forbid("treatment", ("thinning", "felling")),
        model.Warn(Label("Only {closure_after} is left"), ("closure_after",)),
    )


@pytest.mark.parametrize(
    ("text", "action"),
    [
        ("recommend Thinning", model.Recommend("treatment", "thinning")),
        ("recommend follow_up = none", model.Recommend("follow_up", "none")),
        (
            "recommend thinning with intensity = 15%, closure_removed = 10%",
            model.Recommend(
                "treatment",
                "thinning",
                (("intensity", Constant(15.0)), ("closure_removed", Constant(0.1))),
            ),
        ),
        (
            "recommend revisit = 2 weeks",
            model.Recommend("revisit", None, (("revisit", Constant(14.0)),)),
        ),
        ("require pruning", model.Require("treatment", ("pruning",))),
        ("require one of (pruning, none)", model.Require("treatment", ("pruning", "none"))),
        ("require revisit = 3", model.Require("revisit", (), (("revisit", Constant(3.0)),))),
        ("forbid treatment = none", model.Forbid("treatment", ("none",))),
        ("forbid treatment", model.Forbid("treatment")),
        ("adjust 强度 ≤ 20", model.Adjust("treatment", "intensity", "<=", Constant(20.0))),
        ("adjust revisit >= 7", model.Adjust("revisit", "revisit", ">=", Constant(7.0))),
    ],
)
def test_actions(text, action):
    assert load_texts(f"rule r\n  then {text}").rules[0].actions == (action,)


@pytest.mark.parametrize(
    ("formula", "facts", "expected"),
    [
        ("1 + 2 * 3 ^ 2 - 8 / 4 / 2", {}, 18),
        ("-count ^ 2", {"count": 3}, -9),
        ("2 ^ -1 * 4", {}, 2),
        ("count-value * 2", {"count": 10, "value": 3}, 4),
        ("hours-per-week-1", {"hours-per-week": 40}, 39),
        ('"leaf size (mm)" * 2', {"leaf size (mm)": 4}, 8),
        ("height + diameter", {"height": 2, "diameter": 50}, 2.5),
        ("diameter >= 0.2 m", {"diameter": 20}, True),
        ("area > 14亩", {"area": 1}, True),
        ("temperature >= 98.6 °F", {"temperature": 37}, True),
        ("temperature + 9 °F", {"temperature": 10}, 15),
        ("temperature - temperature / 2 > 8 °F", {"temperature": 10}, True),
        ("closure >= 80%", {"closure": 0.8}, True),
        ("moisture >= 15%", {"moisture": 14}, False),
        ("closure > moisture", {"closure": 0.5, "moisture": 40}, True),
        ("volume * 15%", {"volume": 200}, 30),
        ("volume * (1 - 15%)", {"volume": 200}, 170),
        ("volume * moisture / 100", {"volume": 200, "moisture": 15}, 30),
        ("(volume * moisture + volume * moisture) / 100", {"volume": 200, "moisture": 15}, 60),
        ("volume * (moisture / 1%)", {"volume": 2, "moisture": 15}, 30),
        ("100 * volume / (100 - moisture)", {"volume": 200, "moisture": 20}, 250),
        ("30% / moisture", {"moisture": 15}, 2),
        ("height * moisture / 100 > diameter", {"height": 9, "moisture": 5, "diameter": 40}, True),
        ("ceil(closure * (100 % - moisture) / 100 %, 2)", {"closure": 0.85, "moisture": 15}, 0.73),
        ("diameter / height > 1%", {"diameter": 20, "height": 10}, True),
        (
            "diameter / height * 100 > moisture",
            {"diameter": 20, "height": 10, "moisture": 3},
            False,
        ),
        ("0.2 <= closure < 0.4", {"closure": 0.4}, False),
        ("count between 1 and 5 and protected", {"count": 5, "protected": "yes"}, True),
        ("count not in (1, 2)", {"count": 2}, False),
        ("aspect between 350 and 10", {"aspect": 5}, True),
        ("aspect between 350 and 10", {"aspect": 180}, False),
        ("age >= middle_aged", {"age": "mature"}, True),
        ("young < age", {"age": "young"}, False),
        ("crop is not Wheat", {"crop": "wheat"}, False),
        ("rain in (above-normal, 10-19, gt-20, 01)", {"rain": "10-19"}, True),
        ("source = river and value > count", {"source": "river", "value": 2, "count": 1}, True),
        ("species = conifer", {"species": "larch"}, True),
        ("species = larch", {"species": "conifer"}, None),
        ("species in (larch, oak)", {"species": "pine"}, False),
        ("pests includes moth", {"pests": "moth, rust"}, True),
        ("pests includes all of (moth, borer)", {"pests": "moth, rust"}, False),
        ('remark = "see map"', {"remark": "see map"}, True),
        ("not protected", {}, None),
        ("count is unknown or count > 1", {}, True),
        ("郁闭度 已知", {"closure": 0.1}, True),
        ("受保护 是 是", {"protected": "no"}, False),
        ("surveyed - planted > 2 weeks", {"surveyed": "2026-03-16", "planted": "2026-03-01"}, True),
        ("surveyed + 30", {"surveyed": "2026-03-01"}, "2026-03-31"),
        ("surveyed < 2026年3月2日", {"surveyed": "2026-03-01"}, True),
        ("if count > 1 then high else low", {"count": 2}, "high"),
        ('if count > 1 then crop else "fallow"', {"count": 0}, "fallow"),
        ("if protected then 1 m else diameter", {"protected": "yes"}, 100),
    ],
)
def test_formulas(formula, facts, expected):
    found = evaluate_formula(formula, **facts)
    assert (found, type(found)) == (expected, type(expected))


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("round(2.5)", 3),
        ("round(-2.5)", -3),
        ("round(1.005, 2)", 1.01),
        ("round(1250, -2)", 1300),
        ("floor(0.3 / 0.1)", 3),
        ("ceil(0.1 * 3 / 0.1)", 3),
        ("mod(0.3, 0.1)", 0),
        ("mod(-10, 360)", 350),
        ("mod(1, count - count)", None),
        ("MIN(3, count, 5)", 2),
        ("max(value, 1)", None),
        ("clamp(count, 3, 4)", 3),
        ("abs(-2) + sqrt(9) + ln(exp(1)) + log10(100)", 8),
        ("sqrt(-count)", None),
        ("ln(0)", None),
        ("sin(30) + cos(90°)", 0.5),
        ("tan(90)", None),
        ("asin(0.5) + acos(1) + atan(1) + atan2(1, 0)", 165),
        ("year(2024-02-29) + month(2024-02-29) + day(2024-02-29)", 2055),
        ("weekday(2026-03-01) + day_of_year(2024-12-31)", 373),
        ("year(surveyed)", None),
        ("days_between(2024-02-28, 2024-03-01)", 2),
        ("months_between(2024-01-15, 2024-03-14)", 1),
        ("years_between(2000-06-02, 2010-06-01)", 9),
        ("interpolate(count, 0: 10, 4: 30, 5: 0)", 20),
        ("interpolate(count, 0: 10, 2: 30)", 30),
        ("interpolate(count, 3: 10, 4: 30)", None),
    ],
)
def test_functions(formula, expected):
    assert evaluate_formula(formula, count=2) == expected


def test_derived_names_get_a_kind_a_unit_and_values():
    derived = load_texts("""
        let twice = stem * 2
        let stem = diameter
        let tall = height > 20
        let due = surveyed + 7
        let stage = age
        let stock in m3 = volume * area
        rule a when tall then let risk = high
        rule b when not tall then let Risk = "very low"
    """).derived
    assert {name: (a.kind, a.unit) for name, a in derived.items() if not a.values} == {
        "twice": (Kind.NUMBER, "cm"),
        "stem": (Kind.NUMBER, "cm"),
        "due": (Kind.DATE, ""),
        "stock": (Kind.NUMBER, "m3"),
    }
    assert (derived["tall"].kind, derived["stage"].kind) == (Kind.YES_NO, Kind.ORDINAL)
    assert derived["risk"].levels == ("high", "very low")


@pytest.mark.parametrize(
    ("action", "facts", "outcome"),
    [
        ("treatment = if count > 1 then pruning else felling", {"count": 2}, "pruning"),
        ("treatment = method", {"count": 0}, "felling"),
        ("treatment = method", {}, None),
        ("treatment = method", {"count": 0, "protected": "yes"}, None),
        ("grade = ceil(count / 10)", {"count": 11}, "2"),
        ("grade = ceil(count / 10)", {"count": 31}, None),
    ],
)
def test_a_formula_can_choose_a_listed_outcome(action, facts, outcome):
    rules = load_texts(f"""
        let method = if count > 1 then "pruning" else "felling"
        rule choose then recommend {action}
        rule spare overrides choose when protected
    """)
    found = make_context(rules, facts)
    advice = [
        action.outcome
        for rule in rules.rules
        for action in rule.actions
        if isinstance(action, model.Recommend) and found.get_applicability(rule).applies[0]
    ]
    assert advice == ([outcome] if outcome else [])


def test_a_let_of_an_attribute_fills_its_blanks():
    rules = load_texts("let height = diameter * 80")
    assert rules.derived == {}
    assert derive_value(rules, "height", diameter=20) == 16
    assert derive_value(rules, "height", diameter=20, height=3) == 3


def test_indentation_says_whose_a_let_is():
    rules = load_texts("rule r\n  when protected\n  then let a = 1\n  let b = 2\nlet c = 3").rules
    assert [(r.name, [a.name for a in r.actions]) for r in rules] == [
        ("c", ["c"]),
        ("r", ["a", "b"]),
    ]


def test_an_exemption_needs_no_action():
    rules = load_texts("let limit = 5\nrule exempt\n  overrides limit\n  when protected")
    assert derive_value(rules, "limit", protected="yes") is None
    assert derive_value(rules, "limit", protected="no") == 5


def test_files_are_found_below_the_folder_and_drafts_replace_them(tmp_path):
    (tmp_path / "local").mkdir()
    (tmp_path / "local" / "a.rules").write_bytes("令 甲 = 郁闭度 * 2  # 伐后的郁闭度".encode("gbk"))
    (tmp_path / "b.rules").write_text("not a rule")
    (tmp_path / "a.test.yaml").write_text("- not a table")
    (tmp_path / "._b.rules").write_bytes(b"\0\5")
    rules = load_rules(tmp_path, VOCABULARY, drafts={tmp_path / "b.rules": "let b = 甲"})
    assert [rule.name for rule in rules.rules] == ["b", "甲"]
    assert load_rules(tmp_path / "absent", VOCABULARY).rules == ()


SETTINGS = """
setting cap "Most removed" = 30%
  source "Old rules" unverified
  from 2010-01-01
setting cap = 20%
  source "New rules"
  from 2020-01-01 until 2029-12-31
let removed = volume * cap
let dense = closure > cap
"""


@pytest.mark.parametrize(
    ("day", "source", "removed", "dense"),
    [(date(2019, 12, 31), "Old rules", 30, False), (date(2020, 1, 1), "New rules", 20, True)],
)
def test_a_setting_has_the_value_in_force(day, source, removed, dense):
    rules = load_texts(SETTINGS, as_of=day)
    cap = rules.rules[0]
    assert (cap.source, cap.unverified, cap.shorthand) == (source, removed == 30, False)
    assert (rules.derived["cap"].unit, rules.derived["cap"].title) == ("%", "Most removed")
    assert derive_value(rules, "removed", volume=100) == removed
    assert derive_value(rules, "dense", closure=0.25) is dense


@pytest.mark.parametrize(("day", "line"), [(date(2009, 1, 1), 2), (date(2030, 1, 1), 5)])
def test_a_setting_with_no_value_in_force_is_an_error(day, line):
    (problem,) = get_problems(SETTINGS, as_of=day)
    assert (problem.message, problem.place.line) == (
        f"setting cap has no value in force on {day}",
        line,
    )


def test_today_is_the_day_that_rules_are_loaded_for():
    assert (
        derive_value(load_texts("let now = today()", as_of=date(2026, 3, 1)), "now") == "2026-03-01"
    )


def test_a_formula_from_another_file():
    rules, place = load_texts("let stock = volume * area"), Place(DIRECTORY / "domain.yaml", 7, 11)
    formula = compile_formula("stock / 2", place, VOCABULARY, rules)
    assert make_context(rules, {"volume": 10, "area": 3}).evaluate_expression(formula).at(0) == 15
    with pytest.raises(CasuistError, match=r"domain.yaml:7:15: unknown name stok \(did you mean"):
        compile_formula("2 * stok", place, VOCABULARY, rules)


@pytest.mark.parametrize(
    ("condition", "in_english", "in_chinese"),
    [
        ("height >= 150 cm", "树高 is at least 1.5 m", "树高不低于1.5 米"),
        ("age <= middle_aged", "龄组 is 幼龄林 or 中龄林", "龄组是幼龄林或中龄林"),
        (
            "not (count < 1 or species = conifer) or pests includes moth",
            "(count is at least 1 and species is not conifer) or pests includes moth",
            "(count不低于1，且species不是conifer)，或pests包含moth",
        ),
        (
            "(count + 1) * 2 > value and surveyed < 2026-03-01 and area is unknown",
            "(count + 1) × 2 is above value and surveyed is before 2026-03-01 and area is unknown",
            "(count + 1) × 2高于value，且surveyed早于2026-03-01，且area未知",
        ),
    ],
)
def test_conditions_in_plain_words(condition, in_english, in_chinese):
    expression = load_texts(f"rule r when {condition} then forbid felling").rules[0].condition
    assert format_expression(expression, VOCABULARY.attributes) == in_english
    set_language("zh")
    assert format_expression(expression, VOCABULARY.attributes) == in_chinese


@pytest.mark.parametrize(
    "formula",
    ["volume * moisture", "moisture * volume", "volume / moisture", "closure * (100 % - moisture)"],
)
@pytest.mark.parametrize("use", ["{}", "ceil({}, 2)", "{} > 5", "1 + {}"])
def test_a_per_cent_never_multiplies_as_its_bare_number(formula, use):
    text = f"let result = {use.format(formula)}"
    (problem,) = get_problems(text)
    assert get_marked_text(text, problem) == formula
    assert "/ 100" in problem.hint
