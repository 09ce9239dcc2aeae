"""Layers as a network wants them: clamped, standardised, and with a 0/1 column per class."""

from dataclasses import dataclass

import numpy as np

from rangecast.layers.stack import Layer


@dataclass
class Encoding:
    source: np.ndarray  # the layer behind each encoded column
    code: np.ndarray  # the class that a column marks; NaN for a continuous one
    low: np.ndarray
    high: np.ndarray
    mean: np.ndarray
    scale: np.ndarray

    def __call__(self, values: np.ndarray) -> np.ndarray:
        picked = values[:, self.source].astype(np.float32, copy=False)
        encoded = (np.clip(picked, self.low, self.high) - self.mean) / self.scale
        marks = ~np.isnan(self.code)
        encoded[:, marks] = picked[:, marks] == self.code[marks]
        return encoded


def learn_encoding(values: np.ndarray, layers: list[Layer]) -> Encoding:
    """Pass only rows that the model may learn from."""
    codes = [np.unique(values[:, j]) if layer.categorical else [np.nan] for j, layer in enumerate(layers)]
    source = np.repeat(np.arange(len(layers)), [len(found) for found in codes])
    # A rare neighbour's 0/1 layer would get huge standard scores, so those layers keep their scale.
    spread = values.std(axis=0, dtype=float)
    scale = np.where([layer.role != "neighbour" for layer in layers] & (spread > 0), spread, 1)
    statistics = values.min(axis=0), values.max(axis=0), values.mean(axis=0, dtype=float), scale
    return Encoding(
        source, np.concatenate(codes).astype(np.float32), *(s[source].astype(np.float32) for s in statistics)
    )
