"""Appending entries to YAML source text, leaving its comments and layout unchanged."""

from collections.abc import Sequence
from textwrap import indent

import yaml

from casuist.storage.yaml_text import format_list, format_scalar

_LINE_WIDTH = 100


def append_names(text: str, keys: Sequence[str], names: Sequence[str]) -> str:
    """Return `text` with the absent `names` added to the list, mapping or scalar at `keys`."""
    node = _find_node(text, keys)
    if isinstance(node, yaml.ScalarNode):
        replacement = format_list(dict.fromkeys([node.value, *names]))
        return text[: node.start_mark.index] + replacement + text[node.end_mark.index :]
    is_mapping = isinstance(node, yaml.MappingNode)
    present = {(item[0] if is_mapping else item).value for item in node.value}
    template = "{}:" if is_mapping else "- {}"
    lines = [template.format(format_scalar(name)) for name in names if name not in present]
    return append_block(text, keys, "\n".join(lines)) if lines else text


def append_block(text: str, keys: Sequence[str], block: str) -> str:
    """Return `text` with the entries of `block`, in block style, added to the node at `keys`."""
    node = _find_node(text, keys)
    assert isinstance(node, yaml.CollectionNode)
    limit = node.end_mark.index - bool(node.flow_style)
    token_ends = (
        token.end_mark.index
        for token in yaml.scan(text, yaml.CBaseLoader)
        if token.start_mark
        and token.end_mark
        and token.start_mark.index < token.end_mark.index <= limit
    )
    end = len(text[: max(token_ends)].rstrip())
    if node.flow_style:
        content = yaml.load(block, yaml.CBaseLoader)
        entries = (
            [{k: v} for k, v in content.items()]
            if isinstance(content, dict)
            else [[v] for v in content]
        )
        head = text[:end]
        for entry in entries:
            head = _append_flow_entry(head, _format_flow(entry)[1:-1], node.start_mark.column + 1)
        return head + text[end:]
    first = node.value[0][0] if isinstance(node, yaml.MappingNode) else node.value[0]
    first_line = text[first.start_mark.index - first.start_mark.column : first.start_mark.index]
    margin = " " * (len(first_line) - len(first_line.lstrip()))
    line_end = f"{text}\n".index("\n", end)
    return f"{text[:line_end]}\n{indent(block, margin)}{text[line_end:]}"


def _append_flow_entry(head: str, entry: str, margin_width: int) -> str:
    """Return `head`, which ends inside a flow collection, with `entry`, wrapping a long line."""
    if head[-1] in "[{":
        return head + entry
    is_full = len(head) - head.rfind("\n") + len(entry) + 2 > _LINE_WIDTH
    separator = "\n" + " " * margin_width if is_full else " "
    return f"{head.removesuffix(',')},{separator}{entry}"


def _find_node(text: str, keys: Sequence[str]) -> yaml.Node:
    """Return the node at `keys`. An alias resolves to the node of its anchor."""
    node = yaml.compose(text, yaml.CBaseLoader)
    assert node is not None
    for key in keys:
        node = next(value for name, value in node.value if name.value == key)
    return node


def _format_flow(content: object) -> str:
    if isinstance(content, dict):
        entries = (f"{format_scalar(k)}: {_format_flow(v or {})}" for k, v in content.items())
        return f"{{{', '.join(entries)}}}"
    if isinstance(content, list):
        return f"[{', '.join(map(_format_flow, content))}]"
    return format_scalar(str(content))
