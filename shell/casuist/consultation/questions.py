"""Questions and likely outcomes, as plain data for front ends."""

from dataclasses import dataclass
from typing import Any, Literal

from casuist.consultation.cells import Cell
from casuist.explanation.advice import Citation, Fact
from casuist.explanation.answers import list_known_facts, read_answers
from casuist.i18n import _
from casuist.vocabulary.attributes import Attribute, ChildTable, Kind, Vocabulary
from casuist.vocabulary.display import format_repr, format_value

Purpose = Literal["record", "critical", "urgent", "rule", "cases", "further"]


@dataclass(frozen=True)
class Prospect:
    """An outcome that the consultation may end with."""

    outcome: Fact
    """For a numeric decision, a typical number with its range as text."""
    chance: float
    """An uncalibrated probability. The advice's `confidence` is the calibrated one."""


@dataclass(frozen=True)
class QuestionProgress:
    answered_count: int
    remaining_count: int
    """An estimate, which includes the current question. It is 0 only when none remains."""
    has_evidence: bool
    """Whether any fact is known besides the record key. Until then, prospects are base rates."""


@dataclass(frozen=True)
class Question:
    subject: Attribute | ChildTable
    """With its unit, limits and values. A child table is answered with a list of dicts."""
    purpose: Purpose = "further"
    rules: tuple[Citation, ...] = ()
    """The rules that need the answer."""
    separates: tuple[Fact, ...] = ()
    """The likely outcomes that the answer best discriminates."""
    cell: Cell | None = None
    """The cell of a child row that is asked. Its column is `subject`."""
    row_title: str = ""

    def __repr__(self) -> str:
        return format_repr(self, name=self.name, text=self.text)

    @property
    def name(self) -> str:
        """The name that `Consultation.answer` takes; for a cell, as `readings[2].vibration`."""
        return self.cell.name if self.cell else self.subject.name

    @property
    def text(self) -> str:
        declared = str(self.subject.question) if isinstance(self.subject, Attribute) else ""
        text = declared or self.subject.title
        if self.cell:
            return _("{row}: {question}", row=self.row_title, question=text)
        if self.purpose == "record" and not declared:
            return _("Which record is this about? Give its {name}.", name=text)
        return text

    @property
    def help(self) -> str:
        return str(self.subject.help) if isinstance(self.subject, Attribute) else ""

    @property
    def kind(self) -> Kind | None:
        """None for a child table."""
        return self.subject.kind if isinstance(self.subject, Attribute) else None

    @property
    def choices(self) -> dict[str, str]:
        """The titles of the listed values, by name."""
        if not isinstance(attribute := self.subject, Attribute):
            return {}
        return {name: format_value(attribute, name) for name in attribute.levels}

    @property
    def columns(self) -> tuple["Question", ...]:
        """For a child table, the question for each column."""
        if isinstance(self.subject, Attribute):
            return ()
        attributes = self.subject.attributes.values()
        return tuple(Question(a, self.purpose) for a in attributes if a.asked)

    @property
    def why(self) -> tuple[str, ...]:
        """The answer to "why do you ask?", in sentences."""
        reasons = [self._format_rule_reason(rule) for rule in self.rules]
        if self.separates[1:]:
            outcomes = ", ".join(outcome.text for outcome in self.separates)
            reasons.append(_("It helps to tell these apart: {outcomes}.", outcomes=outcomes))
        elif self.purpose == "record":
            reasons.append(_("It links the advice to that record's history, and to the plan."))
        elif self.purpose == "cases":
            reasons.append(_("It helps to find the most similar cases."))
        elif self.purpose == "further":
            reasons.append(_("It is unlikely to change the advice, but adds to the record."))
        return tuple(reasons) or (_("It is needed to search for a permitted outcome."),)

    def read(self, value: Any) -> Fact:
        """Parse `value` without submitting it. An invalid value is an error."""
        if isinstance(subject := self.subject, Attribute):
            vocabulary = Vocabulary(attributes={subject.name: subject})
        else:
            vocabulary = Vocabulary(attributes={}, tables={subject.name: subject})
        known = list_known_facts(read_answers({subject.name: value}, vocabulary)[1], vocabulary)
        return known[0] if known else Fact(self.name, subject.title, None, _("unknown"))

    def _format_rule_reason(self, rule: Citation) -> str:
        name = rule.title or rule.name
        source = ", ".join(filter(None, [rule.source, _("unverified") if rule.unverified else ""]))
        cited = f"{name} ({source})" if source else name
        if rule is self.rules[0] and self.purpose == "critical":
            return _("No advice can be given until this is checked: {rule}.", rule=cited)
        if rule is self.rules[0] and self.purpose == "urgent":
            return _("An urgent warning depends on it: {rule}.", rule=cited)
        return _("A rule depends on it: {rule}.", rule=cited)
