"""Finished maps read back at a stack's rows, a strip at a time."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

import numpy as np
import rasterio
from rasterio.windows import Window

from rangecast.layers.stack import STRIP, Stack

NO_DATA = 255  # in maps of classes
# A map's values at one of a stack's `pieces`.
MapValues = Callable[[slice], np.ndarray]


def read_strip(path: Path, top: int, bands: int | list[int] = 1) -> np.ndarray:
    with rasterio.open(path) as raster:
        return np.asarray(raster.read(bands, window=Window(0, top, raster.width, min(STRIP, raster.height - top))))


def read_map(path: Path, stack: Stack, bands: int | list[int] = 1) -> MapValues:
    return at_rows(stack, lambda top: read_strip(path, top, bands))


def at_rows(stack: Stack, strip_at: Callable[[int], np.ndarray]) -> MapValues:
    """From a function of a strip's top row to one of the stack's rows."""
    width, last_strip = stack.require_grid().width, lru_cache(maxsize=1)(strip_at)

    def values(rows: slice) -> np.ndarray:
        cells = stack.read("cell", rows)
        top = int(cells[0]) // width // STRIP * STRIP
        strip = last_strip(top)
        return strip.reshape(*strip.shape[:-2], -1).take(cells - top * width, axis=-1)

    return values


def empty_strip(stack: Stack, top: int, bands: int, dtype: type) -> np.ndarray:
    grid = stack.require_grid()
    return np.zeros((bands, min(STRIP, grid.height - top), grid.width), dtype)
