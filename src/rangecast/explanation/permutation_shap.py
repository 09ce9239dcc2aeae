"""SHAP values of any function, by sampling orders of its inputs."""

from collections.abc import Callable

import numpy as np

from rangecast.base.pieces import slices

# A path takes a prediction for each input, so with very many inputs fewer paths are walked.
MOST_PAIRS, FEWEST_PAIRS, STEPS = 8, 2, 320
VALUES_AT_ONCE = 2**22


def permutation_shap(
    predict: Callable[[np.ndarray], np.ndarray],
    values: np.ndarray,
    reference: np.ndarray,
    rng: np.random.Generator,
    pairs: int | None = None,
) -> np.ndarray:
    """Walk from reference rows to each row of `values` one input at a time, in a random order and in its reverse.

    The two directions together are exact for interactions between pairs of inputs.
    """
    rows, inputs = values.shape
    pairs = pairs or int(np.clip(STEPS // inputs, FEWEST_PAIRS, MOST_PAIRS))
    gains = np.zeros((pairs, rows, inputs))
    for pair in range(pairs):
        starts = reference[rng.integers(len(reference), size=rows)]
        order = rng.permutation(inputs)
        for direction in (order, order[::-1]):
            taken = np.argsort(direction) < np.arange(inputs + 1)[:, None]
            for part in slices(rows, 1 + VALUES_AT_ONCE // taken.size):
                path = np.where(taken[:, None, :], values[part], starts[part])
                along = predict(path.reshape(-1, inputs)).reshape(inputs + 1, -1)
                gains[pair, part][:, direction] += np.diff(along, axis=0).T / 2
    shap = gains.mean(axis=0)
    # Each row met only some reference rows. What that leaves unexplained goes to the inputs by their uncertainty.
    missing = predict(values) - predict(reference).mean() - shap.sum(axis=1)
    doubt = gains.var(axis=0) + gains.var(axis=(0, 1)) + np.finfo(float).tiny
    return shap + missing[:, None] * doubt / doubt.sum(axis=1, keepdims=True)
