"""Reads and validates YAML files, keeping the location of every value."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeVar

import pydantic
import yaml

from casuist.diagnostics import CasuistError, Place, Problem, create_error
from casuist.i18n import Label, _
from casuist.identifiers import find_closest, suggest_name
from casuist.storage.files import read_text

Model = TypeVar("Model", bound=pydantic.BaseModel)
Key = str | int

MAX_NESTING = 40
MAX_YAML_VALUES = 2_000_000
"""Counted with aliases expanded, since a few lines of aliases can expand to billions."""

_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class Schema(pydantic.BaseModel):
    """The schema of part of a file. An undeclared key is an error."""

    model_config = pydantic.ConfigDict(
        extra="forbid", frozen=True, defer_build=True, allow_inf_nan=False
    )


class LabelEntry(Schema):
    """A display text: one string, or `{en: ..., zh: ...}`."""

    en: str = ""
    zh: str = ""

    @pydantic.model_validator(mode="before")
    @classmethod
    def _expand_string(cls, content: Any) -> Any:
        return {"en": content} if isinstance(content, str) else content or {}

    @property
    def label(self) -> Label:
        return Label(self.en.strip(), self.zh.strip())


def _wrap_in_list(content: Any) -> Any:
    return [content] if isinstance(content, str) else content or []


Texts = Annotated[tuple[str, ...], pydantic.BeforeValidator(_wrap_in_list)]
"""A list of strings. A single string needs no brackets."""


def require_format(newest: int) -> pydantic.AfterValidator:
    """Return a validator that rejects a format version above `newest`."""

    def check_version(version: int) -> int:
        if version > newest:
            raise ValueError(_("format {version} needs a newer Casuist", version=version))
        return version

    return pydantic.AfterValidator(check_version)


@dataclass(frozen=True, eq=False)
class Document:
    """A parsed YAML file. Every scalar is a string, or None if it is empty."""

    path: Path
    content: Any
    root: yaml.Node | None

    def split_entries(self) -> list["Document"]:
        """Return a document for each entry of a file that holds one entry or a list of them."""
        if not isinstance(self.root, yaml.SequenceNode):
            return [self] if self.content else []
        pairs = zip(self.content, self.root.value, strict=True)
        return [Document(self.path, content, node) for content, node in pairs]

    def locate(self, *keys: Key, of_key: bool = False) -> Place:
        """Return the location of the value at `keys`, or of its nearest existing ancestor."""
        node = located_node = self.root
        for key in keys:
            if isinstance(node, yaml.MappingNode):
                for name, value in node.value:
                    if name.value == key:
                        scalar = isinstance(value, yaml.ScalarNode) and value.value
                        node, located_node = value, value if scalar and not of_key else name
                        break
            elif isinstance(node, yaml.SequenceNode) and key in range(len(node.value)):
                node = located_node = node.value[int(key)]
        return _locate_node(self.path, located_node) if located_node else Place(self.path)

    def validate(self, schema: type[Model]) -> Model:
        """Return the content as a `schema` instance, or raise with every validation error."""
        try:
            return schema.model_validate({} if self.content is None else self.content)
        except pydantic.ValidationError as error:
            details = [dict(detail) for detail in error.errors()]
            problems = (self._describe_error(schema, d) for d in _drop_misspelt_keys(details))
            raise CasuistError(*dict.fromkeys(problems)) from None

    def _describe_error(self, schema: type[Model], detail: dict[str, Any]) -> Problem:
        keys, kind, value = detail["loc"], detail["type"], detail["input"]
        key = next((key for key in reversed(keys) if isinstance(key, str)), self.path.name)
        location = self.locate(*keys)
        if kind == "extra_forbidden":
            names = _get_allowed_keys(schema, keys)
            location = self.locate(*keys, of_key=True)
            return Problem(
                _("unknown key {key}", key=key), location, suggest_name(key, names, names)
            )
        if kind == "missing":
            return Problem(_("{key} is missing", key=key), location)
        if kind == "value_error":
            return Problem(str(detail["ctx"]["error"]), location)
        if kind in ("enum", "literal_error"):
            options = detail["ctx"]["expected"].replace(" or ", ", ").replace("'", "").split(", ")
            hint = suggest_name(str(value), options, options)
            return Problem(_("{key} cannot be {value}", key=key, value=value), location, hint)
        return Problem(_("{key} must be {shape}", key=key, shape=_describe_type(detail)), location)


def read_yaml(path: Path, unsaved_text: str | None = None) -> Document:
    """Read a YAML file, or its `unsaved_text`. A duplicate key is an error."""
    text = read_text(path) if unsaved_text is None else unsaved_text
    try:
        _check_events(path, text)
        root = yaml.compose(text, _Loader)
    except yaml.YAMLError as error:
        raise _create_syntax_error(path, text, error) from None
    problems: list[Problem] = []
    content = _convert_node(path, root, problems) if root else None
    if problems:
        raise CasuistError(*problems)
    return Document(path, content, root)


def _drop_misspelt_keys(details: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Return `details` without each missing key whose misspelling is reported as an unknown key."""
    unknown: dict[tuple[Key, ...], list[str]] = {}
    for detail in details:
        if detail["type"] == "extra_forbidden":
            unknown.setdefault(detail["loc"][:-1], []).append(str(detail["loc"][-1]))
    return [
        detail
        for detail in details
        if detail["type"] != "missing"
        or not find_closest(str(detail["loc"][-1]), unknown.get(detail["loc"][:-1], ()))
    ]


