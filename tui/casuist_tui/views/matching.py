"""The rows and details of the column-matching screens."""

from __future__ import annotations

from rich.console import RenderableType
from rich.text import Text

from casuist import frontend
from casuist_tui.language import _
from casuist_tui.views.text import MUTED, join_text, make_stack, to_text
from casuist_tui.widgets.listing import Row

_SAMPLE_COUNT = 4


def format_samples(column: frontend.ColumnPreview, count: int = _SAMPLE_COUNT) -> str:
    return frontend.listing(code.text[:20] for code in column.codes[:count])


def format_column_row(column: frontend.ColumnPreview) -> Row:
    title = to_text(column.term.title if column.term else "", "" if column.is_read else MUTED)
    return [column.header, title, _render_status(column), to_text(format_samples(column), MUTED)]


def format_code_row(code: frontend.CodePreview) -> Row:
    if code.guess:
        meaning = to_text(_("guess: {value}", value=code.format_meaning()), "yellow")
    elif code.error:
        meaning = to_text(_("unreadable: {error}", error=code.error), "red")
    elif code.is_unlisted:
        meaning = to_text(_("not a listed value"), "yellow")
    else:
        meaning = to_text(code.format_meaning())
    return [code.text, str(code.row_count), meaning]


def render_column_details(column: frontend.ColumnPreview) -> RenderableType:
    """Render how the most frequent cells are read, and what remains to be done."""
    if column.attribute is None or column.attribute.kind == "text":
        return make_stack(format_samples(column, 10), to_text(_get_next_step(column), "yellow"))
    valid = [code for code in column.codes if not code.error and not code.is_unlisted]
    examples = (f"{code.text[:20]} → {code.format_meaning()}" for code in valid[:3])
    return make_stack(join_text(*examples, by="   "), to_text(_get_next_step(column), "yellow"))


def _get_next_step(column: frontend.ColumnPreview) -> str:
    if column.status is frontend.ColumnStatus.GUESSED:
        return _("This is a guess. The column is not used until you accept it.")
    if column.status is frontend.ColumnStatus.DUPLICATE:
        return _("Several columns have this meaning. Press Enter on the right one.")
    if column.has_rejected_numbers:
        return _("Most numbers are out of range. F4 sets their unit, or a factor such as 0.01.")
    if texts := [code.text[:20] for code in column.codes if code.error or code.is_unlisted]:
        return _(
            "Not understood: {values}. F5 says what they mean.", values=frontend.listing(texts, 5)
        )
    if column.assumed_unit:
        return _("The table states no unit. If these amounts are wrong, press F4.")
    return ""


def _render_status(column: frontend.ColumnPreview) -> Text:
    if column.status is frontend.ColumnStatus.GUESSED:
        return to_text(_("guess"), "bold yellow")
    if column.status is frontend.ColumnStatus.DUPLICATE:
        return to_text(_("duplicate"), "bold red")
    if column.status is frontend.ColumnStatus.METADATA:
        return to_text(_("kept with the case"), "green")
    if not column.is_read:
        return to_text(_("not used"), MUTED)
    if column.invalid_count:
        return to_text(_("{count} unreadable", count=column.invalid_count), "bold red")
    if column.unlisted_count:
        return to_text(_("{count} not listed", count=column.unlisted_count), "yellow")
    if column.assumed_unit:
        return to_text(_("as {unit}", unit=frontend.format_unit(column.assumed_unit)), "yellow")
    return to_text(_("matched"), "green")
