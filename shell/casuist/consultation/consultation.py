"""A guided consultation, whose state depends only on the current answers."""

from collections.abc import Collection, Mapping
from dataclasses import asdict
from typing import Any, Generic, Protocol, TypeVar

from casuist.case_base.ids import generate_id
from casuist.consultation import records
from casuist.consultation.cells import Cell
from casuist.consultation.context import ConsultationContext
from casuist.consultation.questions import Prospect, Question, QuestionProgress
from casuist.consultation.records import ConsultationRecord
from casuist.consultation.state import ConsultationState
from casuist.explanation.advice import Advice, Alert, Fact, facts_line
from casuist.explanation.answers import list_known_facts, read_answers, resolve_answer_names
from casuist.i18n import _, current_language
from casuist.knowledge_base.store import KnowledgeStore
from casuist.logbook.events import Event, PendingEvent
from casuist.retention.case import Case
from casuist.retention.casebook import Casebook
from casuist.rules.interpreter.rule_set_index import RuleSetIndex
from casuist.tables.records import to_record

Answers = dict[str, Any]


class DomainServices(Protocol):
    """The parts of a `Domain` that a consultation uses."""

    store: KnowledgeStore
    cases: Casebook

    @property
    def consultation_context(self) -> ConsultationContext: ...


DomainT = TypeVar("DomainT", bound=DomainServices)


