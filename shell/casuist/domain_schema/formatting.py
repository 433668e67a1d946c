"""Formats attributes as entries of domain.yaml."""

import re
from collections.abc import Iterable, Iterator

from casuist.i18n import Label
from casuist.identifiers import fold
from casuist.storage.yaml_text import format_list, format_scalar
from casuist.vocabulary.attributes import Attribute, Kind, Value
from casuist.vocabulary.units import is_unit

_NO_ACTION = re.compile(
    "none|nil|(do )?nothing|no (action|treatment|measures?)( needed| required)?"
    "|无|无措施|(不|无需|不需要?)(处理|作业|措施)"
)
_MAX_ROW_WIDTH = 90


def is_no_action_name(outcome: str) -> bool:
    """Return whether the name `outcome` means that there is nothing to do."""
    return bool(_NO_ACTION.fullmatch(fold(outcome)))


def format_attribute(attribute: Attribute) -> list[str]:
    lines = [f"type: {attribute.kind}"]
    if attribute.label:
        lines.append(f"label: {_format_label(attribute.label)}")
    if attribute.aliases:
        lines.append(f"aliases: {format_list(attribute.aliases)}")
    if attribute.unit:
        lines.append(f"unit: {format_scalar(attribute.unit)}")
    if (limits := (attribute.minimum, attribute.maximum)) != (None, None):
        lines.append(f"range: {_format_range(limits)}")
    if attribute.seen is not None:
        unit = f" {attribute.unit}" if attribute.unit and is_unit(attribute.unit) else ""
        lines.append(f"seen: {_format_range(attribute.seen, unit)}")
    if attribute.values and attribute.kind is not Kind.YES_NO:
        lines += _render_values(attribute.values)
    if attribute.open and attribute.kind is not Kind.TEXT:
        lines.append("open: yes")
    if attribute.exact:
        lines.append("exact: yes")
    return [f"  {format_scalar(attribute.name)}:", *(f"    {line}" for line in lines)]


def _render_values(values: tuple[Value, ...]) -> Iterator[str]:
    if any(value.aliases for value in values):
        yield "values:"
        for value in values:
            details = f" {{aliases: {format_list(value.aliases)}}}" if value.aliases else ""
            yield f"  {format_scalar(value.name)}:{details}"
    elif len(row := format_list(value.name for value in values)) < _MAX_ROW_WIDTH:
        yield f"values: {row}"
    else:
        yield "values:"
        yield from (f"  - {format_scalar(value.name)}" for value in values)


def _format_range(bounds: Iterable[float | None], unit: str = "") -> str:
    return format_list(
        "any" if b is None else repr(float(b)).removesuffix(".0") + unit for b in bounds
    )


def _format_label(label: Label) -> str:
    if label.en and label.zh:
        return f"{{en: {format_scalar(label.en)}, zh: {format_scalar(label.zh)}}}"
    return format_scalar(str(label))
