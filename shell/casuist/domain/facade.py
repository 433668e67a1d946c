"""The facade of a loaded domain, used by programs, the command line and the TUI."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from casuist.batch.added_columns import AddedColumns
from casuist.batch.batches import Batch, decide_batches, iter_batches
from casuist.batch.nearest_cases import rank_nearest_cases
from casuist.batch.plan import Plan, Planner
from casuist.batch.rows_for_review import ReviewQueue
from casuist.decision_cycle.cycle import run_decision_cycle
from casuist.diagnostics import Problem, emit_warnings
from casuist.domain.workspace import Workspace
from casuist.domain_schema.domain_file import PluginEntry
from casuist.explanation.advice import Advice
from casuist.explanation.answers import resolve_answer_names
from casuist.explanation.explaining import create_advice
from casuist.knowledge_base.knowledge import KnowledgeBase, load_knowledge
from casuist.knowledge_base.learning import Progress
from casuist.knowledge_base.store import KnowledgeStore
from casuist.retention.casebook import Casebook
from casuist.retention.record_answers import RecordAnswerProjection
from casuist.retention.row_origin import RowOrigin
from casuist.rules.annotations import RowAnnotations
from casuist.storage.caching import cached_property
from casuist.tables.body import get_expected_spellings
from casuist.tables.facts import read_facts
from casuist.tables.sources import as_table
from casuist.vocabulary.attributes import Vocabulary
from casuist.workspace.directories import DomainFolders, WorkspaceRoot

# Consultations and graphs are imported where they are used, so `ask` and `decide` start sooner.
if TYPE_CHECKING:
    from casuist.consultation.context import ConsultationContext
    from casuist.consultation.log_stats import LogStats
    from casuist.consultation.records import ConsultationRecord, Review
    from casuist.consultation.sentences import SentenceReader, Understanding
    from casuist.domain.consultation import Consultation
    from casuist.evaluation.audit.findings import Audit
    from casuist.evaluation.results import Evaluation
    from casuist.explanation.why_not import WhyNot
    from casuist.graph_review.book import GraphBook

PathLike = str | os.PathLike[str]


def load(
    name: str,
    workspace: PathLike | WorkspaceRoot | None = None,
    *,
    as_of: date | None = None,
    drafts: Mapping[Path, str] | None = None,
) -> Domain:
    """Load a workspace or bundled domain, including the cases in the logbook.

    `as_of` selects among dated settings. `drafts` maps rule files to their unsaved text.
    """
    resolved = Workspace.find(workspace)
    domain = load_directories(resolved, resolved.find_domain(name), as_of=as_of, drafts=drafts)
    emit_warnings(domain.notices)
    return domain


def load_directories(workspace: WorkspaceRoot, paths: DomainFolders, **options: Any) -> Domain:
    """Load a domain from `paths`, which need not be installed in `workspace` yet."""
    domain = Domain(workspace, load_knowledge(paths, logbook=workspace.logbook, **options))
    domain.cases.refresh()
    return domain


def _emit_batch_warnings(table_batches: Iterable[Batch]) -> Iterator[Batch]:
    for batch in table_batches:
        emit_warnings(batch.table.notices)
        yield batch


def ask_why_not(domain: Domain, answers: Mapping[str, Any], outcome: str) -> WhyNot:
    """Explain why `outcome` (any spelling, or DECISION=OUTCOME) is not advised for `answers`."""
    from casuist.explanation.why_not import explain_why_not

    domain.knowledge.require_decision()
    return explain_why_not(domain.knowledge, answers, outcome)


class Domain:
    """A loaded domain. Each `table` is a path, a Polars or pandas frame, or a list of dicts."""

    def __init__(self, workspace: WorkspaceRoot, knowledge: KnowledgeBase) -> None:
        self.workspace = Workspace(workspace.root)
        self.logbook = workspace.logbook
        self.store = KnowledgeStore(knowledge, self.logbook)
        self.cases = Casebook(self.store)
        self._record_answers = RecordAnswerProjection(self.cases)
        self._context: ConsultationContext | None = None
        self._sentence_reader: tuple[Vocabulary, SentenceReader] | None = None

    def __repr__(self) -> str:
        cases, rules = len(self.knowledge.cases), len(self.knowledge.rule_set.rules)
        return f"<Domain {self.name}: {cases} cases, {rules} rules>"

    @property
    def knowledge(self) -> KnowledgeBase:
        return self.store.knowledge

    @property
    def name(self) -> str:
        return self.store.name

    @property
    def title(self) -> str:
        return str(self.knowledge.file.title.label) or self.name

    @property
    def notice(self) -> str:
        """The author's disclaimer, which is shown with all advice."""
        return str(self.knowledge.file.notice.label)

    @property
    def notices(self) -> tuple[Problem, ...]:
        """Diagnostics for the input that loading dropped, guessed or skipped."""
        return self.knowledge.notices

    @property
    def vocabulary(self) -> Vocabulary:
        return self.knowledge.vocabulary

    @property
    def consultation_context(self) -> ConsultationContext:
        from casuist.consultation.context import ConsultationContext

        if self._context is None or self._context.knowledge is not self.knowledge.interactive:
            self._context = ConsultationContext(self.knowledge.interactive)
        return self._context

    @cached_property
    def graph_book(self) -> GraphBook | None:
        """The knowledge graph and its review queue, if the domain has one."""
        from casuist.graph_review.book import GraphBook

        return GraphBook.from_store(self.store)

    def understand(self, sentence: str) -> Understanding:
        """Return the answers extracted from `sentence`, and the clauses that were not parsed."""
        from casuist.consultation.sentences import SentenceReader

        if self._sentence_reader is None or self._sentence_reader[0] is not self.vocabulary:
            nodes = self.knowledge.graph.nodes.values() if self.knowledge.graph else ()
            self._sentence_reader = self.vocabulary, SentenceReader(self.vocabulary, nodes)
        return self._sentence_reader[1].read(sentence)

    def consult(
        self,
        answers: Mapping[str, Any] | None = None,
        *,
        keep: bool = False,
        author: str | None = None,
    ) -> Consultation:
        """Start a guided consultation. With `keep`, each answer is saved, so it can be resumed."""
        from casuist.domain.consultation import Consultation

        self.knowledge.require_decision()
        return Consultation(self, answers, keep=keep, author=author)

    def consult_row(
        self, queue: ReviewQueue, position: int, *, keep: bool = False, author: str | None = None
    ) -> Consultation:
        """Start a consultation from a row's values. Its answers reach later runs on that record."""
        from casuist.domain.consultation import Consultation

        batch = queue.get_batch(position, self.knowledge, self._record_answers.get_answers())
        ((origin, values),) = queue.create_origins([position], batch, self.cases.serializer)
        return Consultation(self, values, origin=origin, keep=keep, author=author)

    def refresh_row(self, queue: ReviewQueue, position: int) -> None:
        """Decide a row of `queue` again, with the answers and confirmations since its run."""
        answers = self._record_answers.get_answers()
        queue.update_row(position, queue.get_batch(position, self.knowledge, answers))

    def consultations(self) -> Sequence[ConsultationRecord]:
        """Return the recorded consultations, finished or interrupted, newest first."""
        from casuist.consultation import records

        return records.list_records(self.store)

    def consultation(self, record_id: str) -> ConsultationRecord:
        from casuist.consultation import records

        return records.find_record(self.store, record_id)

    def resume(
        self, record: ConsultationRecord, *, keep: bool = True, author: str | None = None
    ) -> Consultation:
        """Continue an interrupted `record`, or start anew from the answers of a finished one."""
        from casuist.consultation import records
        from casuist.domain.consultation import Consultation

        answers = records.migrate_values(self.cases, record.event, record.event.body["values"])
        resuming = None if record.finished else record.event
        origin = RowOrigin.from_body(record.event.body)
        return Consultation(
            self, answers, origin=origin, keep=keep, author=author, resuming=resuming
        )

    def abandon(self, record: ConsultationRecord, *, author: str | None = None) -> None:
        """Mark an interrupted `record` as no longer resumable."""
        from casuist.consultation import records

        if not record.finished:
            records.abandon_record(self.store, record.event, author)

    def compare(self, record: ConsultationRecord) -> list[Review]:
        """Return each decision's recorded advice and current advice for the same answers."""
        from casuist.consultation import records

        answers = records.migrate_values(self.cases, record.event, record.event.body["values"])
        return records.compare_rulings(self.cases, record, self.ask(answers))

    def compute_log_stats(self) -> LogStats:
        """Count how often the recorded advice was confirmed or overruled."""
        from casuist.consultation.log_stats import compute_log_stats

        return compute_log_stats(self.cases)

    def export_log(self, path: PathLike) -> int:
        """Write the consultations to an .xlsx or .csv file, and return their count."""
        from casuist.consultation.log_export import export_log

        return export_log(self.cases, Path(path))

    def ask(self, answers: Mapping[str, Any]) -> Advice:
        """Return explained advice for one query. Names and values are parsed as in a table."""
        decoded = read_facts(
            as_table([self.resolve_names(answers)]), self.vocabulary, strict_columns=False
        )
        errors: RowAnnotations[str] = RowAnnotations(1)
        for error in decoded.faults:
            errors.add(str(error), np.zeros(1, np.intp))
        return create_advice(run_decision_cycle(self.knowledge, decoded.facts, errors))

    def decide(
        self,
        table: Any,
        *,
        labels: bool = False,
        values: str | Sequence[str] = (),
        unit_costs: Mapping[str, Any] | None = None,
        **reading: Any,
    ) -> pl.DataFrame:
        """Return `table` with the advice columns appended.

        With `labels`, outcomes are labels in the current language instead of names. `values` names
        derived values to add as columns, or is `"all"`. `unit_costs` maps outcomes to prices such
        as `"300元/亩"`, and adds a `cost` column. The other options are those of `batches`.
        """
        added = AddedColumns.parse(self.knowledge, values, unit_costs)
        batches = _emit_batch_warnings(self.batches(table, **reading))
        parts = decide_batches(batches, labels=labels, added=added)
        return pl.concat(frame for _batch, frame in parts)

    def plan(
        self,
        table: Any,
        budget: str | Sequence[str],
        *,
        priority: str | None = None,
        labels: bool = False,
        values: str | Sequence[str] = (),
        unit_costs: Mapping[str, Any] | None = None,
        group_by: str | None = None,
        **reading: Any,
    ) -> Plan:
        """Decide `table`, rank the actions, and select within every `budget`, as `area=3000`.

        `group_by` names the column for `Plan.subtotals`. The other options are those of `decide`.
        """
        self.knowledge.require_decision()
        added = AddedColumns.parse(self.knowledge, values, unit_costs)
        planner = Planner(self.knowledge, budget, priority, added.unit_costs, group_by)
        batches = _emit_batch_warnings(self.batches(table, **reading))
        for batch, frame in decide_batches(batches, labels=labels, added=added):
            planner.add(batch, frame)
        return planner.finish()

    def review(
        self,
        table: Any,
        budget: str | Sequence[str] | None = None,
        *,
        priority: str | None = None,
        unit_costs: Mapping[str, Any] | None = None,
        **reading: Any,
    ) -> ReviewQueue:
        """Return the rows that `plan` selects, and those that are not firm or are settled."""
        self.knowledge.require_decision()
        costs = AddedColumns.parse(self.knowledge, (), unit_costs).unit_costs
        planner = Planner(self.knowledge, budget, priority, costs) if budget else None
        queue = ReviewQueue(self.store, has_plan=planner is not None)
        batches = _emit_batch_warnings(self.batches(table, **reading))
        for batch, frame in decide_batches(batches, labels=False):
            queue.add_batch(batch)
            if planner:
                planner.add(batch, frame)
        queue.finish(planner.finish() if planner else None)
        return queue

    def retrieve(
        self,
        table: Any,
        k: int = 5,
        *,
        where: str | Sequence[str] | None = None,
        decision: str | None = None,
        **reading: Any,
    ) -> pl.DataFrame:
        """Return the `k` nearest cases of each row: `row` (from 0), `rank`, `case`, `similarity`.

        Only the cases that satisfy every condition in `where` are searched. Ties are ordered by
        case id. A row that is invalid or has no similar case is omitted.
        """
        from casuist.batch.case_filter import filter_cases

        search = self.knowledge.get_case_search(decision)
        eligible = None if where is None else filter_cases(self.knowledge, where)
        batches = _emit_batch_warnings(self.batches(table, **reading))
        return rank_nearest_cases(search, batches, k, eligible)

    def learn(self, progress: Progress | None = None) -> None:
        """Learn models and similarity from the cases, and save them in the domain's directory."""
        if not self.knowledge.declared_models:
            self.knowledge.require_decision()
        self.store.update_learned(progress)

    def set_strategy(self, strategy: PluginEntry | None) -> None:
        """Retrieve cases with the plug-in `strategy` from now on, or exactly if it is None."""
        from casuist.evaluation.variants import with_strategy

        self.store.update_file(with_strategy(self.knowledge, strategy).file)

    def evaluate(self, **method: Any) -> Evaluation:
        """Measure accuracy on held-out cases, with the options of `casuist evaluate`."""
        from casuist.evaluation.evaluating import evaluate_domain

        self.knowledge.require_decision()
        return evaluate_domain(self.knowledge, **method)

    def audit(self, progress: Progress | None = None) -> Audit:
        """Return the cases that an expert should review, without changing any."""
        from casuist.evaluation.audit.auditing import audit_cases

        self.knowledge.require_decision()
        return audit_cases(self.knowledge, progress)

    def batches(
        self,
        table: Any,
        *,
        column_map: PathLike | None = None,
        encoding: str | None = None,
        sheet: str | None = None,
        constants: Mapping[str, Any] | None = None,
    ) -> Iterator[Batch]:
        """Read and decide `table` one batch at a time, which bounds memory use.

        `constants` maps attributes to the values that fill their blanks in every row.
        """
        mapping = None
        if column_map is not None:
            from casuist.tables.map_files import read_map

            mapping = read_map(Path(column_map), self.vocabulary)
        return iter_batches(
            self.knowledge,
            table,
            column_map=mapping,
            encoding=encoding,
            sheet=sheet,
            constants=constants,
            answers=self._record_answers.get_answers(),
        )

    def draft_map(
        self, table: Any, *, encoding: str | None = None, sheet: str | None = None
    ) -> str:
        """Return a draft column map for a table with other columns, codes or units."""
        from casuist.tables.map_drafts import draft_map

        expected = get_expected_spellings(self.vocabulary)
        source_table = as_table(table, encoding=encoding, sheet=sheet, expected=expected)
        return draft_map(source_table, self.vocabulary)

    def resolve_names(self, answers: Mapping[str, Any]) -> dict[str, Any]:
        """Return `answers` keyed by canonical name. An unknown name is an error."""
        return resolve_answer_names(answers, self.vocabulary)
