"""A weighted mean of the members' log-intensities, each scaled by its spread in training, on the cloglog scale."""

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


class Settings(Section):
    weights: dict[str, Annotated[float, Field(gt=0)]] = Field(
        default={}, description="The weight of each model in the ensemble; 1 if it is not listed."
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
    alone: np.ndarray  # a row per member: the weights and offset that put it alone on the blend's scale

    def log_intensity(self, values: np.ndarray) -> np.ndarray:
        return self.weights @ self._links(values) + self.offset

    def predict(self, values: np.ndarray) -> np.ndarray:
        return cloglog(self.log_intensity(values))

    def with_members(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The blend's suitability, and a row for each member's."""
        links = self._links(values)
        return cloglog(self.weights @ links + self.offset), cloglog(self.alone[:, :-1] @ links + self.alone[:, -1:])

    def _links(self, values: np.ndarray) -> np.ndarray:
        return np.array([member.log_intensity(values) for member in self.members], float)


def cloglog(link: np.ndarray) -> np.ndarray:
    """MaxEnt's scale of suitability (Phillips et al. 2017), on which a typical place of the species has about 0.63."""
    return -np.expm1(-np.exp(link.clip(max=700)))


def log_intensity_of(suitability: np.ndarray) -> np.ndarray:
    """The inverse of `cloglog`, and finite."""
    return np.log(-np.log1p(-np.clip(suitability, 1e-30, 1 - 1e-7, dtype=float)))


def combine(members: dict[str, Fit], sample: Sample, settings: Settings) -> Fit:
    """A blend for each run. The final model is their mean."""
    shares = np.array([settings.weights.get(name, 1.0) for name in members])
    runs = zip(*(fit.runs for fit in members.values()))
    return Fit([_blend(list(run), shares / shares.sum(), sample, rows) for run, rows in zip(runs, sample.training)])


def _blend(members: list[Predictor], shares: np.ndarray, sample: Sample, training: np.ndarray) -> Blend:
    links = np.array([member.log_intensity(sample.places.values[training]) for member in members], float)
    spread = links[:, sample.reachable[training]].std(axis=1)
    # The median, because a network trained on few records is far too sure of itself.
    typical = np.median(spread) or 1
    slopes = typical / np.maximum(spread, typical / MAX_STRETCH)

    blended, present = (shares * slopes) @ links, sample.presence[training]
    # One odd background place, rated above every presence, must not set the scale.
    link = blended[present if present.all() else ~present].clip(max=blended[present].max())
    # MaxEnt's normalisation plus its entropy come to this: the log-intensity is 0 at the average fitted record.
    offset = -float(np.average(link, weights=np.exp(link - link.max())))
    # Alone, each member rates the presences as highly on average as the blend does.
    shifts = blended[present].mean() + offset - slopes * links[:, present].mean(axis=1)
    return Blend(members, shares * slopes, offset, np.column_stack([np.diag(slopes), shifts]))
