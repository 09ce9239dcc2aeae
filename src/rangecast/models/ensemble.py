"""A weighted mean of the members' log-intensities, each scaled by its spread in training, on the cloglog scale."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field, field_validator

from rangecast.base.section import Section
from rangecast.models.contract import Fit, Predictor
from rangecast.models.registry import known
from rangecast.sampling.sample import Sample

# A member that is nearly flat has learnt little, and is not stretched to match the others beyond this factor.
MAX_STRETCH = 3
# `gp` is the best member with a table's fine kernels. A map affords only coarse ones, and must carry to other climates.
WEIGHTS_IN_TABLES, WEIGHTS_ON_MAPS = {"gp": 2.0}, {"maxent": 2.0}


class Settings(Section):
    weights: dict[str, Annotated[float, Field(gt=0)]] = Field(
        default={},
        description="The say of each model, 1 if unlisted; by default 2 for `maxent` with rasters, `gp` with a table.",
    )

    @field_validator("weights")
    @classmethod
    def _known_models(cls, weights: dict[str, float]) -> dict[str, float]:
        return {known(name): weight for name, weight in weights.items()}


@dataclass
class Blend:
    members: list[Predictor]
    weights: np.ndarray
    offset: float

    def log_intensity(self, values: np.ndarray) -> np.ndarray:
        total = np.full(len(values), self.offset)
        for member, weight in zip(self.members, self.weights):
            total += weight * member.log_intensity(values)
        return total

    def predict(self, values: np.ndarray) -> np.ndarray:
        """MaxEnt's cloglog scale (Phillips et al. 2017): a typical place of the species has about 0.63."""
        return -np.expm1(-np.exp(self.log_intensity(values).clip(max=700)))


def weights_of(models: Iterable[str], given: dict[str, float], on_a_map: bool) -> dict[str, float]:
    weights = given or (WEIGHTS_ON_MAPS if on_a_map else WEIGHTS_IN_TABLES)
    return {name: weights.get(name, 1.0) for name in models}


def combine(members: dict[str, Fit], sample: Sample, settings: Settings) -> Fit:
    say = np.array([*weights_of(members, settings.weights, sample.folds.geographic).values()])
    runs = zip(*(fit.runs for fit in members.values()))
    blends: list[Predictor] = [_blend(list(run), say, sample, rows) for run, rows in zip(runs, sample.training)]
    if sample.folds.geographic:  # a map needs every run for its uncertainty band, and their mean then costs nothing
        return Fit(blends)
    whole: list[Predictor] = [_mean(fit.mapped) for fit in members.values()]
    return Fit(blends, _blend(whole, say, sample, sample.fits))


def _mean(predictors: list[Predictor]) -> Blend:
    return Blend(predictors, np.full(len(predictors), 1 / len(predictors)), 0.0)


def _blend(members: list[Predictor], say: np.ndarray, sample: Sample, training: np.ndarray) -> Blend:
    links = np.array([member.log_intensity(sample.places.values[training]) for member in members], float)
    spread = links[:, sample.reachable[training]].std(axis=1)
    typical = np.average(spread, weights=say) or 1
    weights = say / say.sum() * typical / np.maximum(spread, typical / MAX_STRETCH)

    link, present = weights @ links, sample.presence[training]
    # One odd background place, rated above every presence, must not set the scale.
    link = link[present if present.all() else ~present].clip(max=link[present].max())
    share = np.exp(link - link.max())
    # MaxEnt's normalisation plus its entropy come to this: the log-intensity is 0 at the average fitted record.
    return Blend(members, weights, -float(np.average(link, weights=share)))
