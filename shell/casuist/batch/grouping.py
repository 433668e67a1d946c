"""The group of each row, for subtotals by any column of the input."""

import re
from collections.abc import Iterable

import polars as pl

from casuist.batch.batches import Batch
from casuist.diagnostics import create_error
from casuist.explanation.columns import AttributeColumn
from casuist.i18n import _
from casuist.identifiers import NameIndex, fold, suggest_name
from casuist.tables.cells import as_texts, as_trimmed_texts
from casuist.vocabulary.attributes import Attribute, Kind
from casuist.vocabulary.display import format_value


def read_groups(batch: Batch, name: str) -> pl.Series:
    """Return each row's group label, or "" for a blank. The series is named by its title.

    `name` is a header of the input, or else any spelling of an attribute or derived value.
    """
    context, headers = batch.cycle_result.context, batch.table.frame.columns
    header = NameIndex((header, [header]) for header in headers).get(name)
    attribute: Attribute | None
    if header is None:
        terms = NameIndex((term, term.spellings) for term in context.attributes.values())
        if (attribute := terms.get(name)) is None:
            message = _("there is no column {name} to group by", name=name)
            raise create_error(
                message, batch.table.get_place(), suggest_name(name, headers, headers)
            )
        header = batch.reading.matched.get(attribute.name)
    else:
        names = {column: name for name, column in batch.reading.matched.items()}
        attribute = context.attributes.get(names.get(header, ""))
    labels = pl.repeat(None, len(batch.table), dtype=pl.String, eager=True)
    if header is not None:
        labels = as_trimmed_texts(batch.table.frame[header])
    if attribute is not None:
        decoded = read_labels(batch, attribute)
        # Numbers are grouped as typed, so that they keep the input's unit.
        first, second = (labels, decoded) if attribute.kind.is_numeric else (decoded, labels)
        labels = first.fill_null(second)
    return labels.fill_null("").alias(attribute.title if attribute else header or name)


def read_labels(batch: Batch, attribute: Attribute) -> pl.Series:
    """Return the values of `attribute` as text in the current language, with null for unknown."""
    column = batch.cycle_result.context.get_column(attribute.name)
    if attribute.kind is Kind.SET:
        texts = [None, *(format_value(attribute, level) for level in column.levels or ())]
        return pl.Series(texts, dtype=pl.String).gather(column.data + 1)
    return as_texts(AttributeColumn(attribute, column).to_series(labels=True))


def unify_labels(labels: Iterable[str]) -> dict[str, str]:
    """Map each label to one spelling, where labels differ only in case, width or leading zeros.

    The result is in natural order, with the blank label last.

    >>> unify_labels(["b10", "", "B2", "b2"])
    {'B2': 'B2', 'b2': 'B2', 'b10': 'b10', '': ''}
    """
    spellings: dict[str, str] = {}
    ordered = sorted(set(labels), key=get_natural_key)
    return {label: spellings.setdefault(fold(label) or label, label) for label in ordered}


def get_natural_key(text: str) -> tuple[bool, list[str | int], str]:
    """Return a sort key that compares runs of digits as numbers, and puts "" last."""
    parts = enumerate(re.split(r"([0-9]{1,18})", fold(text)))
    return not text, [int(part) if index % 2 else part for index, part in parts], text
