"""An office's own cases lead in forest-tending, within the scope and the limits."""

import shutil

import polars as pl
import pytest

import casuist
from benchmarks import offices

OFFICE = offices.OFFICES[0]
STAND = {
    "land_class": "tree_forest",
    "age_group": "middle_aged",
    "canopy_closure": 0.75,
    "site": "medium",
    "origin": "natural",
    "forest_use": "water_source",
}


@pytest.fixture
def load_with_cases(checkout, tmp_path):
    """Return a function that loads the checkout's domain with case rows in place of the samples."""

    def load(rows):
        for part in ("knowledge", "rules"):
            shutil.copytree(checkout / part / "forest-tending", tmp_path / part / "office")
        (tmp_path / "knowledge" / "office" / "learned.yaml").unlink()
        (tmp_path / "cases" / "office").mkdir(parents=True)
        pl.DataFrame(rows).write_csv(tmp_path / "cases" / "office" / "designs.csv")
        return casuist.load("office", tmp_path)

    return load


def create_cases(count, treatment, intensity=None, **facts):
    return [STAND | facts | {"treatment": treatment, "intensity": intensity}] * count


def decide_stand(domain, **facts):
    return domain.decide([STAND | facts]).row(0, named=True)


UNTREATED = create_cases(10, "no_tending", canopy_closure=0.3, age_group="mature", site="poor")


def test_imported_designs_decide_new_stands_within_the_limits(tmp_path):
    domain = offices.create_office_domain(offices.generate_designs(OFFICE, 300, 1), tmp_path)
    result = offices.measure_agreement(domain, offices.generate_designs(OFFICE, 500, 2))
    assert result.accuracy >= 0.9
    assert result.firm_share > 0.5
    assert result.violation_count == 0


def test_the_independent_check_counts_violations():
    stand = STAND | {"decision": "thinning", "intensity": 10, "closure_after": 0.68}
    changes = [{}, {"intensity": 25}, {"age_group": "mature"}, {"forest_use": "nature_reserve"}]
    assert offices.count_violations(pl.DataFrame([stand | change for change in changes])) == 3


def test_cases_decide_whether_to_tend_only_if_some_are_untreated(load_with_cases):
    domain = load_with_cases(create_cases(30, "thinning", 12) + UNTREATED)
    advice = decide_stand(domain)
    assert (advice["decision"], advice["basis"], advice["intensity"]) == ("thinning", "case", 12)


@pytest.mark.parametrize("untreated_count", [0, 1])
def test_with_treated_records_rules_decide_whether_and_cases_how(load_with_cases, untreated_count):
    cases = create_cases(15, "spacing", 12) + create_cases(15, "spacing", 12, canopy_closure=0.85)
    domain = load_with_cases(cases + UNTREATED[:untreated_count])
    unindicated, dense = decide_stand(domain), decide_stand(domain, canopy_closure=0.85)
    assert (unindicated["decision"], unindicated["basis"]) == ("no_tending", "rule")
    assert "similar cases had spacing, but the cases record only" in unindicated["note"]
    assert (dense["decision"], dense["basis"], dense["intensity"]) == ("spacing", "case", 12)


@pytest.mark.parametrize(
    "facts",
    [
        {"forest_use": "nature_reserve"},
        {"closed_area": "yes"},
        {"national_grade": "grade_1"},
        {"canopy_closure": 0.6},
        {"age_group": "mature"},
        {"stems": 900, "least_stems": 900},
    ],
    ids=str,
)
def test_cases_never_override_a_limit(load_with_cases, facts):
    domain = load_with_cases(create_cases(30, "thinning", 12, **facts) + UNTREATED)
    assert decide_stand(domain, **facts)["decision"] == "no_tending"


def test_scope_and_legal_bans_veto_a_method_added_by_an_import(load_with_cases):
    limits = [
        {"land_class": "水域"},
        {"age_group": "mature"},
        {"age_group": "mature", "quarantine_pest": "yes"},
        {"closed_area": "yes"},
    ]
    domain = load_with_cases(create_cases(1, "thinning", 12))
    stands = [STAND | facts | {"height": n} for facts in [{}, *limits] for n in range(5, 13)]
    designs = [stand | {"treatment": "垦复"} for stand in stands]
    domain.cases.import_table(designs, extend=True, inventory=stands, learn=False)
    decisions = domain.decide([STAND | facts for facts in [{}, *limits]])["decision"].to_list()
    assert decisions == ["垦复", "no_tending", "no_tending", "sanitation_felling", "no_tending"]


def test_reported_damage_overrides_cases_that_record_none(load_with_cases):
    domain = load_with_cases(create_cases(30, "no_tending"))
    assert decide_stand(domain, damaged_share=20)["decision"] == "sanitation_felling"


def test_a_felling_is_provisional_while_the_closure_is_unknown(load_with_cases):
    domain = load_with_cases(create_cases(30, "thinning", 12) + UNTREATED)
    advice = decide_stand(domain, canopy_closure=None)
    assert (advice["decision"], advice["status"]) == ("thinning", "provisional")
    assert "canopy_closure" in advice["needs"]


@pytest.mark.parametrize(("closure", "expected_intensity"), [(0.75, 20), (0.4, 0)])
def test_combined_tending_from_a_case_fells_within_the_limits(
    load_with_cases, closure, expected_intensity
):
    cases = create_cases(30, "combined_tending", 40, canopy_closure=closure)
    advice = decide_stand(load_with_cases(cases + UNTREATED), canopy_closure=closure)
    assert (advice["decision"], advice["intensity"]) == ("combined_tending", expected_intensity)


def test_a_correction_overrides_the_indication_rules(load_with_cases):
    domain = load_with_cases(create_cases(30, "thinning", 12, canopy_closure=0.85))
    domain.cases.retain(STAND | {"treatment": "thinning", "intensity": 10})
    assert decide_stand(domain)["decision"] == "thinning"


def test_an_unverified_rule_that_settles_a_split_vote_against_its_leader_is_contested(
    load_with_cases,
):
    advice = decide_stand(
        load_with_cases(create_cases(18, "pruning") + create_cases(12, "no_tending"))
    )
    assert (advice["decision"], advice["status"]) == ("no_tending", "contested")
    assert "pruning" in advice["note"]
