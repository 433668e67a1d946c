"""scikit-learn's checks of the estimators, and their errors: python -m benchmarks.estimators

The errors are on one held-out third of scikit-learn's bundled tables, with default settings.
"""

import warnings
from collections import Counter
from collections.abc import Iterator

from sklearn import datasets
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.metrics import log_loss
from sklearn.model_selection import train_test_split
from sklearn.utils.estimator_checks import check_estimator

from benchmarks.harness import print_table
from casuist.estimators import CasuistClassifier, CasuistRegressor


def run_checks() -> Iterator[list[object]]:
    for estimator in (CasuistClassifier(), CasuistRegressor()):
        results = check_estimator(estimator, on_fail=None, on_skip=None)
        counts = Counter(result["status"] for result in results)
        others = [f"{r['check_name']} ({r['status']})" for r in results if r["status"] != "passed"]
        yield [repr(estimator), f"{counts['passed']} of {len(results)}", ", ".join(others)]


def measure_errors() -> Iterator[list[object]]:
    for name in ("wine", "breast_cancer", "digits", "diabetes"):
        features, target = getattr(datasets, f"load_{name}")(return_X_y=True)
        split = train_test_split(features, target, test_size=1 / 3, random_state=0)
        train_features, test_features, train_target, test_target = split
        estimators = [CasuistClassifier(), RandomForestClassifier(random_state=0)]
        if is_numeric := name == "diabetes":
            estimators = [CasuistRegressor(), RandomForestRegressor(random_state=0)]
        for estimator in estimators:
            score = estimator.fit(train_features, train_target).score(test_features, test_target)
            loss = ""
            if not is_numeric:
                loss = f"{log_loss(test_target, estimator.predict_proba(test_features)):.3f}"
            yield [name, type(estimator).__name__, f"{score:.3f}", loss]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print_table(["Estimator", "Checks passed", "Others"], run_checks())
    print_table(["Table", "Estimator", "Accuracy or R²", "Log loss"], measure_errors())
