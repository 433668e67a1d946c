"""The default, brief form of advice, which fits one screen and can be read aloud."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from casuist.explanation.advice import Advice, Alert, Citation, Explanation
from casuist.explanation.layout import (
    ExplanationSection,
    Line,
    Span,
    create_line,
    lay_out_sections,
    wrap_line,
)
from casuist.explanation.sections import (
    build_alerts,
    build_summary,
    cite_source,
    select_matches,
)
from casuist.i18n import _, append_remark, join_clauses, join_words, normalize_spaces

MAX_LINES, STANDARD_WIDTH = 25, 80
"""The size of screen that brief advice on one decision is shortened to fit."""


class _Limits(NamedTuple):
    """How many entries each section lists. The rest are counted, and warnings are never cut."""

    facts: int
    rules: int
    cases: int
    needs: int
    assumptions: int
    has_veto_facts: bool
    notes: int | None = None


_LIMITS = (
    _Limits(3, 3, 3, 3, 6, True),
    _Limits(3, 3, 2, 3, 4, True),
    _Limits(3, 2, 2, 3, 3, False),
    _Limits(3, 2, 1, 2, 2, False),
    *(_Limits(2, 1, 1, 2, 1, False, notes) for notes in (None, 6, 4, 3, 2, 1)),
)


def build_brief(advice: Advice, max_lines: int = MAX_LINES) -> list[ExplanationSection]:
    """Return the fullest brief sections that fit `max_lines` below the alerts and the summary."""
    heading_height = len(list(lay_out_heading(advice, STANDARD_WIDTH)))
    for limits in _LIMITS:
        sections = _build_sections(advice, limits)
        if heading_height + len(list(lay_out_sections(sections, STANDARD_WIDTH))) <= max_lines:
            break
    return sections


def lay_out_alerts(alerts: Iterable[Alert], width: int) -> Iterator[Line]:
    for marker, *text in build_alerts(alerts):
        yield from wrap_line(text, width, [marker])


def lay_out_heading(advice: Advice, width: int) -> Iterator[Line]:
    """Yield the alerts and the summary of `advice`, wrapped to `width`."""
    yield from lay_out_alerts(advice.explanation.alerts, width)
    for index, line in enumerate(filter(None, build_summary(advice))):
        yield from wrap_line(line, width, create_line("  " if index else ""))


def _build_sections(advice: Advice, limits: _Limits) -> list[ExplanationSection]:
    explanation, brief = advice.explanation, advice.explanation.brief
    needs = [need.title for need in explanation.needs]
    contents: list[tuple[str, Iterable[Line]]] = [
        (_("Because"), map(create_line, brief.facts[: limits.facts])),
        (_("Notes"), _describe_notes(brief.notes, limits.notes)),
        (_("Rules"), _describe_rules(explanation, limits.rules)),
        (_("Ruled out"), _describe_vetoes(explanation, limits.has_veto_facts)),
        (_("Precedents"), _describe_precedents(advice, limits.cases)),
        (
            _("Find out"),
            [create_line(_count_rest(join_words(needs[: limits.needs]), needs, limits.needs))],
        ),
        (_("Assumed"), [_describe_assumptions(brief.assumptions, limits.assumptions)]),
    ]
    sections = (
        ExplanationSection(title, [[line] for line in lines if line]) for title, lines in contents
    )
    return [section for section in sections if section.items]


def _count_rest(text: str, entries: Sequence[str], limit: int) -> str:
    count = len(entries) - limit
    return append_remark(text, _("and {count} more", count=count) if count > 0 else "")


def _describe_notes(notes: Sequence[str], limit: int | None) -> Iterator[Line]:
    *first, last = notes[:limit] or [""]
    yield from map(create_line, first)
    yield create_line(_count_rest(last, notes, limit or len(notes)))


def _describe_assumptions(assumptions: Sequence[str], limit: int) -> Line:
    return create_line(
        _count_rest(join_clauses(assumptions[:limit]), assumptions, limit), "warning"
    )


def _cite_rule(rule: Citation) -> Line:
    return [Span(rule.title or rule.name), *cite_source(rule.source, rule.unverified)]


def _describe_rules(explanation: Explanation, limit: int) -> Sequence[Line]:
    cited = {rule.name: rule for rule in explanation.rules}
    lines = dict.fromkeys(tuple(_cite_rule(cited[name])) for name in explanation.brief.rules)
    return [*lines][:limit]


def _describe_vetoes(explanation: Explanation, has_facts: bool) -> Iterator[Line]:
    """Yield a line for each guard, with the outcomes that it is the first to veto."""
    groups: dict[str, tuple[Citation, list[str]]] = {}
    for candidate in explanation.vetoed:
        names = [rule.name for rule in candidate.vetoed_by]
        index = next((index for index, name in enumerate(names) if name in groups), 0)
        outcomes = groups.setdefault(names[index], (candidate.vetoed_by[index], []))[1]
        outcomes.append(candidate.outcome.text)
    for rule, outcomes in groups.values():
        subject = _("{subject}: {value}", subject=join_words(dict.fromkeys(outcomes)), value="")
        fact = _("; ") + rule.key_fact if has_facts and rule.key_fact else ""
        yield [Span(subject), *_cite_rule(rule), *create_line(fact)]


def _describe_precedents(advice: Advice, limit: int) -> Iterator[Line]:
    matches = select_matches(advice.explanation, limit)
    if advice.basis != "rule" and (adjustment := advice.explanation.adjustment):
        changes = join_words(f"{each.title} {each.text}" for each in adjustment.attributes[:2])
        text = _(
            "the nearest cases average {mean}, adjusted to {estimate}",
            mean=adjustment.precedents.text,
            estimate=adjustment.estimate.text,
        )
        yield create_line(append_remark(text, changes))
    for match in matches:
        case = match.label
        text = _("{subject}: {value}", subject=case, value=match.outcome.text)
        similarity = _("similarity {similarity}", similarity=f"{match.similarity:.2f}")
        yield [Span(normalize_spaces(text)), Span(append_remark("", similarity), "muted")]
    if advice.basis == "rule" and {m.outcome.text for m in matches} - {advice.outcome.text}:
        yield create_line(_("The rule prevails where these cases differ."), "muted")
