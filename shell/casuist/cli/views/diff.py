"""The difference between two versions of a domain, for the terminal."""

from typing import Any

from casuist.authoring.difference import AdviceChange, Difference
from casuist.cli.printing import print_text
from casuist.decision_cycle.status import Status
from casuist.i18n import _
from casuist.identifiers import listing
from casuist.vocabulary.attributes import Vocabulary
from casuist.vocabulary.display import format_value

_MAX_SHIFTS = 25


def print_difference(difference: Difference, vocabulary: Vocabulary) -> None:
    counts = {"changed": difference.changed, "rows": difference.rows}
    print_text(_("The advice changes for {changed} of {rows} rows.", **counts), "bold")
    for shift, count in difference.changes[:_MAX_SHIFTS]:
        print_text(f"\n{count:>6}  {_format_heading(shift, vocabulary)}", "bold")
        if shift.rules:
            print_text(" " * 8 + _("through: {names}", names=listing(shift.rules)))
        else:
            print_text(
                " " * 8 + _("through no rule that it cites: the cases or the vocabulary differ")
            )
        examples = "; ".join(map(_format_example, difference.examples[shift]))
        print_text(" " * 8 + _("for example: {examples}", examples=examples))
    if (omitted_count := len(difference.counts) - _MAX_SHIFTS) > 0:
        print_text("\n" + _("and {count} more", count=omitted_count))


def _format_heading(shift: AdviceChange, vocabulary: Vocabulary) -> str:
    attribute = vocabulary.results.get(shift.decision)

    def format_side(outcome: Any, status: str | None) -> str:
        if attribute and isinstance(outcome, tuple):
            outcome = format_value(attribute, frozenset(outcome))
        listed = attribute.value_names.get(str(outcome)) if attribute else None
        title = "" if outcome is None else listed.title if listed else outcome
        return f"{title} [{Status(status).word if status else _('none')}]".strip()

    sides = (
        f"{format_side(shift.old, shift.old_status)} -> {format_side(shift.new, shift.new_status)}"
    )
    parameters = f" ({listing(shift.parameters)})" if shift.parameters else ""
    return f"{attribute.title if attribute else shift.decision}: {sides}{parameters}"


def _format_example(example: dict[str, Any]) -> str:
    row = example["row"]
    name = _("row {row}", row=row) if isinstance(row, int) else row
    values = ", ".join(
        f"{key} " + " -> ".join(_("none") if v is None else str(v) for v in pair.values())
        for key, pair in example["values"].items()
    )
    return f"{name} ({values})" if values else str(name)
