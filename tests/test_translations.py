"""Every message has a Chinese translation with the same fields, and none is left over."""

import ast
from string import Formatter

import jinja2
import polib
import pytest

PACKAGES = ["shell/casuist", "tui/casuist_tui"]


def extract_messages(package):
    in_templates = {
        call.args[0].value: path.name
        for path in package.rglob("*.html")
        for call in jinja2.Environment().parse(path.read_text("utf-8")).find_all(jinja2.nodes.Call)
        if getattr(call.node, "name", "") == "_"
    }
    return in_templates | {
        node.args[0].value: path.name
        for path in package.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Call)
        and getattr(node.func, "id", "") == "_"
        and isinstance(node.args[0], ast.Constant)
    }


def load_translations(package):
    return [
        (entry.msgid, entry.msgstr)
        for path in (package / "locale" / "zh").glob("*.po")
        for entry in polib.pofile(str(path), encoding="utf-8")
    ]


def parse_fields(template):
    return {name for _, name, _, _ in Formatter().parse(template) if name}


@pytest.mark.parametrize("package", PACKAGES)
def test_every_message_is_translated(checkout, package):
    chinese = dict(load_translations(checkout / package))
    used = extract_messages(checkout / package)
    missing = [f"{file}: {text}" for text, file in used.items() if not chinese.get(text)]
    assert not missing, "\n".join(missing)


@pytest.mark.parametrize("package", PACKAGES)
def test_translations_are_in_use_and_keep_their_fields(checkout, package):
    used = extract_messages(checkout / package)
    chinese = load_translations(checkout / package)
    assert [english for english, _ in chinese if english not in used] == []
    assert [
        english for english, text in chinese if parse_fields(english) != parse_fields(text)
    ] == []
