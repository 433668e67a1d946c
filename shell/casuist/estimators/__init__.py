"""Estimators with the scikit-learn interface. They write no files and need no scikit-learn."""

from casuist.estimators.classifier import CasuistClassifier
from casuist.estimators.regressor import CasuistRegressor

__all__ = ["CasuistClassifier", "CasuistRegressor"]