class BaseConsultation(Generic[DomainT]):
    """Writes nothing until it is finished, confirmed or corrected, unless `keep` is set."""

    def __init__(
        self,
        domain: DomainT,
        answers: Mapping[str, Any] | None = None,
        *,
        keep: bool = False,
        author: str | None = None,
        resuming: Event | None = None,
    ) -> None:
        self.domain = domain
        """May be reassigned to the reloaded domain."""
        self.keep = keep
        """Whether each answer is saved at once, so that it can be resumed."""
        self.author = author
        self.id = resuming.subject if resuming else generate_id()
        self._saved, self._case = resuming, self.id
        self._answers = self._merge_answers({}, answers or {})
        self._unknown_cells: frozenset[str] = frozenset()
        """The names of the cells that were answered "don't know"."""
        self._undo_stack: list[tuple[Answers, frozenset[str]]] = []
        self._cached_state: tuple[object, ConsultationState] | None = None

    @property
    def answers(self) -> Answers:
        """The answers by name, in the order given. None means "don't know"."""
        return dict(self._answers)

    @property
    def answered(self) -> tuple[Fact, ...]:
        """The answers with display titles and texts."""
        return self._format_answers(self._answers)

    @property
    def advice(self) -> Advice:
        """The result of `Domain.ask` for the current answers."""
        return self._state.advice

    @property
    def alerts(self) -> tuple[Alert, ...]:
        """The active warnings and requirements, urgent ones first."""
        return self._state.alerts

    @property
    def progress(self) -> QuestionProgress:
        """How many questions have been answered, and about how many remain."""
        return self._state.estimate_progress()

    @property
    def assessed_names(self) -> list[str]:
        """The names of the decisions that are not skipped for lack of a prerequisite."""
        return self._state.assessed_names

    def leading(self, decision: str | None = None, most: int = 5) -> tuple[Prospect, ...]:
        """Return the `most` probable outcomes of `decision`, by default the first assessed."""
        decision = decision or self.assessed_names[0]
        if not (members := self._store.vocabulary.decisions[decision].members):
            return self._state.scorer.get_distribution(decision).prospects[:most]
        inclusions = (
            prospect
            for member in members
            for prospect in self._state.scorer.get_distribution(member.name).prospects
            if prospect.outcome.value != member.omission
        )
        return tuple(sorted(inclusions, key=lambda prospect: -prospect.chance))[:most]

    def next_question(self, *, further: bool = False) -> Question | None:
        """Return None once the advice is unlikely to change; with `further`, once all is asked."""
        return self._state.select_question(further=further)

    def question(self, name: str) -> Question:
        """Return the question for the attribute or child table `name`, answered or not."""
        (canonical,) = resolve_answer_names({name: None}, self._store.vocabulary)
        return self._state.build_question(canonical)

    def form(self) -> list[Question]:
        """Return every question that can be asked, in declaration order."""
        vocabulary = self._store.vocabulary
        record_names = self.domain.consultation_context.record_questions.all_names
        names = [n for n, a in vocabulary.attributes.items() if a.asked or n in record_names]
        derived = RuleSetIndex.from_rule_set(self._store.knowledge.rule_set).adds
        names += [name for name in vocabulary.tables if name not in derived]
        return [self._state.build_question(name) for name in names]

    def answer(self, name: str, value: Any) -> None:
        """Set a value or its text, or None for "don't know". An error changes nothing."""
        self.fill({name: value})

    def fill(self, answers: Mapping[str, Any]) -> None:
        """Set several answers as one undo step."""
        changes, vocabulary = to_record(answers), self._store.vocabulary
        merged = self._merge_answers(self._answers, changes)
        cells = [Cell.parse(name, vocabulary) for name, value in changes.items() if value is None]
        self._push_answers(merged, {cell.name for cell in cells if cell})

    def forget(self, name: str) -> None:
        """Remove the answer for `name`, so that it can be asked again."""
        (canonical,) = resolve_answer_names({name: None}, self._store.vocabulary)
        self._push_answers({key: value for key, value in self._answers.items() if key != canonical})

    def undo(self) -> bool:
        """Undo the last step. Return False if there is none."""
        if not self._undo_stack and not self._answers:
            return False
        if self._undo_stack:
            self._set_answers(*self._undo_stack[-1])
        else:
            self._set_answers(dict(list(self._answers.items())[:-1]), frozenset())
        del self._undo_stack[-1:]
        return True

    def what_if(self, changes: Mapping[str, Any]) -> Advice:
        """Return the advice with `changes` applied, without storing them."""
        return self._create_state(self._merge_answers(self._answers, changes)).advice

    def finish(self, note: str = "") -> ConsultationRecord:
        """Record the answers, the advice and the version of the knowledge. It retains no case."""
        body = records.create_finished_body(self.advice, self._store)
        return self._save_finished(body, note)

    def abandon(self) -> None:
        """Mark the consultation as no longer resumable."""
        if self._saved and not self._is_finished:
            self._saved = records.abandon_record(self._store, self._saved, self.author)

    def confirm(self, reason: str = "", *, anyway: bool = False) -> Case:
        """Finish, and retain the advice as a case. It may raise `Objected`."""
        return self.correct(None, reason, anyway=anyway)

    def correct(self, outcome: Any, reason: str = "", *, anyway: bool = False) -> Case:
        """Finish, and retain another outcome. It may raise `Objected`.

        `outcome` is that of the first decision, or a mapping of decisions and parameters.
        """
        cases, advice = self.domain.cases, self.advice
        if self._is_finished and self._saved:
            # Reuse the recorded advice, since the retained case now affects retrieval.
            body = dict(self._saved.body)
        else:
            body = records.create_finished_body(advice, self._store)
        advised = {
            name: value
            for each in body["rulings"]
            for name, value in {each["name"]: each["decision"], **each["parameters"]}.items()
        }
        results = advised | cases.get_outcome_changes(advised, outcome)
        case = cases.retain(
            self._answers | results,
            reason=reason,
            author=self.author,
            anyway=anyway,
            case=self._case,
        )
        kept = facts_line(each for each in case.facts if each.name in results)
        normalize = cases.normalize_values
        is_corrected = results != advised and normalize(results) != normalize(advised)
        body = body | {"retained": kept, "case": case.id, "corrected": is_corrected}
        self._save_finished(body, reason)
        return case

    @property
    def _store(self) -> KnowledgeStore:
        return self.domain.store

    @property
    def _is_finished(self) -> bool:
        saved = self._saved
        if saved is None or saved.body["state"] != records.FINISHED:
            return False
        return bool(saved.body["values"] == self._answers)

    @property
    def _state(self) -> ConsultationState:
        state = (self._store.knowledge, self._answers, self._unknown_cells, current_language())
        if self._cached_state is None or self._cached_state[0] != state:
            self._cached_state = state, self._create_state(self._answers)
        return self._cached_state[1]

    def _create_state(self, answers: Answers) -> ConsultationState:
        facts = read_answers(answers, self._store.vocabulary)[1]
        answered = answers | dict.fromkeys(self._unknown_cells)
        return ConsultationState(self.domain.consultation_context, facts, answered)

    def _merge_answers(self, answers: Answers, changes: Mapping[str, Any]) -> Answers:
        vocabulary, changes = self._store.vocabulary, to_record(changes)
        cells = {name: cell for name in changes if (cell := Cell.parse(name, vocabulary))}
        resolved = resolve_answer_names(
            {name: value for name, value in changes.items() if name not in cells}, vocabulary
        )
        for name, cell in cells.items():
            resolved[cell.table.name] = cell.set_value(answers | resolved, changes[name])
        return answers | self.domain.cases.normalize_values(resolved)

    def _push_answers(self, answers: Answers, new_unknown_cells: Collection[str] = ()) -> None:
        # After a row is added or removed, a cell's name may address another row.
        has_same_rows = all(
            len(answers.get(name) or ()) == len(self._answers.get(name) or ())
            for name in self._store.vocabulary.tables
        )
        unknown_cells = frozenset(
            [*new_unknown_cells, *(self._unknown_cells if has_same_rows else ())]
        )
        if (before := (self._answers, self._unknown_cells)) != (answers, unknown_cells):
            self._set_answers(answers, unknown_cells)
            self._undo_stack.append(before)

    def _set_answers(self, answers: Answers, unknown_cells: frozenset[str]) -> None:
        if self.keep and answers != self._answers:
            self._save_event(answers, records.OPEN)
        self._answers, self._unknown_cells = answers, unknown_cells

    def _format_answers(self, answers: Answers) -> tuple[Fact, ...]:
        vocabulary = self._store.vocabulary
        known = {
            f.name: f for f in list_known_facts(read_answers(answers, vocabulary)[1], vocabulary)
        }
        terms = {**vocabulary.attributes, **vocabulary.tables}
        return tuple(
            known.get(name) or Fact(name, terms[name].title, None, _("unknown")) for name in answers
        )

    def _save_finished(self, body: Mapping[str, Any], note: str) -> ConsultationRecord:
        if self._is_finished and self._saved and "retained" not in body:
            body, note = self._saved.body, note or self._saved.reason
        event = self._save_event(self._answers, records.FINISHED, body, note)
        return ConsultationRecord(self.id, event)

    def _save_event(
        self,
        answers: Answers,
        state: str,
        extra_fields: Mapping[str, Any] | None = None,
        note: str = "",
    ) -> Event:
        subject, parents = self.id, [self._saved.id] if self._saved else []
        was_finished = self._saved and self._saved.body["state"] == records.FINISHED
        if was_finished and not (state == records.FINISHED and self._is_finished):
            subject, parents = generate_id(), []  # Keep the finished record unchanged.
        shown = [asdict(fact) for fact in self._format_answers(answers)]
        body = {**(extra_fields or {}), "state": state, "values": answers, "answers": shown}
        form = {"form": self.domain.cases.serializer.form}
        name, kind = self._store.name, records.CONSULTATION
        event = PendingEvent(name, kind, subject, body, parents, self.author, note, form)
        (self._saved,), self.id = self._store.logbook.record([event]), subject
        return self._saved
