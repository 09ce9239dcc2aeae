"""Weights that keep one densely recorded district from speaking for a whole species."""

import numpy as np
from scipy.spatial.distance import cdist

from rangecast.base.sphere import to_space

# Density is smoothed over this share of the records' radius, so the rule is the same for a county and a continent.
BANDWIDTH = 0.2
# A niche alone makes records this much denser than is usual for the species. Anything more is taken for effort.
ORDINARY_EXCESS = 3
# Where the typical record lies in a greater crowd than this, effort so rules the pattern that less excess is allowed.
ORDINARY_CROWDING = 2
# A record with fewer neighbours than this may be a stray, and says little of what is usual.
FEW_NEIGHBOURS = 4
MAX_SQUARES = 500


def record_weights(xy: np.ndarray, geographic: bool) -> np.ndarray:
    """A weight for each of a species' places. They average 1, and are all 1 unless some district is crowded."""
    if len(xy) < 2:
        return np.ones(len(xy))
    density, usual = local_density(xy, geographic)
    crowding = np.exp(np.log(density / usual).mean())
    weights = np.minimum(1, usual * ORDINARY_EXCESS * min(1, ORDINARY_CROWDING / crowding) / density)
    return weights / weights.mean()


def local_density(xy: np.ndarray, geographic: bool) -> tuple[np.ndarray, float]:
    """The smoothed count of records around each, itself included, and its geometric mean over the recorded land."""
    centres, square, records = gather_in_squares(to_space(xy) if geographic else xy)
    squared_distance = cdist(centres, centres, "sqeuclidean").astype(np.float32)
    # The radius and the density depend on each other, since a crowd of records must not shrink the radius.
    land = records / records.sum()
    for _ in range(4):
        variance = BANDWIDTH**2 * (land @ squared_distance @ land) / 2 or 1
        density = np.exp(-(squared_distance / np.float32(2 * variance)).clip(max=50)) @ records
        neighbours = density - np.float32(0.99)
        land = records * neighbours / (neighbours + FEW_NEIGHBOURS) ** 2
        land /= land.sum()
    return density[square].astype(float), float(np.exp(land @ np.log(density)))


def draw_by_weight(weights: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Positions in random order, each as often as its weight asks, to within one (systematic resampling)."""
    order = rng.permutation(len(weights))
    ends = np.cumsum(weights[order]) * (count / weights.sum())
    return rng.permutation(order[np.searchsorted(ends[:-1], np.arange(count) + rng.random(), "right")])


def weighted_quantile(values: np.ndarray, weights: np.ndarray, shares: float | np.ndarray) -> np.ndarray:
    order = np.argsort(values)
    middles = np.cumsum(weights[order]) - weights[order] / 2
    return np.asarray(np.interp(shares * weights.sum(), middles, values[order]))


def gather_in_squares(points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The points in few enough small squares: each square's mean point, each point's square, and the counts."""
    points = points - points.min(axis=0)
    side = points.max() / 400 or 1
    while True:
        keys = (points // side) @ 512.0 ** np.arange(points.shape[1])
        _, square, counts = np.unique(keys, return_inverse=True, return_counts=True)
        if len(counts) <= MAX_SQUARES:
            centres = np.column_stack([np.bincount(square, axis) / counts for axis in points.T])
            return centres, square, counts.astype(np.float32)
        side *= 1.5
