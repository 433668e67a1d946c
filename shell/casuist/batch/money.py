"""Parses amounts of money as people type them."""

import math
import re
from typing import NamedTuple

from casuist.diagnostics import create_error
from casuist.i18n import _
from casuist.vocabulary.notation import clean_text, split_number

_CURRENCY_SPELLINGS = {
    "元": "元 元整 块 圆 人民币 元人民币 ¥ yuan cny rmb",
    "€": "€ eur euro euros 欧元",
    "$": "$ usd dollar dollars 美元",
    "£": "£ gbp 英镑",
}
_CURRENCIES = {
    spelling: currency
    for currency, spellings in _CURRENCY_SPELLINGS.items()
    for spelling in spellings.split()
}
_MULTIPLIERS = {
    "千": 1e3,
    "万": 1e4,
    "十万": 1e5,
    "百万": 1e6,
    "千万": 1e7,
    "亿": 1e8,
    "k": 1e3,
    "thousand": 1e3,
    "million": 1e6,
}
_MULTIPLIER = re.compile(r"[十百千]?万|[千亿]|(?:k|thousand|million)\b", re.IGNORECASE)
_CURRENCY_CODE = re.compile(r"[A-Z]{3}")
_PREFIX = re.compile(r"([^\d\s.+-]*)\s*(.*)", re.DOTALL)


class Money(NamedTuple):
    amount: float
    currency: str
    """Empty if none was typed."""


def parse_money(text: str) -> Money:
    """Parse a non-negative amount with an optional multiplier and currency.

    >>> [tuple(parse_money(text)) for text in ("90万元", "¥900,000", "1.2 million SEK", "300")]
    [(900000.0, '元'), (900000.0, '元'), (1200000.0, 'SEK'), (300.0, '')]
    """
    match = _PREFIX.fullmatch(clean_text(text))
    prefix, rest = match.groups() if match else ("", "")
    amount, suffix = split_number(rest) or (math.nan, "")
    if multiplier := _MULTIPLIER.match(suffix):
        amount *= _MULTIPLIERS[multiplier[0].lower()]
        suffix = suffix[multiplier.end() :].strip()
    symbols = {_CURRENCIES.get(symbol.lower(), symbol) for symbol in (prefix, suffix) if symbol}
    if not 0 <= amount < math.inf or len(symbols) > 1 or not all(map(is_currency, symbols)):
        hint = _("write a number with its currency, as in 90万元 or 1200 EUR")
        raise create_error(_("{value} is not an amount of money", value=text), hint=hint)
    return Money(float(f"{amount:.14g}"), next(iter(symbols), ""))


def is_currency(symbol: str) -> bool:
    """Return whether `symbol` is a listed currency, or has the form of an ISO 4217 code."""
    return symbol.lower() in _CURRENCIES or bool(_CURRENCY_CODE.fullmatch(symbol))
