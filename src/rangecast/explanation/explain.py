"""Why a model predicts what it does, in the layers' own units."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from rangecast.base.seeds import generator
from rangecast.explanation.permutation_shap import permutation_shap
from rangecast.explanation.responses import Response, response_curves
from rangecast.layers.stack import Layer
from rangecast.models.contract import Model, SelfExplaining
from rangecast.sampling.sample import Sample

EXPLAINED_ROWS = 200
REFERENCE_ROWS = 100


@dataclass
class Explanation:
    layers: list[Layer]
    values: np.ndarray  # the explained rows: up to half are presences
    presence: np.ndarray
    shap: np.ndarray  # like `values`; a row sums to its suitability minus `base`
    base: float
    responses: dict[str, Response]  # by the layer's name

    @property
    def importance(self) -> np.ndarray:
        return np.abs(self.shap).mean(axis=0)

    def tabulate_importance(self) -> pl.DataFrame:
        table = pl.DataFrame({"layer": [layer.name for layer in self.layers], "mean_abs_shap": self.importance})
        return table.sort("mean_abs_shap", descending=True, maintain_order=True)

    def leading(self, count: int) -> np.ndarray:
        """The columns of the most important layers."""
        return np.argsort(-self.importance, kind="stable")[:count]


def explain(model: Model, sample: Sample, seed: int) -> Explanation:
    rng = generator(seed, sample.species, "explain")

    def pick(rows: np.ndarray, count: int) -> np.ndarray:
        return rng.permutation(np.flatnonzero(rows))[:count]

    background = sample.in_training & ~sample.presence
    present = pick(sample.presence, EXPLAINED_ROWS // 2)
    rows = np.r_[present, pick(background, EXPLAINED_ROWS - len(present))]
    values, reference = sample.places.values[rows], sample.places.values[pick(background, REFERENCE_ROWS)]

    exact = [p.shap(values, reference) for p in model.fit.mapped if isinstance(p, SelfExplaining)]
    shap = np.mean(exact, axis=0) if exact else permutation_shap(model.fit.predict, values, reference, rng)
    base = float(model.fit.predict(reference).mean())
    return Explanation(model.layers, values, sample.presence[rows], shap, base, response_curves(model, sample, rng))
