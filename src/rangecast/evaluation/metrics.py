"""Thresholds and scores from suitability at presences and at background."""

from collections.abc import Sequence

import numpy as np


def max_sss_threshold(present: np.ndarray, absent: np.ndarray) -> float:
    """The suitability from which to call a place suitable so that sensitivity plus specificity is greatest."""
    candidates = np.unique(present)
    missed = np.searchsorted(np.sort(present), candidates) / len(present)
    specificity = np.searchsorted(np.sort(absent), candidates) / len(absent)
    return float(candidates[np.argmax(specificity - missed)])


def percentile(present: np.ndarray, percent: float) -> float:
    return float(np.percentile(present, percent, method="lower"))


def balanced_log_loss(present: np.ndarray, absent: np.ndarray) -> float:
    return float(-np.mean([np.log(np.maximum(side, 1e-7)).mean() for side in (present, 1 - absent)]))


def balanced_accuracy(present: np.ndarray, absent: np.ndarray) -> float:
    return float((np.mean(present >= 0.5) + np.mean(absent < 0.5)) / 2)


def boyce_index(runs: Sequence[tuple[np.ndarray, np.ndarray]], windows: int = 101) -> float:
    """The continuous Boyce index (Hirzel et al. 2006): do presences grow denser as suitability rises?

    Each run's presences are expected to spread as its own background does, because two runs need not share a scale.
    """
    everything = np.concatenate([side for run in runs for side in run])
    low, high = everything.min(), everything.max()
    width = (high - low) / 10
    starts, ends = np.linspace(low, high - width, windows), np.linspace(low + width, high, windows)

    def in_windows(suitability: np.ndarray) -> np.ndarray:
        ordered = np.sort(suitability)
        return np.searchsorted(ordered, ends, "right") - np.searchsorted(ordered, starts)

    observed = np.sum([in_windows(present) for present, _ in runs], axis=0)
    expected = np.sum([len(present) * in_windows(background) / len(background) for present, background in runs], axis=0)
    ratio = observed[expected > 0] / expected[expected > 0]
    ratio = ratio[np.diff(ratio, append=np.inf) != 0]  # a run of equal ratios counts once
    if len(ratio) < 3:
        return np.nan
    _, which, ties = np.unique(ratio, return_inverse=True, return_counts=True)
    ranks = (np.cumsum(ties) - (ties - 1) / 2)[which]
    return float(np.corrcoef(ranks, np.arange(len(ratio)))[0, 1])
