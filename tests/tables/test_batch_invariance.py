"""A table is read the same at any size, row order and batch boundary."""

import random
from datetime import date

import polars as pl
import pytest

import casuist
from casuist.batch import batches
from casuist.diagnostics import CasuistError
from casuist.tables import blocks
from casuist.tables.facts import to_frame
from casuist.tables.headers import HEAD_ROWS
from casuist.tables.sources import as_table

DOMAIN = """format: 1
attributes:
  day: {type: date}
  mass: {type: number}
  grade: {type: category, values: [good, average, poor]}
  species: {type: category, values: [杉木, 馬尾松, сосна, スギ]}
  remark: {type: text}
decisions:
  action: {values: [keep, cut]}
"""


@pytest.fixture(scope="module")
def domain(tmp_path_factory):
    workspace = tmp_path_factory.mktemp("workspace")
    files = {
        "knowledge/sample/domain.yaml": DOMAIN,
        "rules/sample/main.rules": "rule heavy\n  when mass > 10\n  then recommend cut\n",
    }
    for name, text in files.items():
        (workspace / name).parent.mkdir(parents=True)
        (workspace / name).write_text(text, "utf-8")
    return casuist.load("sample", workspace)


def read_all(domain, source, **options):
    """Return the facts of all batches, the lines of the invalid rows, and the notices."""
    parts = list(domain.batches(source, **options))
    facts = pl.concat(to_frame(part.reading.facts, domain.vocabulary) for part in parts)
    invalid_lines = {p.table.lines[row] for p in parts for f in p.reading.faults for row in f.rows}
    return facts, invalid_lines, [notice for part in parts for notice in part.table.notices]


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 300)
    monkeypatch.setattr(batches, "BATCH_ROWS", 15)


@pytest.mark.parametrize("seed", range(6))
def test_row_order_and_batch_size_change_nothing(domain, save_file, monkeypatch, seed):
    generator = random.Random(seed)
    separator, decimal = generator.choice(["\t,", ";,", ",.", "\t.", ";.", "|,"])
    date_format = generator.choice(["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d/%m/%y"])
    # Only the first record has an unambiguous date and number.
    records = [(date(1995, 3, 25), 12.5, "poor")] + [
        (
            date(2020, generator.randint(1, 12), generator.randint(1, 12)),
            generator.randint(1, 9) + generator.choice([0.125, 0.375]),
            generator.choice(["good", "poor", "average"]),
        )
        for _index in range(50)
    ]

    def format_row(*cells):
        return separator.join(
            str(c).replace(".", decimal) if type(c) is float else c for c in cells
        )

    valid = {
        format_row(f"r{index}", grade, day.strftime(date_format), mass): (day, mass, grade)
        for index, (day, mass, grade) in enumerate(records)
    }
    invalid = [format_row(f"x{index}", "good", "", "heavy") for index in range(9)]
    total_mass = sum(mass for _day, mass, _grade in records)
    dropped = [
        format_row("9", "合计", "", "1"),
        format_row("Total", "", "", total_mass),
        "注：估测",
    ]
    for block_bytes, batch_rows in [(10**6, 10**4), (10**6, 7), (150, 10**4), (700, 14)]:
        monkeypatch.setattr(blocks, "BLOCK_BYTES", block_bytes)
        monkeypatch.setattr(batches, "BATCH_ROWS", batch_rows)
        rows = [*valid, *dropped]
        generator.shuffle(rows)
        rows = invalid + rows if generator.random() < 0.5 else rows + invalid
        path = save_file("\n".join([format_row("id", "grade", "day", "mass"), *rows]))
        facts, invalid_lines, notices = read_all(domain, path)
        expected = [valid.get(row, (None, None, "good")) for row in rows if row not in dropped]
        assert facts.rows() == expected
        assert {rows[line - 2] for line in invalid_lines} == set(invalid)
        omitted = [rows[n.place.line - 2] for n in notices if "left out" in n.message]
        assert sorted(omitted) == sorted(dropped)
        assert len(notices) - len(omitted) == date_format.endswith("%y")


@pytest.mark.usefixtures("small_batches")
def test_dotted_dates_do_not_hide_the_decimal_comma(domain, save_file):
    rows = [f"01.01.{1700 + index}\t12,5" for index in range(250)]
    path = save_file("\n".join(["day\tmass", "01.01.2024\t1,125", *rows]), "t.tsv")
    assert read_all(domain, path)[0]["mass"][0] == 1.125


@pytest.mark.usefixtures("small_batches")
@pytest.mark.parametrize("extension", ["csv", "ndjson", "parquet", None])
def test_evidence_in_the_last_batch_applies_to_the_first(domain, tmp_path, extension):
    source = pl.DataFrame(
        {"day": ["01/02/2024"] * 60 + ["25/02/2024"], "mass": ["1,125"] * 60 + ["12,5"]}
    )
    if extension:
        getattr(source, f"write_{extension}")(path := tmp_path / f"t.{extension}")
    facts = read_all(domain, path if extension else source)[0]
    assert facts.row(0) == (date(2024, 2, 1), 1.125)


