"""The sections of an explanation as plain data, which `ask`, the TUI and the reports render."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from casuist.decision_cycle.status import Status
from casuist.explanation.advice import (
    Advice,
    Alert,
    Candidate,
    Citation,
    Comparison,
    Explanation,
    Match,
    MissingInput,
    facts_line,
)
from casuist.explanation.layout import Emphasis, ExplanationSection, Line, Span, create_line
from casuist.i18n import _, append_remark, current_language, join_clauses, join_phrases, join_words

if TYPE_CHECKING:
    from casuist.explanation.why_not import WhyNot

_MAX_FORMULA_LENGTH = 150


def build_summary(advice: Advice) -> list[Line]:
    """Return the headline, parameters, basis and caveats. Any but the first may be empty."""
    styles: dict[Status, tuple[Emphasis, str]] = {
        Status.FIRM: ("success", _("Every applicable guard was checked.")),
        Status.CONTESTED: ("warning", _("The evidence does not settle it; the notes say why.")),
        Status.PROVISIONAL: ("warning", _("A missing fact could still change it.")),
        Status.UNDECIDED: ("error", _("No advice can be given. A person must decide.")),
        Status.INVALID: ("error", _("An answer is wrong, so no advice is given.")),
    }
    emphasis, meaning = styles[advice.status]
    outcome = Span(
        _("{subject}: {value}", subject=advice.outcome.title, value=advice.outcome_text), "strong"
    )
    basis = _("{basis} {meaning}", basis=advice.basis_text, meaning=meaning).strip()
    brief = advice.explanation.brief
    caveats = [*brief.caveats, *([_("assumed facts")] if brief.assumptions else [])]
    warning = _("It rests on: {weak_points}.", weak_points=join_words(caveats))
    return [
        [outcome, Span(f"  [{advice.status.word}]", emphasis)],
        create_line(facts_line(advice.parameters)),
        create_line(basis),
        create_line(warning if caveats else "", "warning"),
    ]


def build_alerts(alerts: Iterable[Alert]) -> list[Line]:
    """Return a marker and a text for each distinct alert, urgent ones first."""
    urgency: dict[str, bool] = {}
    for alert in sorted(alerts, key=lambda alert: not alert.urgent):
        urgency.setdefault(alert.text, alert.urgent)
    return [
        [Span(_("URGENT") + " ", "error"), Span(text, "error")]
        if is_urgent
        else [Span("! ", "warning"), Span(text, "strong")]
        for is_urgent in (True, False)
        for text in merge_by_prefix(text for text in urgency if urgency[text] == is_urgent)
    ]


def merge_by_prefix(texts: Iterable[str]) -> list[str]:
    """Return `texts`, with those that start with the same words and a colon joined into one."""
    colon = _("{subject}: {value}", subject="", value="")
    groups: dict[str, list[str]] = {}
    for text in texts:
        prefix, separator, rest = text.partition(colon)
        groups.setdefault(prefix + separator, []).append(rest)
    return [prefix + join_clauses(rests) for prefix, rests in groups.items()]


def build_why_not(answer: "WhyNot") -> ExplanationSection:
    """Return the summary of `answer` as the first item, and then one item for each reason."""
    reasons = (
        [create_line(reason.text), *(create_line(detail, "muted") for detail in reason.details)]
        for reason in answer.reasons
    )
    title = _("Why not {outcome}?", outcome=answer.outcome.text)
    return ExplanationSection(title, [[create_line(answer.summary, "strong")], *reasons])


def build_sections(
    explanation: Explanation, alerts: Iterable[Alert] = (), *, case_limit: int | None = 3
) -> list[ExplanationSection]:
    """Return the non-empty sections of the detailed explanation, in display order."""
    warnings = [[line[1:]] for line in build_alerts(alerts)]
    needs = [[create_line(_describe_need(need))] for need in explanation.needs]
    # The guards of a stored record have no location, and no content but their titles.
    guards = [rule for c in explanation.vetoed for rule in c.vetoed_by if rule.place]
    rules = {rule.name: _describe_rule(rule) for rule in (*explanation.rules, *guards)}
    child_rows = [
        [create_line(_("{subject}: {value}", subject=row.title, value=facts_line(row.facts)))]
        for row in explanation.rows
    ]
    settings = [
        [[Span(facts_line([setting.fact])), *cite_source(setting.source, setting.unverified)]]
        for setting in explanation.settings
    ]
    assumptions = [[create_line(text)] for text in explanation.brief.assumptions]
    vetoed = [[_describe_veto(candidate)] for candidate in explanation.vetoed]
    votes = [
        [[Span(f"{candidate.share:4.0%}", "", candidate.share)], [Span(candidate.outcome.text)]]
        for candidate in explanation.candidates
        if candidate.share and not (explanation.nearest_decides or explanation.is_numeric)
    ]
    sections = [
        ExplanationSection(_("Warnings and requirements"), warnings),
        ExplanationSection(_("Notes"), [[create_line(note)] for note in explanation.notes]),
        ExplanationSection(_("Rules"), list(rules.values()), topic="rules"),
        ExplanationSection(_("Rows that the rules used"), child_rows, topic="rules"),
        ExplanationSection(_("Settings"), settings, topic="rules"),
        ExplanationSection(_("Ruled out"), vetoed, topic="rules"),
        ExplanationSection(_("Still needed"), needs, topic="rules"),
        ExplanationSection(_("Assumed"), assumptions, topic="rules"),
        _build_scores(explanation)
        or ExplanationSection(_("The vote of the cases"), rows=votes, topic="cases"),
        _build_nearest_cases(explanation, case_limit),
    ]
    return [section for section in sections if section.items or section.rows]


def cite_source(source: str, unverified: bool) -> Line:
    """Return the parenthesis that follows the title of a rule or a setting."""
    flag = _("unverified") if unverified else ""
    text = append_remark("", join_phrases([source, flag]))
    before, _flag, after = text.rpartition(flag) if flag else (text, "", "")
    return [
        *create_line(before, "muted"),
        *create_line(flag, "warning"),
        *create_line(after, "muted"),
    ]


def select_matches(explanation: Explanation, limit: int | None) -> list[Match]:
    """Return the `limit` nearest cases, which include the nearest that had the advised outcome."""
    matches = list(explanation.matches[:limit])
    advised = next((c.outcome.value for c in explanation.candidates if c.chosen and c.share), None)
    if precedent := next((m for m in explanation.matches if m.outcome.value == advised), None):
        matches[-1:] = matches[-1:] if precedent in matches else [precedent]
    return matches


def _add_name(name: str, text: str) -> str:
    """Return `text` after the identifier `name`, which Chinese shows only for lack of a text."""
    if text in ("", name):
        return name
    return text if current_language() == "zh" else f"{name}: {text}"


def _describe_need(need: MissingInput) -> str:
    return _add_name(need.name, need.question or need.title)


def _describe_veto(candidate: Candidate) -> Line:
    titles = join_clauses(rule.title or rule.name for rule in candidate.vetoed_by)
    guards = _("{subject}: {value}", subject="", value=titles)
    return [Span(candidate.outcome.text, "strong"), Span(guards)]


def _describe_rule(rule: Citation) -> list[Line]:
    heading = Span(_add_name(rule.name, rule.title), "strong")
    # Formulas have the English names of functions, and a long one cannot be read as prose.
    formulas = [text for text in rule.formulas if len(text) <= _MAX_FORMULA_LENGTH]
    details = [*(formulas if current_language() == "en" else ()), join_clauses(rule.decisive_facts)]
    return [
        [heading, *cite_source(rule.source, rule.unverified)],
        *map(create_line, filter(None, details)),
    ]


def _build_scores(explanation: Explanation) -> ExplanationSection | None:
    """Return the vote beside the learned scores, or the steps from the cases' number to advice."""
    rows: list[Sequence[Line]]
    if adjustment := explanation.adjustment:
        changes = [*adjustment.attributes, *filter(lambda f: f.value, [adjustment.remainder])]
        rows = [
            [create_line(_("Mean of the nearest cases")), [Span(adjustment.precedents.text)]],
            *([create_line(change.title), [Span(change.text)]] for change in changes),
            [create_line(_("Estimate"), "strong"), [Span(adjustment.estimate.text, "strong")]],
        ]
        return ExplanationSection(
            _("Adjusted for how this query differs"), rows=rows, topic="cases"
        )
    rows = [
        [
            [Span(f"{scored.share:4.0%}", "", scored.share)],
            [Span(scored.outcome.text)],
            [Span(f"{scored.vote:.0%}", "muted")],
            [Span("-" if scored.score is None else f"{scored.score:.0%}", "muted")],
        ]
        for scored in explanation.scores
    ]
    header = [_("Together"), "", _("Vote"), _("Learned score")]
    return (
        ExplanationSection(_("The vote of the cases"), (), rows, header, topic="cases")
        if rows
        else None
    )


