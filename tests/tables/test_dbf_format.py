"""DBF tables are read as their specification says. The files are built here, byte by byte."""

import struct
from datetime import date, datetime

import pytest

from casuist.diagnostics import CasuistError
from casuist.tables.sources import as_table

VISUAL_FOXPRO, NULLABLE = 0x30, 0x02


def build_dbf(fields, records, *, version=3, driver_id=0, record_count=None):
    """`fields` holds (name, type code, size, decimal places, flags); `records` holds bytes."""
    descriptors = b"".join(struct.pack("<11sc4xBBB13x", *field) for field in fields)
    descriptors += b"\r" + bytes(263 * (version == VISUAL_FOXPRO))
    counts = (record_count or len(records), 32 + len(descriptors), len(records[0]))
    header = struct.pack("<B3xIHH17xB2x", version, *counts, driver_id)
    return header + descriptors + b"".join(records) + b"\x1a"


def build_text_dbf(texts, encoding, driver_id=0):
    records = [b" " + text.encode(encoding).ljust(30) for text in texts]
    return build_dbf([(b"NAME", b"C", 30, 0, 0)], records, driver_id=driver_id)


def read_column(path, **options):
    return as_table(path, **options).frame.to_series().to_list()


def test_null_flags_span_several_bytes(save_file):
    kinds = [
        (b"I", struct.pack("<i", 0), 0),
        (b"B", struct.pack("<d", 2.5), 2.5),
        (b"Y", struct.pack("<q", 123_400), 12.34),
        (b"T", struct.pack("<ii", 2_451_545, 3_600_000), datetime(2000, 1, 1, 1)),
        (b"N", b"  0", 0),
        (b"F", b"1.5", 1.5),
        (b"L", b"F", False),
        (b"D", b"20240229", date(2024, 2, 29)),
        (b"C", b"old", "old"),
    ]
    fields = [(b"F" + code, code, len(cell), 0, NULLABLE) for code, cell, _ in kinds]
    fields = [(b"ID", b"N", 1, 0, 0), *fields, (b"_NullFlags", b"0", 2, 0, 5)]
    cells = b" 7" + b"".join(cell for _, cell, _ in kinds)
    records = [cells + struct.pack("<H", 1 << index) for index in range(len(kinds))]
    table = as_table(save_file(build_dbf(fields, records, version=VISUAL_FOXPRO), "t.dbf"))
    values = [value for _, _, value in kinds]
    assert table.frame.rows() == [
        (7, *values[:index], None, *values[index + 1 :]) for index in range(len(kinds))
    ]


def test_varchar_has_a_length_bit_before_its_null_bit(save_file):
    fields = [(b"V", b"V", 5, 0, NULLABLE), (b"I", b"I", 4, 0, NULLABLE)]
    fields.append((b"_NullFlags", b"0", 1, 0, 5))
    rows = [(b"abXY\x02", 0b001), (b"whole", 0b100), (b"ab  \x02", 0b011), (b"    \0", 0b001)]
    records = [b" " + cell + struct.pack("<iB", 9, flags) for cell, flags in rows]
    table = as_table(save_file(build_dbf(fields, records, version=VISUAL_FOXPRO), "t.dbf"))
    assert table.frame.rows() == [("ab", 9), ("whole", None), (None, 9), (None, 9)]


@pytest.mark.parametrize(("size", "high_byte", "width"), [(44, 1, 300), (0, 2, 512), (10, 2, 10)])
def test_text_width_uses_the_high_byte_where_the_record_has_room(save_file, size, high_byte, width):
    fields = [(b"TEXT", b"C", size, high_byte, 0), (b"AGE", b"N", 3, 0, 0)]
    table = as_table(save_file(build_dbf(fields, [b" " + b"x" * width + b" 42"]), "t.dbf"))
    assert table.frame.rows() == [("x" * width, 42)]


@pytest.mark.parametrize(
    ("driver_id", "encoding", "text"),
    [
        (0xC9, "cp1251", "сосна"),
        (0x65, "cp866", "берёза"),
        (0xC8, "cp1250", "modřín"),
        (0x03, "cp1252", "Größe pää"),
        (0x02, "cp850", "mänty"),
        (0x78, "cp950", "臺灣杉"),
        (0x7B, "cp932", "ヒノキ"),
        (0x79, "cp949", "소나무"),
        (0x4D, "gbk", "杉木"),
    ],
)
def test_language_driver_selects_the_code_page(save_file, driver_id, encoding, text):
    table = as_table(save_file(build_text_dbf([text], encoding, driver_id), "t.dbf"))
    assert (table.frame.item(), table.notices) == (text, ())


@pytest.mark.parametrize("name", ["1251", "ANSI 1251", "windows-1251\r\n", "88595", "OEM 866"])
def test_cpg_file_overrides_the_language_driver(save_file, name):
    encoding = {"88595": "iso8859-5", "OEM 866": "cp866"}.get(name, "cp1251")
    save_file(name, "T.CPG")
    assert read_column(save_file(build_text_dbf(["сосна"], encoding, 0x4D), "T.DBF")) == ["сосна"]


@pytest.mark.parametrize(
    ("declared", "actual"), [("UTF-8", "gbk"), ("936", "utf-8"), ("1252", "utf-8"), ("1252", "gbk")]
)
def test_cpg_file_that_contradicts_the_text_is_refused(save_file, declared, actual):
    save_file(declared, "t.cpg")
    path = save_file(build_text_dbf(["马尾松林", "杉木"], actual), "t.dbf")
    with pytest.raises(CasuistError, match=rf"t\.cpg declares the encoding {declared}.*--encoding"):
        as_table(path)
    assert read_column(path, encoding=actual) == ["马尾松林", "杉木"]


