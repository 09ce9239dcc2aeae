"""Why a model predicts what it does, in the layers' own units."""

from dataclasses import dataclass

import numpy as np

from rangecast.base.seeds import generator
from rangecast.explanation.permutation_shap import permutation_shap
from rangecast.layers.stack import Layer
from rangecast.models.contract import Fit, Model, SelfExplaining
from rangecast.sampling.sample import Sample

EXPLAINED_ROWS = 200
REFERENCE_ROWS = 100
CURVE_LAYERS = 6
CURVE_POINTS = 30
CURVE_ROWS = 30


@dataclass
class Response:
    """Mean suitability at the presences as one layer varies and the others stay (partial dependence)."""

    at: np.ndarray
    suitability: np.ndarray


@dataclass
class Explanation:
    layers: list[Layer]
    values: np.ndarray  # the explained rows: up to half are presences
    presence: np.ndarray
    shap: np.ndarray  # like `values`; a row sums to its suitability minus `base`
    base: float
    responses: dict[str, Response]  # by name, of the layers that are `leading`

    @property
    def importance(self) -> np.ndarray:
        return np.abs(self.shap).mean(axis=0)

    def leading(self, count: int = CURVE_LAYERS) -> np.ndarray:
        """The columns of the most important layers."""
        return np.argsort(-self.importance, kind="stable")[:count]


def explain(model: Model, sample: Sample, seed: int) -> Explanation:
    rng = generator(seed, sample.species, "explain")

    def pick(rows: np.ndarray, count: int) -> np.ndarray:
        return rng.permutation(np.flatnonzero(rows))[:count]

    background = sample.fits & ~sample.presence
    present = pick(sample.presence, EXPLAINED_ROWS // 2)
    rows = np.r_[present, pick(background, EXPLAINED_ROWS - len(present))]
    values, reference = sample.places.values[rows], sample.places.values[pick(background, REFERENCE_ROWS)]

    exact = [p.shap(values, reference) for p in model.fit.mapped if isinstance(p, SelfExplaining)]
    shap = np.mean(exact, axis=0) if exact else permutation_shap(model.fit.predict, values, reference, rng)
    typical = sample.places.values[present[:CURVE_ROWS]]
    base = float(model.fit.predict(reference).mean())
    explained = Explanation(model.layers, values, sample.presence[rows], shap, base, {})
    for column in explained.leading():
        explained.responses[model.layers[column].name] = _response(model.fit, typical, column, _range_of(model, column))
    return explained


def _range_of(model: Model, column: int) -> np.ndarray:
    layer = model.layers[column]
    if layer.categorical:
        return model.classes[layer.name]
    return np.linspace(model.low[column], model.high[column], 2 if layer.role == "neighbour" else CURVE_POINTS)


def _response(fit: Fit, typical: np.ndarray, column: int, at: np.ndarray) -> Response:
    varied = np.tile(typical, (len(at), 1))
    varied[:, column] = np.repeat(at, len(typical))
    return Response(at, fit.predict(varied).reshape(len(at), -1).mean(axis=1))
