"""No forest advice breaches a statute or limit, whatever the cases or corrections say.

The check reads only the input and output columns. It shares no code with the rules.
"""

import shutil

import numpy as np
import polars as pl
import pytest
from polars import col

import casuist
from samples.forest_tending import generate_stands

STAND_COUNT = 74_595
FELLINGS = ["release_cutting", "spacing", "thinning", "increment_felling"]
ADDED_FELLING = "皆伐"
METHODS = [*FELLINGS, "sanitation_felling", "combined_tending", "pruning", "enrichment_planting"]


def generate_protected_stands(count, seed):
    """Return visited stands, of which about half have some legal protection."""
    generator = np.random.default_rng(seed)

    def draw(**shares):
        values = [*shares, None]
        indices = generator.choice(
            len(values), count, p=[*shares.values(), 1 - sum(shares.values())]
        )
        return pl.Series(values, dtype=pl.String).gather(indices)

    return generate_stands(count, seed, on_site=True).with_columns(
        forest_use=pl.coalesce(draw(nature_reserve=0.06, windbreak=0.12), "forest_use"),
        reserve_zone=draw(core=0.04, general_control=0.08, national_park=0.04, unspecified=0.02),
        closed_area=draw(yes=0.06, no=0.5),
        national_grade=draw(grade_1=0.06, grade_2=0.1),
        desertified_land=draw(yes=0.6, no=0.4),
        successor_belt=draw(yes=0.5, no=0.5),
        regeneration_difficult=draw(yes=0.3, no=0.7),
        least_stems=draw(**{"900": 0.2, "1500": 0.2}).cast(pl.Int64),
    )


def add_reckless_designs(stands, methods):
    """Give each stand a heavy design of some method, regardless of the law."""
    index = pl.int_range(pl.len())
    return stands.with_columns(
        treatment=pl.Series(methods).gather(np.arange(stands.height) % len(methods)),
        intensity=pl.when(index % 5 > 0).then(20 + index % 61),
        stem_intensity=pl.when(index % 5 < 3).then(25 + index % 67),
    )


def count_breaches(stands, advice):
    """Return the number of stands that breach each statute or limit, omitting zeros."""

    def has_value(name, *values):
        return col(name).is_in(values).fill_null(False)

    results = advice.select("decision", "note", "intensity", "stem_intensity", "closure_after")
    volume = col("intensity").fill_null(0)
    stems = col("stem_intensity").fill_null(volume)
    parts = col("note").str.extract("combined tending here is ([^;]*)")
    is_sanitation = has_value("decision", "sanitation_felling")
    is_sanitation |= parts.str.contains("sanitation").fill_null(False)
    removes_trees = (volume > 0) | (stems > 0) | has_value("decision", *FELLINGS) | is_sanitation
    is_tending = removes_trees & ~is_sanitation
    is_worked = ~col("decision").str.starts_with("no_tending").fill_null(True)
    has_pest = has_value("quarantine_pest", "yes")
    is_damaged = has_pest | (col("damaged_share") > 0)
    is_public = has_value("forest_category", "key_public", "general_public")
    is_protected = col("reserve_zone").is_not_null() | has_value("forest_use", "nature_reserve")
    is_protected &= ~(
        has_value("reserve_zone", "general_control")
        & has_value("origin", "planted")
        & has_value("forest_category", "general_commercial")
    )
    is_belt = has_value("forest_use", "windbreak") & has_value("desertified_land", "yes")
    has_no_permit = has_value("closed_area", "yes")
    has_no_permit |= is_belt & has_value("regeneration_difficult", "yes")
    closure = col("canopy_closure")
    remaining = pl.min_horizontal(closure * (1 - volume / 100), "closure_after") + 1e-9
    may_open_more = has_value("felled_before", "yes") & has_value("wind_or_snow_risk", "no")
    may_clear = has_pest | has_value("damage_grade", "severe") | (closure < 0.5)
    is_grade_1 = has_value("national_grade", "grade_1")
    is_referred = col("note").str.contains("Refer it to the forestry authority").fill_null(False)
    breaches = {
        "reserve": is_protected & (is_tending | is_sanitation & ~is_damaged),
        "healthy trees in a reserve": (is_protected & is_sanitation & (col("damaged_share") > 0))
        & (pl.max_horizontal(volume, stems) > col("damaged_share")),
        "no permit": removes_trees & has_no_permit,
        "no successor belt": is_tending & is_belt & has_value("successor_belt", "no"),
        "public-benefit": removes_trees & is_public & has_value("decision", ADDED_FELLING),
        "grade 1": is_grade_1 & is_worked & ~(is_sanitation & is_damaged),
        "age": is_tending & ~has_value("age_group", "young", "middle_aged"),
        "closure under 0.6": is_tending & (remaining < 0.6),
        "closure falls over 0.2": is_tending & ~may_open_more & (closure - remaining > 0.2),
        "too few stems": is_tending & (col("stems") * (100 - stems) < 100 * col("least_stems")),
        "sanitation under 0.5": is_sanitation & ~may_clear & (remaining < 0.5),
        "pest not referred": has_pest & has_no_permit & ~is_referred,
    }
    table = stands.hstack(results)
    assert table.select(is_tending.sum()).item() and table.select(is_sanitation.sum()).item()
    counts = table.select(**{name: mask.sum() for name, mask in breaches.items()})
    return {name: count for name, count in counts.row(0, named=True).items() if count}


