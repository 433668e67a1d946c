"""Each branch of the decision cycle, and each special situation."""

import pytest

from tests.decision_cycle.pumps import AGREED, CASES, COMBINED, SPLIT, TIED, UNMATCHED, VOCABULARY


@pytest.fixture
def ask(make_domain):
    def ask_domain(rules, query, vocabulary=VOCABULARY, cases=CASES, **overrides):
        return make_domain(vocabulary, rules, cases).ask({**query, **overrides})

    return ask_domain


def summarize_advice(advice):
    return advice.decision, advice.status, advice.basis


def get_speed(advice):
    return advice.parameters[0].value


def test_agreeing_matches_decide_with_the_parameters_of_the_best_case(ask):
    advice = ask("", AGREED, heat=41)
    assert summarize_advice(advice) == ("run", "firm", "case")
    assert (advice.precedent, advice.similarity, get_speed(advice)) == ("a2", 1.0, 90)
    assert [match.case for match in advice.explanation.matches] == ["a2", "a1", "a3"]
    heat, noise = advice.explanation.matches[1].attributes
    assert (heat.asked, heat.stored, heat.similarity) == ("41 degC", "40 degC", 0.95)
    assert (noise.similarity, noise.weight) == (1.0, 0.3333)


def test_a_split_vote_is_contested_and_names_the_runner_up(ask):
    advice = ask("", SPLIT)
    assert summarize_advice(advice) == ("slow", "contested", "case")
    assert "stop has 46 % of the vote" in advice.note


def test_a_tied_vote_is_undecided(ask):
    assert summarize_advice(ask("", TIED)) == (None, "undecided", None)


@pytest.mark.parametrize("query", [SPLIT, TIED, UNMATCHED])
def test_a_rule_decides_where_cases_conflict_or_are_missing(ask, query):
    advice = ask("rule halt when noise >= medium then recommend stop", query)
    assert summarize_advice(advice) == ("stop", "firm", "rule")
    assert (advice.rules, advice.confidence) == (("halt",), None)


def test_no_match_and_no_rule_is_undecided(ask):
    advice = ask("", UNMATCHED)
    assert summarize_advice(advice) == (None, "undecided", None)
    assert "no similar case" in advice.note


def test_rules_alone_decide_without_any_cases(ask):
    advice = ask("rule halt when heat > 30 then recommend stop", AGREED, cases="")
    assert summarize_advice(advice) == ("stop", "firm", "rule")
    assert advice.note is None


def test_agreeing_cases_beat_a_recommendation_which_is_named(ask):
    advice = ask('rule halt source "Manual 4.2" when heat > 30 then recommend stop', AGREED)
    assert summarize_advice(advice) == ("run", "contested", "case")
    assert "halt (Manual 4.2) recommends stop" in advice.note


def test_a_rule_decides_when_the_case_outcome_is_forbidden(ask):
    rules = "rule leaky when leak then forbid run\nrule ease when heat > 30 then recommend slow"
    advice = ask(rules, AGREED, leak="yes")
    assert summarize_advice(advice) == ("slow", "firm", "rule")
    [vetoed] = advice.explanation.vetoed
    assert (vetoed.outcome.value, [rule.name for rule in vetoed.vetoed_by]) == ("run", ["leaky"])
    assert "similar cases had run, which leaky rules out" in advice.note
    assert summarize_advice(ask(rules, AGREED, leak="no")) == ("run", "contested", "case")


def test_with_everything_forbidden_there_is_no_decision(ask):
    advice = ask("rule leaky when leak then forbid run", AGREED, leak="yes")
    assert summarize_advice(advice) == (None, "undecided", None)
    assert advice.rules == ("leaky",)


def test_a_guard_sees_the_adjusted_parameter(ask):
    guard = "let margin = 120 - speed\nrule keep_margin when margin < 30 then forbid run\n"
    assert ask(guard, AGREED).decision is None
    advice = ask(guard + "rule cap when heat >= 40 then adjust speed <= 85", AGREED)
    assert (*summarize_advice(advice), get_speed(advice)) == ("run", "firm", "case", 85)
    assert "cap changed speed from 100 to 85" in advice.note
    assert advice.values == {"margin": 35}
    raised = ask(guard + "rule push then adjust speed >= 95", AGREED, heat=42)
    assert raised.decision is None


