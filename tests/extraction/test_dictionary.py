import pytest
from hypothesis import given
from hypothesis import strategies as st

from casuist.diagnostics import CasuistError
from casuist.extraction.dictionary import Dictionary
from casuist.extraction.texts import read_dictionary, read_lexicon


def find_names(names, text):
    return [text[start:end] for start, end, _ in Dictionary(dict.fromkeys(names)).find(text)]


@pytest.mark.parametrize(
    ("names", "text", "expected"),
    [
        (["玉米", "米象", "玉米象"], "玉米里有玉米象和米象", ["玉米", "玉米象", "米象"]),
        (["有玉", "玉米象"], "有玉米象", ["玉米象"]),
        (["玉米", "玉米象甲虫"], "玉米象甲", ["玉米"]),
        (
            ["rice", "rice weevil"],
            "price of RICE,  Rice\u00a0 weevil",
            ["RICE", "Rice\u00a0 weevil"],
        ),
        (["bt", "ＰＨ3"], "℃ﬁß，Ｂｔ棉用ph３", ["Ｂｔ", "ph３"]),
        (["mm", "仓1"], "12mm 仓12 仓1号 comma", ["mm", "仓1"]),
        (["caf", "é"], "café", []),
        (["玉米", "玉米象"], "\ufeff𠮷玉米\u200b象", ["玉米\u200b象"]),
        (["", " "], "a b", []),
    ],
)
def test_longest_whole_names_are_found_as_typed(names, text, expected):
    assert find_names(names, text) == expected


@given(st.lists(st.text("甲乙丙", min_size=1, max_size=4)), st.text("甲乙丙", max_size=20))
def test_matches_equal_a_greedy_longest_first_search(names, text):
    left, expected = text, []
    for length in (4, 3, 2, 1):
        for start in range(len(text) - length + 1):
            if left[start : start + length] in names:
                expected.append((start, start + length, text[start : start + length]))
                left = left[:start] + "_" * length + left[start + length :]
    assert Dictionary({name: name for name in names}).find(text) == sorted(expected)


@given(st.text(), st.text())
def test_offsets_are_independent_of_surrounding_text(before, after):
    line = f"{before}玉米象{after}"
    assert (len(before), len(before) + 3, 1) in Dictionary({"玉米象": 1}).find(line)


@pytest.mark.parametrize(
    "content",
    [
        "玉米象\tpest\n2,4-D acid\tdrug\n".encode(),
        "# Mine\n\n玉米象 pest\n2,4-D acid，drug".encode(),
        '名称,类型\r\n玉米象,pest\r\n,\r\n"2,4-D acid",drug\r\n'.encode("gbk"),
        "Our list\nType;Name;Note\npest;玉米象;\ndrug;2,4-D acid;old\n".encode("utf-16"),
        ',"玉米象\0",pest\n,"2,4-D\tacid",drug\n'.encode(),
        "玉米象\t,pest\n玉米象,pest\n2,4-D acid,drug\n".encode(),
        "玉米象,pest\n玉米象,Pest\n2,4-D acid,drug,a note\n".encode("utf-8-sig"),
    ],
)
def test_dictionaries_are_read_as_people_save_them(tmp_path, content):
    (tmp_path / "names.csv").write_bytes(content)
    assert read_dictionary(tmp_path / "names.csv").entries == {
        "玉米象": "pest",
        "2,4-d acid": "drug",
    }


def test_missing_and_conflicting_types_are_all_reported(tmp_path):
    (tmp_path / "names.txt").write_text("Bt,drug\nrice weevil\nＢＴ,pest\n", encoding="utf-8")
    with pytest.raises(CasuistError) as error:
        read_dictionary(tmp_path / "names.txt")
    assert [(item.place.line, item.message) for item in error.value.problems] == [
        (2, "rice weevil has no type"),
        (3, "ＢＴ has the type pest here, but drug on line 1"),
    ]


def test_a_lexicon_needs_no_types_and_may_have_counts(tmp_path):
    (tmp_path / "words.txt").write_text("粮温\n水分 12\n谷蠹 3 n\nLine 24\n", encoding="utf-8")
    assert read_lexicon(tmp_path / "words.txt") == {
        "粮温": "",
        "水分": "",
        "谷蠹": "n",
        "Line 24": "",
    }
