"""The result of one decision for a batch of queries."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from casuist.case_base.vote import CaseVote
from casuist.decision_cycle.candidates import NO_VOTE_ENTRY, CandidateOutcome, to_level
from casuist.decision_cycle.messages import AdviceMessage, MessageCode, create_message
from casuist.decision_cycle.selection import NO_CANDIDATE, CandidateSelection, SelectionReason
from casuist.decision_cycle.status import STATUSES, Status
from casuist.knowledge_base.decision_rules import DecisionRules
from casuist.rules.annotations import RowAnnotations
from casuist.rules.interpreter.context import EvaluationContext
from casuist.rules.interpreter.derivation import Derivation
from casuist.rules.interpreter.operations import match_codes
from casuist.rules.interpreter.row_trace import RowTrace
from casuist.rules.interpreter.trace import ConflictRecord
from casuist.rules.model import Rule
from casuist.storage.caching import cached_property
from casuist.vocabulary.columns import UNKNOWN_CODE, Column, Floats, IndexArray, Mask, union_masks


@dataclass(frozen=True, eq=False)
class Justification:
    """What each query's advice rests on, and what is reported about it."""

    rules: RowAnnotations[Rule]
    settings: RowAnnotations[Rule]
    missing_inputs: RowAnnotations[str]
    conflicts: RowAnnotations[ConflictRecord]
    table_rows: RowTrace
    caveats: RowAnnotations[Hashable]
    """Each key is a `Caveat`, or the text of a plug-in."""
    alerts: RowAnnotations[AdviceMessage]
    """Input errors, warnings and requirements, which hold under every status."""
    notes: RowAnnotations[AdviceMessage]

    @property
    def messages(self) -> RowAnnotations[AdviceMessage]:
        return RowAnnotations.concatenate([self.alerts, self.notes])


