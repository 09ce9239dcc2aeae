"""Stacked softmax classifiers, trained on given batches."""

from collections.abc import Sequence

import numpy as np

from rangecast.networks.dense import Optimiser
from rangecast.networks.engine import choose_device, forward, minimise, tf

# Dropout masks are cut from one long random sequence at random offsets; fresh bits took a third of each step.
MASK_POOL = 2**18


def train_classifiers(
    start: Sequence[np.ndarray],
    x: np.ndarray,
    labels: np.ndarray,
    batches: np.ndarray,
    dropout: np.ndarray,
    rng: np.random.Generator,
    activation: str,
    optimiser: Optimiser,
    learning_rate: float,
    l1: float,
    l2: float,
) -> list[np.ndarray]:
    """`x` is (runs, rows, inputs), `labels` has a class per row, `batches` holds row numbers (steps, runs, size)."""
    steps, runs, size = batches.shape
    shapes = [(runs, size, bias.shape[-1]) for bias in start[1:-2:2]]
    with tf.device(choose_device()):
        pools = [
            tf.constant((rng.random(MASK_POOL + np.prod(shape)) >= rate) / (1 - rate), tf.float32)
            for shape, rate in zip(shapes, dropout)
        ]
        # Offsets in steps of 16 floats are aligned, so TensorFlow slices without copying.
        offsets = tf.constant(16 * rng.integers(MASK_POOL // 16, size=(steps, len(shapes))), tf.int32)
        inputs, rows = tf.constant(x), tf.constant(batches)
        targets = tf.one_hot(labels.astype(np.int32), start[-1].shape[-1])

    def loss(parameters: list[tf.Tensor], step: tf.Tensor) -> tf.Tensor:
        batch, offset = rows[step], offsets[step]
        masks = [
            tf.reshape(tf.slice(pool, offset[layer : layer + 1], [np.prod(shape)]), shape)
            for layer, (pool, shape) in enumerate(zip(pools, shapes))
        ]
        logits = forward(parameters, tf.gather(inputs, batch, batch_dims=1), activation, masks)[-1]
        total = -tf.reduce_sum(tf.gather(targets, batch) * tf.nn.log_softmax(logits)) / size
        for strength, size_of in ((l1, tf.abs), (l2, tf.square)):
            if strength:
                total += strength * tf.add_n([tf.reduce_sum(size_of(weights)) for weights in parameters[::2]])
        return total

    return minimise(loss, start, steps, learning_rate, optimiser)