def test_bounds_intersect_and_assignments_conflict(ask):
    bounds = "rule a then adjust speed <= 70\nrule b then adjust speed <= 60\n"
    assert (get_speed(ask(bounds, AGREED)), ask(bounds, AGREED).rules) == (60, ("b",))
    assert get_speed(ask("rule a then adjust speed = 9\nrule b then adjust speed = 9", AGREED)) == 9
    for rules in (
        "rule a then adjust speed = 9\nrule b then adjust speed = 8",
        "rule a then adjust speed >= 9\nrule b then adjust speed <= 8",
    ):
        advice = ask(rules, AGREED)
        assert advice.status == "undecided"
        assert "rules a and b disagree about speed" in advice.note


def test_an_unknown_bound_matters_only_if_it_would_change_the_value(ask):
    assert ask("rule cap when leak then adjust speed <= 50", AGREED).needs == ("leak",)
    assert ask("rule cap when leak then adjust speed <= 150", AGREED).status == "firm"
    assert ask("rule cap then adjust speed <= age", AGREED).needs == ("age",)


def test_an_unknown_guard_makes_advice_provisional(ask):
    advice = ask("rule leaky when leak and age > 5 then forbid run", AGREED, age=9)
    assert (*summarize_advice(advice), advice.needs) == ("run", "provisional", "case", ("leak",))


def test_an_unknown_guard_that_cannot_hold_or_is_about_another_outcome_is_ignored(ask):
    assert ask("rule leaky when leak and age > 5 then forbid run", AGREED, age=1).status == "firm"
    assert ask("rule leaky when leak then forbid stop", AGREED).status == "firm"


def test_an_unknown_critical_guard_leaves_no_decision(ask):
    advice = ask("rule leaky critical when leak then forbid run", AGREED)
    assert (*summarize_advice(advice), advice.needs) == (None, "undecided", None, ("leak",))


def test_rules_in_conflict_are_both_named_with_the_facts(ask):
    rules = """
    rule loud when noise = high then recommend stop
    rule cool when heat < 9 then recommend run
    """
    advice = ask(rules, UNMATCHED)
    assert summarize_advice(advice) == (None, "undecided", None)
    assert set(advice.rules) == {"loud", "cool"}
    assert "both apply when heat = 5 degC, noise = high" in advice.note


def test_rules_that_agree_coexist(ask):
    advice = ask("rule a then recommend stop\nrule b when heat < 9 then recommend stop", UNMATCHED)
    assert (*summarize_advice(advice), advice.rules) == ("stop", "firm", "rule", ("a", "b"))


def test_a_recommendation_that_is_unknown_makes_another_provisional_unless_it_is_forbidden(ask):
    rules = "rule a then recommend stop\nrule b when spare then recommend run\n"
    assert ask(rules, UNMATCHED).needs == ("spare",)
    assert ask(rules + "rule c then forbid run", UNMATCHED).status == "firm"


@pytest.mark.parametrize(
    ("spare", "expected"),
    [("yes", ("run", "firm")), ("no", ("stop", "firm")), (None, ("stop", "provisional"))],
)
def test_an_exception_overrides_and_while_unknown_the_rule_stands(ask, spare, expected):
    rules = "rule halt then recommend stop\nrule go overrides halt when spare then recommend run"
    advice = ask(rules, UNMATCHED, spare=spare)
    assert summarize_advice(advice)[:2] == expected
    assert advice.needs == (("spare",) if spare is None else ())


def test_a_veto_whose_exception_is_unknown_stands_provisionally(ask):
    rules = "rule ban unless spare then forbid run\nrule ease then recommend slow"
    advice = ask(rules, AGREED)
    assert (*summarize_advice(advice), advice.needs) == ("slow", "provisional", "rule", ("spare",))
    assert ask(rules + "\nrule never then forbid run", AGREED).status == "firm"


def test_a_requirement_needs_no_support_from_cases(ask):
    rules = "rule order when leak then require stop"
    assert summarize_advice(ask(rules, AGREED, leak="yes")) == ("stop", "firm", "rule")
    assert summarize_advice(ask(rules, AGREED)) == ("run", "provisional", "case")
    assert ask(rules, UNMATCHED).needs == ("leak",)


