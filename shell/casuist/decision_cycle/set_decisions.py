"""Joins the results of a set decision's members into one result."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from casuist.case_base.cases import CaseBase
from casuist.decision_cycle.messages import (
    AdviceMessage,
    AttributeValue,
    MessageCode,
    create_message,
)
from casuist.decision_cycle.result import DecisionResult, Justification
from casuist.decision_cycle.selection import SelectionReason
from casuist.decision_cycle.status import STATUSES, Status
from casuist.knowledge_base.decision_rules import DecisionRules
from casuist.rules.annotations import RowAnnotations
from casuist.rules.interpreter.context import EvaluationContext
from casuist.rules.interpreter.row_trace import RowTrace
from casuist.storage.caching import cached_property
from casuist.vocabulary.attributes import Attribute, Decision
from casuist.vocabulary.columns import UNKNOWN_CODE, Column, Floats, IndexArray, Mask, union_masks
from casuist.vocabulary.grouping import group_rows


@dataclass(frozen=True, eq=False, kw_only=True)
class SetResult(DecisionResult):
    """The result of a set decision. `selection`, `vote` and `selected` are its first member's."""

    set_rules: DecisionRules
    members: Sequence[DecisionResult]
    inclusions: Mask = field(repr=False)
    """For each member and query, whether the member's outcome was selected."""

    @property
    def rules(self) -> DecisionRules:
        return self.set_rules

    @property
    def scalar_results(self) -> Sequence[DecisionResult]:
        return self.members

    @cached_property
    def decided(self) -> Mask:
        return self.status < STATUSES.index(Status.UNDECIDED)

    def has_reason(self, *reasons: SelectionReason) -> Mask:
        """Return where a member in the set, or any for an empty set, has one of `reasons`."""
        masks = np.array([member.has_reason(*reasons) for member in self.members])
        return self.decided & (masks & self._is_relevant).any(axis=0)

    def contains_outcome(self, name: str) -> Mask:
        included: Mask = self.inclusions[self.rules.decision.outcome.levels.index(name)]
        return self.decided & included

    @cached_property
    def by_vote(self) -> Mask:
        return self.has_reason(SelectionReason.CASES_AGREE, SelectionReason.CASES_LEAD)

    @cached_property
    def parameters(self) -> dict[str, Column]:
        columns = {
            name: column.set_unknown(~(self.decided & included))
            for member, included in zip(self.members, self.inclusions, strict=True)
            for name, column in member.parameters.items()
        }
        return {name: columns[name] for name in self.rules.parameters}

    @cached_property
    def outcome(self) -> Column:
        attribute = self.rules.decision.outcome
        first_rows, groups = group_rows(
            list(np.packbits(self.inclusions, axis=0)), len(self.status)
        )
        sets = (
            frozenset(attribute.levels[index] for index in np.flatnonzero(self.inclusions[:, row]))
            for row in first_rows
        )
        return Column.of(attribute, sets).take(groups).set_unknown(~self.decided)

    @cached_property
    def precedent(self) -> IndexArray:
        precedents = np.array([member.precedent for member in self.members])
        return np.where(self.decided, precedents[self._precedent_member], UNKNOWN_CODE)

    @cached_property
    def similarity(self) -> Floats:
        similarities = np.array([member.similarity for member in self.members])
        return np.where(self.precedent >= 0, similarities[self._precedent_member], np.nan)

    @cached_property
    def confidence(self) -> Floats:
        """The product of the confidences of the members that were decided by vote."""
        factors = [np.where(member.by_vote, member.confidence, 1.0) for member in self.members]
        return np.where(self.by_vote, np.prod(factors, axis=0), np.nan)

    @cached_property
    def next_context(self) -> EvaluationContext:
        columns = {**self.parameters, self.rules.decision.name: self.outcome}
        return self.create_reader_context(self.members[-1].next_context, columns)

    @cached_property
    def _is_relevant(self) -> Mask:
        is_relevant: Mask = self.inclusions | ~self.inclusions.any(axis=0)
        return is_relevant

    @cached_property
    def _precedent_member(self) -> tuple[IndexArray, IndexArray]:
        """Indexes each query's most similar precedent, preferring one with exactly its set."""
        stored = self.vote.retriever.cases.facts.column(self.rules.decision.outcome)
        stored_codes = np.append(stored.recode(self.outcome.levels or ()).data, UNKNOWN_CODE)
        scores = np.array(
            [
                m.similarity + 2 * (stored_codes[m.precedent] == self.outcome.data)
                for m in self.members
            ]
        )
        scores = np.where(self._is_relevant, np.nan_to_num(scores, nan=-1), -2)
        return scores.argmax(axis=0), self.context.query_indices


