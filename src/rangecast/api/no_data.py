"""The cells of a Dataset's layers that have no data, by the rules that raster files are read by."""

import logging
from dataclasses import dataclass, replace

import numpy as np

from rangecast.base.errors import InputError
from rangecast.layers.fills import is_fill, undeclared_fills
from rangecast.layers.names import bioclim_number
from rangecast.layers.zeros import has_sea_of_zeros

logger = logging.getLogger("rangecast")


@dataclass
class Packing:
    """How one layer was stored. What stands for no data is a stored number, before its scale and offset."""

    name: str
    categorical: bool
    fills: list[float]
    scale: float
    offset: float
    unpacked_here: bool

    def stored(self, values: np.ndarray) -> np.ndarray:
        return values if (self.scale, self.offset) == (1, 0) else np.round((values - self.offset) / self.scale)

    def with_undeclared_fills(self, glance: np.ndarray) -> "Packing":
        stored = self.stored(glance)
        if self.unpacked_here and (np.abs(stored - (glance - self.offset) / self.scale) > 0.05).any():
            raise InputError(
                f"{self.name}: has a `scale_factor` or `add_offset`, but its values are not whole numbers, so they "
                "may be scaled already. Remove these attributes with `.drop_attrs()`"
            )
        hidden = undeclared_fills(stored, self.fills, self.categorical)
        for fill in filter(np.isfinite, hidden):
            logger.warning("%s: %g is taken for no data, which the layer does not say.", self.name, fill)
        return replace(self, fills=[*hidden, *self.fills])

    def is_missing(self, values: np.ndarray) -> np.ndarray:
        stored = self.stored(values)
        return is_fill(stored) | np.isin(stored.astype(np.float32), np.array(self.fills, np.float32))


@dataclass
class NoData:
    layers: list[Packing]
    zero_at_sea: np.ndarray  # the layers that are all 0 there; none if there is no such sea

    @staticmethod
    def find(layers: list[Packing], glances: list[np.ndarray]) -> "NoData":
        found = NoData(list(map(Packing.with_undeclared_fills, layers, glances)), np.zeros(len(layers), bool))
        continuous = np.array([not layer.categorical for layer in layers])
        values = found.mask(np.reshape(glances, (len(layers), -1)))[continuous]
        bioclim = {layer.name: bioclim_number(layer.name) for layer in layers if not layer.categorical}
        stated = any(np.isfinite(layer.fills).any() for layer in layers)
        if bioclim and not stated and has_sea_of_zeros(bioclim, values):
            logger.warning("Cells that are 0 in all continuous layers are taken for no data.")
            found.zero_at_sea = continuous
        return found

    def mask(self, block: np.ndarray) -> np.ndarray:
        """`block` has the layers along its first axis."""
        missing = np.array([layer.is_missing(values) for layer, values in zip(self.layers, block)])
        if self.zero_at_sea.any():
            missing |= ~block[self.zero_at_sea].any(axis=0)
        return np.where(missing, np.nan, block).astype(np.float32)
