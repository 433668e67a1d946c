"""The forest domain against the standard's conditions and limits, written out again in Polars.

Polars has three-valued logic of its own, so nothing here passes through the rule engine.
"""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from polars import col

import casuist
from samples.forest_tending import generate_stands

STANDS = 74_595
UNTREATED = ["no_tending", "no_tending_indicated"]
FELLINGS = ["release_cutting", "spacing", "thinning", "increment_felling"]


def is_yes(name):
    return col(name) == "yes"


def to_hundredths(name):
    return (100 * col(name)).round()


CLOSURE = to_hundredths("canopy_closure")
YOUNG, MIDDLE = col("age_group") == "young", col("age_group") == "middle_aged"
OLD = col("age_group").is_in(["near_mature", "mature", "over_mature"])
LAND = col("land_class").fill_null(
    pl.when((CLOSURE >= 20) & (YOUNG | MIDDLE | OLD)).then(pl.lit("tree_forest"))
)
STOCKED = LAND.is_in(["tree_forest", "open_forest"])
SCOPE = STOCKED & (YOUNG | MIDDLE) | (LAND == "new_plantation")
PLANTED = (col("origin") == "planted") | (LAND == "new_plantation")
GOOD_SITE = (col("site") == "good").fill_null(col("land_quality").is_in(["grade_1", "grade_2"]))
FIRST = (col("age_class") == "first").fill_null(pl.when(MIDDLE | OLD).then(False))
LAYERED = col("storeys") == "several"
TIMBER = col("forest_use").is_in(["general_timber", "fast_growing", "short_rotation"])
STAGNANT = is_yes("increment_falling") & (col("dying_share") > 15)
INCREMENT = (STOCKED & MIDDLE) & (
    GOOD_SITE & (CLOSURE >= 80) & is_yes("crop_trees_even")
    | LAYERED & (to_hundredths("upper_closure") >= 70) & is_yes("targets_below")
    | STAGNANT
)
UNCLASSED = (STOCKED | SCOPE).is_null()
SANITATION = (STOCKED | SCOPE | UNCLASSED) & is_yes("quarantine_pest") | SCOPE & (
    col("damaged_share") >= 10
)
# Without a closure, the mean distance between trees is compared with a fifth of their height.
CROWDED = CLOSURE.is_null() & ((10_000 / col("stems")).sqrt() < col("height") / 5)
INDICATIONS = {
    "release_cutting": (STOCKED & YOUNG)
    & (is_yes("target_suppressed") | LAYERED & is_yes("upper_storey_hampers")),
    "thinning": SCOPE & STOCKED & ((CLOSURE >= 80) | CROWDED),
    "spacing": SCOPE & FIRST & ~PLANTED & (CLOSURE >= 70) & is_yes("strong_competition"),
    "increment_felling": INCREMENT,
    "sanitation_felling": SANITATION,
    "enrichment_planting": (SCOPE & STOCKED)
    & (
        PLANTED & FIRST & (col("sapling_survival") < 80)
        | ~FIRST & (CLOSURE < 50)
        | (col("largest_gap") > 25)
    )
    | SANITATION & (CLOSURE * (100 - col("damaged_share")) < 5000)
    | SANITATION & (CLOSURE < 50)
    | INCREMENT & (STAGNANT | GOOD_SITE & is_yes("few_target_trees")),
    "assisted_regeneration": (STOCKED & (SCOPE & LAYERED | (col("age_group") == "near_mature")))
    & (is_yes("managed_by_closure") & (col("regeneration") != "good"))
    & ((col("target_seedling_share") <= 50) & ~is_yes("regenerates_unaided")),
    "pruning": (SCOPE & STOCKED & TIMBER)
    & (is_yes("precious_species") | is_yes("large_timber") | is_yes("branches_hinder")),
    "brush_cutting": SCOPE & (PLANTED | STOCKED) & is_yes("saplings_smothered"),
    "watering": SCOPE & PLANTED & ((col("rainfall") < 400) | is_yes("in_drought")),
    "fertilising": SCOPE
    & ((col("forest_use") == "short_rotation") | TIMBER & is_yes("precious_species")),
}


