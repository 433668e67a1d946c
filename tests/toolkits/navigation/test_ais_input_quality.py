"""Placeholders, timestamps, station types and large files in AIS logs."""

import json
import tracemalloc
from datetime import UTC, datetime

import numpy as np
import pytest
from pyais import encode_dict

from casuist.diagnostics import CasuistError
from casuist.tables import blocks
from casuist.toolkits.navigation import ais_files, ais_tables
from casuist.toolkits.navigation.ais_files import open_log, read_log
from casuist.toolkits.navigation.scenario_files import read_situation

OWN_MMSI, OTHER_MMSI = 219000001, 219000002
START_TIME = datetime(2023, 11, 15, 12, tzinfo=UTC).timestamp()
HEADER = "mmsi,utc,lat,lon,sog,cog,heading,status"


@pytest.fixture
def write_log(tmp_path):
    def write_lines(*lines, name="log.csv"):
        (tmp_path / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
        return tmp_path / name

    return write_lines


def encode_report(mmsi=OWN_MMSI, **fields):
    defaults = {"type": 1, "mmsi": mmsi, "lat": 55, "lon": 11, "speed": 10, "course": 0}
    return encode_dict(defaults | {"heading": 511, "status": 0} | fields)[0]


def create_track(mmsi, direction, speed, course, heading, latitude=0.0, longitude=0.1):
    """Return rows of three reports a minute apart, near the equator."""
    step = speed / 3600 * np.exp(1j * np.radians(direction))
    return [
        f"{mmsi},{START_TIME + 60 * n:.0f},{latitude + n * step.real:.6f},"
        f"{longitude + n * step.imag:.6f},{speed},{course},{heading},0"
        for n in range(3)
    ]


def test_placeholder_heading_does_not_reverse_the_roles(run, checkout, write_log, tmp_path):
    other_track = create_track(OTHER_MMSI, 0, 10, 0, 0, latitude=-0.04, longitude=0.14)
    path = write_log(HEADER, *create_track(OWN_MMSI, 90, 10, 90, 0), *other_track)
    options = "--ship", OWN_MMSI, "--json", "-w", checkout
    result = run("ais", path, *options, "--at", "12:01", "--report", "out.html")
    (target,) = json.loads(result.out)["targets"]
    assert (target["encounter"], target["role"]) == ("CR-GW", "give_way")
    assert "log.csv:3: warning: the heading is a placeholder" in result.err
    assert "is a placeholder" in (tmp_path / "out.html").read_text(encoding="utf-8")
    review = json.loads(run("ais", path, *options).out)
    assert review["encounters"][0]["encounter"] == "CR-GW"
    assert "is a placeholder" in review["diagnostics"][0]


@pytest.mark.parametrize(
    ("direction", "speed", "course", "heading", "expected"),
    [
        (15, 10, 15, 0, (15, None)),
        (90, 2, 90, 0, (90, None)),
        (90, 10, 90, 270, (90, None)),
        (90, 10, 0, 90, (90, 90)),
        (90, 10, 90, 75, (90, 75)),
        (3, 10, 3, 0, (3, 0)),
        (90, 1, 90, 200, (90, 200)),
    ],
)
def test_only_implausible_direction_is_replaced(
    write_log, direction, speed, course, heading, expected
):
    log = read_log(write_log(HEADER, *create_track(OWN_MMSI, direction, speed, course, heading)))
    own = log.create_moment(OWN_MMSI, START_TIME + 60).situation.own
    assert (own.course, own.heading) == expected


def test_long_range_report_is_plotted_only_without_a_recent_precise_one(write_log):
    reports = [
        (0, encode_report(OTHER_MMSI, lat=55.05, speed=10.4)),
        (60, encode_report(OTHER_MMSI, type=27, lat=55.05, speed=11)),
        (60, encode_report()),
        (400, encode_report()),
        (400, encode_report(219000003, type=27, lat=55.02, speed=63, course=511)),
    ]
    log = read_log(write_log(*(f"{START_TIME + t:.0f} {text}" for t, text in reports)))
    early, late = (log.create_moment(OWN_MMSI, START_TIME + seconds) for seconds in (60, 400))
    assert [moment.situation.others[0].speed for moment in (early, late)] == [10.4, 11]
    assert late.unplotted == ["219000003"]


def test_ship_with_a_stale_report_is_listed_as_left_out(write_log):
    rows = (
        f"{OTHER_MMSI},2023-11-15 11:50,55.1,11,9,180,,",
        f"{OWN_MMSI},2023-11-15 12:00,55,11,9,0,,",
    )
    with open_log(write_log(HEADER, *rows)) as store:
        moment = store.load_log(OWN_MMSI).create_moment(OWN_MMSI, START_TIME)
    assert (moment.mmsis, moment.unplotted) == ([], [str(OTHER_MMSI)])


@pytest.mark.parametrize(
    "layout",
    [
        "{sentence} (MMSI: 219000001, timestamp: 20231115120{minute}00)",
        "20231115T120{minute}00Z {sentence}",
        "15.11.2023 12:0{minute}:00 {sentence}",
        "11/15/2023 12:0{minute}:00 PM;{sentence}",
        "2023-11-15 20:0{minute}:00 +0800 {sentence}",
        "2023-11-15,12:0{minute}:00,{sentence}",
        "$GPZDA,120{minute}00.00,15,11,2023,00,00*00\n{sentence}",
        "$GPRMC,120{minute}00,A,5500.0,N,01100.0,E,10.0,0.0,151123,,*00\n{sentence}",
    ],
)
def test_report_takes_its_own_time_and_not_the_header_time(write_log, layout):
    lines = (layout.format(minute=n, sentence=encode_report(lat=55 + n / 100)) for n in (0, 5))
    log = read_log(write_log("# started 2023-11-15 09:00:00", *lines))
    assert log.get_times(OWN_MMSI).tolist() == [START_TIME, START_TIME + 300]


@pytest.mark.parametrize("header", ["# started 2023-11-15 09:00:00", "2023-11-15 09:00:00"])
@pytest.mark.parametrize(
    "layout", ["{}", "Wed Nov 15 12:00:00 2023 {}", "2023-11-15 12:00:00 CST {}", "43200 {}"]
)
def test_log_without_readable_report_times_is_refused(write_log, header, layout):
    lines = (layout.format(encode_report(lat=latitude)) for latitude in (55, 55.1))
    with pytest.raises(CasuistError, match=r"log.csv:2: reports with no recognized time"):
        read_log(write_log(header, *lines))


def test_regular_clock_line_times_all_reports_that_follow_it(write_log):
    lines = ["2023-11-15 12:00:00", encode_report(), encode_report(lat=55.001)]
    lines += ["2023-11-15 12:01:00", encode_report(lat=55.002), encode_report(lat=55.003)]
    assert (read_log(write_log(*lines)).get_times(OWN_MMSI) - START_TIME).tolist() == [0, 0, 60, 60]


def test_skipped_sentences_are_located(write_log):
    fragment = encode_dict({"type": 5, "mmsi": OTHER_MMSI, "shipname": "A"})[0]
    lines = f"{START_TIME:.0f} {encode_report()}", encode_report(lat=55.1), fragment
    notices = read_log(write_log(*lines)).metadata.get_notices()
    assert [(notice.place.line, notice.message.split()[0]) for notice in notices] == [
        (3, "damaged"),
        (2, "reports"),
    ]


def test_stations_are_identified_and_get_no_role(run, checkout, write_log):
    stations = [
        (970010001, {}, "distress_beacon"),
        (972000123, {}, "distress_beacon"),
        (974000001, {}, "distress_beacon"),
        (219000014, {"status": 14}, "distress_beacon"),
        (111219501, {"speed": 90}, "rescue_aircraft"),
        (219000009, {"type": 9}, "rescue_aircraft"),
        (2190047, {}, "base_station"),
        (219000004, {"type": 4}, "base_station"),
        (992191001, {}, "aid_to_navigation"),
        (219000021, {"type": 21}, "aid_to_navigation"),
    ]
    reports = [encode_report(), encode_report(OTHER_MMSI, lat=55.1, course=180, status=14)]
    reports += [encode_report(m, **{"lat": 55.03, "speed": 0.5} | f) for m, f, _type in stations]
    path = write_log(*(f"{START_TIME:.0f} {report}" for report in reports))
    expected = {mmsi: station_type for mmsi, _fields, station_type in stations}
    for options in ((), ("--ship", OWN_MMSI, "--at", "12:00")):
        result = run("ais", path, *options, "--json", "-w", checkout)
        content = json.loads(result.out)
        assert {station["mmsi"]: station["type"] for station in content["stations"]} == expected
    assert [target["name"] for target in content["targets"]] == [str(OTHER_MMSI)]
    assert "warning: distress beacon nearby" in result.err
    assert "not a vessel" in run("ais", path, "--ship", 972000123, "-w", checkout).err


def test_danish_station_type_column_is_used(write_log):
    header = "# Timestamp,Type of mobile,MMSI,Latitude,Longitude,SOG,COG"
    kinds = "Class A", "Base Station", "AtoN", "SAR Airborne", "Man Overboard Device"
    rows = (f"01/02/2024 00:00:00,{kind},{n},55,11,0,0" for n, kind in enumerate(kinds, 1))
    with open_log(write_log(header, *rows)) as store:
        assert [summary.station_type for summary in store.stations.values()] == [0, 1, 2, 3, 4]
        assert store.stations[1].first_time == datetime(2024, 2, 1, tzinfo=UTC).timestamp()


def test_date_order_comes_from_the_whole_file(write_log, monkeypatch):
    monkeypatch.setattr(ais_tables, "BATCH_SIZE", 1)
    rows = (f"1,{day}/11/2023 12:00,55,11,9,0,," for day in (12, 15))
    expected = [START_TIME - 3 * 86_400, START_TIME]
    assert read_log(write_log(HEADER, *rows)).get_times(1).tolist() == expected


def test_memory_does_not_grow_with_distant_traffic(write_log, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 200_000)
    monkeypatch.setattr(ais_files, "_MAX_SPOOL_MEMORY_BYTES", 1)
    peaks = []
    for row_count in (20_000, 100_000):
        rows = (f"{n % 50 + 2},{START_TIME + n // 50:.0f},50,5,9,0,0,0" for n in range(row_count))
        path = write_log(HEADER, f"1,{START_TIME:.0f},55,11,9,0,0,0", *rows)
        tracemalloc.start()
        with open_log(path) as store:
            assert store.stations[2].report_count == row_count // 50
            assert len(store.load_log(1).reports) == 1
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]


