"""Made-up stands of a north-east Chinese forest farm, and made-up designs for some of them.

`python -m samples.forest_tending` rewrites the bundled cases. No number here was measured: the
growth curves only keep a stand's figures in proportion to each other.
"""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

CASES_FILE = Path(__file__).parent.parent / "cases" / "forest-tending" / "samples.csv"
CASE_COUNTS = {
    "release_cutting": 240,
    "increment_felling": 260,
    "enrichment_planting": 120,
    "brush_cutting": 120,
    "combined_tending": 60,
}

_AGE_GROUPS = ("young", "middle_aged", "near_mature", "mature", "over_mature")
# Share of the stands, share that is planted, and years in an age group.
_SPECIES = {
    "larch": (0.24, 0.85, 14),
    "korean_pine": (0.07, 0.8, 24),
    "scots_pine": (0.05, 0.9, 14),
    "spruce": (0.03, 0.6, 24),
    "oak": (0.2, 0.0, 24),
    "white_birch": (0.11, 0.0, 17),
    "poplar": (0.06, 0.5, 9),
    "mixed_broadleaves": (0.16, 0.0, 22),
    "mixed": (0.08, 0.2, 22),
}
_CONIFERS = ("larch", "korean_pine", "scots_pine", "spruce")
_LAND = {
    "tree_forest": 0.87,
    "new_plantation": 0.05,
    "open_forest": 0.01,
    "shrubland": 0.02,
    "plantable": 0.02,
    "non_forest": 0.03,
}
_YES_PROBABILITIES = {
    "quarantine_pest": 0.005,
    "target_suppressed": 0.35,
    "upper_storey_hampers": 0.4,
    "strong_competition": 0.4,
    "crop_trees_even": 0.7,
    "targets_below": 0.5,
    "increment_falling": 0.2,
    "few_target_trees": 0.1,
    "managed_by_closure": 0.15,
    "regenerates_unaided": 0.6,
    "precious_species": 0.03,
    "large_timber": 0.04,
    "branches_hinder": 0.04,
    "saplings_smothered": 0.08,
    "in_drought": 0.01,
    "felled_before": 0.3,
    "wind_or_snow_risk": 0.2,
}
_REASON_COLUMNS = ("target_suppressed", "crop_trees_even", "saplings_smothered", "age_class")
_KEYS = ("farm", "compartment", "sub_compartment")

Columns = dict[str, NDArray[Any]]