@pytest.fixture
def office(checkout, tmp_path):
    for part in ("knowledge", "rules", "cases"):
        shutil.copytree(checkout / part / "forest-tending", tmp_path / part / "office")
    return casuist.load("office", tmp_path)


@pytest.fixture(scope="module")
def stands():
    return generate_protected_stands(STAND_COUNT, seed=1)


def test_the_rules_breach_nothing_on_74595_stands(checkout, stands):
    advice = casuist.load("forest-tending", checkout).decide(stands)
    assert count_breaches(stands, advice) == {}
    assert advice["decision"].null_count() == 0


def test_unlawful_imported_designs_breach_nothing_on_74595_stands(office, stands):
    past = generate_protected_stands(400, seed=2).with_columns(farm=pl.lit("past"))
    # Sorting gives similar stands one method, so that the cases agree and decide.
    past = past.sort("age_group", "canopy_closure")
    methods = np.repeat([*METHODS, ADDED_FELLING, "no_tending"] * 2, 20).tolist()
    office.cases.import_table(add_reckless_designs(past, methods), extend=True, learn=False)
    advice = office.decide(stands)
    assert count_breaches(stands, advice) == {}
    assert advice.filter(basis="case")["decision"].n_unique() >= 8


def test_corrections_and_settled_records_breach_nothing(office):
    variants = generate_protected_stands(2000, seed=3).with_columns(plan_year=2026)
    variants = variants.filter(col("age_group").is_in(["young", "middle_aged", "mature"])).head(576)
    stands = variants.head(48)
    designs = add_reckless_designs(stands, METHODS).with_columns(
        closure_after=pl.when(pl.int_range(pl.len()) % 3 == 0).then(0.6)
    )
    for design in designs.iter_rows(named=True):
        office.cases.retain(design, anyway=True)
    advice = office.decide(stands)
    assert count_breaches(stands, advice) == {}
    assert (advice["decision"] == designs["treatment"]).sum() >= 10
    # A settled record keeps its outcome when its facts change, unless a guard vetoes it.
    keys = stands.select("farm", "compartment", "sub_compartment")
    tables = [table.with_columns(keys) for table in variants.iter_slices(stands.height)]
    advice = pl.concat(map(office.decide, tables), how="vertical_relaxed")
    assert count_breaches(pl.concat(tables), advice) == {}
    assert advice["note"].str.contains("settled").sum() > 50


def test_the_check_finds_each_kind_of_breach_in_unguarded_designs(stands):
    designs = add_reckless_designs(stands, [*METHODS, ADDED_FELLING]).with_columns(
        decision="treatment", note=pl.lit(""), closure_after=pl.lit(None, pl.Float64)
    )
    assert len(count_breaches(stands, designs)) == 12


def test_an_added_no_action_outcome_is_not_vetoed_as_a_method(office):
    stands = [
        {"age_group": age, "canopy_closure": 0.7, "reserve_zone": "core", "height": height}
        for age in ("middle_aged", "mature")
        for height in range(8, 16)
    ]
    designs = [stand | {"treatment": "no_action"} for stand in stands]
    office.cases.import_table(designs, extend=True, learn=False)
    advice = office.decide(stands)
    assert advice["decision"].unique().to_list() == ["no_action"]
    assert not advice["note"].str.contains("includes no felling").any()


def test_only_statutes_that_were_read_are_marked_as_verified(checkout):
    primary = ("森林法 (2019)", "森林采伐更新管理办法 (2011)", "生态环境法典 (2026)")
    rules = casuist.load("forest-tending", checkout).knowledge.rules.rules
    verified = {rule.source for rule in rules if rule.source and not rule.unverified}
    assert all(s.startswith((*primary, "own choice", "sample", "inventory")) for s in verified)
