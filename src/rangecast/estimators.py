"""The single-species models and their ensemble as scikit-learn estimators."""

from inspect import Parameter, Signature, cleandoc
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.base import BaseEstimator
from sklearn.metrics import roc_auc_score
from sklearn.utils import ClassifierTags, Tags, check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from rangecast.base.section import Section
from rangecast.layers.encoding import learn_encoding
from rangecast.layers.stack import Layer
from rangecast.models import dnn, maxent, standalone, trees
from rangecast.models.contract import Fit, Predictor, where_complete

# These settings concern the workflow's folds and cells, which an estimator does not have.
WORKFLOW_ONLY = {"count_records", "map_from"}
RANDOM_STATE = "The seed of all random draws; with None, each fit differs."


class _Estimator(BaseEstimator):
    """A subclass names its config section, whose keys become its parameters and are added to its docstring."""

    _settings: ClassVar[type[Section]]

    def __init_subclass__(cls, settings: type[Section] | None = None, **others: Any) -> None:
        # scikit-learn reads parameters from the constructor's signature. Building it here keeps one home for defaults.
        if settings:
            fields = {name: field for name, field in settings.model_fields.items() if name not in WORKFLOW_ONLY}
            defaults = {name: _immutable(field.default) for name, field in fields.items()} | {"random_state": 0}
            meanings = {name: field.description for name, field in fields.items()} | {"random_state": RANDOM_STATE}
            entries = (f"{name} : default={defaults[name]!r}\n    {meaning}" for name, meaning in meanings.items())
            cls.__doc__ = "\n".join([cleandoc(cls.__doc__ or ""), "", "Parameters", "----------", *entries])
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
        """Fit the model, and forget any earlier fit.

        Parameters
        ----------
        X : data frame or 2-D array
            A row per place and a column per layer. Columns of categories or text are categorical. Missing and infinite
            values are an error.
        y : 1-D array
            1 for a presence and 0 for background. There must be some of each.

        Returns
        -------
        self
            The fitted estimator. It has `classes_`, `n_features_in_` and, if the columns have names,
            `feature_names_in_`.
        """
        given = {name: value for name, value in self.get_params().items() if value is not None}
        rng = np.random.default_rng(given.pop("random_state", None))
        settings = self._settings(**given)
        frame, presence = _as_frame(X), _as_presence(y)
        check_consistent_length(frame, presence)
        validate_data(self, frame, skip_check_array=True)
        self.layers_ = [_layer(str(name), column) for name, column in frame.items()]
        self.classes_ = np.array([0, 1])
        self.predictor_ = self._fit(self._values(frame), presence, settings, rng)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Predict relative suitability. Unlike scikit-learn's classifiers, this does not give classes.

        Suitability ranks places. It is not the chance of finding the species, so 0.5 is no natural threshold.

        Parameters
        ----------
        X : data frame or 2-D array
            The layers that `fit` was given. Columns are matched by name where they have names, and others are then
            ignored. A class that `fit` did not see is not an error.

        Returns
        -------
        numpy.ndarray
            A number from 0 to 1 for each row.
        """
        check_is_fitted(self)
        frame = _as_frame(X)
        if hasattr(self, "feature_names_in_") and set(self.feature_names_in_) <= set(frame.columns):
            frame = frame[self.feature_names_in_]
        validate_data(self, frame, reset=False, skip_check_array=True)
        return where_complete(self.predictor_.predict, self._values(frame))[0]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Predict suitability in the form that scikit-learn's scorers expect.

        Parameters
        ----------
        X : data frame or 2-D array
            As for `predict`.

        Returns
        -------
        numpy.ndarray
            Two columns: 1 minus suitability, and suitability.
        """
        suitability = self.predict(X)
        return np.column_stack([1 - suitability, suitability])

    def score(self, X: Any, y: Any) -> float:
        """Measure how well suitability tells presences from background.

        Parameters
        ----------
        X : data frame or 2-D array
            As for `predict`.
        y : 1-D array
            1 for a presence, and 0 for background or an absence.

        Returns
        -------
        float
            The area under the ROC curve (AUC): 0.5 by chance, and 1 at best.
        """
        return float(roc_auc_score(y, self.predict(X)))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags(multi_class=False)
        tags.target_tags.required = tags.input_tags.categorical = True
        return tags

    def _fit(
        self, values: np.ndarray, presence: np.ndarray, settings: Any, rng: np.random.Generator
    ) -> Predictor | Fit:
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
    return tuple(default) if isinstance(default, list) else None if isinstance(default, dict | Section) else default


