"""Figures of a query and its advice, rendered by the domain's view plug-ins."""

from collections.abc import Mapping
from typing import Any, Protocol

from casuist.diagnostics import Place
from casuist.domain.facade import Domain
from casuist.explanation.advice import Advice
from casuist.plugins import load_plugin


class Figure(Protocol):
    @property
    def title(self) -> str: ...

    def text(self, width: int, height: int) -> str:
        """Render as plain text of at most `height` lines of `width` terminal cells."""

    def svg(self) -> str:
        """Render as one SVG element, with all text escaped."""


class View(Protocol):
    """The interface of an entry point in the group `casuist.views`."""

    def __call__(self, answers: Mapping[str, Any], advice: Advice) -> Figure | None:
        """Return the figure for `answers` (plain values by name), or None if too few are known."""


def figures(domain: Domain, answers: Mapping[str, Any], advice: Advice) -> list[Figure]:
    knowledge = domain.knowledge
    location = Place(knowledge.directories.domain_file)
    views: list[View] = [load_plugin("views", name, location) for name in knowledge.file.views]
    return [figure for view in views if (figure := view(answers, advice))]