def test_loading_nearby_reports_gives_the_same_moments_as_loading_all(data):
    with open_log(data / "colreg" / "ais" / "NYHarbor_2020_06_30_first_hour.csv") as store:
        logs = store.load_log(), store.load_log(338133288)
    for time in logs[0].get_times(338133288)[::5]:
        expected, actual = (log.create_moment(338133288, time) for log in logs)
        assert (actual.mmsis, actual.unplotted) == (expected.mmsis, expected.unplotted)


def test_scenario_reader_reports_placeholders_and_beacons(write_log):
    initial = {"position": {"lat": 55, "lon": 11}, "sog": 10, "cog": 90, "heading": 0}
    beacon = initial | {"sog": 0.2, "navStatus": 14}
    content = {"ownShip": {"initial": initial}, "targetShips": [{"initial": beacon}]}
    situation = read_situation(write_log(json.dumps(content), name="a.json"))
    assert (situation.own.heading, situation.others) == (None, [])
    messages = " ".join(notice.message for notice in situation.notices)
    assert all(text in messages for text in ("placeholder", "distress beacon", "no waypoint"))


def test_scenario_table_reports_unused_columns(run, checkout, write_log):
    header = "case,ship,east_nm,north_nm,course_deg,speed_kn,kind"
    path = write_log(header, "1,0,0,0,0,10,sailing", "1,1,0,-9,180,10,fishing")
    assert "these columns were not used: kind" in run("encounter", path, "-w", checkout).err


def test_sentence_with_a_generic_talker_id_is_read(write_log):
    body = "--" + encode_report()[3:-3]
    checksum = np.bitwise_xor.reduce(list(body.encode()))
    assert list(read_log(write_log(f"{START_TIME:.0f} !{body}*{checksum:02X}")).tracks) == [
        OWN_MMSI
    ]


def test_dated_header_and_footer_do_not_time_the_reports(write_log):
    reports = encode_report(), encode_report(OTHER_MMSI)
    path = write_log("# started 2023-11-15 09:00:00", *reports, "# stopped 2023-11-15 13:00:00")
    with pytest.raises(CasuistError, match="no position report with a time"):
        read_log(path)
