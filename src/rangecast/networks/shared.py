"""Stacked networks with an output per species, each of which tells presences from background."""

from collections.abc import Sequence

import numpy as np

from rangecast.networks.dense import Optimiser
from rangecast.networks.engine import ACTIVATIONS, choose_device, forward, minimise, tf


def train_shared(
    start: Sequence[np.ndarray],
    x: np.ndarray,
    batches: np.ndarray,
    outputs: np.ndarray,
    penalties: np.ndarray,
    activation: str,
    optimiser: Optimiser,
    learning_rate: float,
) -> list[np.ndarray]:
    """`outputs` is (steps, runs, size); `batches` holds rows of `x` for them, as presence and then as background.

    Only the output of a row's own species is computed, so a step costs little more for many species than for few.
    """
    steps, runs, size = outputs.shape
    species = start[-1].shape[-1]
    with tf.device(choose_device()):
        inputs, rows = tf.constant(x), tf.constant(batches)
        heads = tf.constant(outputs + species * np.arange(runs, dtype=np.int32)[:, None])
    sign = np.array([-1, 1], np.float32)[:, None]

    def loss(parameters: list[tf.Tensor], step: tf.Tensor) -> tf.Tensor:
        *trunk, last = parameters
        hidden = ACTIVATIONS[activation](forward(trunk, tf.gather(inputs, rows[step]), activation)[-1])
        own = tf.gather(tf.reshape(last, (runs * species, -1)), heads[step])[:, None]
        logits = tf.reduce_sum(tf.reshape(hidden, (runs, 2, size, -1)) * own[..., :-1], axis=-1) + own[..., -1]
        squares = tf.add_n([tf.reduce_sum(tf.square(w), axis=(1, 2)) for w in (*trunk[::2], last[..., :-1])])
        return tf.reduce_sum(tf.nn.softplus(sign * logits)) / size + tf.reduce_sum(penalties * squares)

    # A species' weights and bias lie in one row, to be picked together.
    by_species = np.concatenate(start[-2:], axis=1).transpose(0, 2, 1)
    *trunk, last = minimise(loss, [*start[:-2], by_species], steps, learning_rate, optimiser)
    return [*trunk, *np.split(last.transpose(0, 2, 1), [-1], axis=1)]