@pytest.mark.usefixtures("small_batches")
@pytest.mark.parametrize("step", [1, -1])
def test_mostly_invalid_column_is_refused_in_any_order(domain, save_file, step):
    rows = (["1,5"] * 40 + ["1,heavy"] * 41)[::step]
    with pytest.raises(CasuistError, match="41 of 81 values"):
        read_all(domain, save_file("\n".join(["id,mass", *rows])))


def test_conflicting_or_missing_evidence_is_reported(domain, save_file):
    assert read_all(domain, save_file("id\tmass\n1\t12,5\n2\t12.5\n3\t1,125\n"))[1] == {4}
    facts, _lines, (notice,) = read_all(domain, save_file("id\tmass\n1\t12\n2\t1,125\n"))
    assert (facts["mass"][1], notice.place.line, "thousands" in notice.message) == (1125, 3, True)


@pytest.mark.parametrize(
    ("text", "row_count"),
    [
        ("grade,mass,count\ngood,90,0\npoor,100,0\naverage,95,0\n", 3),
        ("rank,mass,count\ngood,90,0\npoor,80,0\naverage,95,0\n", 3),
        ("rank,mass,count\ngood,90,0\npoor,100,0\naverage,95,0\n", 2),
        ("id,name,mass\n1,a,50\n2,b,60\n4,合计,110\n", 2),
        ("id,name,mass\n1,a,50\n2,b,60\n3,Total,110\n", 2),
        ("id,damage,mass\n1,slight,50\n2,partial,60\n3,total,70\n", 3),
        ("id,mass\n1,5\n2,6\nTotal,11\n3,7\nTotal,7\n", 3),
        ("id,mass\n#1,5\n#2,\n# a comment\n", 2),
        ("id,mass\n1,5\n2,6\n```\n", 2),
    ],
)
def test_totals_are_distinguished_from_records(domain, save_file, text, row_count):
    facts, _lines, notices = read_all(domain, save_file(text))
    assert (facts.height, len(notices)) == (row_count, text.count("\n") - 1 - row_count)


def test_two_digit_year_is_never_decades_ahead(domain, save_file):
    path = save_file("id,day\n1,25/03/62\n2,14/04/75\n")
    facts, invalid_lines, _notices = read_all(domain, path)
    assert (facts["day"].to_list(), invalid_lines) == ([None, date(1975, 4, 14)], {2})
    facts = read_all(domain, path, column_map=save_file("first_year: 1930\n", "map.yaml"))[0]
    assert facts["day"][0] == date(1962, 3, 25)


@pytest.mark.parametrize("column", ["species", "remark"])
@pytest.mark.parametrize(
    ("word", "encoding"),
    [("杉木", "gbk"), ("馬尾松", "big5"), ("сосна", "cp1251"), ("スギ", "shift_jis")],
)
def test_misdecoded_value_names_the_encoding_option(domain, save_file, column, word, encoding):
    path = save_file(f"mass,{column}\n5,{word}\n", encoding=encoding)
    (batch,) = domain.batches(path)
    (message,) = map(str, [*batch.reading.faults, *batch.table.notices])
    assert "was read as" in message
    assert "--encoding" in message
    assert read_all(domain, path, encoding=encoding)[0][column][0] == word


def test_misdecoded_header_names_the_encoding_option(domain, save_file):
    (notice,) = read_all(domain, save_file("mass,樹種\n5,a\n", encoding="big5"))[2]
    assert "GB18030" in notice.hint
    with pytest.raises(CasuistError, match=r"GB18030.*--encoding"):
        read_all(domain, save_file("面積,樹種\n5,a\n", encoding="big5"))


@pytest.mark.usefixtures("small_batches")
@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "utf-16"])
def test_block_boundary_may_split_a_character(domain, save_file, encoding):
    for padding in range(4):
        path = save_file(f"remark,id{'x' * padding}\n" + "天然林人工林,1\n" * 60, encoding=encoding)
        assert read_all(domain, path)[0]["remark"].to_list() == ["天然林人工林"] * 60


@pytest.mark.parametrize("inch_count", [1, 2, 3, 4])
@pytest.mark.parametrize("cell", ["x" * 200_000, "x"], ids=["large", "small"])
def test_inch_marks_and_large_cells_are_text(save_file, inch_count, cell):
    text = "id,remark\n" + '1,3" pipe\n2,y\n' * inch_count + f'3,"{cell},\nz"\n'
    expected = ['3" pipe', "y"] * inch_count + [f"{cell},\nz"]
    assert as_table(save_file(text)).frame["remark"].to_list() == expected


def test_header_below_a_long_preamble(domain, save_file):
    table = "id,mass\n1,5\n2,6\n"
    facts, _lines, (notice,) = read_all(domain, save_file("Logger settings\n" * 70 + table))
    assert (facts["mass"].to_list(), notice.message[-2:]) == ([5, 6], "70")
    with pytest.raises(CasuistError, match=f"first {HEAD_ROWS} rows"):
        read_all(domain, save_file("Logger settings\n" * HEAD_ROWS + table))
