"""scikit-learn's whole suite of checks, on small settings."""

import numpy as np
import pytest
from sklearn.utils import column_or_1d, estimator_checks

from rangecast import Ensemble, MaxEnt, NeuralNetwork, Trees

ESTIMATORS = [
    Ensemble(
        runs=2,
        community={"widths": [4], "steps": 20, "learning_rate": 0.1},
        maxent={"classes": "l"},
        trees={"trees": 3},
    ),
    MaxEnt(),
    NeuralNetwork(widths=(8,), epochs=1, min_steps=60, learning_rate=0.05),
    Trees(trees=5),
]
OTHER_LABELS = "it fits to labels other than 0 and 1, which are refused since they do not say which is the presence"
EXPECTED_FAILURES = {
    "check_classifier_data_not_an_array": OTHER_LABELS,
    "check_classifiers_classes": f"{OTHER_LABELS}; it also wants `predict` to give those labels",
    "check_estimators_dtypes": OTHER_LABELS,
    "check_classifiers_train": "it wants `predict` to give classes, and `predict` gives suitability",
}


@estimator_checks.parametrize_with_checks(
    ESTIMATORS, expected_failed_checks=lambda _: EXPECTED_FAILURES, xfail_strict=True
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


class WithClasses:
    """Takes any two labels, and predicts them."""

    def fit(self, X, y):
        classes, numbers = np.unique(column_or_1d(y), return_inverse=True)
        super().fit(X, numbers)
        self.classes_ = classes
        return self

    def predict_proba(self, X):
        suitability = super().predict(X)
        return np.column_stack([1 - suitability, suitability])

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


@pytest.mark.parametrize("check", EXPECTED_FAILURES)
@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda estimator: type(estimator).__name__)
def test_the_expected_failures_have_no_other_cause(estimator, check):
    name = type(estimator).__name__
    getattr(estimator_checks, check)(name, type(name, (WithClasses, type(estimator)), {})(**estimator.get_params()))
