"""Adds an attribute or a value to the text of domain.yaml, keeping its comments and layout."""

import re
from collections.abc import Iterable
from pathlib import Path
from textwrap import dedent

from casuist.diagnostics import create_error
from casuist.domain_schema.declarations import build_vocabulary
from casuist.domain_schema.domain_file import DomainFile
from casuist.domain_schema.formatting import format_attribute
from casuist.i18n import Label, _
from casuist.identifiers import fold
from casuist.storage.documents import read_yaml
from casuist.storage.yaml_editing import append_block, append_names
from casuist.vocabulary.attributes import Attribute, Kind, Value

_SEPARATOR = re.compile("[,，、;；]")
_LISTED_KINDS = (Kind.CATEGORY, Kind.ORDINAL, Kind.TAXONOMY, Kind.SET)


class VocabularyEditor:
    """Each `add_` method returns new text, or raises if that text would be invalid."""

    def __init__(self, path: Path, text: str) -> None:
        self._path, self._text = path, text.replace("\r\n", "\n")
        self._file = read_yaml(path, self._text).validate(DomainFile)
        self._entries = {**self._file.attributes, **self._file.decisions}

    @staticmethod
    def get_kind_choices() -> Attribute:
        """Return the types of attributes, as the values of a question."""
        titles = {
            Kind.NUMBER: _("a number"),
            Kind.YES_NO: _("yes or no"),
            Kind.CATEGORY: _("one value from a list"),
            Kind.ORDINAL: _("one value from a ranked list, such as low, medium, high"),
            Kind.SET: _("several values from a list"),
            Kind.DATE: _("a date, such as 2026-03-01"),
            Kind.ANGLE: _("a direction in degrees"),
            Kind.TEXT: _("a piece of text"),
        }
        values = tuple(Value(name=kind, label=Label(title)) for kind, title in titles.items())
        return Attribute(
            name="type",
            label=Label(_("What kind of fact is it?")),
            kind=Kind.CATEGORY,
            values=values,
        )

    def get_list_choices(self) -> Attribute:
        """Return the attributes and decisions that list values, as the values of a question."""
        values = tuple(
            Value(name=name, label=entry.label.label)
            for name, entry in self._entries.items()
            if entry.values
        )
        if not values:
            raise create_error(_("no attribute or decision has a list of values"))
        label = Label(_("Which list gets the value?"))
        return Attribute(name="list", label=label, kind=Kind.CATEGORY, values=values)

    def check_name(self, name: str) -> str:
        """Return `name`, or raise if it cannot be the name of a new attribute."""
        self.add_attribute(name, Kind.TEXT)
        return name

    def add_attribute(self, name: str, kind: str, details: str = "") -> str:
        """`details` is the unit of a number, or the values of a list with commas between them."""
        if not (name := name.strip()):
            raise create_error(_("type a name"))
        spellings = (
            s for n, e in self._entries.items() for s in (n, *e.label.label.spellings, *e.aliases)
        )
        _reject_duplicate(name, spellings)
        values = _split_values(details) if kind in _LISTED_KINDS else []
        attribute = Attribute(
            name=name,
            kind=Kind(kind),
            unit=details.strip() if kind == Kind.NUMBER else "",
            values=tuple(Value(name=value) for value in values),
        )
        block = dedent("\n".join(format_attribute(attribute)))
        return self._validate_text(append_block(self._text, ["attributes"], block))

    def add_values(self, name: str, values: str) -> str:
        """Append `values`, with commas between them, to the attribute or decision `name`."""
        listed = self._entries[name].values
        spellings = [s for n, e in listed.items() for s in (n, e.en, e.zh, *e.aliases, *e.codes)]
        for value in (names := _split_values(values)):
            _reject_duplicate(value, spellings)
        section = "attributes" if name in self._file.attributes else "decisions"
        return self._validate_text(append_names(self._text, [section, name, "values"], names))

    def _validate_text(self, text: str) -> str:
        document = read_yaml(self._path, text)
        file = document.validate(DomainFile)
        # Values from a graph are expanded only on loading, which the editor's check does.
        if not any(
            entry.values_from for entry in (*file.attributes.values(), *file.decisions.values())
        ):
            build_vocabulary(document, file)
        return text


def _split_values(text: str) -> list[str]:
    if not (values := [value for part in _SEPARATOR.split(text) if (value := part.strip())]):
        raise create_error(_("type the values, with commas between them"))
    for index, value in enumerate(values):
        _reject_duplicate(value, values[:index])
    return values


def _reject_duplicate(name: str, spellings: Iterable[str]) -> None:
    if fold(name) in map(fold, spellings):
        raise create_error(_("{name} exists already", name=name))