def _locate_node(path: Path, node: yaml.Node) -> Place:
    start, end = node.start_mark, node.end_mark
    width = end.column - start.column if end.line == start.line else 1
    return Place(path, start.line + 1, start.column + 1, max(width, 1))


def _check_events(path: Path, text: str) -> None:
    """Reject local tags, and input that would exhaust the stack or memory, before composing."""
    count = 0
    open_nodes: list[tuple[str | None, int]] = []
    sizes: dict[str | None, int] = {}
    for event in yaml.parse(text, _Loader):
        if (getattr(event, "tag", None) or "").startswith("!"):
            # The loader would drop the tag, which is the first word of a text such as `!= 5`.
            mark = event.start_mark
            location = Place(path, mark.line + 1, mark.column + 1) if mark else Place(path)
            raise create_error(
                _("this character has a special meaning in YAML"), location, _("put it in quotes")
            )
        if isinstance(event, yaml.AliasEvent):
            # An alias inside its own anchor has no size yet, and expands infinitely.
            is_recursive = any(anchor == event.anchor for anchor, _start in open_nodes)
            count += MAX_YAML_VALUES if is_recursive else sizes.get(event.anchor, 1)
        elif isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append((event.anchor, count))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = open_nodes.pop()
            sizes[anchor] = count - start
        count += 1
        if len(open_nodes) > MAX_NESTING or count > MAX_YAML_VALUES:
            message = _(
                "a YAML file may nest {depth} levels deep and hold {count} values",
                depth=MAX_NESTING,
                count=MAX_YAML_VALUES,
            )
            raise create_error(message, Place(path, getattr(event.start_mark, "line", 0) + 1))


def _convert_node(path: Path, node: yaml.Node, problems: list[Problem]) -> Any:
    if isinstance(node, yaml.ScalarNode):
        return node.value if node.value or node.style else None
    if isinstance(node, yaml.SequenceNode):
        return [_convert_node(path, item, problems) for item in node.value]
    content = {}
    for key, value in node.value:
        if not isinstance(key, yaml.ScalarNode):
            hint = _("put it in quotes")
            problems.append(Problem(_("a key must be plain text"), _locate_node(path, key), hint))
        elif key.value in content:
            problems.append(
                Problem(_("{key} is given twice", key=key.value), _locate_node(path, key))
            )
        else:
            content[key.value] = _convert_node(path, value, problems)
    return content


def _create_syntax_error(path: Path, text: str, error: yaml.YAMLError) -> CasuistError:
    lines = text.splitlines() or [""]
    mark = getattr(error, "problem_mark", None)
    problem = f"{getattr(error, 'problem', '')} {getattr(error, 'context', '')}"
    if "simple key" in problem or "quoted scalar" in problem or "flow" in problem:
        mark = getattr(error, "context_mark", None) or mark  # The start of the unclosed node.
    if mark is None:
        return create_error(_("this file holds a character that YAML does not allow"), Place(path))
    index = min(mark.line, len(lines) - 1)
    line, location = lines[index], Place(path, index + 1, mark.column + 1)
    indent = line[: len(line) - len(line.lstrip())]
    if "\t" in indent or "\u3000" in indent:
        hint = _("indent with ordinary spaces, not tabs or full-width spaces")
        location = Place(path, index + 1, 1, len(indent))
    elif "\xa0" in line:
        hint = _("this line has a no-break space, as pasted text often does: type a space there")
    elif "：" in line or "：" in lines[index - 1] or "simple key" in problem:
        hint = _("write the colon after a key as : followed by a space")
    elif "quoted scalar" in problem:
        hint = _("a quotation mark is not closed")
    elif "flow" in problem:
        hint = _("close each bracket, and put text with signs such as > or [ in quotes")
    else:
        hint = _("check the indentation, and put text with signs such as > or : in quotes")
    return create_error(_("this is not valid YAML"), location, hint)


def _get_allowed_keys(schema: type[Model], keys: Sequence[Key]) -> list[str]:
    """Return the keys that `schema` allows in the mapping that holds the last of `keys`."""
    json_schema = schema.model_json_schema()

    def resolve_ref(part: dict[str, Any]) -> dict[str, Any]:
        if "anyOf" in part:
            options = map(resolve_ref, part["anyOf"])
            return next((o for o in options if o.get("type") in ("object", "array")), {})
        return dict(json_schema["$defs"][part["$ref"].rsplit("/")[-1]]) if "$ref" in part else part

    part = resolve_ref(json_schema)
    for key in keys[:-1]:
        inner = part.get("properties", {}).get(key) or part.get("additionalProperties")
        inner = inner or part.get("items")
        part = resolve_ref(inner) if isinstance(inner, dict) else part
    return list(part.get("properties", ()))


def _describe_type(detail: dict[str, Any]) -> str:
    kind, limits = detail["type"], detail.get("ctx", {})
    for key, operator in (("gt", ">"), ("ge", "≥"), ("lt", "<"), ("le", "≤")):
        if key in limits:
            return f"{operator} {limits[key]:g}"
    descriptions = {
        "float": _("a number"),
        "finite": _("a number"),
        "int": _("a whole number"),
        "bool": _("yes or no"),
        "string": _("a piece of text"),
        "date": _("a date, such as 2026-03-01"),
        "list": _("a list, such as [a, b]"),
        "tuple": _("a list, such as [a, b]"),
        "too": _("a list of another length"),
    }
    return descriptions.get(kind.split("_")[0]) or _("lines of the form key: value")
