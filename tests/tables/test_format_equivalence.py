"""A table gives the same facts in every file format and in-memory form."""

import csv
import json
import random
import struct
from datetime import date, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest

from casuist.diagnostics import CasuistError
from casuist.tables.facts import read_facts, to_frame
from casuist.tables.sources import as_table
from tests.tables.spreadsheet_writers import (
    Formatted,
    write_with_odfpy,
    write_with_openpyxl,
    write_with_xlsxwriter,
    write_with_xlwt,
)

HEADER = ["origin", "area", "closure", "surveyed", "soil", "remark"]


def generate_table(seed):
    """Return the rows to save, and the facts that they state."""
    generator = random.Random(seed)
    rows, expected = [HEADER], []
    has_percentages = seed % 3 > 0
    for _ in range(generator.choice([1, 5, 40, 250])):
        label, origin = generator.choice([("天然", "natural"), ("planted", "planted")])
        facts = [
            round(
                generator.uniform(-1, 1) * 10 ** generator.randint(0, 5), generator.randint(0, 10)
            ),
            generator.randint(0, 1000) / 1000,
            date(1950, 1, 1) + timedelta(generator.randint(0, 30_000)),
            generator.choice(["loam", "红壤", "黄棕壤", "007"]),
            generator.choice(["长势良好，无病虫害", 'a "b", c', "<x> & y", "杉木；马尾松"]),
        ]
        facts = [None if generator.random() < 0.2 else fact for fact in facts]
        expected.append((origin, *facts))
        if has_percentages and facts[1] is not None:
            facts[1] = Formatted(facts[1], "0.0%")
        rows.append([label, *facts])
    return rows, expected


def format_cell(cell):
    if isinstance(cell, Formatted):
        return f"{cell.value:.1%}"
    return cell.isoformat() if isinstance(cell, date) else cell


def create_records(rows):
    return [dict(zip(rows[0], map(format_cell, row), strict=True)) for row in rows[1:]]


def write_delimited(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t" if path.suffix == ".tsv" else ",")
        writer.writerows(map(format_cell, row) for row in rows)


def write_json(path, rows):
    path.write_text(json.dumps(create_records(rows), ensure_ascii=False), "utf-8")


def write_json_lines(path, rows):
    path.write_text("\n".join(map(json.dumps, create_records(rows))), "utf-8")


def write_parquet(path, rows):
    values = [[c.value if isinstance(c, Formatted) else c for c in row] for row in rows[1:]]
    pl.DataFrame(values, rows[0], orient="row", infer_schema_length=None).write_parquet(path)


def write_dbase(path, rows):
    fields = [("C", 10, 0), ("N", 19, 10), ("C", 8, 0), ("D", 8, 0), ("C", 10, 0), ("C", 40, 0)]
    sizes = (33 + 32 * len(fields), 1 + sum(width for _type, width, _decimals in fields))
    content = struct.pack("<4BIHH17xB2x", 3, 124, 1, 1, len(rows) - 1, *sizes, 0x4D)  # GBK
    for name, (field_type, width, decimals) in zip(rows[0], fields, strict=True):
        content += struct.pack("<11sc4xBB14x", name.encode(), field_type.encode(), width, decimals)
    content += b"\r"
    for row in rows[1:]:
        content += b" "
        for cell, (field_type, width, _decimals) in zip(row, fields, strict=True):
            if cell is None:
                text = ""
            elif field_type == "C":
                text = str(format_cell(cell))
            else:
                text = format(cell, "19.10f" if field_type == "N" else "%Y%m%d")
            content += text.encode("gbk").ljust(width)
    path.write_bytes(content + b"\x1a")


WRITERS = {
    "table.csv": write_delimited,
    "table.tsv": write_delimited,
    "xlsxwriter.xlsx": write_with_xlsxwriter,
    "openpyxl.xlsx": write_with_openpyxl,
    "table.xls": write_with_xlwt,
    "table.ods": write_with_odfpy,
    "table.parquet": write_parquet,
    "table.json": write_json,
    "table.jsonl": write_json_lines,
    "table.dbf": write_dbase,
}


@pytest.mark.parametrize("seed", range(9))
@pytest.mark.parametrize("name", WRITERS)
def test_each_format_gives_the_same_facts(tmp_path, vocabulary, name, seed):
    rows, expected = generate_table(seed)
    WRITERS[name](tmp_path / name, rows)
    reading = read_facts(as_table(tmp_path / name), vocabulary)
    assert not reading.faults
    assert to_frame(reading.facts, vocabulary).select(HEADER).rows() == expected


@pytest.mark.parametrize("column_type", [list, tuple, np.array, pd.Series, pl.Series])
def test_a_dict_of_columns(column_type):
    table = as_table({"area": column_type([1.5, 2.0]), "soil": column_type(["loam", "clay"])})
    assert table.frame.rows() == [(1.5, "loam"), (2.0, "clay")]


def test_columns_of_different_lengths_are_refused():
    with pytest.raises(CasuistError, match="different lengths: area: 2, soil: 1"):
        as_table({"area": [1, 2], "soil": ["loam"]})


def test_a_dict_with_a_scalar_is_one_row():
    assert as_table({"area": 1.5, "harm": ["fire"]}).frame.rows() == [(1.5, '["fire"]')]


def test_a_pandas_series_is_one_row():
    frame = pd.DataFrame({"area": [1.5, None], "soil": ["loam", "clay"]}, index=["a", "b"])
    assert as_table(frame.iloc[0]).frame.to_dicts() == [{"area": 1.5, "soil": "loam"}]
    assert as_table(frame.iloc[1]).frame.to_dicts() == [{"area": None, "soil": "clay"}]
