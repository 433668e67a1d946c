"""Infers and learns a domain in memory, with the steps of `casuist.create`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl
from pydantic import ValidationError

from casuist.authoring.creation import CASE_METADATA, read_case_rows, select_id_column
from casuist.authoring.templates import render_domain_file
from casuist.case_base.cases import CaseBase
from casuist.diagnostics import Problem
from casuist.domain_schema.declarations import build_vocabulary
from casuist.domain_schema.domain_file import AttributeEntry, DomainFile, RetrievalEntry
from casuist.estimators.inputs import Features
from casuist.i18n import _
from casuist.identifiers import fold
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.knowledge_base.learning import learn_knowledge
from casuist.rules.model import RuleSet
from casuist.storage.documents import read_yaml
from casuist.tables.inference import ID_HEADER, infer_vocabulary
from casuist.tables.profiles import Profile
from casuist.tables.table import Table
from casuist.vocabulary.attributes import Kind, Vocabulary
from casuist.workspace.directories import DomainFolders

_DIRECTORIES = DomainFolders(Path(), "estimator")
"""A `KnowledgeBase` needs a name. Nothing is read from or written to these directories."""


@dataclass(frozen=True, eq=False)
class FittedDomain:
    knowledge: KnowledgeBase
    case_ids: pl.Series
    """The case id of each training row."""
    notices: tuple[Problem, ...]


def fit_domain(
    features: Features,
    outcomes: pl.Series,
    outcome_kind: Kind,
    settings: Mapping[str, Any],
    weights: Mapping[str, float],
) -> FittedDomain:
    """Learn from the rows of `features`. `settings` holds keys of `retrieval` in domain.yaml."""
    frame, outcome = features.frame, outcomes.name
    while fold(outcome) in map(fold, frame.columns):
        outcome += "_value"
    table = Table(frame.with_columns(outcomes.alias(outcome)))
    kinds = dict.fromkeys(features.categorical_columns, Kind.CATEGORY) | {outcome: outcome_kind}
    inference = infer_vocabulary(
        table,
        outcome,
        metadata=CASE_METADATA,
        features=[column.name for column in frame if _is_feature(column, features, table)],
        kinds=kinds,
    )
    text = render_domain_file(_DIRECTORIES.name, _DIRECTORIES.name, inference.vocabulary)
    document = read_yaml(_DIRECTORIES.domain_file, text)
    file = _apply_settings(document.validate(DomainFile), inference.vocabulary, settings, weights)
    inference = replace(inference, vocabulary=build_vocabulary(document, file))
    case_ids, facts = read_case_rows(table, inference, select_id_column(table, inference))
    cases = CaseBase.concatenate([CaseBase(case_ids, facts)])
    knowledge = KnowledgeBase(_DIRECTORIES, file, inference.vocabulary, RuleSet(), cases)
    exclusions = (
        Problem(_("Left out {column}: {reason}", column=column, reason=reason), severity="warning")
        for column, reason in inference.set_aside.items()
    )
    return FittedDomain(learn_knowledge(knowledge), case_ids, (*exclusions, *inference.findings))


def _is_feature(column: pl.Series, features: Features, table: Table) -> bool:
    """Return whether `column` must be compared, even if its values look like row identifiers."""
    if not features.has_names or features.frame.width == 1:
        return True
    return column.dtype.is_numeric() and not ID_HEADER.search(Profile(column, table.notation).words)


def _apply_settings(
    file: DomainFile,
    vocabulary: Vocabulary,
    settings: Mapping[str, Any],
    weights: Mapping[str, float],
) -> DomainFile:
    attributes = dict(file.attributes)
    try:
        retrieval = RetrievalEntry.model_validate(settings)
        for column, weight in weights.items():
            if (
                attribute := vocabulary.names.get(column)
            ) is None or attribute.name not in attributes:
                raise ValueError(f"weights names {column!r}, which is not a feature of X.")
            entry = AttributeEntry(type=attribute.kind, weight=weight)
            update = {"weight": entry.weight}
            attributes[attribute.name] = attributes[attribute.name].model_copy(update=update)
    except ValidationError as error:
        detail = error.errors()[0]
        message = f"Invalid parameter {detail['loc'][0]}={detail['input']!r}: {detail['msg']}."
        raise ValueError(message) from None
    return file.model_copy(update={"attributes": attributes, "retrieval": retrieval})
