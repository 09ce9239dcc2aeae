"""The probability of each species given a place, for models of any kind."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from rangecast.base.pieces import parallel_map
from rangecast.layers.stack import Layer, columns_of
from rangecast.models.contract import Model, Predictor, where_complete
from rangecast.recommendation.intercepts import fit_intercepts, softmax
from rangecast.recommendation.pool import Pool

ROWS_AT_ONCE = 2**13


@dataclass
class Contender:
    """What recommendation keeps of a species' model."""

    predictors: list[Predictor]
    columns: list[int]

    def log_intensity(self, values: np.ndarray) -> np.ndarray:
        own = values[:, self.columns]
        return np.mean([predictor.log_intensity(own) for predictor in self.predictors], axis=0)


@dataclass
class Recommender:
    stack: str  # the folder of the layers, from the project's
    layers: list[Layer]
    species: list[str]
    contenders: list[Contender]
    intercepts: np.ndarray
    frequency: np.ndarray  # each species' share of the records

    def probabilities(self, values: np.ndarray) -> np.ndarray:
        """Places by species: the chance that a record from the place is of the species. NaN if it lacks a value."""

        def chances(rows: np.ndarray) -> np.ndarray:
            return softmax(_log_intensities(self.contenders, rows) + self.intercepts).T

        return where_complete(chances, values, len(self.species)).T

    def likeliest(self, values: np.ndarray, top: int) -> tuple[np.ndarray, np.ndarray]:
        """Places by rank: the species' numbers, and their probabilities."""
        chances = self.probabilities(values)
        numbers = np.argsort(-chances, axis=1, kind="stable")[:, :top]
        return numbers, np.take_along_axis(chances, numbers, axis=1)


def make_recommender(models: Iterable[Model], pool: Pool, layers: list[Layer], stack: str) -> Recommender:
    """The models come in the order of the pool's species numbers, and `layers` are the pool's columns."""
    contenders = {model.species: Contender(model.fit.mapped, columns_of(model.layers, layers)) for model in models}
    kept = list(contenders.values())
    intercepts = fit_intercepts(_log_intensities(kept, pool.places.values), pool.species, pool.weight)
    frequency = np.bincount(pool.species, pool.weight) / pool.weight.sum()
    return Recommender(stack, layers, list(contenders), kept, intercepts, frequency)


def _log_intensities(contenders: list[Contender], values: np.ndarray) -> np.ndarray:
    table = np.empty((len(values), len(contenders)), order="F")
    for column, own in enumerate(parallel_map(lambda contender: contender.log_intensity(values), contenders)):
        table[:, column] = own
    return table