@pytest.mark.parametrize(
    ("driver_id", "actual", "severity"),
    [
        (0x4D, "utf-8", "warning"),
        (0x03, "gbk", "warning"),
        (0x57, "gbk", "note"),
        (0, "gbk", "note"),
    ],
)
def test_guessed_encoding_is_reported(save_file, driver_id, actual, severity):
    texts = ["马尾松", "杉木", "天然阔叶混交林"]
    table = as_table(save_file(build_text_dbf(texts, actual, driver_id), "t.dbf"))
    assert table.frame["NAME"].to_list() == texts
    assert [(n.severity, "--encoding" in n.hint) for n in table.notices] == [(severity, True)]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
def test_undeclared_western_text_is_not_read_as_chinese(save_file, encoding):
    table = as_table(save_file(build_text_dbf(["mänty", "Größe"], encoding, 0x57), "t.dbf"))
    assert table.frame["NAME"].to_list() == ["mänty", "Größe"]
    assert encoding in table.notices[0].message


def test_requested_encoding_is_checked(save_file):
    path = save_file(build_text_dbf(["pine", "马尾松"], "gbk"), "t.dbf")
    (notice,) = as_table(path, encoding="utf-8").notices
    assert (notice.place.line, "invalid in the encoding utf-8" in notice.message) == (2, True)
    with pytest.raises(CasuistError, match="encoding gkb"):
        as_table(path, encoding="gkb")


def test_half_a_character_at_the_end_of_a_field_is_no_contradiction(save_file):
    save_file("UTF-8", "t.cpg")
    content = build_dbf([(b"NAME", b"C", 7, 0, 0)], [b" " + "马尾松".encode()[:7]])
    assert read_column(save_file(content, "t.dbf")) == ["马尾"]


MEMO = "第一行\r\n第二行".encode("gbk")
FPT = struct.pack(">6xH504xII", 64, 1, len(MEMO)) + MEMO
DBT_III = bytes(512) + MEMO + b"\x1a\x1a"
DBT_IV = struct.pack("<20xH1002x4sI", 1024, b"\xff\xff\x08\0", len(MEMO) + 8) + MEMO + b"junk"


@pytest.mark.parametrize(
    ("version", "pointer", "blank", "name", "content"),
    [
        (VISUAL_FOXPRO, struct.pack("<I", 8), bytes(4), "t.fpt", FPT),
        (0xF5, b"8".rjust(10), b" " * 10, "t.FPT", FPT),
        (0x83, b"1".rjust(10), b" " * 10, "t.dbt", DBT_III),
        (0x8B, b"1".zfill(10), b" " * 10, "t.dbt", DBT_IV),
    ],
    ids=["visual-foxpro", "foxpro-2", "dbase-3", "dbase-4"],
)
def test_memo_fields(save_file, version, pointer, blank, name, content):
    fields, records = [(b"NOTE", b"M", len(pointer), 0, 0)], [b" " + pointer, b" " + blank]
    path = save_file(build_dbf(fields, records, version=version, driver_id=0x4D), "t.dbf")
    assert "missing or corrupt" in as_table(path).notices[0].message
    save_file(content[:-8], name)
    assert "missing or corrupt" in as_table(path).notices[0].message
    assert read_column(path) == [None, None]
    save_file(content, name)
    assert (read_column(path), as_table(path).notices) == (["第一行\r\n第二行", None], ())


def test_skipped_records_and_fields_are_reported(save_file):
    fields = [(b"AGE", b"N", 1, 0, 0), (b"PHOTO", b"G", 4, 0, 0)]
    records = [start + b"\x08\0\0\0" for start in (b" 1", b"*2", b" 3", b" 4")]
    table = as_table(save_file(build_dbf(fields, records, record_count=3), "t.dbf"))
    assert (table.frame.rows(), table.lines.tolist()) == ([(1, None), (3, None)], [1, 3])
    assert [(notice.place.line, notice.message) for notice in table.notices] == [
        (2, "records marked as deleted were left out: 1"),
        (4, "records beyond the count in the header were left out: 1"),
        (0, "field PHOTO of type G was not read"),
    ]


@pytest.mark.parametrize(
    ("type_code", "decimal_places", "cell", "expected"),
    [
        (b"N", 0, b"12345678901234567891", "12345678901234567891"),
        (b"N", 2, b"123456789012343041.00", 123456789012343041),
        (b"N", 2, b"*****", None),
        (b"L", 0, b"?", None),
        (b"L", 0, b"X", "X"),
        (b"D", 0, b"20240230", "20240230"),
        (b"T", 0, b" " * 8, None),
        (b"C", 0, b"pine\0junk", "pine"),
    ],
)
def test_unusual_cells(save_file, type_code, decimal_places, cell, expected):
    content = build_dbf([(b"F", type_code, len(cell), decimal_places, 0)], [b" " + cell])
    assert read_column(save_file(content, "t.dbf")) == [expected]


def test_level_7_table(save_file):
    fields = [(b"A_LONG_FIELD_NAME", b"I", 4), (b"DOUBLE", b"O", 8), (b"NAME", b"C", 5)]
    descriptors = b"".join(struct.pack("<32scB14x", *field) for field in fields) + b"\r"
    header = struct.pack("<B3xIHH20x32s4x", 4, 2, 68 + len(descriptors), 18, b"DB866RU0")
    body = b" " + bytes.fromhex("80000005 bff8000000000000") + "сосна".encode("cp866")
    body += b" " + bytes.fromhex("7fffffff 4007ffffffffffff") + b"pine "
    frame = as_table(save_file(header + descriptors + body, "t.dbf")).frame
    assert frame.columns[0] == "A_LONG_FIELD_NAME"
    assert frame.rows() == [(5, 1.5, "сосна"), (-1, -1.5, "pine")]
