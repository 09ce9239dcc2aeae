"""Response curves: mean suitability at the presences as one layer varies and the others stay (partial dependence)."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from rangecast.layers.stack import Layer
from rangecast.models.contract import Model
from rangecast.sampling.sample import Sample
from rangecast.sampling.weights import draw_by_weight

CURVE_POINTS = 25
CURVE_ROWS = 30
# Beyond the presences, a curve runs as far as this part of the accessible area does. Further out it would be a guess.
SUPPORTED = [0.025, 0.975]


@dataclass
class Response:
    at: np.ndarray
    suitability: np.ndarray
    low: np.ndarray  # the lowest and highest curve of any member in any run
    high: np.ndarray
    members: dict[str, np.ndarray]  # of an ensemble


def response_curves(model: Model, sample: Sample, rng: np.random.Generator) -> dict[str, Response]:
    """By the name of each layer."""
    present, accessible = (sample.places.values[rows] for rows in (sample.presence, sample.accessible))
    typical = present[draw_by_weight(sample.weights(sample.presence)[sample.presence], CURVE_ROWS, rng)]
    names = list(model.members) if len(model.members) > 1 else []
    curves = {}
    for column, layer in enumerate(model.layers):
        at = _supported_values(layer, present[:, column], accessible[:, column])
        varied = np.tile(typical, (len(at), 1))
        varied[:, column] = np.repeat(at, len(typical))
        final, variants = (
            one.reshape(*one.shape[:-1], len(at), -1).mean(-1) for one in model.fit.with_variants(varied)
        )
        band = np.vstack([final, *variants])
        curves[layer.name] = Response(at, final, band.min(0), band.max(0), dict(zip(names, variants.mean(axis=0))))
    return curves


def tabulate_responses(layers: list[Layer], curves: Mapping[str, Response]) -> pl.DataFrame:
    def rows(layer: Layer, curve: Response) -> pl.DataFrame:
        classes = {np.float32(code): name for name, code in layer.labels.items()}
        values = [classes.get(np.float32(value), "other") if classes else f"{value:.7g}" for value in curve.at]
        figures = {"suitability": curve.suitability, "low": curve.low, "high": curve.high, **curve.members}
        return pl.DataFrame({"layer": layer.name, "value": values, **{k: v.round(4) for k, v in figures.items()}})

    return pl.concat(rows(layer, curves[layer.name]) for layer in layers)


def _supported_values(layer: Layer, present: np.ndarray, accessible: np.ndarray) -> np.ndarray:
    if layer.categorical or layer.role == "neighbour":
        return np.unique(accessible)
    ends = np.r_[present, np.quantile(accessible, SUPPORTED)]
    return np.unique(np.linspace(ends.min(), ends.max(), CURVE_POINTS))
