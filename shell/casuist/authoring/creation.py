"""Creates a domain from a table of past decisions, or as a copy of another domain."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from casuist.authoring.templates import render_domain_file, render_rule_file
from casuist.case_base.cases import (
    CASE_ENDING,
    CASE_ID,
    CASE_MARK,
    CASE_NOTE,
    CaseBase,
    add_case_columns,
    read_ids,
)
from casuist.case_base.ids import count_earlier_equal, create_content_ids, hash_rows, is_sequence
from casuist.diagnostics import CasuistError, Place, Problem, create_error
from casuist.domain.facade import Domain, PathLike, load
from casuist.i18n import _
from casuist.identifiers import fold, listing
from casuist.knowledge_base.knowledge import KnowledgeBase, load_knowledge
from casuist.knowledge_base.learning import Progress, learn_knowledge, save_learned
from casuist.plugins import load_plugin
from casuist.retention.exporting import extend_case_files
from casuist.retention.projection import CaseProjection
from casuist.tables.facts import read_facts
from casuist.tables.inference import Inference, infer_vocabulary, resolve_headers
from casuist.tables.sources import as_table
from casuist.tables.table import Table
from casuist.tables.writing import write_table
from casuist.vocabulary.attributes import Kind
from casuist.vocabulary.columns import Facts
from casuist.workspace.directories import DomainFolders, WorkspaceRoot
from casuist.workspace.staging import copy_domain_files, stage_domain

CASE_METADATA = (CASE_ID, CASE_MARK, CASE_ENDING, CASE_NOTE)
_ROW_NUMBER_HEADER = re.compile(
    r"(row|row ?(id|no|number)|index|no|nr|#|[fo]id|objectid)\.?|[序行]号"
)


@dataclass(frozen=True)
class Creation:
    domain: Domain
    set_aside: dict[str, str]
    """The columns that were left out, each with the reason."""
    findings: Sequence[Problem]
    """The diagnostics that the expert should review."""


@dataclass(frozen=True)
class DomainDraft:
    """What `create` infers from a table, before anything is written."""

    table: Table
    inference: Inference
    key_names: Sequence[str]
    """The attributes that identify a record."""


def draft_domain(
    source: Any,
    outcome: str | None,
    ignore: Sequence[str] = (),
    *,
    encoding: str | None = None,
    sheet: str | None = None,
    key: str | Sequence[str] = (),
    kinds: Mapping[str, Kind] | None = None,
) -> DomainDraft:
    """Infer a domain from `source`, with the parameters of `create`."""
    key_columns, kinds = [key] if isinstance(key, str) else key, kinds or {}
    if key_columns and outcome is None:
        raise create_error(_("a record key needs an outcome column"))
    if not set(kinds.values()) <= {Kind.NUMBER, Kind.CATEGORY}:
        raise create_error(_("a column's type can be set only to number or category"))
    expected = ignore if outcome is None else [outcome, *ignore, *key_columns]
    table = as_table(source, encoding=encoding, sheet=sheet, expected=expected)
    keys = resolve_headers(table, key_columns)
    kinds = dict(zip(resolve_headers(table, list(kinds)), map(Kind, kinds.values()), strict=True))
    inference = infer_vocabulary(table, outcome, ignore, CASE_METADATA, keys=keys, kinds=kinds)
    key_names = _find_key_names(inference, keys, resolve_headers(table, ignore))
    return DomainDraft(table, inference, key_names)


def create(
    name: str,
    source: Any,
    outcome: str | None = None,
    ignore: Sequence[str] = (),
    workspace: PathLike | WorkspaceRoot | None = None,
    *,
    encoding: str | None = None,
    sheet: str | None = None,
    model: str | Sequence[str] = (),
    key: str | Sequence[str] = (),
    kinds: Mapping[str, Kind] | None = None,
    progress: Progress | None = None,
) -> Creation:
    """Create and learn a domain from past decisions, in `workspace` or the current directory.

    `model` names the components to train as learned scores, in place of the default ones.
    `key` names the columns that together identify a record. `kinds` declares columns as a number
    or a category, in place of the inferred type.
    Without `outcome`, the domain is a case base for retrieval only.
    """
    components = [model] if isinstance(model, str) else model
    if components and outcome is None:
        raise create_error(_("a model needs an outcome to learn: add --outcome COLUMN"))
    for component in components:
        load_plugin("components", component)
    workspace = WorkspaceRoot.find(workspace or Path.cwd())
    with stage_domain(workspace, name) as directories:
        draft = draft_domain(
            source, outcome, ignore, encoding=encoding, sheet=sheet, key=key, kinds=kinds
        )
        table, inference, vocabulary = draft.table, draft.inference, draft.inference.vocabulary
        if vocabulary.decisions:
            rule_text = render_rule_file(vocabulary, has_record=bool(draft.key_names))
            (directories.rules / f"{name}.rules").write_text(rule_text, "utf-8")
        id_column = select_id_column(table, inference)
        # Loading the written files before learning verifies them.
        knowledge = _write_domain(directories, draft, id_column, components)
        projection = _replay_logbook(workspace, knowledge)
        if id_column and projection.find_disputed_ids() and is_sequence(knowledge.cases.ids):
            # The rows were renumbered, so recorded changes would apply to other cases.
            knowledge = _write_domain(directories, draft, None, components)
            projection = _replay_logbook(workspace, knowledge)
        file_cases = knowledge.cases
        knowledge = learn_knowledge(replace(knowledge, cases=projection.cases), progress=progress)
        save_learned(knowledge)
    knowledge = replace(knowledge, directories=workspace.find_domain(name), cases=file_cases)
    domain = Domain(workspace, knowledge)
    domain.cases.refresh()
    findings = [*table.notices, *inference.findings]
    if case_ids := sorted({*projection.unlinked_ids, *projection.find_disputed_ids()}):
        message = _(
            "the logbook has changes to cases that differ from this table's rows: {ids}",
            ids=listing(case_ids),
        )
        hint = _("review each with: casuist cases show {name} CASE", name=name)
        findings.append(Problem(message, Place(workspace.logbook.path), hint, "warning"))
    if any(len(decision.outcome.values) == 1 for decision in vocabulary.decisions.values()):
        message = _("every case has the same outcome, so no other can be advised")
        hint = _("check that --outcome names the right column")
        findings.append(Problem(message, table.get_place(), hint, "warning"))
    return Creation(domain, inference.set_aside, findings)


def copy(name: str, like: str, workspace: PathLike | WorkspaceRoot | None = None) -> Domain:
    """Copy a domain, with its active cases, into `workspace` or the current directory."""
    destination = WorkspaceRoot.find(workspace or Path.cwd())
    is_external = workspace is None and like not in destination.domains()
    source_workspace = WorkspaceRoot.find() if is_external else destination
    original = source_workspace.find_domain(like)
    with stage_domain(destination, name) as directories:
        copy_domain_files(original, directories)
        is_same_logbook = source_workspace == destination and original.name == name
        if not is_same_logbook and original.name in source_workspace.logbook.list_domains():
            domain = load(original.name, source_workspace)
            extend_case_files(domain.cases.projection, domain.vocabulary, directories.cases)
        if name in destination.logbook.list_domains():
            _replay_logbook(destination, load_knowledge(directories))
    return load(name, destination)


def select_id_column(table: Table, inference: Inference) -> str | None:
    """Return the column that identifies the cases. A row number does not: sorting changes it."""
    if (column := inference.id_column) is None:
        return None
    ids = read_ids(table, column).gather(inference.rows)
    if ids.has_nulls() or not ids.is_unique().all():
        return None
    return None if _ROW_NUMBER_HEADER.fullmatch(fold(column)) and is_sequence(ids) else column


def read_case_rows(
    table: Table, inference: Inference, id_column: str | None
) -> tuple[pl.Series, Facts]:
    """Return the ids and facts in row order. Without `id_column`, ids are content hashes."""
    vocabulary = add_case_columns(inference.vocabulary)
    decoded = read_facts(table, vocabulary, results=True, strict_columns=False)
    facts = decoded.facts.take(inference.rows)
    if id_column is not None:
        return read_ids(table, id_column).gather(inference.rows), facts
    hashes = hash_rows(facts)
    return create_content_ids(hashes, count_earlier_equal(hashes)), facts


def _find_key_names(inference: Inference, keys: Sequence[str], ignored: Sequence[str]) -> list[str]:
    """Return the attribute name of each header in `keys`."""
    attributes = inference.vocabulary.attributes.values()
    names = {header: a.name for a in attributes for header in a.aliases or (a.name,)}
    for header in keys:
        if header in ignored or header not in names:
            message = _(
                "column {column} cannot be both a record key and the outcome, case metadata or "
                "left out",
                column=header,
            )
            raise create_error(message)
    return [names[header] for header in dict.fromkeys(keys)]


def _write_domain(
    directories: DomainFolders, draft: DomainDraft, id_column: str | None, components: Sequence[str]
) -> KnowledgeBase:
    """Write and load domain.yaml and the cases."""
    table, inference, vocabulary = draft.table, draft.inference, draft.inference.vocabulary
    ids, facts = read_case_rows(table, inference, id_column)
    if id_column is not None and fold(id_column) not in map(fold, CASE_ID.spellings):
        vocabulary = replace(vocabulary, id_columns=(id_column,))
    origin = table.path.name if table.path else directories.name
    directories.domain_file.write_text(
        render_domain_file(directories.name, origin, vocabulary, components, draft.key_names),
        encoding="utf-8",
    )
    write_table(CaseBase(ids, facts).create_file_frame(vocabulary), directories.cases / "cases.csv")
    return load_knowledge(directories)


def _replay_logbook(workspace: WorkspaceRoot, knowledge: KnowledgeBase) -> CaseProjection:
    """Apply the logbook's events from an earlier domain with the same name."""
    projection = CaseProjection(knowledge, workspace.logbook)
    try:
        projection.refresh()
    except CasuistError as error:
        message = _(
            "the logbook has cases of an earlier domain {name}, which this one cannot read",
            name=knowledge.directories.name,
        )
        hint = _("choose another name, or keep the columns and values of the earlier domain")
        causes = (Problem(p.message, Place(workspace.logbook.path)) for p in error.problems)
        raise CasuistError(*causes, Problem(message, hint=hint)) from None
    return projection