def join_members(decision: Decision, members: Sequence[DecisionResult]) -> SetResult:
    """Return the result of the set `decision`. Its status is the worst of its members'."""
    first, size = members[0], members[0].context.size
    pairs = zip(decision.outcome.levels, members, strict=True)
    inclusions = np.array([member.contains_outcome(outcome) for outcome, member in pairs])
    justification = _join_justifications(decision, members)
    lacks_inputs = justification.missing_inputs.get_mask()
    statuses = [np.where(lacks_inputs, STATUSES.index(Status.PROVISIONAL), 0)]
    is_open = np.zeros(size, np.bool_)
    for member in members:
        is_tied = _find_ties(member)
        is_unmatched = member.has_reason(SelectionReason.OMITTED) & member.vote.retriever.has_cases
        is_open |= is_tied | is_unmatched
        is_open |= member.has_reason(SelectionReason.OMITTED) & lacks_inputs
        is_contested = is_tied | (is_unmatched & (not member.rules.recommends))
        statuses.append(np.where(is_tied, 0, member.status))
        statuses.append(np.where(is_contested, STATUSES.index(Status.CONTESTED), 0))
    # An empty set advises no action, which a lack of inputs or of similar cases cannot justify.
    is_unfounded = is_open & ~inclusions.any(axis=0)
    statuses.append(np.where(is_unfounded, STATUSES.index(Status.UNDECIDED), 0))
    justification.notes.add(
        create_message(MessageCode.TOO_LITTLE_KNOWN), is_unfounded & lacks_inputs
    )
    rules = first.rules
    return SetResult(
        first.selection,
        first.vote,
        first.selected,
        np.maximum.reduce(statuses),
        justification,
        set_rules=DecisionRules(decision, rules.rule_set, rules.agreement, rules.firm_accuracy),
        members=members,
        inclusions=inclusions,
    )


def _find_ties(member: DecisionResult) -> Mask:
    """Return the valid queries for which only a tied vote leaves `member` undecided."""
    unchecked = (
        member.context.get_applicability(rule).condition_unknown
        for rule, _action in member.rules.requires
        if rule.critical
    )
    is_tied = member.selection.has_reason(SelectionReason.TIE)
    is_tied = is_tied & (member.status == STATUSES.index(Status.UNDECIDED))
    is_blocked = member.justification.conflicts.get_mask() | union_masks(len(is_tied), unchecked)
    is_only_tied: Mask = is_tied & ~is_blocked
    return is_only_tied


def _join_justifications(decision: Decision, members: Sequence[DecisionResult]) -> Justification:
    parts = [member.justification for member in members]
    member_names = {member.name for member in decision.members}
    retriever = members[0].vote.retriever
    convert = partial(_name_whole_set, decision.outcome, retriever.cases, retriever.failures)
    notes: RowAnnotations[AdviceMessage] = RowAnnotations(members[0].context.size)
    for part in parts:
        notes.extend(part.notes.filter_keys(lambda m: not _is_internal(m, decision)), convert)
    missing_inputs = RowAnnotations.concatenate([part.missing_inputs for part in parts])
    return Justification(
        rules=RowAnnotations.concatenate([part.rules for part in parts]),
        settings=RowAnnotations.concatenate([part.settings for part in parts]),
        missing_inputs=missing_inputs.filter_keys(lambda name: name not in member_names),
        conflicts=RowAnnotations.concatenate([part.conflicts for part in parts]),
        table_rows=RowTrace.concatenate([part.table_rows for part in parts]),
        caveats=RowAnnotations.concatenate([part.caveats for part in parts]),
        alerts=RowAnnotations(notes.size),
        notes=notes,
    )


def _is_internal(message: AdviceMessage, decision: Decision) -> bool:
    """Return whether `message` only says that one member of `decision` read another."""
    return (
        message.code in (MessageCode.DEPENDS_ON_DECISION, MessageCode.DEPENDS_ON_CONTESTED)
        and message.fields["name"].member_of == decision.name
    )


def _name_whole_set(
    attribute: Attribute, cases: CaseBase, failures: CaseBase, message: AdviceMessage
) -> AdviceMessage:
    """Return a `message` about one case with that case's set, so that the members' texts merge."""
    if message.code is MessageCode.FAILED_CASE:
        cases, case_id = failures, message.fields["case"]
    elif "confirmation" in message.fields:
        case_id = message.fields["confirmation"].case
    else:
        return message
    index = cases.find_index(case_id)
    assert index is not None
    outcome = AttributeValue(attribute, cases.facts.column(attribute).at(index))
    return replace(message, fields={**message.fields, "outcome": outcome})
