"""How unlike a species' accessible area a place is: the multivariate environmental similarity surface (MESS).

After Elith, Kearney and Phillips (2010).
"""

from collections.abc import Sequence

import numpy as np

from rangecast.layers.stack import Layer
from rangecast.sampling.sample import Sample

BINS = 4096


class Similarity:
    """One layer's: 100 at the reference's median, 0 at its ends, and minus the percent of its range beyond them."""

    def __init__(self, reference: np.ndarray) -> None:
        self._sorted = np.sort(reference)
        self._low, self._high = float(self._sorted[0]), float(self._sorted[-1])
        self._span = self._high - self._low or 1.0
        # The curve has one peak, so within a bin (and a bin to each side, for rounding) it is lowest at an end.
        at_edges = self(self._low + self._span * np.arange(-2, BINS + 3) / BINS)
        self._floor = np.minimum(at_edges[:-3], at_edges[3:]).astype(np.float32) - np.float32(1e-3)
        self._floor[[0, -1]] = -np.inf

    def __call__(self, values: np.ndarray) -> np.ndarray:
        below = np.searchsorted(self._sorted, values, "right") * (100 / len(self._sorted))
        beyond = np.minimum(values - self._low, self._high - values) * (100 / self._span)
        inside = 2 * np.minimum(below, 100 - below) if self._high > self._low else 100
        return np.where(beyond < 0, beyond, inside)

    def at_least(self, values: np.ndarray) -> np.ndarray:
        """A lower bound from a table, many times faster than the search."""
        position = (values - np.float32(self._low)) * np.float32(BINS / self._span) + np.float32(1)
        return self._floor.take(position.clip(0, BINS + 1).astype(np.intp), mode="clip")


class Novelty:
    def __init__(self, layers: Sequence[Layer], reference: np.ndarray) -> None:
        self.layer_tags = {f"layer_{number}": layer.name for number, layer in enumerate(layers, start=1)}
        columns = [j for j, layer in enumerate(layers) if layer.role == "environment"]
        self._curves = {j: Similarity(reference[:, j]) for j in columns if not layers[j].categorical}
        self._classes = {j: np.unique(reference[:, j]) for j in columns if layers[j].categorical}
        self.bands = ["MESS", "most dissimilar layer", "layers with an unseen class"][: 2 + bool(self._classes)]

    @staticmethod
    def of(sample: Sample) -> "Novelty":
        """The far background is no reference: that it holds every climate says nothing of this species' limits."""
        return Novelty(sample.layers, sample.places.values[sample.accessible])

    @staticmethod
    def is_novel(bands: np.ndarray) -> np.ndarray:
        return (bands[0] < 0) | (bands[2:] > 0).any(axis=0)

    def __call__(self, values: np.ndarray) -> np.ndarray:
        """The `bands` for rows of the layers, NaN where one has no value. Layers are numbered from 1."""
        complete = np.isfinite(values).all(axis=1)
        columns = np.ascontiguousarray((values if complete.all() else values[complete]).T)
        mess = np.full(columns.shape[1], np.inf, np.float32)
        layer, unseen = np.zeros_like(mess), np.zeros_like(mess)
        for j, curve in self._curves.items():
            rows = np.flatnonzero(curve.at_least(columns[j]) < mess)
            similarity = curve(columns[j, rows]).astype(np.float32)
            lower = similarity < mess[rows]
            mess[rows[lower]], layer[rows[lower]] = similarity[lower], j + 1
        for j, seen in self._classes.items():
            unseen += ~np.isin(columns[j], seen)
        bands = np.full((len(self.bands), len(values)), np.nan, np.float32)
        bands[:, complete] = [np.minimum(mess, 100), layer, unseen][: len(bands)]
        return bands
