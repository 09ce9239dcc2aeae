"""What a model must provide to be scored, explained, mapped and projected by the common code.

A model is a module named in `registry.py`. It has a `Settings` section, imports heavy libraries only where it uses
them, and defines one of

    fit(sample: Sample, settings: Settings, rng: Generator) -> Fit
    fit_jointly(community: Community, settings: Settings, rng: Generator) -> JointFit

Run k must learn nothing from a species' records at the places that its folds hold out of run k.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from rangecast.base.pieces import slices
from rangecast.layers.stack import Layer
from rangecast.sampling.folds import Folds

ROWS_AT_ONCE = 2**14


class Predictor(Protocol):
    """One fitted function: a storable dataclass that takes a row per place, in the layers' own units.

    A row's answer never depends on the other rows. Unseen classes are not an error.
    """

    def predict(self, values: np.ndarray) -> np.ndarray:
        """Relative suitability, from 0 to 1."""

    def log_intensity(self, values: np.ndarray) -> np.ndarray:
        """The log of the expected density of records, up to a constant."""


@runtime_checkable
class SelfExplaining(Protocol):
    """A predictor with its own way to SHAP values; any other is explained by sampling."""

    def shap(self, values: np.ndarray, reference: np.ndarray) -> np.ndarray: ...


@runtime_checkable
class Blended(Protocol):
    """A predictor that is made of several models, whose disagreement is a part of its uncertainty."""

    def with_members(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]: ...


@dataclass
class Fit:
    runs: list[Predictor]  # one per run of the folds: these are scored, and their spread is the uncertainty
    final: Predictor | None = None  # what is mapped; by default the mean of the runs
    has_spread: bool = True

    @property
    def mapped(self) -> list[Predictor]:
        return [self.final] if self.final else self.runs

    def predict(self, values: np.ndarray) -> np.ndarray:
        return where_complete(lambda rows: np.mean([one.predict(rows) for one in self.mapped], axis=0), values)[0]

    def predict_with_spread(self, values: np.ndarray) -> np.ndarray:
        """Two rows: suitability, and its standard deviation over the runs and their members."""

        def both(rows: np.ndarray) -> np.ndarray:
            suitability, variants = self.with_variants(rows)
            return np.array([suitability, variants.std(axis=(0, 1), ddof=1)])

        return where_complete(both, values, 2)

    def with_variants(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Suitability at places that lack no value, and what each member of each run says: runs, members, places."""
        runs, members = zip(*(_with_members(run, values) for run in self.runs))
        return self.final.predict(values) if self.final else np.mean(runs, axis=0), np.array(members)


def _with_members(run: Predictor, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if isinstance(run, Blended):
        return run.with_members(values)
    suitability = run.predict(values)
    return suitability, suitability[None]


def where_complete(function: Callable[[np.ndarray], np.ndarray], values: np.ndarray, bands: int = 1) -> np.ndarray:
    """The function's answers, bands by places, a piece at a time. A place that lacks a layer's value gets NaN."""
    answers = np.full((bands, len(values)), np.nan)
    for rows in slices(len(values), ROWS_AT_ONCE):
        complete = np.isfinite(values[rows]).all(axis=1)
        if complete.any():
            answers[:, rows][:, complete] = function(values[rows] if complete.all() else values[rows][complete])
    return answers


@runtime_checkable
class JointFit(Protocol):
    """A storable dataclass with all species' fits."""

    def for_species(self, species: str) -> Fit: ...


@dataclass
class Model:
    """A species' final model, with all that is needed to use it elsewhere."""

    species: str
    name: str  # `ensemble`, or that of the only member
    layers: list[Layer]  # the columns that every predictor here takes
    fit: Fit
    members: dict[str, Fit]
    folds: Folds
    low: np.ndarray  # each layer's range in training,
    high: np.ndarray
    classes: dict[str, np.ndarray]  # and the codes seen of each categorical layer
