"""Advice on one query and its explanation, as plain data."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import chain
from typing import Any, Literal

from casuist.decision_cycle.status import Status
from casuist.explanation.advice_table import find_unused_name, qualify_column_name
from casuist.explanation.case_titles import translate_case_id
from casuist.explanation.columns import OUTPUT_COLUMNS
from casuist.explanation.skipped_decisions import describe_skipped
from casuist.i18n import _, append_remark, join_phrases
from casuist.vocabulary.display import format_repr

_MAX_SHOWN_CONFIDENCE = 0.99


@dataclass(frozen=True)
class Fact:
    """A value with its name, for programs (`name`, `value`) and for people (`title`, `text`)."""

    name: str
    title: str
    value: Any
    text: str


def facts_line(facts: Iterable[Fact]) -> str:
    return join_phrases(
        _("{subject} = {value}", subject=fact.title, value=fact.text)
        for fact in facts
        if fact.value is not None
    )


def mark_word(mark: str) -> str:
    """Return the label of a sample or simulated case; empty for a real one."""
    return {"sample": _("sample"), "simulated": _("simulated")}.get(mark, "")


def format_case_id(case: str, mark: str = "") -> str:
    """Return the id `case` with its `mark`. Chinese translates a generated or bundled id."""
    text, word = translate_case_id(case), mark_word(mark)
    return append_remark(text, "" if word in text and text != case else word)


def differences(versions: Sequence[Sequence[Fact]]) -> list[list[str]]:
    """Return a row for each fact on which `versions` differ: its title, then each one's text."""
    by_name = [{fact.name: fact for fact in version} for version in versions]
    titles = {fact.name: fact.title for version in versions for fact in version}
    return [
        [title, *(facts[name].text if name in facts else _("unknown") for facts in by_name)]
        for name, title in titles.items()
        if any(facts.get(name) != by_name[0].get(name) for facts in by_name)
    ]


@dataclass(frozen=True)
class Comparison:
    """One attribute of the query beside the same attribute of a case."""

    name: str
    title: str
    asked: str
    stored: str
    similarity: float | None
    """None where the query's value is unknown, so that it was not compared."""
    weight: float
    """Its share of the whole weight."""
    shared_words: tuple[str, ...] = ()
    """For free text, the words that both have, rarest first."""


@dataclass(frozen=True)
class Match:
    case: str
    similarity: float
    outcome: Fact
    parameters: tuple[Fact, ...]
    mark: str
    """`real`, `sample` or `simulated`."""
    note: str
    attributes: tuple[Comparison, ...]
    """The heaviest first."""
    title: str = ""
    """The id, or the record key if the id was generated."""

    @property
    def label(self) -> str:
        """The title for a reader, which says whether the case is a sample."""
        return format_case_id(self.title or self.case, self.mark)

    def __repr__(self) -> str:
        return format_repr(
            self, case=self.case, similarity=self.similarity, outcome=self.outcome.value
        )


@dataclass(frozen=True)
class Citation:
    name: str
    title: str
    source: str
    unverified: bool
    place: str
    condition: str
    """In plain words; empty for a rule that always applies."""
    facts: tuple[Fact, ...]
    """The values that the condition reads, or that the formulas give and read."""
    formulas: tuple[str, ...] = ()
    """In plain words, what a rule that always applies works out."""
    decisive_facts: tuple[str, ...] = ()
    """In plain words, only the branch of the condition that mattered, and what the rule derived."""
    key_fact: str = ""
    """For a guard that vetoed a candidate, the one fact that says most about why."""


@dataclass(frozen=True)
class Setting:
    """A named value that a rule read."""

    fact: Fact
    source: str
    unverified: bool


@dataclass(frozen=True)
class Row:
    """A row of a child table, or a fact of a shared one, that a rule used."""

    table: str
    title: str
    facts: tuple[Fact, ...]


@dataclass(frozen=True)
class Candidate:
    outcome: Fact
    parameters: tuple[Fact, ...]
    share: float
    """Of the cases' vote."""
    recommended: bool
    chosen: bool
    vetoed_by: tuple[Citation, ...]


@dataclass(frozen=True)
class ScoredOutcome:
    """An outcome that some match had, with its `share` as a mix of its `vote` and `score`."""

    outcome: Fact
    vote: float
    score: float | None
    """The probability that the learned scores give it; None if it is newer than they are."""
    share: float


@dataclass(frozen=True)
class NumberAdjustment:
    """`precedents`, the matches' mean, plus the changes of learned scores, is `estimate`."""

    precedents: Fact
    attributes: tuple[Fact, ...]
    remainder: Fact
    estimate: Fact


@dataclass(frozen=True)
class MissingInput:
    name: str
    title: str
    question: str


@dataclass(frozen=True)
class Alert:
    """A warning or requirement that holds whatever the status is."""

    text: str
    urgent: bool
    rule: Citation | None


@dataclass(frozen=True)
class Brief:
    """What brief advice says, most important first."""

    facts: tuple[str, ...] = ()
    """The two or three facts that decided, in plain words."""
    rules: tuple[str, ...] = ()
    """The names of those of `Explanation.rules` that led to the outcome."""
    notes: tuple[str, ...] = ()
    """The notes, except those that only repeat a veto."""
    assumptions: tuple[str, ...] = ()
    caveats: tuple[str, ...] = ()
    """The caveats other than assumptions."""