def _build_nearest_cases(explanation: Explanation, case_limit: int | None) -> ExplanationSection:
    """Return one column per case, or one row if there are no attributes."""
    title, matches = _("Nearest cases"), select_matches(explanation, case_limit)
    names = [match.label for match in matches]
    outcomes = [create_line(match.outcome.text, "strong") for match in matches]
    similarities: list[Line] = [[Span(f"{m.similarity:.2f}", "", m.similarity)] for m in matches]
    if not any(match.attributes for match in matches):
        labels = [create_line(name, "muted") for name in names]
        case_rows = list(zip(similarities, outcomes, labels, strict=True))
        header = [_("Similarity"), matches[0].outcome.title, _("Case")] if matches else []
        return ExplanationSection(title, (), case_rows, header, topic="cases")
    rows = [
        [create_line(matches[0].outcome.title), [], *outcomes],
        [create_line(_("Similarity")), [], *similarities],
    ]
    rows += [
        [create_line(facts[0].title), [], *(create_line(fact.text) for fact in facts)]
        for facts in zip(*(match.parameters for match in matches), strict=True)
        if any(fact.value is not None for fact in facts)
    ]
    comparisons = zip(*(match.attributes for match in matches), strict=True)
    for row in sorted(comparisons, key=lambda row: row[0].similarity is None):
        rows.append(_compare_values(row))
        if any(words := [create_line(join_words(c.shared_words), "success") for c in row]):
            rows.append([create_line(_("Shared words"), "muted"), [], *words])
    legend = _(
        "{shown} of the {voters} cases that voted, compared on {share} of the weight. "
        "A value equal to yours is marked; other values show their similarity. "
        "The percentage is the attribute's weight.",
        shown=len(matches),
        voters=explanation.voters,
        share=f"{explanation.compared:.0%}",
    )
    if explanation.nearest_decides:
        legend = _("The nearest case decides; the others are alternatives.")
    notes = [
        _("{subject}: {value}", subject=name, value=match.note)
        for name, match in zip(names, matches, strict=True)
        if match.note
    ]
    header = ["", _("Your answers"), *names]
    return ExplanationSection(title, (), rows, header, [*notes, legend], "cases")


def _compare_values(comparisons: Sequence[Comparison]) -> list[Line]:
    """Return the table row of one attribute: its title, the query's value, and each case's."""
    first = comparisons[0]
    if first.similarity is None:
        texts = [first.title, first.asked, *(comparison.stored for comparison in comparisons)]
        return [create_line(text, "muted") for text in texts]
    unit = " " + first.asked.partition(" ")[2] if first.asked[:1].isdigit() else ""
    cells = (
        [Span(_("= "), "success"), Span(c.stored)]
        if c.stored == c.asked
        else [
            Span(c.stored.removesuffix(unit), "warning"),
            Span(append_remark("", f"{c.similarity:.2f}"), "muted"),
        ]
        for c in comparisons
    )
    return [[Span(first.title), Span(f" {first.weight:.0%}", "muted")], [Span(first.asked)], *cells]
