"""Expands * and ? in file names on Windows, whose shells leave that to each program."""

import glob
import re
from collections.abc import Sequence

_FILE_SYNTAX = re.compile(r"[\\/]|\.[\w*?]+$")


def expand_wildcards(arguments: Sequence[str]) -> list[str]:
    """Replace each pattern with the sorted paths that match it, if there are any.

    Quotes are not visible here. So that `--priority "area*slope"` stays a formula, the value of
    an option is a pattern only if it has a directory or an extension.
    """
    expanded: list[str] = []
    for previous, argument in zip(["", *arguments], arguments, strict=False):
        is_pattern = "*" in argument or "?" in argument
        if previous.startswith("-") and not _FILE_SYNTAX.search(argument):
            is_pattern = False
        # Brackets are ordinary characters in Windows patterns.
        matches = glob.glob(argument.replace("[", "[[]")) if is_pattern else []  # noqa: PTH207
        expanded += sorted(matches) or [argument]
    return expanded
