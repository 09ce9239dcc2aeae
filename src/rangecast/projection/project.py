"""One species under one scenario: its suitability, how novel the conditions are, and what becomes of its range."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import rasterio

from rangecast.base.pieces import side_by_side
from rangecast.layers.stack import Stack, columns_of
from rangecast.models.contract import Model
from rangecast.prediction.maps import suitability, suitability_bands, write_raster
from rangecast.projection.change import FUTURE, LEGEND, Classifier, RangeChange, is_among
from rangecast.projection.novelty import Novelty
from rangecast.projection.rasters import NO_DATA, at_rows, read_strip

NOVEL, SUITABLE, UNKNOWN = np.uint8(1), np.uint8(2), np.uint8(4)


class Projection:
    """Each map is one pass over the layers. All that a pass leaves for the next is a byte for each cell."""

    def __init__(self, model: Model, today: Stack, future: Stack) -> None:
        self._model, self._today, self._future = model, today, future
        self._columns = columns_of(model.layers, today.layers)
        self._state = np.zeros(today.size, np.uint8)

    def write_extrapolation(self, path: Path, reference: np.ndarray) -> None:
        """`reference` holds the rows that the model was trained on."""
        novelty = Novelty(self._model.layers, reference)

        def bands(rows: slice) -> list[np.ndarray]:
            found = novelty(self._values(self._future, rows))
            self._state[rows] |= NOVEL * ((found[0] < 0) | (found[2:] > 0).any(axis=0))
            return [*found]

        write_raster(path, self._today, novelty.bands, bands, apply=side_by_side)
        with rasterio.open(path, "r+") as raster:
            raster.update_tags(**{f"layer_{j}": layer.name for j, layer in enumerate(self._model.layers, start=1)})

    def write_suitability(self, path: Path, threshold: float, clamp: bool, spread: bool) -> None:
        model = self._model if spread else replace(self._model, fit=replace(self._model.fit, has_spread=False))

        def bands(rows: slice) -> list[np.ndarray]:
            values = self._values(self._future, rows)
            if clamp:
                values = clamped(values, self._values(self._today, rows), model)
            found = suitability(model, values)
            self._state[rows] |= SUITABLE * (found[0] >= threshold) | UNKNOWN * np.isnan(found[0])
            return [*found]

        write_raster(path, self._today, suitability_bands(model), bands, apply=side_by_side)

    def write_change(self, path: Path, today_range: Path, classify: Classifier, tally: RangeChange) -> None:
        """After the two maps above. The bytes then hold the codes of `Change`."""
        today = at_rows(self._today, lambda top: read_strip(today_range, top, [1, 2]) == 1)

        def band(rows: slice) -> list[np.ndarray]:
            novel, future, unknown = (self._state[rows] & flag > 0 for flag in (NOVEL, SUITABLE, UNKNOWN))
            (in_range, suitable), xy, area = today(rows), self._today.read("xy", rows), self._today.read("area", rows)
            codes = classify(in_range, suitable, future, xy)
            codes[unknown] = NO_DATA
            tally.add(codes, xy, area, novel)
            tally.unknown_km2 += area[in_range & unknown].sum(dtype=float)
            self._state[rows] = codes
            return [codes]

        write_raster(path, self._today, ["range change"], band, "uint8", NO_DATA)
        with rasterio.open(path, "r+") as raster:
            raster.write_colormap(1, {int(code): (*bytes.fromhex(rgb[1:]), 255) for code, (_, rgb) in LEGEND.items()})
            raster.update_tags(**{f"class_{code}": label for code, (label, _) in LEGEND.items()})

    def write_ranges(self, path: Path) -> None:
        def bands(rows: slice) -> list[np.ndarray]:
            codes = self._state[rows]
            return [np.where(codes == NO_DATA, codes, is_among(codes, changes)) for changes in FUTURE.values()]

        write_raster(path, self._today, [f"range (dispersal: {kind})" for kind in FUTURE], bands, "uint8", NO_DATA)

    def _values(self, stack: Stack, rows: slice) -> np.ndarray:
        return stack.read("values", rows)[:, self._columns]


def clamped(future: np.ndarray, today: np.ndarray, model: Model) -> np.ndarray:
    """Continuous layers held within their training range.

    A place that is already beyond it is held at today's value, so that an unchanged climate gives today's map.
    """
    classes = np.array([layer.categorical for layer in model.layers])
    low, high = np.where(classes, np.float32(-np.inf), model.low), np.where(classes, np.float32(np.inf), model.high)
    return np.minimum(np.maximum(future, np.minimum(low, today)), np.maximum(high, today))
