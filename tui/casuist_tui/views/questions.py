"""Renders a question, its choices and its input hint."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from rich.console import RenderableType

import casuist
from casuist import frontend
from casuist_tui.language import _
from casuist_tui.views.text import (
    MUTED,
    draw_bar,
    join_sentences,
    join_text,
    make_list,
    make_section,
    make_stack,
    make_table,
    render_facts,
    to_text,
)


@dataclass(frozen=True)
class Choice:
    name: str
    title: str
    depth: int
    """The number of ancestors in the taxonomy."""
    spellings: tuple[str, ...]
    """Normalized with `fold`."""


def list_choices(question: casuist.Question) -> list[Choice]:
    """Return the choices in declaration order, each taxonomy value after its parent."""
    if not isinstance(attribute := question.subject, casuist.Attribute):
        return []
    children = defaultdict(list)
    for value in attribute.values:
        children[value.parent].append(value)

    def walk_subtree(parent: str | None, depth: int) -> Iterator[Choice]:
        for value in children[parent]:
            yield Choice(value.name, value.title, depth, tuple(map(frontend.fold, value.spellings)))
            yield from walk_subtree(value.name, depth + 1)

    return list(walk_subtree(None, 0))


def search_choices(choices: Sequence[Choice], query: str) -> list[Choice]:
    """Return exact matches of `query`, then prefix matches, then those with every word."""
    folded = frontend.fold(query)
    words = folded.split()

    def rank_choice(choice: Choice) -> tuple[bool, bool]:
        starts = any(spelling.startswith(folded) for spelling in choice.spellings)
        return folded not in choice.spellings, not starts

    matches = (c for c in choices if any(all(w in s for w in words) for s in c.spellings))
    return sorted(matches, key=rank_choice) if folded else list(choices)


def format_input_hint(question: casuist.Question, unit: str = "") -> str:
    """Describe the expected type of answer and its limits, in `unit` or else the attribute's."""
    if not isinstance(attribute := question.subject, casuist.Attribute):
        return ""
    if attribute.kind == "date":
        return _("A date, such as 2026-03-01.")
    if attribute.kind == "set" and not attribute.values:
        return _("Any number of words, with commas between them.")
    if not attribute.kind.is_numeric:
        return ""
    unit = unit or attribute.unit
    if attribute.kind == "angle":
        kind = _("Degrees, or a compass point such as NE.")
    else:
        kind = (
            _("A number, in {unit}.", unit=frontend.format_unit(unit)) if unit else _("A number.")
        )
    return join_sentences(kind, _format_limits(attribute, unit))


def _format_limits(attribute: casuist.Attribute, unit: str) -> str:
    low, high, *seen = (
        None if bound is None else frontend.convert(bound, attribute.unit, unit)
        for bound in (attribute.minimum, attribute.maximum, *(attribute.seen or ()))
    )
    if low is not None and high is not None:
        return _("From {low} to {high}.", low=f"{low:.12g}", high=f"{high:.12g}")
    if low is not None:
        return _("At least {low}.", low=f"{low:.12g}")
    if high is not None:
        return _("At most {high}.", high=f"{high:.12g}")
    if seen:
        seen_min, seen_max = (f"{bound:.6g}" for bound in seen)
        return _("Past cases range from {low} to {high}.", low=seen_min, high=seen_max)
    return ""


def format_progress(counts: frontend.QuestionProgress) -> str:
    number = counts.answered_count + 1
    if not counts.remaining_count:
        return _("Question {number}, optional", number=number)
    total = counts.answered_count + counts.remaining_count
    return _("Question {number} of about {total}", number=number, total=total)


def render_prospects(
    prospects: Iterable[frontend.Prospect], width: int = 8, *, show_shares: bool
) -> RenderableType:
    rows = []
    for prospect in prospects:
        bar = join_text(draw_bar(prospect.chance, width), f"{prospect.chance:4.0%}", by=" ")
        rows.append([bar if show_shares else to_text("-", MUTED), prospect.outcome.text])
    if table := make_table(rows):
        table.columns[0].no_wrap = True
    return make_stack(table or to_text(_("No outcome leads."), MUTED))


def render_parsed(parsed: frontend.Understanding) -> RenderableType:
    absent = (f"{fact.title}: {fact.text}" for fact in parsed.absent)
    unread = make_list(to_text(clause, "yellow") for clause in parsed.unread)
    return make_stack(
        make_section(_("Understood"), render_facts(parsed.facts) or _("Nothing.")),
        make_section(_("Said not to be there, which answers no question"), make_list(absent)),
        make_section(_("Not understood"), unread),
        gap=True,
    )
