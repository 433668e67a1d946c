"""Name normalization, lookup and spelling suggestions."""

import difflib
import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

from casuist.i18n import _

T = TypeVar("T")

RESERVED_WORDS = frozenset(("when", "unless", "then", "if", "else", "and", "or", "not", "in"))
"""Rule keywords, which cannot be used as names."""
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
EQUALS = re.compile("[=＝]")

# A hyphen between letters only joins words; beside a digit it may be a sign or a range.
_WORD_SEPARATOR = re.compile(r"[\s_]+|(?<=[^\W\d])-(?=[^\W\d])")
_INTEGER = re.compile(r"0*(\d+)(?:\.0+)?")
_MAX_LISTED_NAMES = 12


def fold(name: str) -> str:
    """Normalize what typing and spreadsheets change: case, width, spacing and leading zeros.

    >>> fold(" Middle_Aged"), fold("middle-aged"), fold("０１１１"), fold("111.0"), fold("-1")
    ('middle aged', 'middle aged', '111', '111', '-1')
    """
    folded = _WORD_SEPARATOR.sub(" ", unicodedata.normalize("NFKC", name).casefold()).strip()
    number = _INTEGER.fullmatch(folded)
    return number[1] if number else folded


class NameIndex(Generic[T]):
    """Looks up items by any spelling. An exact match takes precedence over a folded one.

    >>> codes = NameIndex([("a", ["01", "One"]), ("b", ["1"])])
    >>> codes.get("ONE"), codes.get("1"), codes.get("001")
    ('a', 'b', None)

    With `exact`, no spelling is folded.

    >>> NameIndex([("a", ["01"])], exact=True).get("1") is None
    True
    """

    def __init__(self, items: Iterable[tuple[T, Iterable[str]]], *, exact: bool = False) -> None:
        self._exact: dict[str, T] = {}
        self._folded: dict[str, T | None] = {}
        for item, spellings in items:
            for spelling in spellings:
                self._exact.setdefault(spelling, item)
                if exact:
                    continue
                key = fold(spelling)
                if self._folded.setdefault(key, item) is not item:
                    self._folded[key] = None  # Ambiguous: guessing could pick the wrong one.

    def get(self, name: str) -> T | None:
        return self._exact[name] if name in self._exact else self._folded.get(fold(name))

    @property
    def spellings(self) -> list[str]:
        return list(self._exact)


def split_assignment(text: str, is_name: Callable[[str], object]) -> tuple[str, str] | None:
    """Split NAME=VALUE, where either side may itself contain an equals sign.

    The split is after the longest name that `is_name` accepts, or else at the first equals sign.

    >>> split_assignment("age>=65=yes", lambda name: name == "age>=65")
    ('age>=65', 'yes')
    >>> split_assignment("pay=<=50", lambda name: name == "pay")
    ('pay', '<=50')
    """
    splits = [(text[: match.start()], text[match.end() :]) for match in EQUALS.finditer(text)]
    known = [pair for pair in splits if is_name(pair[0])]
    return known[-1] if known else next(iter(splits), None)


def find_closest(name: str, options: Iterable[str]) -> str | None:
    """Return the option of which `name` is probably a misspelling, or None.

    >>> find_closest("runing", ["running", "stopped"]), find_closest("x", ["running"])
    ('running', None)
    """
    by_fold = {fold(option): option for option in options}
    # Chinese names are short, so one wrong character weighs far more than one wrong letter.
    cutoff = 0.7 if name.isascii() else 0.5
    matches = difflib.get_close_matches(fold(name), by_fold, n=1, cutoff=cutoff)
    return by_fold[matches[0]] if matches else None


def listing(names: Iterable[str], longest: int = _MAX_LISTED_NAMES) -> str:
    """Join `names` with commas, truncating the list after `longest` items."""
    all_names = list(names)
    joined = _(", ").join(all_names[:longest])
    if len(all_names) <= longest:
        return joined
    return _("{names} and {count} more", names=joined, count=len(all_names) - longest)


def suggest_name(name: str, options: Iterable[str], choices: Iterable[str] = ()) -> str:
    """Return a hint for an unknown `name`: the closest of `options`, or else the `choices`."""
    if match := find_closest(name, options):
        return _("did you mean {name}?", name=match)
    names = listing(choices)
    return _("choose from: {names}", names=names) if names else ""


def printable(text: str) -> str:
    r"""Escape the control characters in `text`, so that a terminal does not interpret them.

    >>> printable("a\x1b[2Jb")
    'a\\x1b[2Jb'
    """
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)