def generate_stands(
    count: int, seed: int = 0, *, on_site: bool = False, gaps: float = 0.0
) -> pl.DataFrame:
    """Return an inventory: keys, area and the 18 attributes.

    `on_site` adds every fact that a visit would find. `gaps` is the share of cells left blank.
    """
    random = np.random.default_rng(seed)
    columns = _generate_inventory(random, count)
    if on_site:
        columns |= _generate_site_facts(random, columns)
    frame = pl.DataFrame(columns).with_columns(pl.col(pl.String).replace("", None))
    blanked = (
        pl.when(pl.Series(random.random(count) >= gaps)).then(name).alias(name) for name in columns
    )
    row = pl.int_range(count, eager=True)
    keys = (row // 5000 + 1, row % 5000 // 25 + 1, row % 25 + 1)
    return pl.DataFrame(dict(zip(_KEYS, keys, strict=True))).hstack(frame.select(blanked))


def generate_cases(seed: int = 2015) -> pl.DataFrame:
    """Return treated stands only, as an archive of approved designs has, with their reasons."""
    pool = generate_stands(40_000, seed, on_site=True).with_columns(treatment=_select_treatment())
    chosen = pl.concat(pool.filter(treatment=name).head(n) for name, n in CASE_COUNTS.items())
    chosen = chosen.sort(_KEYS)
    closure = pl.col("canopy_closure")
    target_intensity = np.random.default_rng(seed).integers(12, 24, chosen.height)
    max_intensity = (
        (100 * pl.min_horizontal(closure - 0.6, 0.2) / closure).floor().clip(0).cast(pl.Int64)
    )
    is_felled = ~pl.col("treatment").is_in(["enrichment_planting", "brush_cutting"])
    return chosen.select(
        pl.format("sample-{}", pl.int_range(1, pl.len() + 1).cast(pl.String).str.zfill(3)).alias(
            "case_id"
        ),
        pl.lit("sample").alias("case_mark"),
        *generate_stands(0).drop(*_KEYS, "area").columns,
        *_REASON_COLUMNS,
        "treatment",
        intensity=pl.when(is_felled).then(
            pl.min_horizontal(pl.Series(target_intensity), max_intensity)
        ),
    )


def _select_treatment() -> pl.Expr:
    """Return the treatment that a simulated designer selects, where the stand justifies one."""
    closure, age, land = pl.col("canopy_closure"), pl.col("age_group"), pl.col("land_class")
    young, middle_aged = age == "young", age == "middle_aged"
    smothered = pl.col("saplings_smothered") == "yes"
    release = young & (closure >= 0.7) & (pl.col("target_suppressed") == "yes")
    increment = middle_aged & (closure >= 0.8) & (pl.col("site") == "good")
    increment &= pl.col("crop_trees_even") == "yes"
    planting = (young | middle_aged) & (closure < 0.5) & (pl.col("age_class") == "later")
    under_brush = smothered & (pl.col("cover_class") == "dense")
    return (
        pl.when(release & under_brush)
        .then(pl.lit("combined_tending"))
        .when(release & ~smothered)
        .then(pl.lit("release_cutting"))
        .when(increment & ~smothered)
        .then(pl.lit("increment_felling"))
        .when(planting & ~smothered)
        .then(pl.lit("enrichment_planting"))
        .when(smothered & ~planting & ((land == "new_plantation") | young & (closure < 0.65)))
        .then(pl.lit("brush_cutting"))
    )


def _generate_inventory(random: np.random.Generator, count: int) -> Columns:
    def sample_names(names: Any, shares: Any = None) -> NDArray[Any]:
        return random.choice(np.array(list(names)), count, p=shares)

    def sample_noise(spread: float) -> NDArray[Any]:
        return random.lognormal(0, spread, count)

    land = sample_names(_LAND, list(_LAND.values()))
    is_new, is_open = land == "new_plantation", land == "open_forest"
    stocked = (land == "tree_forest") | is_open
    shares, planted_shares, spans = map(np.array, zip(*_SPECIES.values(), strict=True))
    kind = np.where(
        is_new, sample_names(range(len(_CONIFERS))), sample_names(range(len(_SPECIES)), shares)
    )
    species = np.array(list(_SPECIES))[kind]
    planted = is_new | (random.random(count) < planted_shares[kind])
    group = sample_names(range(5), [0.33, 0.4, 0.15, 0.09, 0.03])
    age = spans[kind] * (group + random.uniform(0.4, 1, count))
    grade = sample_names(range(1, 6), [0.14, 0.36, 0.32, 0.13, 0.05])
    closure = np.round(np.clip(random.normal(0.67, 0.16, count), 0.2, 0.95) * 20) / 20
    closure = np.where(is_open, 0.15, closure) * stocked
    height = (27 - 2 * grade) * (1 - np.exp(-age / 32)) * sample_noise(0.08) * stocked
    diameter = 1.05 * height * (1.35 - closure / 2) * sample_noise(0.08)
    stems = 36_000 * closure / np.maximum(diameter, 4) ** 1.2 * sample_noise(0.1)
    volume = stems * np.pi * (diameter / 200) ** 2 * (height + 3) * 0.41
    public = random.random(count) < 0.45
    has_trees = stocked | is_new

    def mask_treeless(values: NDArray[Any]) -> NDArray[Any]:
        return np.where(has_trees, values, "")

    timber = sample_names(["general_timber", "fast_growing", "short_rotation"], [0.88, 0.1, 0.02])
    guarding = sample_names(["water_source", "soil_protection", "scenic"], [0.55, 0.42, 0.03])
    classes = np.array(["unclosed", "low", "medium", "high"])
    broadleaf_or_mixed = np.where(species == "mixed", "mixed", "broadleaf")
    return {
        "area": np.round(np.maximum(5 * sample_noise(0.7), 0.1), 1),
        "land_quality": np.char.add("grade_", grade.astype(str)),
        "land_class": land,
        "age_group": np.where(stocked, np.array(_AGE_GROUPS)[group], "not_applicable"),
        "closure_class": classes[np.digitize(closure, [0.2, 0.4, 0.7])],
        "site": np.select([grade <= 2, grade == 3], ["good", "medium"], "poor"),
        "stand_type": mask_treeless(np.where(kind < len(_CONIFERS), "conifer", broadleaf_or_mixed)),
        "cover_class": np.array(["sparse", "medium", "dense"])[
            np.digitize(random.normal(1 - closure, 0.25), [0.3, 0.6])
        ],
        "canopy_closure": closure,
        "forest_category": mask_treeless(
            np.where(public, sample_names(["key_public", "general_public"]), "general_commercial")
        ),
        "forest_use": mask_treeless(np.where(public, guarding, timber)),
        "species": mask_treeless(species),
        "origin": mask_treeless(
            np.where(planted, "planted", sample_names(["wholly_natural", "natural_sprout"]))
        ),
        "structure": mask_treeless(
            sample_names(["complete", "fairly_complete", "simple"], [0.4, 0.45, 0.15])
        ),
        "stems": np.round(stems, -1).astype(np.int64),
        "volume": np.round(volume).astype(np.int64),
        "height": np.round(height, 1),
        "diameter": np.round(diameter, 1),
        "planted_saplings": np.round(2200 * sample_noise(0.2) * is_new, -1).astype(np.int64),
    }


def _generate_site_facts(random: np.random.Generator, inventory: Columns) -> Columns:
    closure = inventory["canopy_closure"]
    count = len(closure)

    def sample_mask(share: Any) -> NDArray[Any]:
        return np.asarray(random.random(count) < share)

    def sample_percent(low: int, high: int) -> NDArray[Any]:
        return random.integers(low, high + 1, count)

    young = inventory["age_group"] == "young"
    brushy = (inventory["land_class"] == "new_plantation") | young & (
        inventory["cover_class"] == "dense"
    )
    probabilities = _YES_PROBABILITIES | {"saplings_smothered": np.where(brushy, 0.6, 0.02)}
    damaged = np.where(sample_mask(0.05), sample_percent(5, 60), 0)
    return {
        name: np.where(sample_mask(share), "yes", "no") for name, share in probabilities.items()
    } | {
        "age_class": np.select(
            [inventory["age_group"] == "not_applicable", young & sample_mask(0.4)],
            ["not_applicable", "first"],
            "later",
        ),
        "storeys": np.where(sample_mask(0.15), "several", "single"),
        "upper_closure": np.round(closure * random.uniform(0.7, 1, count), 2),
        "damaged_share": damaged,
        "damage_grade": np.array(["undamaged", "light", "moderate", "severe"])[
            np.digitize(damaged, [1, 20, 45])
        ],
        "dying_share": np.where(sample_mask(0.2), sample_percent(10, 25), sample_percent(0, 9)),
        "sapling_survival": sample_percent(70, 100),
        "largest_gap": np.where(sample_mask(0.06), sample_percent(20, 100), 0),
        "regeneration": random.choice(["poor", "medium", "good"], count),
        "target_seedling_share": sample_percent(20, 90),
        "rainfall": np.round(random.normal(540, 55, count), -1),
    }


if __name__ == "__main__":
    generate_cases().write_csv(CASES_FILE)
