"""The single-species models as scikit-learn estimators."""

from inspect import Parameter, Signature
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.metrics import roc_auc_score
from sklearn.utils import ClassifierTags, Tags, check_consistent_length, column_or_1d
from sklearn.utils.validation import check_is_fitted, validate_data

from rangecast.base.section import Section
from rangecast.layers.encoding import learn_encoding
from rangecast.layers.stack import Layer
from rangecast.models import dnn, maxent, trees
from rangecast.models.contract import Fit, Predictor

# These settings concern the workflow's folds and cells, which an estimator does not have.
WORKFLOW_ONLY = {"count_records", "map_from"}


class _Estimator(BaseEstimator):
    """Takes a data frame or array of predictors, and 1 for presence and 0 for background.

    Columns of categories or text are categorical. The parameters are the keys of the model's config section.
    """

    _settings: ClassVar[type[Section]]

    def __init_subclass__(cls, settings: type[Section] | None = None, **others: Any) -> None:
        # scikit-learn reads parameters from the constructor's signature. Building it here keeps one home for defaults.
        if settings:
            fields = {name: f.default for name, f in settings.model_fields.items() if name not in WORKFLOW_ONLY}
            defaults = {name: _immutable(default) for name, default in fields.items()} | {"random_state": 0}
            named = [Parameter(name, Parameter.KEYWORD_ONLY, default=value) for name, value in defaults.items()]
            signature = Signature([Parameter("self", Parameter.POSITIONAL_OR_KEYWORD), *named])

            def construct(self: _Estimator, **given: Any) -> None:
                signature.bind(self, **given)
                for name, value in (defaults | given).items():
                    setattr(self, name, value)

            vars(construct)["__signature__"] = signature
            cls._settings, cls.__init__ = settings, construct  # type: ignore[method-assign, assignment]
        super().__init_subclass__(**others)

    def fit(self, X: Any, y: Any) -> Self:
        given = {name: value for name, value in self.get_params().items() if value is not None}
        rng = np.random.default_rng(given.pop("random_state", None))
        settings = self._settings(**given)
        frame, labels = _as_frame(X), column_or_1d(y)
        check_consistent_length(frame, labels)
        if set(labels) != {0, 1}:
            raise ValueError("y must hold 1 for presences and 0 for background, and some of each")
        validate_data(self, frame, skip_check_array=True)
        self.layers_ = [_layer(str(name), column) for name, column in frame.items()]
        self.classes_ = np.array([0, 1])
        self.predictor_ = self._fit(self._values(frame), labels == 1, settings, rng)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Relative suitability, from 0 to 1. Columns are matched by name where they have names."""
        check_is_fitted(self)
        frame = _as_frame(X)
        if hasattr(self, "feature_names_in_") and set(self.feature_names_in_) <= set(frame.columns):
            frame = frame[self.feature_names_in_]
        validate_data(self, frame, reset=False, skip_check_array=True)
        return Fit([self.predictor_]).predict(self._values(frame))

    def predict_proba(self, X: Any) -> np.ndarray:
        """Suitability in the second column, where scikit-learn's scorers look for it."""
        suitability = self.predict(X)
        return np.column_stack([1 - suitability, suitability])

    def score(self, X: Any, y: Any) -> float:
        """The area under the ROC curve."""
        return float(roc_auc_score(y, self.predict(X)))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags(multi_class=False)
        tags.target_tags.required = tags.input_tags.categorical = True
        return tags

    def _fit(self, values: np.ndarray, presence: np.ndarray, settings: Any, rng: np.random.Generator) -> Predictor:
        raise NotImplementedError

    def _values(self, frame: pd.DataFrame) -> np.ndarray:
        values = np.empty(frame.shape)
        for number, (layer, (_, column)) in enumerate(zip(self.layers_, frame.items())):
            values[:, number] = (
                column.astype(str).map(layer.labels).fillna(-1) if layer.labels else column.astype(float)
            )
            if column.isna().any() or not np.isfinite(values[:, number]).all():
                raise ValueError(f"column {layer.name!r} has missing or infinite values; drop or fill those rows")
        return values


def _immutable(default: Any) -> Any:
    return tuple(default) if isinstance(default, list) else None if isinstance(default, dict) else default


def _as_frame(X: Any) -> pd.DataFrame:
    frame = X.to_pandas() if hasattr(X, "to_pandas") else pd.DataFrame(X).infer_objects()
    if frame.empty:
        raise ValueError(f"X is empty: it has {frame.shape[0]} rows and {frame.shape[1]} columns")
    return frame


def _layer(name: str, column: pd.Series) -> Layer:
    levels = column.cat.categories if isinstance(column.dtype, pd.CategoricalDtype) else column
    if pd.api.types.is_numeric_dtype(levels):
        return Layer(name, categorical=levels is not column)
    if not pd.api.types.is_string_dtype(levels.dropna()):
        raise ValueError(f"column {name!r} holds neither numbers nor the names of classes")
    return Layer(name, True, labels={label: float(code) for code, label in enumerate(sorted(set(levels.dropna())))})


class MaxEnt(_Estimator, settings=maxent.Settings):
    """The model that R maxnet fits. `predict` gives cloglog suitability unless `output` says otherwise."""

    def _fit(self, values: np.ndarray, presence: np.ndarray, settings: Any, rng: np.random.Generator) -> Predictor:
        predictor, self.objective_ = maxent.fit_maxent(values[presence], values[~presence], self.layers_, settings)
        return predictor


class NeuralNetwork(_Estimator, settings=dnn.Settings):
    """One deep network, trained on balanced batches."""

    def _fit(self, values: np.ndarray, presence: np.ndarray, settings: Any, rng: np.random.Generator) -> Predictor:
        every_row = np.ones((1, len(values)))
        return dnn.train_networks(values, presence, every_row, [learn_encoding(values, self.layers_)], settings, rng)[0]


class Trees(_Estimator, settings=trees.Settings):
    """The workflow's `trees` model."""

    def _fit(self, values: np.ndarray, presence: np.ndarray, settings: Any, rng: np.random.Generator) -> Predictor:
        return trees.grow(values.astype(np.float32), presence, np.ones(len(values)), self.layers_, settings, rng)
