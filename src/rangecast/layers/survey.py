"""What the values of a stack's layers show, gathered while they are written."""

import zlib
from collections.abc import Sequence
from functools import reduce

import numpy as np

from rangecast.base.errors import InputError
from rangecast.layers.stack import Layer

MAX_CLASSES = 1000
SUSPECT_SHARE = 0.2
EXACT = 2**24  # the whole numbers that float32 tells apart


class Survey:
    def __init__(self, layers: Sequence[Layer], files: Sequence[str]) -> None:
        self._layers, self._files = layers, files
        self.size = self._zeros = 0
        self.low, self.high = np.full(len(layers), np.inf), np.full(len(layers), -np.inf)
        self.whole = np.ones(len(layers), bool)
        self._checksums = [0] * len(layers)
        self._classes = {j: np.empty(0) for j, layer in enumerate(layers) if layer.categorical}

    def add(self, columns: np.ndarray) -> None:
        """Take in more complete rows, given as an array of layers by rows."""
        self.size += columns.shape[1]
        continuous = [column for layer, column in zip(self._layers, columns) if not layer.categorical]
        self._zeros += int(np.sum(reduce(np.logical_and, (c == 0 for c in continuous), bool(continuous))))
        for j, column in enumerate(columns):
            self.low[j], self.high[j] = column.min(initial=self.low[j]), column.max(initial=self.high[j])
            self.whole[j] = self.whole[j] and np.array_equal(column, column.round())
            self._checksums[j] = zlib.crc32(column.tobytes(), self._checksums[j])
        for j, seen in self._classes.items():
            self._classes[j] = np.union1d(seen, np.unique(columns[j]))
            if len(self._classes[j]) > MAX_CLASSES or max(self.high[j], -self.low[j]) > EXACT:
                raise InputError(
                    f"{self._files[j]}: {self._layers[j].name} is taken as categorical, but has more than "
                    f"{MAX_CLASSES} classes or codes beyond {EXACT:,}"
                )

    def notes(self) -> list[str]:
        """Layers that add nothing. They stay, so that the models take the layers that the user gave."""
        if (self.low == self.high).all():
            raise InputError(f"{self._files[0]}: no layer varies where all have data, so there is nothing to model")
        notes, first = [], dict[tuple[int, float, float], str]()
        for layer, *content in zip(self._layers, self._checksums, self.low, self.high):
            _, low, high = content
            if low == high:
                notes.append(f"{layer.name}: is {low:g} everywhere, so no model can learn from it.")
            elif (twin := first.setdefault((content[0], low, high), layer.name)) != layer.name:
                notes.append(f"{layer.name}: equals {twin}, so the two share their importance.")
        if self._zeros > SUSPECT_SHARE * self.size:
            notes.append(
                f"{self._zeros / self.size:.0%} of the places are 0 in every continuous layer, and are kept. "
                "If they are sea, every score is too high: state it under `predictors.nodata`."
            )
        return notes
