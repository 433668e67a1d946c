"""Formats fragments of generated YAML files. PyYAML cannot write comments."""

import json
import re
from collections.abc import Iterable
from textwrap import indent

from casuist.identifiers import printable

_PLAIN_SCALAR = re.compile(r"\w(?:[\w ./()%+-]*[\w.)%+])?")


def format_scalar(text: str) -> str:
    """Return `text` as a YAML scalar, quoted only if necessary."""
    if _PLAIN_SCALAR.fullmatch(text):
        return text
    escaped = json.dumps(text, ensure_ascii=False)
    return "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in escaped)


def format_list(texts: Iterable[str]) -> str:
    return f"[{', '.join(map(format_scalar, texts))}]"


def format_comment(text: str) -> str:
    return indent(printable(text), "# ", lambda _line: True).replace("# \n", "#\n")
