"""Prints an audit: each kind of finding, its cases, and the remedy."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from casuist.cli.printing import print_text
from casuist.evaluation.audit.auditing import MIN_OUTCOME_CASES
from casuist.evaluation.audit.findings import (
    Audit,
    Contradiction,
    RareOutcome,
    RuleViolation,
    SuspectedMislabel,
)
from casuist.i18n import _
from casuist.identifiers import listing
from casuist.vocabulary.attributes import Kind, Vocabulary
from casuist.vocabulary.display import format_source, format_value
from casuist.vocabulary.reading import read_value

_MAX_FINDINGS, _MAX_IDS = 15, 5

Finding = TypeVar("Finding")


class AuditView:
    def __init__(self, audit: Audit, vocabulary: Vocabulary, *, show_all: bool) -> None:
        self._audit, self._vocabulary, self._show_all = audit, vocabulary, show_all

    def print_findings(self) -> None:
        audit = self._audit
        if not audit.cases:
            print_text(_("{name} has no cases to audit.", name=audit.domain))
            return
        print_text(_("Audited {count} cases of {name}.", count=audit.cases, name=audit.domain))
        if audit.samples:
            print_text(_("{count} of them are made-up samples.", count=audit.samples), "yellow")
        title = _("Rules that past cases break")
        hint = _("Correct the case, or the rule. If it only predates the rule, it may stay.")
        self._print_section(title, audit.breaches, self._format_violation, hint)
        title = _("Contradictions (same facts, another outcome)")
        hint = _("Correct the wrong one, or add the attribute that tells them apart.")
        self._print_section(title, audit.contradictions, self._format_conflict, hint)
        title = _("Likely mislabelled cases")
        hint = _("Check each against its original record: it may be a true exception.")
        self._print_section(title, audit.mislabelled, self._format_mislabel, hint)
        if audit.unchecked:
            names = self._join_ids(
                [self._label_outcome(u.decision, u.outcome) for u in audit.unchecked]
            )
            print_text(
                "  " + _("Not checked, as their cases are too unlike: {names}", names=names), "dim"
            )
        hint = _("Each votes. If they record one event, keep one and withdraw the rest.")
        title = _("Duplicates")
        self._print_section(
            title, audit.duplicates, lambda group: self._join_ids(group.cases), hint
        )
        title = _("Outcomes with fewer than {count} cases", count=MIN_OUTCOME_CASES)
        hint = _("Add cases, or write a rule that recommends the outcome.")
        self._print_section(title, audit.thin, self._format_rare, hint)
        if audit.breaches or audit.contradictions or audit.mislabelled or audit.duplicates:
            print_text()
            print_text(_("To look at a case or change it: casuist cases show, revise or withdraw."))

    def _print_section(
        self,
        title: str,
        findings: Sequence[Finding],
        formatter: Callable[[Finding], str],
        remedy: str,
    ) -> None:
        print_text()
        print_text(f"{title}: {len(findings)}", "bold" if findings else "")
        listed = findings if self._show_all else findings[:_MAX_FINDINGS]
        if listed:
            print_text("\n".join(f"  {formatter(finding)}" for finding in listed))
            if more := len(findings) - len(listed):
                print_text("  " + _("and {count} more, which --all lists", count=more), "dim")
            print_text("  " + _("help: {hint}", hint=remedy), "cyan")

    def _format_violation(self, violation: RuleViolation) -> str:
        source = format_source(violation.source, violation.unverified)
        return (
            f"{violation.rule}{f' ({source})' if source else ''}: {self._join_ids(violation.cases)}"
        )

    def _format_conflict(self, conflict: Contradiction) -> str:
        sides = [
            f"{self._label_outcome(conflict.decision, s.outcome)}: {self._join_ids(s.cases)}"
            for s in conflict.sides
        ]
        return " / ".join(sides)

    def _format_mislabel(self, suspect: SuspectedMislabel) -> str:
        return _(
            "{case} has {recorded}; its neighbours say {likely} ({neighbours})",
            case=suspect.case,
            recorded=self._label_outcome(suspect.decision, suspect.recorded),
            likely=self._label_outcome(suspect.decision, suspect.likely),
            neighbours=listing(suspect.neighbours),
        )

    def _format_rare(self, rare: RareOutcome) -> str:
        case_ids = listing(rare.cases) or _("no cases")
        line = f"{self._label_outcome(rare.decision, rare.outcome)}: {case_ids}"
        return _("{finding} (rules can advise it)", finding=line) if rare.by_rule else line

    def _join_ids(self, ids: Sequence[str]) -> str:
        return listing(ids, len(ids) if self._show_all else _MAX_IDS)

    def _label_outcome(self, decision: str, value: Any) -> str:
        outcome = self._vocabulary.all_results[decision]
        scalar = value if isinstance(value, str) else read_value(outcome, value, check_limits=False)
        title = value if outcome.kind is Kind.DATE else format_value(outcome, scalar)
        return f"{outcome.title} = {title}" if len(self._vocabulary.decisions) > 1 else str(title)
