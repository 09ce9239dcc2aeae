"""A logistic Gaussian process per species, with a prior that is learnt from all species together."""

from dataclasses import dataclass, replace

import numpy as np
from pydantic import Field

from rangecast.base.pieces import slices
from rangecast.base.section import Section
from rangecast.kernels.bumps import sum_bumps
from rangecast.kernels.prior import Ranks, learn_prior
from rangecast.models.contract import Fit
from rangecast.networks.dense import sigmoid
from rangecast.sampling.community import Community
from rangecast.sampling.contrast import Contrast, Run, runs_of
from rangecast.sampling.weights import draw_by_weight

INTERCEPT_PRIOR = 3
# The background's total weight, as a multiple of the presences'.
BACKGROUND_WEIGHT = 5
# These bound the memory: species fitted together, presences of each, and species that shape the prior.
SPECIES_AT_ONCE, MAX_PRESENCES, SHAPING_SPECIES = 32, 6000, 200


class Settings(Section):
    amplitude: float = Field(default=1, gt=0, description="Scales the prior; less gives a flatter model.")
    length: float = Field(default=1, gt=0, description="Scales the kernels' reach; more gives a smoother model.")


@dataclass
class Process:
    inputs: Ranks
    exponents: np.ndarray
    heights: np.ndarray  # these three have a last axis of species until one is picked
    slopes: np.ndarray
    intercept: np.ndarray

    def log_intensity(self, values: np.ndarray) -> np.ndarray:
        x = self.inputs(values)
        return (sum_bumps(x, self.exponents, self.heights) + x @ self.slopes + self.intercept)[:, 0]

    def predict(self, values: np.ndarray) -> np.ndarray:
        return sigmoid(self.log_intensity(values).astype(float))

    def pick(self, species: int) -> "Process":
        return replace(self, **{name: getattr(self, name)[:, [species]] for name in ("heights", "slopes", "intercept")})


@dataclass
class Processes:
    species: list[str]
    runs: list[Process]
    final: Process | None = None  # fitted to all records; stored models of formats 1 and 2 may have one

    def for_species(self, species: str) -> Fit:
        number = self.species.index(species)
        return Fit([run.pick(number) for run in self.runs], self.final and self.final.pick(number))


def fit_jointly(community: Community, settings: Settings, rng: np.random.Generator) -> Processes:
    runs = [_fit(Run(community, run, own), settings, own) for run, own in enumerate(rng.spawn(runs_of(community)))]
    return Processes(community.modelled, runs)


def _fit(run: Run, settings: Settings, rng: np.random.Generator) -> Process:
    from scipy.linalg import block_diag

    from rangecast.kernels.ridge import fit_ridge

    shaping = {int(species): run.contrast(species) for species in rng.permutation(run.species)[:SHAPING_SPECIES]}
    inputs, slope_prior, terms = learn_prior(run, list(shaping.values()), settings.amplitude, settings.length, rng)
    parts, modelled = [], np.flatnonzero(np.isin(run.seen.species, run.seen.modelled)).tolist()
    for batch in slices(len(modelled), SPECIES_AT_ONCE):
        contrasts = [shaping.get(species) or run.contrast(species) for species in modelled[batch]]
        rows, present, absent = _weigh(run, contrasts, rng)
        x = inputs(run.places.values[rows])
        features = [np.full((len(x), 1), INTERCEPT_PRIOR, np.float32), x * slope_prior]
        features += [sum_bumps(x, term.exponents, term.to_features) for term in terms]
        parts.append(fit_ridge(np.hstack(features), present, absent, rng))
    intercept, slopes, curved = np.split(np.hstack(parts), [1, 1 + len(slope_prior)])
    heights = block_diag(*(term.to_features for term in terms)) @ curved
    exponents = np.hstack([term.exponents for term in terms])
    return Process(inputs, exponents, heights, slopes * slope_prior[:, None], intercept * INTERCEPT_PRIOR)


def _weigh(run: Run, contrasts: list[Contrast], rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows that these species learn from, and their weights as presence and as background."""
    presences, counts = zip(*(_at_most(contrast, rng) for contrast in contrasts))
    weights = np.column_stack([BACKGROUND_WEIGHT * own.sum() * c.weights for own, c in zip(counts, contrasts)])
    used = weights.any(axis=1)
    rows = np.unique(np.concatenate([run.pool[used], *presences]))
    present, absent = np.zeros((2, len(rows), len(contrasts)), np.float32)
    absent[np.searchsorted(rows, run.pool[used])] = weights[used]
    for column, own in enumerate(presences):
        present[np.searchsorted(rows, own), column] = counts[column]
    return rows, present, absent


def _at_most(contrast: Contrast, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """A species' presences and their weights, thinned by weight if they are too many."""
    if len(contrast.presences) <= MAX_PRESENCES:
        return contrast.presences, contrast.record_weights
    drawn, times = np.unique(draw_by_weight(contrast.record_weights, MAX_PRESENCES, rng), return_counts=True)
    return contrast.presences[drawn], times
