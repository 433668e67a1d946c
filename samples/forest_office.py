"""A made-up county office's files, with headers, units and codes that the domain does not know.

`python -m samples.forest_office DIRECTORY` writes them, for trying the application.
"""

import sys
from pathlib import Path

import polars as pl

import casuist
from casuist.tables.writing import write_table
from samples.forest_tending import generate_stands

INVENTORY_FILE, DESIGNS_FILE = "示例小班.csv", "示例历年设计.xlsx"
_MU_PER_HECTARE = 15
_HEADERS = {
    "township": "所在乡镇",
    "compartment": "林班号",
    "sub_compartment": "小班号",
    "area": "经营面积",
    "land_class": "现状地类",
    "age_group": "林分龄组",
    "canopy_closure": "林分郁闭度",
    "origin": "成林方式",
    "species": "主要优势树种",
    "site": "立地",
    "stems": "每公顷林木株数",
    "height": "林分平均高",
    "diameter": "林分平均胸径",
    "target_suppressed": "目的树种是否受压",
}
_RESULT_HEADERS = {"treatment": "设计抚育方式", "intensity": "设计采伐强度"}


def write_office_files(directory: Path, stand_count: int = 150, design_count: int = 120) -> None:
    """Write an inventory as GBK text, and earlier designs for other stands as a workbook."""
    stands = generate_stands(stand_count + design_count, seed=7, on_site=True)
    townships = pl.Series(["东山乡", "青松镇", "河口乡"]).gather(
        stands["compartment"].rank("dense") % 3
    )
    closure, age = pl.col("canopy_closure"), pl.col("age_group")
    is_felled = (closure >= 0.8) & (pl.col("land_class") == "tree_forest")
    stands = stands.with_columns(
        township=townships,
        treatment=pl.when(is_felled & (age == "young"))
        .then(pl.lit("release_cutting"))
        .when(is_felled & (age == "middle_aged"))
        .then(pl.lit("increment_felling"))
        .otherwise(pl.lit("no_tending")),
    ).with_columns(intensity=pl.when(pl.col("treatment") != "no_tending").then(15))
    vocabulary = casuist.load("forest-tending", Path(__file__).parent.parent).vocabulary
    labels = {
        name: {value.name: value.label.zh for value in attribute.values}
        for name, attribute in {**vocabulary.attributes, **vocabulary.results}.items()
        if attribute.values and name in _HEADERS | _RESULT_HEADERS
    }
    origins = [value.name for value in vocabulary.attributes["origin"].values]
    labels["origin"] = {
        name: "乙" if "plantation" in vocabulary.attributes["origin"].get_lineage(name) else "甲"
        for name in origins
    }
    table = stands.with_columns(
        *(pl.col(name).replace(titles) for name, titles in labels.items()),
        area=(pl.col("area") * _MU_PER_HECTARE).round().cast(pl.Int64),
        canopy_closure=(closure * 100).round().cast(pl.Int64),
    ).select(**{header: name for name, header in (_HEADERS | _RESULT_HEADERS).items()})
    inventory = table.head(stand_count).drop(_RESULT_HEADERS.values())
    (directory / INVENTORY_FILE).write_bytes(inventory.write_csv().encode("gbk"))
    write_table(table.tail(design_count), directory / DESIGNS_FILE)


if __name__ == "__main__":
    write_office_files(Path(sys.argv[1]))