@dataclass(frozen=True, eq=False)
class DecisionResult:
    """Outcomes, statuses and their justification. Arrays have an entry for each query."""

    selection: CandidateSelection
    vote: CaseVote
    selected: IndexArray
    """The index of the candidate that became the outcome, or `NO_CANDIDATE`."""
    status: IndexArray
    """Indices into `STATUSES`."""
    justification: Justification
    treated_share: Floats | None = None
    """The share of treated records among similar ones, if an inventory is in use."""
    missing_prerequisites: Mapping[str, Mask] = field(default_factory=dict)
    """By attribute name, the queries without an outcome that lack this prerequisite."""
    resolved_needs: RowAnnotations[str] | None = None
    """The value of `needs`, where the missing inputs include the result of an earlier decision."""

    @property
    def needs(self) -> RowAnnotations[str]:
        """The facts to find out. An undecided earlier decision contributes its own."""
        return self.resolved_needs or self.justification.missing_inputs

    @property
    def rules(self) -> DecisionRules:
        return self.selection.rules

    @property
    def context(self) -> EvaluationContext:
        return self.selection.context

    @property
    def scalar_results(self) -> Sequence["DecisionResult"]:
        """For a set, the results of its members; otherwise this result."""
        return (self,)

    def contains_outcome(self, name: str) -> Mask:
        """Return the mask of the queries whose outcome is `name`, or is a set that includes it."""
        codes = [code for code, level in enumerate(self.outcome.levels or ()) if level == name]
        return match_codes(self.outcome, codes)

    @cached_property
    def decided(self) -> Mask:
        return np.not_equal(self.selected, NO_CANDIDATE)

    @cached_property
    def skipped(self) -> Mask:
        """The queries for which this decision is not assessed."""
        return union_masks(self.context.size, self.missing_prerequisites.values())

    def has_reason(self, *reasons: SelectionReason) -> Mask:
        """Return the mask of the queries that were decided for one of `reasons`."""
        return self.decided & self.selection.has_reason(*reasons)

    @cached_property
    def by_vote(self) -> Mask:
        return self.decided & self.selection.by_vote

    @cached_property
    def by_confirmation(self) -> Mask:
        return self.has_reason(SelectionReason.CONFIRMED)

    @cached_property
    def by_cases(self) -> Mask:
        return self.by_vote | self.by_confirmation

    @cached_property
    def candidate_outcome(self) -> Column:
        """The selected `CandidateOutcome`. For a numeric decision it names the number's source."""
        rounds = (guarded.candidates for guarded in self.selection.rounds)
        columns = [Column(c.outcome_indices.astype(np.int32), c.outcomes) for c in rounds]
        return self._take_selected(columns)

    @cached_property
    def parameters(self) -> dict[str, Column]:
        rounds = [guarded.candidates for guarded in self.selection.rounds]
        return {
            name: self._take_selected([candidates.parameters[name] for candidates in rounds])
            for name in self.rules.parameters
        }

    @cached_property
    def outcome(self) -> Column:
        attribute = self.rules.decision.outcome
        if attribute.kind.is_numeric:
            return self.parameters[attribute.name]
        levels: list[CandidateOutcome] = list(self.candidate_outcome.levels or ())
        names = Column.of(attribute, [*(level.name for level in levels), None])
        return names.take(self.candidate_outcome.data)

    @cached_property
    def vote_entry(self) -> IndexArray:
        """The entry of the vote that supports the outcome, or `NO_VOTE_ENTRY`."""
        entries = self.selection.concatenate_rounds(lambda guarded: guarded.candidates.vote_entries)
        return np.append(entries, NO_VOTE_ENTRY)[self.selected]

    @cached_property
    def precedent(self) -> IndexArray:
        """The index of the confirmed or else most similar case that had the outcome, or -1."""
        cases = np.append(self.vote.cases, UNKNOWN_CODE)[self.vote_entry]
        if confirmation := self.selection.confirmation:
            return np.where(self.by_confirmation, confirmation.cases, cases)
        return cases

    @cached_property
    def similarity(self) -> Floats:
        similarity = np.append(self.vote.similarity, np.nan)[self.vote_entry]
        return np.where(self.by_confirmation, 1.0, similarity)

    @cached_property
    def confidence(self) -> Floats:
        confidence = np.full(self.context.size, np.nan)
        # The calibration covers which action was taken, and not whether one is due.
        rows = np.flatnonzero(self.by_vote & (self.treated_share is None))
        confidence[rows] = self.vote.get_confidence(self.vote_entry[rows])
        return confidence

    @cached_property
    def next_context(self) -> EvaluationContext:
        """The context in which later decisions and warnings read this outcome."""
        outcome, columns = self.rules.decision.outcome, dict(self.parameters)
        if not outcome.kind.is_numeric:
            levels = tuple(map(to_level, self.candidate_outcome.levels or ()))
            columns[outcome.name] = Column(self.candidate_outcome.data, levels)
        return self.create_reader_context(self.context, columns)

    def create_reader_context(
        self, context: EvaluationContext, columns: Mapping[str, Column]
    ) -> EvaluationContext:
        """Return a child of `context` in which `columns` carry this result's doubts and caveats."""
        outcome = self.rules.decision.outcome
        is_contested = self.decided & (self.status == STATUSES.index(Status.CONTESTED))
        is_uncertain = self.decided & (self.status > STATUSES.index(Status.CONTESTED))
        doubts = [
            (is_contested, create_message(MessageCode.DEPENDS_ON_CONTESTED, name=outcome)),
            (is_uncertain, create_message(MessageCode.DEPENDS_ON_DECISION, name=outcome)),
        ]
        marks = self.justification.caveats
        caveats = [(marks.with_key(key), key) for key in marks.keys]
        return context.with_overrides(
            {name: Derivation(c, doubts=doubts, caveats=caveats) for name, c in columns.items()}
        )

    def _take_selected(self, columns_by_round: list[Column]) -> Column:
        column = Column.concatenate(columns_by_round)
        unknown = np.nan if column.levels is None else np.int32(UNKNOWN_CODE)
        return Column(np.append(column.data, unknown)[self.selected], column.levels)
