"""Parses DMN XML into elements with line numbers, which ElementTree does not keep."""

from dataclasses import dataclass, field
from pathlib import Path
from xml.parsers import expat

from casuist.diagnostics import CasuistError, Place, create_error
from casuist.i18n import _
from casuist.storage.files import read_text

_MAX_DEPTH = 100


@dataclass(eq=False)
class Element:
    tag: str
    """The tag without its namespace. Empty for an element outside the DMN namespace."""
    attributes: dict[str, str]
    place: Place
    children: list["Element"] = field(default_factory=list)
    text_chunks: list[str] = field(default_factory=list)

    def findall(self, tag: str) -> list["Element"]:
        return [child for child in self.children if child.tag == tag]

    def find(self, tag: str) -> "Element | None":
        return next(iter(self.findall(tag)), None)

    def get(self, attribute: str) -> str:
        return " ".join(self.attributes.get(attribute, "").split())

    def findtext(self, *tags: str) -> str:
        """Return the text of the descendant at the path `tags`, or "" if there is none."""
        if not tags:
            return "".join(self.text_chunks).strip()
        child = self.find(tags[0])
        return child.findtext(*tags[1:]) if child else ""

    def reject(self, what: str, hint: str = "") -> CasuistError:
        return create_error(_("{what} is not supported", what=what), self.place, hint)


def read_markup(path: Path) -> Element:
    """Return the `definitions` element of a model in any DMN version."""
    parser = expat.ParserCreate(namespace_separator=" ")
    open_elements = [Element("", {}, Place(path))]

    def start_element(name: str, attributes: dict[str, str]) -> None:
        namespace, _space, tag = name.rpartition(" ")
        is_dmn = "omg.org/spec/DMN/" in namespace and "DI" not in namespace
        place = Place(path, parser.CurrentLineNumber, parser.CurrentColumnNumber + 1)
        element = Element(tag if is_dmn else "", attributes, place)
        if len(open_elements) > _MAX_DEPTH:
            raise create_error(_("this is nested too deeply"), place)
        open_elements[-1].children.append(element)
        open_elements.append(element)

    def reject_doctype(*_details: object) -> None:
        # Only a DOCTYPE can declare entities, which allow file access and expansion attacks.
        here = Element("", {}, Place(path, parser.CurrentLineNumber))
        raise here.reject("DOCTYPE", _("remove it: a DMN model needs none"))

    parser.StartElementHandler = start_element
    parser.EndElementHandler = lambda _name: open_elements.pop()
    parser.CharacterDataHandler = lambda text: open_elements[-1].text_chunks.append(text)
    parser.StartDoctypeDeclHandler = reject_doctype
    try:
        parser.Parse(read_text(path), True)
    except expat.ExpatError as error:
        message = _("this is not valid XML: {reason}", reason=expat.ErrorString(error.code))
        raise create_error(message, Place(path, error.lineno, error.offset + 1)) from None
    if (root := open_elements[0].find("definitions")) is None:
        raise create_error(_("this is not a DMN model"), Place(path))
    return root
