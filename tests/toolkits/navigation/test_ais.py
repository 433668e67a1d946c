"""AIS logs: reading them, listing encounters, and advising on a moment."""

import csv
import json
from datetime import datetime

import numpy as np
import pytest
from pyais import encode_dict

from casuist.diagnostics import CasuistError
from casuist.toolkits.navigation.ais_files import read_log

SCOT_CARRIER = 232018267
NOON = 1_700_049_600


@pytest.fixture
def ais(run, checkout):
    def run_command(*arguments):
        return json.loads(run("ais", *arguments, "--json", "-w", checkout).out)

    return run_command


@pytest.fixture
def collision(data):
    return data / "colreg" / "ais" / "collision_scot_carrier_karin_hoej.csv"


def test_scot_carrier_is_the_overtaking_ship_throughout(ais, collision):
    (met,) = ais(collision, "--ship", SCOT_CARRIER)["encounters"]
    assert (met["encounter"], met["role"]) == ("OT-GW", "give_way")
    assert met["start"] < "2021-12-13T02:00" < "2021-12-13T02:27" < met["end"]
    *earlier, last = met["danger"]
    assert last[0] == "2021-12-13T02:22:02Z"
    assert all(end < "2021-12-13T02:00" for _start, end in earlier)


@pytest.mark.parametrize(("time", "risk"), [("02:20", False), ("02:23", True), ("02:25", True)])
def test_her_turn_brings_danger_and_does_not_make_it_a_crossing(ais, collision, time, risk):
    (other,) = ais(collision, "--ship", SCOT_CARRIER, "--at", time)["targets"]
    assert (other["encounter"], other["role"], other["risk"]) == ("OT-GW", "give_way", risk)
    assert (other["aspect_deg"] > 247.5) == risk


def test_real_logs_put_ships_where_the_close_passes_had_them(data):
    directory = data / "colreg" / "ais"
    with (directory / "close_passes.csv").open(encoding="utf-8") as file:
        passes = list(csv.DictReader(file))
    logs = {name: read_log(directory / name) for name in {record["file"] for record in passes}}
    errors = []
    for record in passes:
        time = datetime.fromisoformat(record["before_utc"]).timestamp()
        moment = logs[record["file"]].create_moment(int(record["mmsi_a"]), time)
        other = moment.situation.others[moment.mmsis.index(int(record["mmsi_b"]))]
        errors.append(abs(abs(other.position) - float(record["before_range_nm"])))
    # The passes were interpolated between reports; a moment may use only those before it.
    assert np.median(errors) < 0.02
    assert np.quantile(errors, 0.9) < 0.15


def test_what_is_not_available_is_not_data(data):
    log = read_log(data / "colreg" / "ais" / "denmark_2010-06-11_29s.nmea")
    assert len(log.reports) + log.skipped >= 2511 + 7 + 369 + 101
    assert (np.nanmax(np.abs(log.reports[:, 2:7]), axis=0) < [90, 180, 102.3, 360, 360]).all()
    assert len(log.names) > 300


def encode_sentence(mmsi, lat, course):
    report = {"type": 1, "mmsi": mmsi, "lat": lat, "lon": 5, "speed": 12, "course": course}
    return encode_dict(report | {"heading": 511, "status": 0}, talker_id="AI")[0]


@pytest.mark.parametrize(
    "layout",
    [
        "\\s:a,c:1700049600*00\\{}\n",
        "$PGHP,1,2023,11,15,12,0,0,0,219,,1,1,00*00\r\n{}\r\n",
        "2023-11-15 12:00:00 {}\n",
        "2023-11-15T20:00:00+08:00;{}\n",
        "{},1700049600\n",
    ],
)
def test_nmea_takes_its_time_from_where_receivers_write_it(ais, tmp_path, layout):
    lines = [
        encode_sentence(1, 55, 0),
        encode_sentence(2, 55.1, 180),
        encode_sentence(3, 55.05, 180)[:-2] + "00",
    ]
    (tmp_path / "log.txt").write_text("".join(map(layout.format, lines)), newline="")
    log = read_log(tmp_path / "log.txt")
    assert (log.reports[:, 1].tolist(), log.skipped) == ([NOON, NOON], 1)
    (other,) = ais("log.txt", "--ship", 1, "--at", "12:05")["targets"]
    assert (other["encounter"], other["range_nm"]) == ("HO", pytest.approx(4.01, abs=0.01))


def write_table(tmp_path, *rows, header="MMSI,BaseDateTime,LAT,LON,SOG,COG,Heading,Status"):
    (tmp_path / "log.csv").write_text("\n".join([header, *rows]), encoding="utf-8")
    return tmp_path / "log.csv"


def test_a_table_has_its_courses_statuses_and_gaps_understood(ais, tmp_path):
    rows = ["1,{},55,5,12,0,511,0", "2,{},55.1,5,12,-229.6,511,5", "3,{},55,5.1,9,-49.6,511,0"]
    rows += ["4,{},55.02,5,0,360,511,1", "5,{},91,181,0,0,0,0"]
    log = write_table(tmp_path, *(row.format("2023/11/15 12:00:00") for row in rows))
    result = ais(log, "--ship", 1, "--at", "2023-11-15T12:00")
    actual = [
        (record["course_deg"], record["encounter"], record["role"]) for record in result["targets"]
    ]
    assert actual == [(0, None, "give_way"), (180, "HO", "give_way")]
    assert result["left_out"] == ["000000003"]


@pytest.mark.parametrize(
    "time",
    ["15/11/2023 12:00", "11/15/2023 12:00:00 PM", "15.11.2023 12:00", "2023年11月15日 12:00"],
)
def test_a_date_may_be_spelled_in_any_clear_way(tmp_path, time):
    log = read_log(write_table(tmp_path, f"1,{time},55,5,12,0,0,0"))
    assert log.reports[0, 1] == NOON


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_sentences_may_have_any_line_ending(tmp_path, ending):
    reports = [{"type": 1, "mmsi": ship, "lat": 55, "lon": 5, "speed": 9} for ship in (1, 2)]
    lines = [f"{NOON} {encode_dict(report)[0]}" for report in reports]
    (tmp_path / "log.nmea").write_bytes(ending.join(lines).encode())
    assert read_log(tmp_path / "log.nmea").reports[:, 0].tolist() == [1, 2]


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("1,03/04/2023 12:00:00,55,5,12,0,0,0", "log.csv:2: the order of day and month"),
        ("1,2023-11-15 12:00:00,north,5,12,0,0,0", "LAT"),
        ("1,,55,5,12,0,0,0", "no position report with a time"),
    ],
)
def test_an_unusable_table_is_refused(tmp_path, row, words):
    with pytest.raises(CasuistError, match=words):
        read_log(write_table(tmp_path, row))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--ship", "7"], "no position of 7"),
        (["--at", "12:00"], "--at needs --ship"),
        (["--ship", "1", "--at", "15:00"], "own ship's reports run from"),
        (["--ship", "1", "--at", "noon"], "not a date and time"),
    ],
)
def test_a_ship_or_time_that_the_log_lacks_is_refused(run, checkout, tmp_path, arguments, words):
    log = write_table(tmp_path, "1,2023-11-15 12:00:00,55,5,12,0,0,0")
    result = run("ais", log, *arguments, "-w", checkout)
    assert result.status == 2
    assert words in result.err
