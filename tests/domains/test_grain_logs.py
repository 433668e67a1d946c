import re
from datetime import date, datetime, timedelta

import polars as pl
import pytest

import casuist
from casuist.i18n import set_language
from samples.grain_logs import CHINESE_HEADERS, generate_log
from tests.chinese_text import assert_chinese

DOMAIN = "grain-temperature"
MEASURES = ["store", "checked_on", "grain_temperature", "fault_count", "decision", "condition"]
GRID = ["row", "column", "layer"]


@pytest.fixture(scope="module")
def domain(checkout):
    return casuist.load(DOMAIN, checkout)


@pytest.fixture(scope="module")
def log():
    return generate_log(7, bin_count=2, day_count=36, start=date(2026, 7, 1), step_days=6).readings


@pytest.fixture(scope="module")
def expected(domain, log):
    return domain.decide(log).select(MEASURES)


def create_even_log(day_count, get_temperature):
    """Return a log of one bin at 12 °C, except where `get_temperature(day)` sets sensor 3-3-2."""
    return pl.DataFrame(
        {
            "bin": "A",
            "time": datetime(2026, 3, 1, 9) + timedelta(day),
            **dict(zip(GRID, position, strict=True)),
            "temperature": float(get_temperature(day) if position == (3, 3, 2) else 12),
        }
        for day in range(day_count)
        for position in [(r, c, z) for r in range(1, 6) for c in range(1, 7) for z in (1, 2, 3)]
    )


@pytest.mark.parametrize(
    ("seed", "month", "step_days"), [(9101, 1, 1), (9102, 4, 3), (9103, 7, 1), (9104, 10, 7)]
)
def test_planted_spots_are_named_and_sound_scans_pass(domain, seed, month, step_days):
    """The seeds were not used in choosing the method or the limits."""
    log = generate_log(seed, 7, 40 * step_days, date(2026, month, 1), step_days)
    scans = domain.decide(log.readings).hstack(log.planted.drop("time"))
    hot, sound = scans.filter(pl.col("heat") >= 5), scans.filter(pl.col("heat") == 0)
    assert hot["bin"].n_unique() == 3
    for scan in hot.iter_rows(named=True):
        assert scan["condition"] == "heating"
        pattern = r"Hot spot at row (\d+), column (\d+), layer (\d+)"
        centre = [scan[axis] for axis in GRID]
        assert any(
            all(abs(int(a) - b) <= 1 for a, b in zip(position, centre, strict=True))
            for position in re.findall(pattern, scan["note"])
        ), scan["note"]
    assert (sound["condition"] != "normal").mean() <= 0.02


def pivot_sensors(log, pattern):
    named = log.with_columns(sensor=pl.format(pattern, *GRID)).drop(GRID)
    return named.pivot("sensor", values="temperature")


def pack_sensors(log):
    readings = pl.col("temperature").cast(pl.String).fill_null("").str.join("|")
    return log.group_by("bin", "time").agg(readings=readings)