def _as_frame(X: Any) -> pd.DataFrame:
    if hasattr(X, "to_pandas"):
        X = X.to_pandas()
    # Frames and plain containers are left as they are, since one array could not hold both numbers and text.
    if issparse(X) or not isinstance(X, pd.DataFrame | pd.Series | dict | list | tuple):
        X = check_array(X, dtype=None, ensure_all_finite=False)
    frame = pd.DataFrame(X).infer_objects()
    if frame.empty:
        raise ValueError(f"X is empty: it has {frame.shape[0]} rows and {frame.shape[1]} columns")
    return frame


def _as_presence(y: Any) -> np.ndarray:
    labels = column_or_1d(y, warn=True)
    if (classes := set(labels)) == {0, 1}:
        return labels == 1
    # Two other labels are refused too: nothing says which of them is the presence.
    found = "only one class" if len(classes) == 1 else f"{type_of_target(labels)} labels other than these"
    raise ValueError(
        "Only binary classification is supported. "
        f"y must hold 1 for presences and 0 for background, and some of each, but it holds {found}."
    )


def _layer(name: str, column: pd.Series) -> Layer:
    levels = column.cat.categories if isinstance(column.dtype, pd.CategoricalDtype) else column
    if pd.api.types.is_numeric_dtype(levels):
        return Layer(name, categorical=levels is not column)
    if not pd.api.types.is_string_dtype(levels.dropna()):
        raise TypeError(f"column {name!r} of the X argument must be all strings, which name classes, or all numbers")
    return Layer(name, True, labels={label: float(code) for code, label in enumerate(sorted(set(levels.dropna())))})


class MaxEnt(_Estimator, settings=maxent.Settings):
    """MaxEnt as R maxnet fits it: a lasso-penalised, log-linear model of the presences' density.

    This is the workflow's `maxent` model, fitted once to all rows. `predict` gives cloglog suitability unless `output`
    says otherwise. The fit draws no random numbers, and `objective_` is the penalised loss that it reached.
    """

    def _fit(self, values: np.ndarray, presence: np.ndarray, settings: Any, rng: np.random.Generator) -> Predictor:
        predictor, self.objective_ = maxent.fit_maxent(values[presence], values[~presence], self.layers_, settings)
        return predictor


class NeuralNetwork(_Estimator, settings=dnn.Settings):
    """A deep network after Rademaker et al. (2019), trained on batches with as many presences as background rows.

    This is one run of the workflow's `dnn` model, fitted to all rows. Fitting loads TensorFlow; predicting does not.
    """

    def _fit(self, values: np.ndarray, presence: np.ndarray, settings: Any, rng: np.random.Generator) -> Predictor:
        every_row = np.ones((1, len(values)))
        return dnn.train_networks(values, presence, every_row, [learn_encoding(values, self.layers_)], settings, rng)[0]


class Trees(_Estimator, settings=trees.Settings):
    """Extremely randomised trees, each grown on its own balanced draw of presences and background.

    This is the workflow's `trees` model as one forest, fitted to all rows. Suitability is the trees' mean vote.
    """

    def _fit(self, values: np.ndarray, presence: np.ndarray, settings: Any, rng: np.random.Generator) -> Predictor:
        return trees.grow(values.astype(np.float32), presence, np.ones(len(values)), self.layers_, settings, rng)


class Ensemble(_Estimator, settings=standalone.Settings):
    """The workflow's default ensemble, for one species: a neural network, a Gaussian process, MaxEnt and trees.

    The workflow's own code trains and blends the members. Each run leaves out one fold of the rows, scales its members'
    log-intensities to the same spread, and puts their weighted mean on MaxEnt's cloglog scale. `predict` gives the
    mean of the runs. With a single model there is no blend, and `predict` gives that model's own suitability.

    The numbers differ from a project's, because `X` and `y` hold neither coordinates nor other species. The background
    is the one given, with no correction for sampling bias; crowded records are not weighted; the folds are random rows
    and not spatial blocks; and `community` and `gp` learn from this species alone. Fitting needs two presences or
    more, and loads TensorFlow for `community` and `dnn`.
    """

    def _fit(self, values: np.ndarray, presence: np.ndarray, settings: Any, rng: np.random.Generator) -> Fit:
        return standalone.fit_ensemble(values, presence, self.layers_, settings, int(rng.integers(2**32))).fit
