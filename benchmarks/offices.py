"""Whether forest-tending follows an office's own designs: python -m benchmarks.offices

Two simulated offices have different lawful practice. Each imports its designs into a copy of the
domain, with default settings, and the advice for new stands is compared with its own choice. The
Finnish stands compare a copy that has the bundled rules with one that has none.
"""

import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from polars import col, lit

import casuist
from benchmarks.harness import CHECKOUT, DATA, print_table
from samples.forest_tending import generate_stands

FELLINGS = ("release_cutting", "spacing", "thinning", "increment_felling")
CLOSURE = col("canopy_closure")
IS_YOUNG, IS_MIDDLE_AGED = col("age_group") == "young", col("age_group") == "middle_aged"
IS_STOCKED = col("land_class").is_in(["tree_forest", "open_forest"])
IS_NEW = col("land_class") == "new_plantation"
IS_COMMERCIAL = col("forest_category") == "general_commercial"
IN_RESERVE = (col("forest_use") == "nature_reserve").fill_null(False)


@dataclass(frozen=True)
class Office:
    """`treatment` and `intensity` are its practice, before the limits after treatment."""

    name: str
    treatment: pl.Expr
    intensity: pl.Expr
    omitted_columns: tuple[str, ...] = ()


OFFICES = (
    Office(
        "early and heavy",
        pl.when(IS_NEW)
        .then(lit("brush_cutting"))
        .when(IS_YOUNG & (CLOSURE >= 0.7) & ~IN_RESERVE)
        .then(lit("release_cutting"))
        .when(IS_MIDDLE_AGED & (CLOSURE >= 0.75) & ~IN_RESERVE)
        .then(lit("increment_felling"))
        .when((IS_YOUNG | IS_MIDDLE_AGED) & (CLOSURE <= 0.55))
        .then(lit("enrichment_planting")),
        pl.when(IS_COMMERCIAL).then(22).otherwise(17),
    ),
    Office(
        "late and light",
        pl.when(IS_YOUNG & (CLOSURE >= 0.8) & (col("cover_class") != "sparse") & ~IN_RESERVE)
        .then(lit("combined_tending"))
        .when((IS_YOUNG | IS_MIDDLE_AGED) & (CLOSURE >= 0.85) & ~IN_RESERVE)
        .then(lit("thinning"))
        .when(IS_MIDDLE_AGED & (CLOSURE >= 0.6) & (col("origin") == "planted") & IS_COMMERCIAL)
        .then(lit("pruning"))
        .when(IS_YOUNG & (col("cover_class") == "dense"))
        .then(lit("brush_cutting"))
        .when(IS_MIDDLE_AGED & (CLOSURE <= 0.35))
        .then(lit("enrichment_planting")),
        pl.when(IS_YOUNG).then(12).otherwise(9),
        ("closure_class", "site", "stand_type", "structure", "planted_saplings"),
    ),
)


def generate_designs(office: Office, count: int, seed: int) -> pl.DataFrame:
    """Return inventory rows with the treatment and intensity that `office` selects."""
    in_reserve = pl.Series(np.random.default_rng(seed).random(count) < 0.04) & ~IS_COMMERCIAL
    stands = generate_stands(count, seed).with_columns(
        farm=lit(f"farm {seed}"),
        forest_use=pl.when(in_reserve).then(lit("nature_reserve")).otherwise("forest_use"),
        canopy_closure=CLOSURE.round(2),
    )
    max_intensity = (100 * pl.min_horizontal(CLOSURE - 0.6, 0.2) / CLOSURE + 1e-9).floor()
    is_felled = col("treatment").is_in([*FELLINGS, "combined_tending"])
    return (
        stands.with_columns(treatment=office.treatment.fill_null("no_tending"))
        .with_columns(
            intensity=pl.when(is_felled).then(pl.min_horizontal(office.intensity, max_intensity))
        )
        .drop(office.omitted_columns)
    )


def create_office_domain(designs: pl.DataFrame, directory: Path) -> casuist.Domain:
    """Return a copy of forest-tending into which the command line imported `designs`."""
    for part in ("knowledge", "rules", "cases"):
        # The checkout's domain shadows the installed one, which may be older.
        shutil.copytree(CHECKOUT / part / "forest-tending", directory / part / "forest-tending")
    designs.write_csv(directory / "designs.csv")
    for arguments in ("new office --like forest-tending", "cases import office designs.csv"):
        command = [sys.executable, "-m", "casuist", *arguments.split(), "-w", str(directory)]
        subprocess.run(command, cwd=directory, check=True, capture_output=True)
    return casuist.load("office", directory)


