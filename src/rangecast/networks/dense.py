"""Dense networks in NumPy, so that using a trained one needs no TensorFlow.

Parameters are a flat list: weights, bias, weights, bias, and so on.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Literal

import numpy as np

from rangecast.base.pieces import slices

Activation = Literal["relu", "tanh", "sigmoid"]
Optimiser = Literal["adam", "rmsprop", "sgd"]
# Rows at a time: the activations then stay in the processor's cache.
BATCH = 1024


def sigmoid(x: np.ndarray) -> np.ndarray:
    small = np.exp(-np.abs(x))
    return np.where(x < 0, small, 1) / (1 + small)


ACTIVATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "relu": lambda x: x.clip(0, np.inf),  # over twice as fast as `maximum`
    "tanh": np.tanh,
    "sigmoid": sigmoid,
}


def initial_parameters(widths: Sequence[int], runs: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Keras's defaults, Glorot-uniform weights and zero biases, stacked by run."""
    parameters = []
    for inputs, outputs in pairwise(widths):
        limit = np.sqrt(6 / (inputs + outputs))
        parameters += [rng.uniform(-limit, limit, (runs, inputs, outputs)), np.zeros((runs, 1, outputs))]
    return [array.astype(np.float32) for array in parameters]


def output(parameters: Sequence[np.ndarray], x: np.ndarray, activation: Activation = "relu") -> np.ndarray:
    """One run's last, linear layer."""
    result = np.empty((len(x), parameters[-1].shape[-1]), np.float32)
    for rows in slices(len(x), BATCH):
        hidden = x[rows]
        for weights, bias in zip(parameters[:-2:2], parameters[1:-2:2]):
            hidden = hidden @ weights
            hidden += bias
            hidden = ACTIVATIONS[activation](hidden)
        result[rows] = hidden @ parameters[-2] + parameters[-1]
    return result
