"""The summary of a merge of logbooks."""

from collections import Counter
from collections.abc import Callable, Iterator

from casuist.diagnostics import CasuistError
from casuist.domain.facade import Domain, load
from casuist.domain.workspace import Workspace
from casuist.explanation.layout import Span
from casuist.i18n import _
from casuist.summaries.blocks import Block


def describe_merge(
    workspace: Workspace,
    added: Counter[str],
    review_disputes: Callable[[Domain], None] | None = None,
) -> Iterator[Block]:
    """Yield the count of `added` events, then each domain's state after `review_disputes`."""
    path = workspace.logbook.path
    yield Span(_("New records in {file}: {count}", file=path, count=added.total()))
    for name in workspace.logbook.list_domains():
        if name not in workspace.domains():
            yield Span(
                _(
                    "{name}: its records are kept, and will count once that domain is here.",
                    name=name,
                )
            )
            continue
        try:
            domain = load(name, workspace)
        except CasuistError as error:  # It does not undo the merge.
            yield from error.problems
            continue
        if review_disputes:
            review_disputes(domain)
        disputed = len(domain.cases.disputes())
        summary = _(
            "{name}: Cases in force: {count}; in dispute: {open}.",
            name=name,
            title=domain.title,  # For a front end that overrides the message.
            count=len(domain.cases),
            open=disputed,
        )
        yield Span(summary, "warning" if disputed else "")
