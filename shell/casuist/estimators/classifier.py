"""Classification by the vote of the nearest cases."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from casuist.decision_cycle.result import DecisionResult
from casuist.estimators.base import CasuistEstimator
from casuist.estimators.inputs import read_target
from casuist.identifiers import fold
from casuist.vocabulary.attributes import Kind
from casuist.vocabulary.columns import Floats
from casuist.vocabulary.notation import clean_text, is_null_token

_PRIOR_WEIGHT = 0.01
"""The weight of the class frequencies beside the vote, so that no class has probability 0."""
_MIN_LEAD = 1e-6
"""How far the predicted class's probability exceeds every other, so that `argmax` finds it."""


class CasuistClassifier(CasuistEstimator):
    """A classifier that infers, learns and decides as `casuist new` and `casuist decide` do."""

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags

        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        """Store the rows of `X` as cases with the class labels `y`, and learn from them."""
        self._fit_outcomes(X, y, Kind.CATEGORY, self._encode_labels)
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the most probable label in `classes_` for each row. It never abstains."""
        class_indices = self.predict_proba(X).argmax(axis=1)
        labels: NDArray[Any] = self.classes_[class_indices]
        return labels

    def predict_proba(self, X: Any) -> Floats:
        """Return the probability of each class in `classes_`, for each row.

        That of the predicted class is the advice's `confidence`, or the least that keeps it first.
        The other classes divide the rest by their shares of the vote.
        """
        return self._predict_rows(X, self._compute_probabilities)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy of `predict`."""
        predicted = self.predict(X)
        is_correct = predicted == read_target(y, len(predicted))
        return float(np.average(is_correct, weights=sample_weight))

    def _encode_labels(self, y: Any, row_count: int) -> list[str]:
        labels = read_target(y, row_count)
        if labels.dtype.kind == "f" and (labels % 1).any():
            raise ValueError("Unknown label type: y is continuous. Use CasuistRegressor.")
        try:
            self.classes_, indices = np.unique(labels, return_inverse=True)
        except TypeError:
            raise ValueError("Unknown label type: y mixes strings and numbers.") from None
        self.class_prior_ = np.bincount(indices) / row_count
        self._outcome_names = _create_outcome_names(self.classes_)
        return [self._outcome_names[index] for index in indices]

    def _compute_probabilities(self, result: DecisionResult) -> Floats:
        vote, row_count = result.vote, result.context.size
        index_by_name = {name: index for index, name in enumerate(self._outcome_names)}
        classes = np.array([index_by_name[level] for level in vote.levels])[vote.outcomes]
        weights = np.tile(_PRIOR_WEIGHT * self.class_prior_, (row_count, 1))
        weights[vote.rows, classes] += vote.share
        probabilities: Floats = weights / weights.sum(axis=1, keepdims=True)
        if len(self.classes_) == 1 or not len(vote.rows):
            return probabilities

        # The cycle's outcome leads. In a tied vote, the class of the most similar case does.
        is_selected = result.vote_entry[vote.rows] == np.arange(len(vote.rows))
        order = np.lexsort((-vote.similarity, -vote.share, ~is_selected, vote.rows))
        rows, first_indices = np.unique(vote.rows[order], return_index=True)
        leading_classes = classes[entries := order[first_indices]]
        confidence = vote.get_confidence(entries)
        confidence = np.where(
            np.isnan(confidence), probabilities[rows, leading_classes], confidence
        )
        weights[rows, leading_classes] = 0
        others = weights[rows] / weights[rows].sum(axis=1, keepdims=True)
        largest_other = others.max(axis=1)
        confidence = confidence.clip(largest_other / (1 + largest_other) + _MIN_LEAD, 1 - _MIN_LEAD)
        probabilities[rows] = others * (1 - confidence[:, np.newaxis])
        probabilities[rows, leading_classes] = confidence
        return probabilities


def _create_outcome_names(classes: NDArray[Any]) -> list[str]:
    """Return the labels as text, numbered if a table would merge some or read one as missing."""
    names = [clean_text(str(label)) for label in classes]
    if len(set(map(fold, names))) == len(names) and not any(map(is_null_token, names)):
        return names
    return [f"class {index} ({name})" for index, name in enumerate(names)]
