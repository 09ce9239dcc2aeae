"""Gaussian kernels around some centres (Nyström's approximation), in a form that one matrix product evaluates."""

from dataclasses import dataclass

import numpy as np

from rangecast.base.pieces import slices

# Rows at a time, to stay in the processor's cache.
BATCH = 512
# Further out a bump is nothing, and smaller floats than 2 to this power are slow.
FLOOR = -43
# Directions of a kernel that are weaker than this hold mostly rounding error.
MIN_EIGENVALUE = 3e-3


@dataclass
class Term:
    exponents: np.ndarray  # a column per bump: its logarithm is linear in x, x² and 1
    to_features: np.ndarray  # makes of the bumps features whose coefficients are independent and standard normal


def gaussian_term(centres: np.ndarray, inverse_lengths: np.ndarray, amplitude: float) -> Term:
    """The kernel amplitude² exp(-|(x - x') * inverse_lengths|² / 2); an input with 0 there takes no part."""
    centres = np.unique(centres * (inverse_lengths > 0), axis=0).astype(float)
    precision = inverse_lengths.astype(float) ** 2
    squares = np.tile(-precision[:, None] / 2, len(centres))
    exponents = np.vstack([(centres * precision).T, squares, -(centres**2 @ precision) / 2])
    strength, direction = np.linalg.eigh(np.exp(_powers(centres) @ exponents))
    kept = strength > MIN_EIGENVALUE
    to_features = amplitude * direction[:, kept] / np.sqrt(strength[kept])
    return Term(exponents.astype(np.float32), to_features.astype(np.float32))


def sum_bumps(x: np.ndarray, exponents: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """For each row of `x`, the bumps times `heights`, which has a row per bump."""
    total = np.empty((len(x), *heights.shape[1:]), np.float32)
    in_bits = exponents * np.float32(np.log2(np.e))  # `exp2` takes half the time of `exp`, as `clip` does of `maximum`
    for rows in slices(len(x), BATCH):
        bumps = _powers(x[rows]) @ in_bits
        total[rows] = np.exp2(bumps.clip(FLOOR, np.inf, out=bumps), out=bumps) @ heights
    return total


def _powers(x: np.ndarray) -> np.ndarray:
    return np.hstack([x, x * x, np.ones((len(x), 1), x.dtype)])