@dataclass(frozen=True)
class Explanation:
    matches: tuple[Match, ...]
    """The cases that voted, best first; the first few, where very many are tied."""
    voters: int
    compared: float
    """The share of the similarity's weight that lay on known attributes."""
    candidates: tuple[Candidate, ...]
    """Those that were permitted, the chosen one first."""
    vetoed: tuple[Candidate, ...]
    rules: tuple[Citation, ...]
    settings: tuple[Setting, ...]
    rows: tuple[Row, ...]
    """For a chain, each row comes before those that it was derived from."""
    needs: tuple[MissingInput, ...]
    alerts: tuple[Alert, ...]
    notes: tuple[str, ...]
    interval: tuple[Any, Any] | None
    scores: tuple[ScoredOutcome, ...] = ()
    adjustment: NumberAdjustment | None = None
    nearest_decides: bool = False
    """Whether each case has its own outcome, so that the matches are alternatives and not votes."""
    is_numeric: bool = False
    """Whether the matches' outcomes are averaged, and not counted as votes."""
    brief: Brief = Brief()

    def __repr__(self) -> str:
        return format_repr(
            self,
            matches=[match.case for match in self.matches],
            rules=[rule.name for rule in self.rules],
            needs=[need.name for need in self.needs],
        )


def describe_basis(basis: str | None, confidence: float | None) -> str:
    """Return the sentence that says whether cases or a rule decided; empty if neither did."""
    if confidence is None:
        return {"rule": _("Decided by rule."), "case": _("Decided by cases.")}.get(basis or "", "")
    if confidence > _MAX_SHOWN_CONFIDENCE:  # No number of held-out cases shows certainty.
        return _("Decided by cases, with confidence over {chance}.", chance=_MAX_SHOWN_CONFIDENCE)
    return _("Decided by cases, with confidence {chance}.", chance=f"{confidence:.2f}")


@dataclass(frozen=True)
class Advice:
    """The advice on one decision. Its first fields are the output columns of `decide`."""

    decision: Any
    status: Status
    basis: Literal["case", "rule"] | None
    confidence: float | None
    precedent: str | None
    similarity: float | None
    rules: tuple[str, ...]
    needs: tuple[str, ...]
    caveats: tuple[str, ...]
    note: str | None
    outcome: Fact
    """The decision, with the name of what was decided."""
    parameters: tuple[Fact, ...]
    explanation: Explanation
    values: Mapping[str, Any] = field(default_factory=dict)
    """Every derived value by name."""
    others: tuple["Advice", ...] = ()
    """The domain's further decisions."""
    skipped: bool = False
    """Whether the query lacks prerequisites of this decision, which `needs` then lists."""

    def __repr__(self) -> str:
        return format_repr(
            self,
            decision=self.decision,
            status=self.status.value,
            basis=self.basis,
            confidence=self.confidence,
            precedent=self.precedent,
            needs=self.needs or None,
            others=[other.outcome.name for other in self.others] or None,
        )

    def _repr_html_(self) -> str:
        """Return the explained advice for display in a notebook."""
        from casuist.explanation.notebook import render_advice_html

        return render_advice_html(self)

    @property
    def all_decisions(self) -> tuple["Advice", ...]:
        return (self, *self.others)

    @property
    def assessed_decisions(self) -> tuple["Advice", ...]:
        """The decisions to show. The first has the alerts of the skipped ones, and names them."""
        skipped = [advice for advice in self.all_decisions if advice.skipped]
        assessed = [advice for advice in self.all_decisions if not advice.skipped]
        if not (skipped and assessed):
            return self.all_decisions
        titles = ((advice.outcome.title, advice.explanation.needs[0].title) for advice in skipped)
        note = _("Not assessed: {decisions}.", decisions=describe_skipped(titles))
        lead = assessed[0].explanation
        parts = [advice.explanation for advice in (*skipped, assessed[0])]

        def merge_texts(texts: Iterable[Sequence[str]]) -> tuple[str, ...]:
            return tuple(dict.fromkeys(chain.from_iterable(texts)))

        explanation = replace(
            lead,
            alerts=tuple(alert for part in parts for alert in part.alerts),
            rules=tuple({r.name: r for part in reversed(parts) for r in part.rules}.values()),
            notes=(*merge_texts(part.notes for part in parts), note),
            brief=replace(
                lead.brief,
                notes=(*merge_texts(part.brief.notes for part in parts), note),
                caveats=merge_texts(part.brief.caveats for part in parts),
            ),
        )
        return (replace(assessed[0], explanation=explanation, others=()), *assessed[1:])

    @property
    def outcome_text(self) -> str:
        return _("no decision") if self.decision is None else self.outcome.text

    @property
    def basis_text(self) -> str:
        return describe_basis(self.basis, self.confidence)

    def as_json(self) -> dict[str, Any]:
        """Return the object that `ask --json` prints."""
        content = {key: getattr(self, key) for key in OUTPUT_COLUMNS}
        content = {k: list(v) if isinstance(v, tuple) else v for k, v in content.items()}
        content |= {"values": dict(self.values), "explanation": asdict(self.explanation)}
        for parameter in self.parameters:
            content[find_unused_name(parameter.name, content)] = parameter.value
        for other in self.others:
            for key, value in other.as_json().items():
                if key != "values":
                    name = other.outcome.name
                    name_in_json = (
                        qualify_column_name(name, key)
                        if key in (*OUTPUT_COLUMNS, "explanation")
                        else key
                    )
                    content[find_unused_name(name_in_json, content)] = value
        if self.others and (names := [a.outcome.name for a in self.all_decisions if a.skipped]):
            content[find_unused_name("skipped", content)] = names
        return content