def count_violations(advice: pl.DataFrame) -> int:
    """Return the number of rows that violate a limit. This does not use the rule engine."""
    is_treated = ~col("decision").str.starts_with("no_tending")
    is_felled = col("decision").is_in(FELLINGS) | (col("intensity").fill_null(0) > 0)
    remaining = CLOSURE * (1 - col("intensity") / 100)
    is_within_limits = (remaining >= 0.6 - 1e-9) & (CLOSURE - remaining <= 0.2 + 1e-9)
    is_within_limits &= (col("intensity") > 0) & (col("closure_after") >= 0.6) & ~IN_RESERVE
    in_scope = IS_STOCKED & (IS_YOUNG | IS_MIDDLE_AGED) | IS_NEW
    violates = is_treated & ~in_scope | is_felled & ~is_within_limits.fill_null(False)
    return advice.filter(violates).height


@dataclass(frozen=True)
class Agreement:
    accuracy: float
    firm_share: float
    firm_accuracy: float
    intensity_error: float
    """The mean absolute error in percentage points, where both fell."""
    violation_count: int


def measure_agreement(domain: casuist.Domain, expected: pl.DataFrame) -> Agreement:
    advice = domain.decide(expected.drop("treatment", "intensity"))
    decisions = advice["decision"].replace("no_tending_indicated", "no_tending")
    is_correct = decisions.eq_missing(expected["treatment"]).to_numpy()
    is_firm = (advice["status"] == "firm").to_numpy()
    errors = (advice["intensity"] - expected["intensity"]).abs().filter(is_correct).drop_nulls()
    return Agreement(
        float(is_correct.mean()),
        float(is_firm.mean()),
        float(is_correct[is_firm].mean()),
        float(errors.to_numpy().mean()),
        count_violations(advice),
    )


def measure_office(office: Office, design_count: int) -> list[list[str]]:
    """Return a result row for all new stands, and one for those in the standard's scope."""
    new_stands = generate_designs(office, 2000, seed=2)
    subsets = {"all": new_stands, "in scope": new_stands.filter(IS_YOUNG | IS_MIDDLE_AGED | IS_NEW)}
    with tempfile.TemporaryDirectory() as directory:
        domain = create_office_domain(generate_designs(office, design_count, 1), Path(directory))
        results = {name: measure_agreement(domain, stands) for name, stands in subsets.items()}
    return [
        [
            office.name,
            str(design_count),
            name,
            *(f"{share:.1%}" for share in (r.accuracy, r.firm_share, r.firm_accuracy)),
            f"{r.intensity_error:.1f}",
            str(r.violation_count),
        ]
        for name, r in results.items()
    ]


def read_finnish_stands() -> pl.DataFrame:
    """Return the stands in the domain's terms. They have no canopy closure."""
    age_groups = {"T1": "young", "T2": "young", "02": "young", "03": "middle_aged", "04": "mature"}
    treatments = {
        "none": "no_tending",
        "first_thinning": "release_cutting",
        "young_stand_tending": "spacing",
        # Final felling and regeneration are not tending.
        "clear_cut": "no_tending",
        "regeneration_work": "no_tending",
    }
    species = {"1": "pine", "2": "spruce", "3": "birch", "4": "birch", "29": "broadleaf"}
    stage = col("DevelopmentClass")
    return pl.read_csv(DATA / "forest" / "finland-stands.csv", infer_schema=False).select(
        "block",
        land_class=pl.when(stage == "A0").then(lit("felled")).otherwise(lit("tree_forest")),
        age_group=stage.replace_strict(age_groups, default="not_applicable"),
        land_quality=col("FertilityClass").cast(pl.Int8).clip(1, 5),
        species=col("MainTreeSpecies").replace_strict(species, default=None),
        mean_age="MeanAge",
        stems="StemCount",
        volume="Volume",
        height="MeanHeight",
        diameter="MeanDiameter",
        treatment=col("treatment").replace(treatments),
    )


def remove_rules(domain: casuist.Domain, directory: Path) -> casuist.Domain:
    shutil.rmtree(domain.knowledge.directories.rules)
    return casuist.load("office", directory)


def measure_finland() -> list[str]:
    """Return the accuracy over the five blocks with the rules, and without them."""
    stands = read_finnish_stands()
    correct_counts = np.zeros(2)
    for (block,), held_out in stands.group_by("block"):
        with tempfile.TemporaryDirectory() as directory:
            designs = stands.filter(col("block") != block).drop("block")
            domain = create_office_domain(designs, Path(directory))
            queries = held_out.drop("block", "treatment")
            advice = [domain.decide(queries), remove_rules(domain, Path(directory)).decide(queries)]
        correct_counts += [(a["decision"] == held_out["treatment"]).sum() for a in advice]
    return [f"{share:.1%}" for share in correct_counts / stands.height]


def main() -> None:
    header = ["office", "designs", "stands", "agreement", "firm", "firm right", "intensity error"]
    rows = [row for o in OFFICES for count in (300, 1000) for row in measure_office(o, count)]
    print_table([*header, "violations"], rows)
    print_table(["Finland: cases and rules", "cases alone"], [measure_finland()])


if __name__ == "__main__":
    main()