def test_among_a_required_list_cases_choose(ask):
    rules = "rule order then require one of (stop, run)"
    assert summarize_advice(ask(rules, SPLIT)) == ("stop", "firm", "case")
    assert ask(rules, UNMATCHED).status == "undecided"
    assert summarize_advice(ask(rules + "\nrule ban then forbid run", UNMATCHED)) == (
        "stop",
        "firm",
        "rule",
    )


@pytest.mark.parametrize("other", ["forbid stop", "require run"])
def test_a_requirement_that_cannot_be_met_names_both_rules(ask, other):
    rules = f"rule order when heat > 9 then require stop\nrule rival then {other}"
    advice = ask(rules, AGREED)
    assert summarize_advice(advice) == (None, "undecided", None)
    assert "rules order and rival disagree about action" in advice.note
    settled = ask(rules.replace("rule order", "rule order overrides rival"), AGREED)
    assert summarize_advice(settled) == ("stop", "firm", "rule")


def test_recommendations_combine_where_the_domain_says_so(ask):
    rules = "rule a then recommend grease\nrule b then recommend slow with speed = 30\n"
    advice = ask(rules, UNMATCHED)
    assert (*summarize_advice(advice), get_speed(advice)) == ("service", "firm", "rule", 30)
    assert "service here is slow + grease" in advice.note
    assert summarize_advice(ask(rules + "rule c then forbid grease", UNMATCHED)) == (
        "slow",
        "firm",
        "rule",
    )
    assert ask(rules + "rule c then recommend stop", UNMATCHED).status == "undecided"


def test_a_combination_that_may_contain_a_forbidden_part_is_forbidden(ask):
    assert summarize_advice(ask("", COMBINED)) == ("service", "firm", "case")
    assert ask("rule ban then forbid clean", COMBINED).decision is None
    rules = "rule ban then forbid clean\nrule a then recommend grease\nrule b then recommend slow"
    assert summarize_advice(ask(rules, COMBINED)) == ("service", "firm", "case")


def test_two_requirements_that_combine_are_both_met(ask):
    advice = ask("rule a then require grease\nrule b then require clean", AGREED)
    assert summarize_advice(advice) == ("service", "firm", "rule")


def test_the_last_resort_is_shown_as_such_and_is_not_reached_through_an_unknown(ask):
    vocabulary = VOCABULARY.replace("    parameters:", "    last_resort: stop\n    parameters:")
    rules = "rule go when spare then recommend run"
    advice = ask(rules, UNMATCHED, vocabulary, spare="no")
    assert (advice.decision, advice.status, advice.caveats) == (
        "stop",
        "contested",
        ("last resort",),
    )
    advice = ask(rules, UNMATCHED, vocabulary)
    assert (advice.decision, advice.needs) == (None, ("spare",))
    assert ask("rule ban then forbid stop", UNMATCHED, vocabulary).decision is None


def test_a_typo_hides_neither_warning_nor_requirement(ask):
    rules = 'rule alarm urgent when leak then warn "Leak at age {age}" and require stop'
    advice = ask(rules, AGREED, heat="4O", leak="yes", age=3)
    assert summarize_advice(advice) == (None, "invalid", None)
    assert "column heat" in advice.note
    alerts = [(alert.text, alert.urgent) for alert in advice.explanation.alerts]
    assert alerts == [("Leak at age 3", True), ("alarm requires stop", True)]


def test_one_known_attribute_is_not_a_firm_match(ask):
    advice = ask("", {"heat": 40})
    assert (advice.status, advice.needs) == ("provisional", ("noise",))
    assert advice.explanation.compared == 0.6667


def test_with_nothing_known_nothing_is_decided(ask):
    advice = ask("", {})
    assert (advice.status, advice.needs) == ("undecided", ("heat", "noise"))
    assert "too little is known" in advice.note


def test_advice_says_when_it_rests_on_samples_or_unverified_rules(ask):
    samples = "case_id,heat,noise,action,case_mark\ns1,40,low,run,sample\nr1,80,medium,slow,"
    assert ask("", AGREED, cases=samples).caveats == ("sample cases",)
    assert ask("", TIED, cases=samples).caveats == ()
    rules = """
    rule is_cold source "Manual 2" unverified then let cold = heat < 10
    rule halt when cold then recommend stop
    """
    advice = ask(rules, UNMATCHED)
    assert (advice.rules, advice.caveats) == (("halt", "is_cold"), ("unverified rule",))


