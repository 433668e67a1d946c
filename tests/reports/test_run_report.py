"""`decide --report`, and inventories with geometry."""

import re
import struct
from html.parser import HTMLParser

import numpy as np
import polars as pl
import pytest

from casuist.reports import map as maps
from casuist.reports.map_shapes import Outlines
from casuist.reports.run import MAX_ROWS
from casuist.tables.sources import as_table
from casuist.tables.table import Geometry, Table
from casuist.tables.writing import write_table
from samples.forest_tending import generate_stands


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.texts += [text.strip()] if text.strip() else []

    def after(self, text, count):
        start = self.texts.index(text) + 1
        return self.texts[start : start + count]


def encode_polygon(*rings, order="<", code=3, extra=()):
    body = b"".join(
        struct.pack(f"{order}I", len(ring))
        + np.array([(*point, *extra) for point in ring], f"{order}f8").tobytes()
        for ring in rings
    )
    return struct.pack(f"{order}BII", order == "<", code, len(rings)) + body


def make_square(x, y, side=100):
    return [(x, y), (x, y + side), (x + side, y + side), (x + side, y), (x, y)]


def write_layer(path, frame):
    shapes = [
        encode_polygon(make_square(500_000 + n % 10 * 100, 5e6 + n // 10 * 100))
        for n in range(len(frame))
    ]
    geometry = Geometry(np.array([*shapes[:-1], None], object), "Polygon", "EPSG:4552")
    write_table(frame, path, like=Table(frame, geometry=geometry))
    return geometry


@pytest.fixture
def decide(run, checkout, tmp_path):
    def command(source, output, *options):
        arguments = (source, "-o", output, "--report", "page.html", "-w", checkout, *options)
        done = run("decide", "forest-tending", *arguments)
        assert done.status == 0, done.err
        return Page(tmp_path / "page.html")

    return command


@pytest.mark.parametrize(("source", "output"), [("a.gpkg", "b.shp"), ("a.shp", "b.gpkg")])
def test_shapes_reach_the_output_and_the_map(decide, tmp_path, source, output):
    geometry = write_layer(
        tmp_path / source, generate_stands(50).rename({"sub_compartment": "XIAO_BAN"})
    )
    page = decide(source, output, "--budget", "area=20")
    out = as_table(tmp_path / output)
    assert (list(out.geometry.shapes), out.geometry.crs) == (list(geometry.shapes), geometry.crs)
    assert {"decision", "rank", "selected"} <= set(out.frame.columns)
    assert sum(bool(re.fullmatch(r"1-\d-\d+ \(row \d+\)", text)) for text in page.texts) >= 49
    assert "Rows with no shape to draw: 1." in page.texts


def test_a_crowded_map_has_every_shape_in_few_elements(decide, tmp_path, monkeypatch):
    monkeypatch.setattr(maps, "MAX_NAMED_SHAPES", 100)
    write_layer(tmp_path / "a.gpkg", generate_stands(300))
    paths = [a["d"] for tag, a in decide("a.gpkg", "b.csv").tags if tag == "path"]
    assert sum(path.count("z") for path in paths) == 299
    assert len(paths) < 30


def test_counts_and_areas_are_those_of_the_output(decide, tmp_path):
    generate_stands(500, on_site=True).write_csv(tmp_path / "a.csv")
    page = decide("a.csv", "b.csv")
    thinned = pl.read_csv(tmp_path / "b.csv").filter(decision="thinning")
    expected = [len(thinned), len(thinned), thinned["area"].sum()]
    del page.texts[: page.texts.index("Tending method")]  # The chart, which precedes its table.
    cells = [float(cell.replace(",", "")) for cell in page.after("thinning", 3)]
    assert cells == pytest.approx(expected)
    assert "sample cases (records affected: " in (tmp_path / "page.html").read_text("utf-8")
    assert "GB/T 15781-2015, 6.2 a, unverified" in page.texts
    assert "Map" not in page.texts


def test_review_rows_are_limited_urgent_first_and_escaped(decide, tmp_path):
    rows = [{"stand": f"<b>{n}", "age_group": "young", "closure": "0.7"} for n in range(400)]
    for row in rows[:150]:
        row["closure"] = "<script>"
    rows[-1]["quarantine_pest"] = "yes"
    pl.DataFrame(rows, infer_schema_length=None).write_csv(tmp_path / "a.csv")
    page = decide("a.csv", "b.csv", "--lang", "zh")
    line, name, status = page.after("需要人工处理的行", 8)[5:]
    assert (line, name, status[:2]) == ("401", "<b>399", "紧急")
    assert f"共 151 行，此处列出前 {MAX_ROWS} 行；全部内容见输出表。" in page.texts
    assert "script" not in dict(page.tags)
    links = {a.get("href") or a.get("src") for _tag, a in page.tags}
    assert links == {None, "data:,"}


HOLED = (make_square(0, 0, 10), make_square(2, 2, 3))
HOLED_PATHS = ["M0 0l0 10 10 0 0-10z", "M2 2l0 3 3 0 0-3z"]


@pytest.mark.parametrize(
    ("shape", "paths"),
    [
        (encode_polygon(*HOLED), HOLED_PATHS),
        (encode_polygon(*HOLED, order=">"), HOLED_PATHS),
        (encode_polygon(*HOLED, code=1003, extra=[7]), HOLED_PATHS),
        (encode_polygon(*HOLED, code=3003, extra=[7, 8]), HOLED_PATHS),
        (encode_polygon(*HOLED, code=0x80000003, extra=[7]), HOLED_PATHS),
        (
            struct.pack("<BII", 1, 6, 2) + encode_polygon(HOLED[0]) + encode_polygon(HOLED[1]),
            HOLED_PATHS,
        ),
        (encode_polygon(make_square(4, 4, 0.1)), ["M4 4l0 0"]),
        (struct.pack("<BI2d", 1, 1, 3, 4), ["M3 4l0 0"]),
        (struct.pack("<BII4d", 1, 2, 2, 1, 1, 5, 0), ["M1 1l4-1"]),
        (struct.pack("<BI2d", 1, 1, np.nan, np.nan), []),
        (encode_polygon(), []),
    ],
    ids=lambda _value: "",
)
def test_every_kind_of_shape_is_drawn(shape, paths):
    outlines = Outlines.from_wkb([shape])
    assert outlines.to_svg_paths(np.rint(outlines.points).astype(int))["path"].to_list() == paths
