"""Escape text that a spreadsheet would run as a formula when it opens a CSV file."""

import polars as pl

_FORMULA = r"^'*[=+\-@\t\r]"
_HARMLESS = r"^'*(?:[-+]+|[-+][\d.,]+(?:[eE][-+]?\d+)?%?)$"


def escape_formulas(text: pl.Expr) -> pl.Expr:
    """Prefix an apostrophe to each text that a spreadsheet would evaluate."""
    return pl.when(_is_formula(text)).then("'" + text).otherwise(text).name.keep()


def find_formula_columns(frame: pl.DataFrame) -> list[str]:
    """Return the columns that may need escaping. Comparison is much faster than a regex."""
    text = pl.col(pl.String)
    # Every character that can start a formula sorts before the digits, or from = to @.
    flags = frame.select(((text < "0") | ((text >= "=") & (text < "A"))).any())
    return [column.name for column in flags if column.item()]


def unescape_formulas(text: pl.Expr) -> pl.Expr:
    """Invert `escape_formulas`."""
    is_escaped = text.str.starts_with("'") & _is_formula(text)
    return pl.when(is_escaped).then(text.str.slice(1)).otherwise(text).name.keep()


def _is_formula(text: pl.Expr) -> pl.Expr:
    return text.str.contains(_FORMULA) & ~text.str.contains(_HARMLESS)