def test_a_case_that_ended_badly_warns_and_never_votes(ask):
    cases = (
        "case_id,heat,noise,action,case_ending,case_note\nx,40,low,stop,bad,seized\ny,44,low,run,,"
    )
    advice = ask("", AGREED, cases=cases)
    assert summarize_advice(advice) == ("run", "firm", "case")
    assert advice.explanation.alerts[0].text == "similar case x had stop and ended badly: seized"


def test_derived_values_in_conflict_leave_no_decision(ask):
    rules = """
    rule a then let limit = 50
    rule b when noise = low then let limit = 30
    rule hot when heat > limit then forbid run
    """
    advice = ask(rules, AGREED)
    assert advice.status == "undecided"
    assert "rules a and b disagree about limit" in advice.note


def test_a_division_by_zero_is_reported_and_not_taken_as_false(ask):
    advice = ask("rule worn when heat / age > 9 then forbid run", AGREED, age=0)
    assert advice.status == "provisional"
    assert "has no value" in advice.note


def test_numbers_compare_as_typed(ask):
    advice = ask("rule near when age - 0.6 <= 0.2 then require stop", AGREED, age="0.8")
    assert advice.decision == "stop"


PRICES = """
attributes:
  size: {type: number, measure: {kind: linear, reach: 10}}
decisions:
  price: {type: number}
  grade: {values: [cheap, dear]}
retrieval: {neighbours: 2}
"""
SALES = "size,price\n10,100\n12,110\n50,200\n52,900"


def test_a_number_is_a_weighted_average_and_a_wide_interval_is_contested(ask):
    advice = ask("", {"size": 11}, PRICES, SALES)
    assert summarize_advice(advice) == (105, "firm", "case")
    low, high = advice.explanation.interval
    assert low < 100 < 110 < high
    assert summarize_advice(ask("", {"size": 51}, PRICES, SALES)) == (550, "contested", "case")
    assert ask("", {"size": 10.5}, PRICES, SALES).decision == 103.8  # 100 + 10 / (1 + e^0.5)


def test_rules_settle_bound_and_forbid_a_number(ask):
    rules = "rule list then recommend price = size * 8"
    assert summarize_advice(ask(rules, {"size": 51}, PRICES, SALES)) == (408, "firm", "rule")
    assert summarize_advice(ask(rules, {"size": 11}, PRICES, SALES)) == (105, "contested", "case")
    capped = ask("rule cap then adjust price <= 101", {"size": 11}, PRICES, SALES)
    assert (capped.decision, "from 105 to 101" in capped.note) == (101, True)
    assert (capped.explanation.interval, "likely between" in capped.note) == (None, False)
    uncapped = ask("rule cap then adjust price <= 200", {"size": 11}, PRICES, SALES)
    assert "likely between" in uncapped.note
    assert "The vote of the cases" not in uncapped._repr_html_()
    assert "The vote of the cases" in ask("", AGREED)._repr_html_()
    required = ask("rule r then require price = 7", {"size": 11}, PRICES, SALES)
    assert (required.decision, required.note, required.explanation.vetoed) == (7, None, ())
    banned = ask("rule ban when price > 100 then forbid price", {"size": 11}, PRICES, SALES)
    assert banned.decision is None


@pytest.mark.parametrize("verb", ["recommend", "require"])
def test_a_number_whose_formula_is_unknown_is_no_decision(ask, verb):
    advice = ask(f"rule list then {verb} price = size * 8", {}, PRICES, "")
    assert (*summarize_advice(advice), advice.needs) == (None, "undecided", None, ("size",))


def test_a_later_decision_inherits_the_caveats_of_one_that_it_reads(ask):
    samples = "size,price,case_mark\n10,100,sample\n12,110,sample"
    advice = ask("rule a when price < 150 then recommend cheap", {"size": 11}, PRICES, samples)
    assert advice.others[0].caveats == ("sample cases",)


def test_a_later_decision_reads_an_earlier_one_and_has_its_own_status(make_domain):
    rules = (
        "rule a when price < 150 then recommend cheap\nrule b when price >= 150 then recommend dear"
    )
    result = make_domain(PRICES, rules, SALES).decide([{"size": 11}, {"size": 51}, {"size": 30}])
    assert result.select("status", "grade", "grade_status", "grade_needs").rows() == [
        ("firm", "cheap", "firm", None),
        ("contested", "dear", "contested", None),
        ("undecided", None, "undecided", None),
    ]
