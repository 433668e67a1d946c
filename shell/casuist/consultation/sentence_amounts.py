"""A number in a sentence, with its unit."""

import re
from contextlib import suppress
from typing import Any, NamedTuple

from casuist.extraction.characters import HAN
from casuist.vocabulary.attributes import Attribute
from casuist.vocabulary.reading import ValueParseError, read_value

NUMBER = re.compile(
    r"(?<![\d.,])(?P<minus>零下|负|minus |negative |-)?(?P<digits>\d+(?:(?: ?[.,。、·'] ?| )\d+)*)"
)
"""A whole run of digits and separators, so that no part of it is taken for a number."""
LINK = re.compile(
    r"(?:[ :=]|为|是|大?约|已?达到?|有|在|\b(?:is|are|was|of|at|about|around)\b)*"
    r"(?:每(?P<per>\D{1,3}))?"
)
"""All that may stand between a name and its number. "Over" or "rose by" would change its sense."""

_MAX_UNIT_LENGTH = 20
_APPROXIMATION_SUFFIX = re.compile(r" ?左右")
_QUALIFIER_SUFFIX = re.compile(
    r" ?\(?(?:[/每多余几半+~至到±×*^—―〜…-]|[以之及][上下内间]|[及或](?:以|更)"
    r"|不[到足对准是]|出头|开外|[高低大小]于|华氏"
    r"|(?:or|and) (?:more|less|above|below|over|under|up|higher|lower|greater)\b"
    r"|(?:to|per|higher|lower|above|below|warmer|colder|at least|at most|fahrenheit|kelvin|f|k)\b"
    r"|(?:more|less|max|maximum|min|minimum)\b(?! \ufdd0))|\d"
)
_NEXT_NUMBER_GAP = re.compile(r" ?(?:[、&→]|=>|或者?|和|与|及|or|and|then|\D{1,2}[到至为成])? ?")
_PLAIN_DIGITS = re.compile(r"\d+(?:\.\d+)?|[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
_DECIMAL_COMMA = re.compile(r"(?<![\d.,])(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+),\d\d?(?![\d,])")
_AMBIGUOUS_GROUPING = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_DIGITS_REQUIRING_UNIT = re.compile(r"\d+[。·]\d+|[1-9]\d{0,2}(?:[ ']\d{3})+(?:[.,]\d+)?")
_SUPERSCRIPT = re.compile(r"(?<=\d)[⁰¹²³⁴-⁹]")
_HAN_CHARACTER = re.compile(f"[{HAN}]")
_OTHER_WORD = re.compile(
    r"$|[\ufdd0、)?]|和|且|的| (?:$|[\ufdd0\d]|[^\x00-\x7f]{2}|(?:and|with|in|at)\b)"
)


class Amount(NamedTuple):
    value: Any
    end: int
    has_unit: bool


def is_inside_number(text: str, index: int) -> bool:
    """Return whether the punctuation mark at `index` may be a decimal or thousands separator."""
    if re.fullmatch(r"\.\d", text[index : index + 2]):
        return True
    return text[index : index + 1] in (".", ",", "。") and bool(
        re.search(r"\d ?$", text[max(index - 2, 0) : index])
        and re.match(r" ?\d", text[index + 1 :])
    )


def mark_ambiguous_numbers(sentence: str) -> str:
    """Replace punctuation that normalization would turn into part of a number, at equal length.

    >>> mark_ambiguous_numbers("28，29度"), mark_ambiguous_numbers("14,5 and 1,125")
    ('28、29度', '14,5 and 1、125')
    """
    sentence = re.sub(r"(?<=\d)，(?=\d)", "、", _SUPERSCRIPT.sub("^", sentence))
    if _HAN_CHARACTER.search(sentence):
        # Chinese has no decimal comma, so 28,29 and 3,4 are as likely to be lists.
        sentence = re.sub(r"(?<=\d),(?=\d\d(?!\d))|(?<=(?<!\d)\d),(?=\d(?!\d))", "、", sentence)
    if _DECIMAL_COMMA.search(sentence):
        pattern = rf"(?<![\d.,]){_AMBIGUOUS_GROUPING.pattern}(?![.,]?\d)"
        sentence = re.sub(pattern, lambda match: re.sub("[.,]", "、", match[0]), sentence)
    return sentence


def read_amount(attribute: Attribute, match: re.Match[str], prefix: str) -> Amount | None:
    """Parse the number with the longest valid unit; None for a range, limit or wrong unit."""
    amount = _parse_amount(attribute, match, prefix)
    following = amount and NUMBER.search(match.string, amount.end)
    if (
        amount
        and following
        and _NEXT_NUMBER_GAP.fullmatch(match.string, amount.end, following.start())
    ):
        alternative = _parse_amount(attribute, following, prefix)
        # In "14% or 15%" neither is the value, but in "14% and 3% impurities" each has a name.
        if alternative and not re.match(r" ?(?:of )?\ufdd0", match.string[alternative.end :]):
            return None
    return amount


def _parse_amount(attribute: Attribute, match: re.Match[str], prefix: str) -> Amount | None:
    text, start, digits = match.string, match.end(), match["digits"]
    requires_unit = bool(_DIGITS_REQUIRING_UNIT.fullmatch(digits))
    if not (requires_unit or _PLAIN_DIGITS.fullmatch(digits) or _DECIMAL_COMMA.fullmatch(digits)):
        return None
    number = ("-" if match["minus"] else "") + re.sub("[。·]", ".", digits)
    link = LINK.fullmatch(prefix)
    per = f"/{link['per']}" if link and link["per"] else ""
    for end in range(min(start + _MAX_UNIT_LENGTH, len(text)), start - 1, -1):
        unit = re.sub(r"^ ?degrees?$", "°", text[start:end])
        splits_word = unit[-1:].isascii() and re.fullmatch("[a-z]{2}", text[end - 1 : end + 1])
        if unit.endswith(" ") or splits_word:
            continue
        with suppress(ValueParseError):
            value = read_value(attribute, number + unit + per)
            after = roughly.end() if (roughly := _APPROXIMATION_SUFFIX.match(text, end)) else end
            is_complete = unit or (not requires_unit and _OTHER_WORD.match(text, after))
            if _QUALIFIER_SUFFIX.match(text, after) or not is_complete:
                return None
            return None if value is None else Amount(value, after, bool(unit))
    return None
