"""The parameters, fitting and decision cycle that the classifier and the regressor share."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
import polars as pl

from casuist.batch.batches import BATCH_ROWS
from casuist.decision_cycle.cycle import run_decision_cycle
from casuist.decision_cycle.result import DecisionResult
from casuist.diagnostics import CasuistError, emit_warnings
from casuist.estimators.fitting import fit_domain
from casuist.estimators.inputs import get_sklearn_exception, read_features
from casuist.explanation.advice import Advice
from casuist.explanation.explaining import create_advice
from casuist.knowledge_base.knowledge import KnowledgeBase
from casuist.tables.facts import read_facts
from casuist.tables.table import Table
from casuist.vocabulary.attributes import Kind
from casuist.vocabulary.columns import Column, Facts, Floats

_MAX_EXPLAINED_ROWS = 256
"""The rows that `explain` decides at once."""


class CasuistEstimator:
    """The parameters are the settings of domain.yaml; None means learned, or the default.

    `neighbours` is the number of cases that vote, `aggregation` combines the local distances,
    `weights` fixes the weights of features by name, and `scores` names the components to train as
    learned scores, or is False for none.
    """

    def __init__(
        self,
        *,
        neighbours: int | None = None,
        aggregation: Literal["mean", "euclidean"] | None = None,
        weights: Mapping[str, float] | None = None,
        scores: bool | str | Sequence[str] = True,
    ) -> None:
        self.neighbours = neighbours
        self.aggregation = aggregation
        self.weights = weights
        self.scores = scores

    def __repr__(self) -> str:
        defaults = inspect.signature(type(self)).parameters
        arguments = (
            f"{name}={value!r}"
            for name, value in self.get_params().items()
            if value is not defaults[name].default
        )
        return f"{type(self).__name__}({', '.join(arguments)})"

    def __sklearn_tags__(self) -> Any:
        """Describe the estimator to scikit-learn, which is the only caller."""
        from sklearn.utils import InputTags, Tags, TargetTags

        return Tags(
            estimator_type=None,
            target_tags=TargetTags(required=True),
            input_tags=InputTags(allow_nan=True, string=True),
        )

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **parameters: Any) -> Self:
        valid_names = list(self.get_params())
        for name, value in parameters.items():
            if name not in valid_names:
                raise ValueError(f"Invalid parameter {name!r}. The parameters are {valid_names}.")
            setattr(self, name, value)
        return self

    def explain(self, X: Any) -> list[Advice]:
        """Return the explained advice for each row of `X`, or for one dict of known values.

        Unlike `predict`, the advice is `undecided` if no case is similar or the vote is tied.
        """
        facts = self._read_queries([X] if isinstance(X, Mapping) else X)
        results = (
            run_decision_cycle(self.knowledge_, batch)
            for batch in _split_facts(facts, _MAX_EXPLAINED_ROWS)
        )
        return [create_advice(r, row) for r in results for row in range(r.facts.size)]

    def _fit_outcomes(
        self, X: Any, y: Any, kind: Kind, encode: Callable[[Any, int], Sequence[Any] | Floats]
    ) -> None:
        """Learn from `X` and the outcome column that `encode(y, row_count)` returns."""
        vars(self).pop("knowledge_", None)
        vars(self).pop("feature_names_in_", None)
        features = read_features(X)
        name = y.name if isinstance(getattr(y, "name", None), str) else ""
        outcomes = pl.Series(name.strip() or "target", encode(y, features.frame.height))
        settings = {"neighbours": self.neighbours, "aggregation": self.aggregation}
        if self.scores is not True:
            settings["scores"] = self.scores or ()  # type: ignore[assignment]
        try:
            fitted = fit_domain(features, outcomes, kind, settings, self.weights or {})
        except CasuistError as error:
            raise ValueError(str(error)) from error
        # The hints name command-line options and domain.yaml, which an estimator does not have.
        emit_warnings(replace(n, hint="") for n in fitted.notices if n.severity != "note")
        self.knowledge_, self.notices_ = fitted.knowledge, fitted.notices
        self.case_ids_ = fitted.case_ids.to_numpy()
        self.n_features_in_ = features.frame.width
        if features.has_names:
            self.feature_names_in_ = np.array(features.frame.columns, dtype=object)
        self._column_names = features.frame.columns
        self._unbounded_knowledge = _remove_threshold(fitted.knowledge)

    def _read_queries(self, X: Any) -> Facts:
        """Decode `X`. A cell that cannot be read counts as missing, with a warning."""
        if not hasattr(self, "knowledge_"):
            error_type = get_sklearn_exception("NotFittedError", ValueError)
            raise error_type(f"This {type(self).__name__} is not fitted yet. Call fit first.")
        features, names = read_features(X), self._column_names
        frame = features.frame
        if features.has_names and hasattr(self, "feature_names_in_"):
            if unexpected := [name for name in frame.columns if name not in names]:
                raise ValueError(f"X has features that were not seen in fit: {unexpected}.")
            # A dict may omit its unknown values, but a frame that lacks a column is a mistake.
            if not isinstance(X, list | tuple) and (missing := set(names) - set(frame.columns)):
                raise ValueError(f"X lacks features that were seen in fit: {sorted(missing)}.")
        elif frame.width != len(names):
            raise ValueError(
                f"X has {frame.width} features, but {type(self).__name__} is expecting "
                f"{len(names)} features as input."
            )
        else:
            frame = frame.rename(dict(zip(frame.columns, names, strict=True)))
        table = Table(frame)
        try:
            decoded = read_facts(table, self.knowledge_.vocabulary, strict_columns=False)
        except CasuistError as error:
            raise ValueError(str(error)) from error
        faults = (replace(problem, severity="warning") for problem in decoded.list_problems(table))
        emit_warnings([*decoded.notices, *faults])
        return decoded.facts

    def _predict_rows(self, X: Any, extract: Callable[[DecisionResult], Floats]) -> Floats:
        """Return what `extract` gives for each row; NaN if a row has nothing to compare.

        A row without a similar case is decided again, by the nearest cases at any similarity.
        """
        parts = []
        for facts in _split_facts(self._read_queries(X), BATCH_ROWS):
            result = run_decision_cycle(self.knowledge_, facts).primary
            parts.append(values := extract(result))
            if len(rows := np.flatnonzero(~result.vote.matched)):
                queries = _clip_outliers(self.knowledge_, facts.take(rows))
                values[rows] = extract(
                    run_decision_cycle(self._unbounded_knowledge, queries).primary
                )
        return np.concatenate(parts)


def _split_facts(facts: Facts, row_count: int) -> Iterator[Facts]:
    return (facts.take(slice(i, i + row_count)) for i in range(0, facts.size, row_count))


def _remove_threshold(knowledge: KnowledgeBase) -> KnowledgeBase:
    retrieval = knowledge.file.retrieval.model_copy(update={"threshold": 0.0})
    return replace(knowledge, file=knowledge.file.model_copy(update={"retrieval": retrieval}))


def _clip_outliers(knowledge: KnowledgeBase, queries: Facts) -> Facts:
    """Clip numbers to the range of the cases, since an extreme outlier matches no case."""
    clipped = {
        name: Column(queries.column(attribute).data.clip(*attribute.seen))
        for name, attribute in knowledge.vocabulary.attributes.items()
        if attribute.seen
    }
    return Facts(queries.size, {**queries.columns, **clipped})
