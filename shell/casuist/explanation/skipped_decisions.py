"""The one sentence that reports the decisions whose prerequisites are missing."""

from collections.abc import Iterable

from casuist.i18n import _, append_remark, join_clauses, join_words


def describe_skipped(decisions: Iterable[tuple[str, str]]) -> str:
    """Return the text for pairs of a decision's title and its missing prerequisite's title."""
    groups: dict[str, list[str]] = {}
    for decision, prerequisite in decisions:
        groups.setdefault(prerequisite, []).append(decision)
    return join_clauses(
        append_remark(join_words(titles), _("needs {facts}", facts=prerequisite))
        for prerequisite, titles in groups.items()
    )
