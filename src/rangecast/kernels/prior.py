"""The prior that species share: which layers matter, and how sharply species keep to a part of what is there."""

from dataclasses import dataclass

import numpy as np

from rangecast.kernels.bumps import Term, gaussian_term
from rangecast.layers.encoding import Encoding, learn_encoding
from rangecast.layers.stack import Layer
from rangecast.sampling.contrast import Contrast, Run, draw

# Standard deviations of the log-odds' parts: slopes, each layer's own curve, and a surface over all layers.
LINEAR, ADDITIVE, INTERACTING = 0.4, 0.8, 0.7
# With coordinates: that surface's drift across the region, and purely spatial fields by their reach.
# Reaches are in units of the region's standard deviation.
DRIFT, DRIFT_REACH = 0.4, 0.5
SPATIAL = {0.5: 0.5, 0.12: 0.5}
# More bumps gain little accuracy, and every cell of a map pays for them.
BUMPS_PER_SURFACE, BUMPS_PER_CURVE = 250, 5
KNOTS = 17
ROWS_PER_SPECIES, MIN_ROWS = 500, 5000
# Added to variances, so that a layer that is nearly constant somewhere does not look decisive.
SMALL_VARIANCE = 0.05


@dataclass
class Ranks:
    """Encoded layers, with each measured one replaced by its rank in training, so that skew and outliers do no harm."""

    encoding: Encoding
    columns: list[int]
    knots: list[np.ndarray]
    ranks: list[np.ndarray]

    def __call__(self, values: np.ndarray) -> np.ndarray:
        x = self.encoding(values)
        for column, knots, ranks in zip(self.columns, self.knots, self.ranks):
            x[:, column] = np.interp(x[:, column], knots, ranks)
        return x


def learn_prior(
    run: Run, contrasts: list[Contrast], amplitude: float, length: float, rng: np.random.Generator
) -> tuple[Ranks, np.ndarray, list[Term]]:
    """The inputs, the standard deviation of each one's slope, and the kernels."""
    layers, count = run.seen.layers, max(ROWS_PER_SPECIES, MIN_ROWS // len(contrasts))
    drawn = np.array([draw(contrast, run, count, rng) for contrast in contrasts])  # species, class, row
    random = rng.choice(np.arange(len(run.seen.places), len(run.places)), drawn.size // 4)
    inputs = _learn_ranks(run.places.values[np.r_[drawn.ravel(), random]], layers)
    x = inputs(run.places.values[drawn.ravel()]).reshape(*drawn.shape, -1)
    spatial = np.array([layers[source].role == "coordinate" for source in inputs.encoding.source])

    relevance, measured = (~spatial).astype(float), inputs.columns
    if measured:
        records = np.array([min(len(contrast.presences), count) for contrast in contrasts])
        relevance[measured] = _relevance(x[..., measured], records)
        sharpness = _sharpness(x[..., measured], records)
        amplitude, length = amplitude * sharpness, length / sharpness**0.25
    overall = relevance / np.sqrt(max(len(measured), 1))

    # The bumps go where the species are.
    candidates = np.unique(rng.permutation(x[:, 0].reshape(-1, len(spatial)))[: 10 * BUMPS_PER_SURFACE], axis=0)

    def surface(inverse_lengths: np.ndarray, size: float) -> Term:
        centres = rng.permutation(candidates)[:BUMPS_PER_SURFACE]
        return gaussian_term(centres, inverse_lengths / length, amplitude * size)

    terms = [surface(overall, INTERACTING)]
    ladder = np.tile(np.linspace(-1.6, 1.6, BUMPS_PER_CURVE)[:, None], len(spatial))
    for alone in np.diag(relevance)[measured]:
        terms.append(gaussian_term(ladder, alone / length, amplitude * ADDITIVE / np.sqrt(len(measured))))
    if spatial.any():
        spread = run.seen.background.values[:, inputs.encoding.source[spatial]].var(axis=0, dtype=float).mean()
        distance = spatial * inputs.encoding.scale / (np.sqrt(spread) or 1)
        terms.append(surface(overall + distance / DRIFT_REACH, DRIFT))
        terms += [surface(distance / reach, size) for reach, size in SPATIAL.items()]
    return inputs, (amplitude * LINEAR * overall).astype(np.float32), terms


def _learn_ranks(values: np.ndarray, layers: list[Layer]) -> Ranks:
    encoding = learn_encoding(values, layers)
    measured = [not layers[source].categorical and layers[source].role != "coordinate" for source in encoding.source]
    columns, knots, ranks = np.flatnonzero(measured).tolist(), [], []
    for column in np.sort(encoding(values)[:, columns], axis=0).T:
        knots.append(np.unique(column[np.linspace(0, len(column) - 1, KNOTS).astype(int)]))
        twice_the_rank = np.searchsorted(column, knots[-1], "left") + np.searchsorted(column, knots[-1], "right")
        ranks.append((twice_the_rank / len(column) - 1) * np.sqrt(3))  # mean 0 and variance 1
    return Ranks(encoding, columns, knots, ranks)


def _relevance(x: np.ndarray, records: np.ndarray) -> np.ndarray:
    """A weight per layer, from how far presences differ from their background in mean and spread, beyond chance.

    The weights' mean square is 1, and with few species each stays nearer to that.
    """
    signal = np.zeros(x.shape[-1])
    for present, background in (x.swapaxes(0, 1), 0.7 * x.swapaxes(0, 1) ** 2):
        shift = (present.mean(axis=1) - background.mean(axis=1)) ** 2 / (background.var(axis=1) + SMALL_VARIANCE)
        signal += _over_species(shift - 1 / records[:, None], records).clip(min=0)
    share = signal / (signal.mean() or 1) + 0.1 + 1 / len(records)
    return np.sqrt(share / share.mean())


def _sharpness(x: np.ndarray, records: np.ndarray) -> float:
    """From 1, for species that use most of a region, to 5, for those that keep to a corner of the world."""
    present, background = np.log(x.var(axis=2) + SMALL_VARIANCE).swapaxes(0, 1)
    return float(np.clip(2.5 * _over_species(background - present, records).mean(), 1, 5))


def _over_species(values: np.ndarray, records: np.ndarray) -> np.ndarray:
    return np.average(values, axis=0, weights=records / (records + 10))
