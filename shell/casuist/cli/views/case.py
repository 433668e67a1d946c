"""Prints a case, its history and its conflicting versions."""

from collections.abc import Sequence
from itertools import pairwise

from casuist.cli.printing import make_table, print_text
from casuist.domain.facade import Domain
from casuist.explanation.advice import differences
from casuist.i18n import _
from casuist.retention.case import Case
from casuist.vocabulary.display import local_time


def print_case(case: Case, history: Sequence[Case]) -> None:
    header = [_("Case"), f"{case.id} ({_('withdrawn')})" if case.withdrawn else case.id]
    print_text(make_table(header, ([fact.title, fact.text] for fact in case.facts), left=2))
    changes = ["", *map(_format_changes, pairwise(history))]
    rows = (
        [local_time(version.time), version.author, version.action_word, change, version.reason]
        for version, change in zip(history, changes, strict=True)
    )
    print_text()
    print_text(make_table([_("Time"), _("Author"), "", "", _("Reason")], rows, left=5))


def print_dispute(
    domain: Domain, case: str, versions: Sequence[Case], *, hint: bool = True
) -> None:
    print_text(
        "\n" + _("Case {case} was changed in two places. For now, 1 stands.", case=case), "bold"
    )
    rows = [
        ["", *(version.action_word for version in versions)],
        [_("Author"), *(version.author for version in versions)],
        [_("Time"), *(local_time(version.time) for version in versions)],
        [_("Reason"), *(version.reason for version in versions)],
        *differences([version.facts for version in versions]),
    ]
    print_text(
        make_table(["", *(str(n + 1) for n in range(len(versions)))], rows, left=len(versions) + 1)
    )
    if hint:
        command = f"casuist cases revise {domain.name} {case} --keep N"
        print_text(_("To settle it: {command}", command=command), "dim")


def _format_changes(pair: Sequence[Case]) -> str:
    changed = differences([version.facts for version in pair])
    return "; ".join(f"{title}: {old} -> {new}" for title, old, new in changed)
