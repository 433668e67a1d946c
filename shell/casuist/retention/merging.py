"""Checking before a merge that a workspace's domains can read the other logbook."""

from collections.abc import Iterable

from casuist.diagnostics import CasuistError, Place, Problem
from casuist.i18n import _
from casuist.knowledge_base.knowledge import load_knowledge
from casuist.logbook.store import Logbook
from casuist.retention.projection import CaseProjection
from casuist.workspace.directories import DomainFolders


def check_mergeable(domains: Iterable[DomainFolders], target: Logbook, source: Logbook) -> None:
    """Raise an error if a domain that loads with `target` would not load with `source`."""
    names = source.list_domains()
    for domain in domains:
        if domain.name not in names or not (problems := _find_problems(domain, source)):
            continue
        if not _find_problems(domain, target):
            message = _(
                "nothing was merged, because domain {name} cannot read this logbook",
                name=domain.name,
            )
            hint = _("first install the version of the domain that the other laptop uses")
            raise CasuistError(*problems, Problem(message, Place(source.path), hint))


def _find_problems(domain: DomainFolders, logbook: Logbook) -> tuple[Problem, ...]:
    try:
        CaseProjection(load_knowledge(domain, logbook=logbook), logbook).refresh()
    except CasuistError as error:
        return error.problems
    return ()
