"""Finds identifiers, English words, formulas and ASCII punctuation in Chinese text."""

import html
import re

_ALLOWED = (
    r"Casuist",
    r"(?:GB|LS|LY|NY)(?:/T)? ?\d[\d.-]*|ASABE D245",  # Numbers of standards.
    r"(?<=表) ?[A-Z]\.\d+|(?<=\d) [a-j](?![A-Za-z])|(?<=第 )[a-j](?= 项)",  # Parts of clauses.
    r"°C|pH",  # Symbols that Chinese text has too.
    r"(?:Ctrl|Shift|Alt)\+\w+|F\d{1,2}|Enter|Esc|Tab|PgUp|PgDn",  # Keys.
    r"--explain",
    r"\d{1,2}:\d\d(?::\d\d)?",  # Times of day.
)
_HAN = r"\u3400-\u9fff“”（）《》"
_FAULTS = (
    r"[A-Za-z_][A-Za-z0-9_.-]*",
    r"[=<>!]=|(?<=\S) [=<>*×÷^] (?=\S)|[{}]",
    r"[,;] |, ?$",
    rf"(?<=[{_HAN}])[,;:?!]|[,;:](?=[{_HAN}])",
    rf"\([^()\n]*[{_HAN}][^()\n]*\)|(?<=[{_HAN}]) ?\(",
)
_ALLOWED_PATTERN = re.compile(rf"(?<![A-Za-z_])(?:{'|'.join(_ALLOWED)})(?![A-Za-z_])")
_FAULT_PATTERN = re.compile("|".join(_FAULTS))


def find_untranslated(text, allowed=()):
    """Return each fault in `text` with its line. `allowed` lists the user's own strings."""
    faults = []
    for line in text.splitlines():
        remaining = line
        for literal in sorted(map(str, allowed), key=len, reverse=True):
            remaining = remaining.replace(literal, "0")
        remaining = _ALLOWED_PATTERN.sub("0", remaining)
        faults += [f"{fault!r} in {line.strip()!r}" for fault in _FAULT_PATTERN.findall(remaining)]
    return list(dict.fromkeys(faults))


def assert_chinese(text, allowed=()):
    assert re.search(r"[\u3400-\u9fff]", text), f"no Chinese in {text!r}"
    faults = find_untranslated(text, allowed)
    assert not faults, "\n".join(faults)


def extract_html_text(page):
    """Return the visible text of an HTML `page`, with a line for each element."""
    visible = re.sub(r"<(style|script)\b.*?</\1>", "", page, flags=re.DOTALL)
    return html.unescape(re.sub(r"<[^>]*>", "\n", visible))