FORMS = {
    "shuffled": lambda log: log.sample(fraction=1, shuffle=True, seed=0),
    "chinese": lambda log: log.rename(CHINESE_HEADERS),
    "wide": lambda log: pivot_sensors(log, "T{}-{}-{}"),
    "wide chinese": lambda log: pivot_sensors(log, "{}行{}列{}层"),
    "named sensors": lambda log: log.with_columns(sensor=pl.format("R{}C{}L{}", *GRID)).drop(GRID),
    "cables": lambda log: log.with_columns(cable=pl.col("row") * 10 + pl.col("column") - 10).drop(
        "row", "column"
    ),
    "packed": pack_sensors,
    "staggered": lambda log: log.with_columns(pl.col("time") + pl.duration(minutes="column")),
    "date and clock": lambda log: log.with_columns(
        date=pl.col("time").dt.strftime("%Y年%m月%d日"), time=pl.col("time").dt.strftime("%H:%M")
    ),
    "fahrenheit": lambda log: log.with_columns(pl.col("temperature") * 1.8 + 32).rename(
        {"temperature": "temperature (°F)"}
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_export_form_gives_the_same_advice(domain, log, expected, tmp_path, form):
    text = FORMS[form](log).write_csv(datetime_format="%Y/%m/%d %H:%M:%S")
    (tmp_path / "log.csv").write_bytes(text.encode("gbk"))
    assert "heating" in expected["condition"]
    assert domain.decide(tmp_path / "log.csv").select(MEASURES).equals(expected)


@pytest.mark.parametrize(
    ("temperatures", "decision", "text"),
    [
        ([45], "probe_today", "Hot spot at row 3, column 3, layer 2: 45 °C, which is 33 °C above"),
        ([12, 13, 14.5], "measure_again", "Rise at row 3, column 3, layer 2: 2.5 °C"),
        ([12, -85], "routine", "row 3, column 3, layer 2 (-85)"),
        ([12, 999], "routine", "row 3, column 3, layer 2 (999)"),
        ([20, 30, 999], "probe_today", "has failed"),
        ([25] * 8, "probe_today", "Hot spot at row 3, column 3, layer 2"),
    ],
)
def test_the_latest_scan_names_the_sensor(domain, temperatures, decision, text):
    scans = domain.decide(create_even_log(len(temperatures), temperatures.__getitem__))
    assert scans["decision"].to_list() == ["superseded"] * (len(scans) - 1) + [decision]
    assert text in scans["note"][-1]


def test_a_sensor_that_stays_behind_as_the_grain_cools_is_stuck(domain):
    log = create_even_log(8, lambda _day: 99).with_columns(
        temperature=pl.when(pl.col("temperature") == 99)
        .then(20)
        .otherwise(21 - pl.col("time").dt.day())
    )
    scans = domain.decide(log)
    assert set(scans["condition"]) == {"normal"}
    assert "stuck at 20" in scans["note"][-1]


def test_rows_without_a_time_are_reported(domain):
    log = create_even_log(2, lambda _day: 12).with_columns(pl.col("time").cast(pl.String))
    log[4, "time"] = "soon"
    with pytest.warns(casuist.CasuistWarning, match="cannot be read: rows 5"):
        assert domain.decide(log)["fault_count"].to_list() == [1, 0]


def test_a_log_without_positions_is_refused(domain, log):
    with pytest.raises(casuist.CasuistError, match="which sensor"):
        domain.decide(log.drop(GRID))


def test_a_log_with_only_a_header_is_refused(domain, log):
    with pytest.raises(casuist.CasuistError, match="no readings"):
        domain.decide(log.clear())


def test_chinese_notes_are_translated(domain, log):
    set_language("zh")
    try:
        assert_chinese("\n".join(domain.decide(log, labels=True)["note"].drop_nulls()))
    finally:
        set_language("en")


def test_the_worked_example_of_the_manual(run, checkout, tmp_path):
    log = generate_log(0, day_count=60).readings.rename(CHINESE_HEADERS)
    log.write_csv(tmp_path / "log.csv", datetime_format="%Y-%m-%d %H:%M")
    paths = [tmp_path / "log.csv", "-o", tmp_path / "out.csv", "--report", tmp_path / "r.html"]
    assert run("decide", DOMAIN, *paths, "-w", checkout).status == 0
    scans = pl.read_csv(tmp_path / "out.csv", infer_schema=False)
    page = " ".join((checkout / "docs" / "grain-temperature.md").read_text("utf-8").split())
    lines = [f"{len(log):,} readings", f"{len(scans):,} rows"]
    for column in ("status", "condition"):
        counts = scans[column].value_counts().rows()
        lines += [f"| `{name}` | {n:,} | {n / len(scans):.1%} |" for name, n in counts]
    ranked = scans.drop_nulls("rank").select("rank", "store", "decision", "location").rows()
    lines += ["| {} | {} | `{}` | {} |".format(*row) for row in ranked]
    assert ranked
    assert [line for line in lines if line not in page] == []
    assert all(row[-1] in (tmp_path / "r.html").read_text("utf-8") for row in ranked)