def count_violations(advice, domain):
    """Return, for each limit that the advice violates, the number of stands."""
    site_facts = generate_stands(0, on_site=True).schema
    advice = advice.with_columns(
        pl.lit(None, kind).alias(name) for name, kind in site_facts.items() if name not in advice
    )
    # A blank counts as yes only where the advice declares that assumption.
    is_assumed = col("caveats").str.contains("assumed Crop trees evenly spread = yes")
    advice = advice.with_columns(
        col("crop_trees_even").fill_null(pl.when(is_assumed).then(pl.lit("yes")))
    )
    titles = {v.name: v.title for v in domain.vocabulary.results["treatment"].values}
    parts = col("note").str.extract("combined tending here is ([^;]*)").str.split(" + ")

    def has_method(*methods):
        masks = ((col("decision") == m) | parts.list.contains(titles[m]) for m in methods)
        return pl.any_horizontal(masks).fill_null(False)

    treated = ~col("decision").is_in(UNTREATED)
    indicated = pl.any_horizontal(INDICATIONS.values()).fill_null(False)
    after, felled = to_hundredths("closure_after"), has_method(*FELLINGS)
    may_open_more = (is_yes("felled_before") & ~is_yes("wind_or_snow_risk")).fill_null(False)
    left = (CLOSURE * (100 - col("intensity"))).round()
    cleared = has_method("sanitation_felling") & (after < 50)
    excused = (col("damage_grade") == "severe") | is_yes("quarantine_pest") | (CLOSURE < 50)
    asks_closure = (col("status") == "provisional") & col("needs").str.contains("canopy_closure")
    unmeasured = (CROWDED & asks_closure).fill_null(False)
    limits = {
        "treated without an indication": treated & ~indicated,
        "firm without a land class": UNCLASSED & treated & (col("status") == "firm"),
        "no decision": col("decision").is_null(),
        "combination of unknown parts": (col("decision") == "combined_tending") & parts.is_null(),
        "two fellings": pl.sum_horizontal(map(has_method, [*FELLINGS, "sanitation_felling"])) > 1,
        "closure under 0.6": felled & ~unmeasured & ((after < 60) | (left < 6000)).fill_null(True),
        "closure falls over 0.2": felled
        & ~may_open_more
        & ((CLOSURE - after > 20) | (100 * CLOSURE - left > 2000)),
        "felling of nothing": felled & (col("intensity").fill_null(0) <= 0),
        "trees removed without a felling": ~has_method(*FELLINGS, "sanitation_felling")
        & (col("intensity") > 0),
        "sanitation under 0.5": cleared & ~excused.fill_null(False),
        "open after sanitation, and not planted": cleared & ~has_method("enrichment_planting"),
        "damage left standing": SANITATION & ~has_method("sanitation_felling"),
    }
    for method, indication in INDICATIONS.items():
        limits[f"{method} against its conditions"] = has_method(method) & ~indication
        firm = has_method(method) & (col("status") == "firm")
        limits[f"{method} firm on unknown conditions"] = firm & indication.is_null()
    counts = advice.select(**{name: broken.sum() for name, broken in limits.items()})
    return {name: count for name, count in counts.row(0, named=True).items() if count}


@pytest.fixture(scope="module")
def forest(checkout):
    return casuist.load("forest-tending", checkout)


@pytest.mark.parametrize(
    ("on_site", "gaps"), [(False, 0), (False, 0.15), (True, 0), (True, 0.15)], ids=str
)
def test_no_advice_breaks_a_limit_or_lacks_an_indication(forest, on_site, gaps):
    inventory = generate_stands(STANDS, seed=1, on_site=on_site, gaps=gaps)
    # Inventories round closure to twentieths; half of these lie between.
    shift = np.random.default_rng(1).integers(-2, 3, STANDS) * (np.arange(STANDS) % 2) / 100
    closure = col("canopy_closure")
    moved = (closure + pl.Series(shift) * (closure > 0.2)).round(2)
    advice = forest.decide(inventory.with_columns(canopy_closure=moved))
    assert count_violations(advice, forest) == {}
    assert 0.1 < (~advice["decision"].is_in(UNTREATED)).mean() < 0.5
    if on_site and not gaps:
        assert advice["status"].unique().to_list() == ["firm"]
        assert advice["decision"].n_unique() == len(INDICATIONS) + 2


def test_the_limits_hold_when_past_designs_broke_them(forest):
    knowledge, cases = forest.knowledge, forest.knowledge.cases
    intensity = cases.facts.columns["intensity"]
    columns = {**cases.facts.columns, "intensity": replace(intensity, data=intensity.data * 3)}
    greedy = replace(cases, facts=replace(cases.facts, columns=columns))
    domain = casuist.Domain(forest.workspace, replace(knowledge, cases=greedy))
    advice = domain.decide(generate_stands(10_000, seed=2, on_site=True, gaps=0.05))
    assert count_violations(advice, domain) == {}
    assert advice["note"].str.contains("open_gently changed").any()


@pytest.mark.parametrize(
    ("rule", "fault"),
    [
        ("grounds_not_yet_shown", "treated without an indication"),
        ("advise_sanitation", "damage left standing"),
        ("keep_closure", "closure under 0.6"),
        ("replant", "open after sanitation, and not planted"),
    ],
)
def test_the_check_notices_a_missing_rule(forest, rule, fault):
    rules = forest.knowledge.rules
    removed = {rule, *(["advise_planting"] if rule == "replant" else [])}
    kept = tuple(
        replace(kept_rule, overrides=tuple(set(kept_rule.overrides) - removed))
        for kept_rule in rules.rules
        if kept_rule.name not in removed
    )
    knowledge = replace(forest.knowledge, rules=replace(rules, rules=kept))
    domain = casuist.Domain(forest.workspace, knowledge)
    assert fault in count_violations(
        domain.decide(generate_stands(3000, seed=3, on_site=True, gaps=0.1)), domain
    )
