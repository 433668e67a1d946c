"""Reduces the logic of a decision or knowledge model to a table, a record or an expression."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeVar

from casuist.authoring.dmn.feel import get_feel_text, split_items
from casuist.authoring.dmn.markup import Element
from casuist.diagnostics import create_error
from casuist.i18n import _
from casuist.identifiers import listing

_LOGIC_TAGS = (
    *("decisionTable", "literalExpression", "context", "invocation", "relation", "list"),
    *("functionDefinition", "conditional", "filter", "for", "every", "some"),
)
_CALL = re.compile(r"([^()]+)\((.*)\)", re.DOTALL)

T = TypeVar("T")


class Entry(NamedTuple):
    """A FEEL expression with its key, which is empty for the result."""

    key: str
    text: str
    element: Element


@dataclass(frozen=True, eq=False)
class Logic:
    """Either `table` or `entries`. Without a `result`, the entries are the fields of a record."""

    element: Element
    table: Element | None = None
    entries: Sequence[Entry] = ()
    result: Entry | None = None
    arguments: Sequence[Entry] = field(default=())
    """For the body of a knowledge model, the caller's expression for each parameter."""

    @property
    def is_expression(self) -> bool:
        return self.result is not None and not self.entries


@dataclass(frozen=True, eq=False)
class KnowledgeModel:
    name: str
    element: Element
    parameters: Sequence[str]
    body: Logic

    def bind_arguments(
        self, arguments: Sequence[tuple[str, T]], null: T, call: Element
    ) -> dict[str, T]:
        """Return the value of each parameter, from positional or else named `arguments`."""
        keys = [key for key, _value in arguments]
        if not any(keys) and len(keys) == len(self.parameters):
            return dict(zip(self.parameters, (value for _key, value in arguments), strict=True))
        if keys and len(set(keys)) == len(keys) and set(keys) <= set(self.parameters):
            return dict.fromkeys(self.parameters, null) | dict(arguments)
        message = _(
            "the arguments do not match the parameters of {name}: {names}",
            name=self.name,
            names=listing(self.parameters),
        )
        raise create_error(message, call.place)


def read_knowledge_model(element: Element) -> KnowledgeModel:
    name, function = element.get("name"), element.find("encapsulatedLogic") or element
    if (language := function.get("kind")) not in ("", "FEEL"):
        raise function.reject(f"{language} ({name})")
    parameters = [parameter.get("name") for parameter in function.findall("formalParameter")]
    return KnowledgeModel(name, element, parameters, _read_logic(function, name))


def read_decision_logic(decision: Element, models: Mapping[str, KnowledgeModel]) -> Logic:
    """Return the logic of `decision`. If it only invokes a table or a context, that is inlined."""
    logic = _read_logic(decision, decision.get("name"))
    if logic.result and logic.is_expression and (call := _CALL.fullmatch(logic.result.text)):
        model, items = models.get(" ".join(call[1].split())), split_items(call[2])
        if model and items is not None and not model.body.is_expression:
            texts = model.bind_arguments(items, "null", logic.element)
            arguments = [Entry(key, text, logic.element) for key, text in texts.items()]
            return replace(model.body, arguments=arguments)
    return logic


def _find_logic(parent: Element, name: str) -> Element:
    if logic := next((child for child in parent.children if child.tag in _LOGIC_TAGS), None):
        return logic
    raise parent.reject(f"{_('a decision without logic')} ({name})")


def _read_logic(parent: Element, name: str) -> Logic:
    element = _find_logic(parent, name)
    if element.tag == "decisionTable":
        return Logic(element, table=element)
    if element.tag == "context":
        entries = [
            Entry((item.find("variable") or item).get("name"), _read_text(item, name), item)
            for item in element.findall("contextEntry")
        ]
        result = entries.pop() if entries and not entries[-1].key else None
    else:
        entries, result = [], Entry("", _read_text(parent, name), element)
        if result.text[:1] + result.text[-1:] == "{}" and (items := split_items(result.text[1:-1])):
            entries, result = [Entry(*item, element) for item in items], None
    if not (entries or result) or not all(entry.key for entry in entries):
        raise create_error(_("{key} is missing", key="name"), element.place)
    return Logic(element, entries=entries, result=result)


def _read_text(parent: Element, name: str) -> str:
    """Return the logic of `parent` as FEEL. An invocation becomes a call with named arguments."""
    element = _find_logic(parent, name)
    if element.tag == "literalExpression":
        if not (text := get_feel_text(element)):
            raise element.reject(f"{_('a decision without logic')} ({name})")
        return text
    if element.tag != "invocation":
        raise element.reject(f"{element.tag} ({name})")
    arguments = (
        f"{(binding.find('parameter') or binding).get('name')}: {_read_argument(binding, name)}"
        for binding in element.findall("binding")
    )
    return f"{_read_text(element, name)}({', '.join(arguments)})"


def _read_argument(binding: Element, name: str) -> str:
    has_logic = any(child.tag in _LOGIC_TAGS for child in binding.children)
    return _read_text(binding, name) if has_logic else "null"
