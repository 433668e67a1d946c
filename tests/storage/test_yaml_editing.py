"""Appending to YAML text keeps every comment, and gives the content that was requested."""

import pytest
import yaml

from casuist.storage.yaml_editing import append_block, append_names


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("a: [x]  # 注释\n", "a: [x, y, 杉木]  # 注释\n"),
        ("# 注释\na: [x,]", "# 注释\na: [x, y, 杉木]"),
        ("a: []\n", "a: [y, 杉木]\n"),
        ("a: x\n", "a: [x, y, 杉木]\n"),
        ("a: [y]\n", "a: [y, 杉木]\n"),
        ("a: {x: 是?}\n", "a: {x: 是?, y: {}, 杉木: {}}\n"),
        ("a:\n- x # c\n\n# d\nb: 1\n", "a:\n- x # c\n- y\n- 杉木\n\n# d\nb: 1\n"),
        ("a:\n   x: |\n     t\n\nb: 1\n", "a:\n   x: |\n     t\n   y:\n   杉木:\n\nb: 1\n"),
        ("b: &v\n  - x\na: *v\n", "b: &v\n  - x\n  - y\n  - 杉木\na: *v\n"),
    ],
)
def test_names_are_appended_in_the_style_of_the_collection(source, expected):
    assert append_names(source, ["a"], ["y", "杉木"]) == expected


def test_a_block_is_converted_for_a_flow_mapping_and_long_lines_wrap():
    names = [f"value, {index}" for index in range(30)]
    text = append_block("a: {x: {type: text}}\n", ["a"], "y:\n  type: set\n  values: [p]")
    text = append_names(text, ["a", "y", "values"], names)
    assert yaml.safe_load(text)["a"]["y"] == {"type": "set", "values": ["p", *names]}
    assert max(map(len, text.splitlines())) <= 103
