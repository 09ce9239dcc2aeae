"""The constants that put all species' log-intensities on one scale."""

import numpy as np

from rangecast.base.pieces import slices

TOLERANCE = 1e-4
MAX_SWEEPS = 1000


def fit_intercepts(log_intensity: np.ndarray, species: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """The most likely intercepts for telling which species each record is of.

    `log_intensity` is records by species, and -inf where a species may not learn from a place. At the optimum each
    intercept is log(records) - log(sum of effort * intensity), with a free effort at each record. So any factor that
    the species share drops out, such as that which a common background puts into all their models.
    """
    totals = np.bincount(species, weight, log_intensity.shape[1])
    seen = totals > 0
    intercepts = np.full(len(totals), -np.inf)
    # With thousands of species the table is large, so the only copy of it is filled in pieces.
    intercepts[seen] = np.log(totals[seen]) - [log_sum_exp(log_intensity.T[[own]])[0] for own in np.flatnonzero(seen)]
    share, factor = np.empty((len(species), seen.sum())), np.ones(seen.sum())
    for rows in slices(len(species), 1024):
        share[rows] = softmax(log_intensity[rows][:, seen] + intercepts[seen])
    for _ in range(MAX_SWEEPS):
        excess = factor * (weight / (share @ factor) @ share) / totals[seen]
        factor /= excess
        if np.abs(excess - 1).max() < TOLERANCE:
            break
    intercepts[seen] += np.log(factor)
    return intercepts


# scipy.special has these two, but importing it would take a quarter of the time that `rangecast recommend` may use.
def log_sum_exp(rows: np.ndarray) -> np.ndarray:
    top = rows.max(axis=1)
    return top + np.log(np.exp(rows - top[:, None]).sum(axis=1))


def softmax(rows: np.ndarray) -> np.ndarray:
    return np.exp(rows - log_sum_exp(rows)[:, None])
