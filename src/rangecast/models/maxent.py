"""MaxEnt with the features and penalties of R maxnet 0.1.4: a lasso-penalised, log-linear point process."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import Field

from rangecast.layers.stack import Layer
from rangecast.models.contract import Fit
from rangecast.pointprocess.effects import Effect
from rangecast.pointprocess.features import default_classes, make_families
from rangecast.pointprocess.settings import Formula
from rangecast.pointprocess.variables import Variables, learn_variables
from rangecast.sampling.sample import Sample

Output = Literal["cloglog", "logistic", "raw"]


class Settings(Formula):
    classes: str = Field(
        default="auto",
        pattern="^(auto|[lqpht]+)$",
        description="Letters for linear, quadratic, product, hinge and threshold features; `auto` goes by sample size.",
    )
    multiplier: float = Field(default=1, ge=0.001, description="Scales all penalties; more gives a smoother model.")
    add_presences: bool = Field(default=True, description="Add to the background the presences that are not in it.")
    count_records: bool = Field(default=False, description="Count every record in a cell, instead of each cell once.")
    output: Output = Field(default="cloglog", description="The scale of suitability.")


@dataclass
class Intensity:
    """A sum of effects on the log scale, offset so that the intensity sums to 1 over the training background."""

    variables: Variables
    effects: list[Effect]
    offset: float
    entropy: float
    output: Output

    def log_intensity(self, values: np.ndarray) -> np.ndarray:
        columns, total = self.variables(values), np.full(len(values), self.offset)
        for effect in self.effects:
            total += effect(columns)
        return total

    def predict(self, values: np.ndarray) -> np.ndarray:
        link = self.log_intensity(values)
        if self.output == "raw":
            return np.exp(link.clip(max=0))
        relative = np.exp((link + self.entropy).clip(max=700))
        return -np.expm1(-relative) if self.output == "cloglog" else relative / (1 + relative)


def fit(sample: Sample, settings: Settings, rng: np.random.Generator) -> Fit:
    def fit_to(rows: np.ndarray) -> Intensity:
        present = np.flatnonzero(rows & sample.presence)
        if settings.count_records:
            present = present.repeat(sample.count[present])
        values, weights = sample.places.values, sample.weights(rows)[present]
        return fit_maxent(values[present], values[rows & ~sample.presence], sample.layers, settings, weights)[0]

    return Fit([fit_to(rows) for rows in sample.training], fit_to(sample.fits))


def fit_maxent(
    presences: np.ndarray,
    background: np.ndarray,
    layers: list[Layer],
    settings: Settings,
    weights: np.ndarray | None = None,
) -> tuple[Intensity, float]:
    """One model from the layers' values at the presences and the background, and its objective."""
    from rangecast.pointprocess.lasso import solve

    weights = np.ones(len(presences)) if weights is None else weights
    variables, columns = learn_variables(np.concatenate([presences, background]), layers, settings)
    classes = default_classes(len(presences)) if settings.classes == "auto" else settings.classes
    families = make_families(variables, columns, weights, classes, settings.terms)
    added = _absent_from(background, presences) & settings.add_presences
    as_background = np.r_[added * weights, np.ones(len(background))]
    solution = solve(families, weights, as_background, settings.multiplier)
    effects = [effect for family, own in zip(families, solution.coefficients) for effect in family.effects(own)]
    offset, entropy = normalise(solution.eta[as_background > 0] - solution.intercept)
    return Intensity(variables, effects, offset, entropy, settings.output), solution.objective


def normalise(link: np.ndarray) -> tuple[float, float]:
    """What to add to the background's log-intensities to make them a distribution, and that distribution's entropy."""
    offset = -link.max() - np.log(np.exp(link - link.max()).sum())
    return offset, -np.exp(link + offset) @ (link + offset)


def _absent_from(background: np.ndarray, presences: np.ndarray) -> np.ndarray:
    for layer in range(presences.shape[1]):  # few rows are left to compare in full
        background = background[np.isin(background[:, layer], presences[:, layer])]
    known = set(map(tuple, background.tolist()))
    return np.array([tuple(row) not in known for row in presences.tolist()])
