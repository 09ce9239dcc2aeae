"""Which part of a raster a map shows, and that part read at the size of the picture.

Maps are drawn in the raster's own CRS. On a geographic one, x may run past 180 degrees and the raster repeats.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import rasterio
from rasterio.crs import CRS
from rasterio.io import DatasetReader
from rasterio.vrt import WarpedVRT

from rangecast.layers.grids import WGS84, transformer

CACHE_BYTES = 64 * 2**20
MARGIN = 0.12
MIN_CELLS = 30  # across a zoomed view, so that records in one cell still get their surroundings


@dataclass(frozen=True)
class View:
    crs: CRS
    left: float
    right: float
    bottom: float
    top: float

    @property
    def aspect(self) -> float:
        """Width over height on the ground, at the middle of the view."""
        squeeze = max(np.cos(np.radians(self.bottom + self.top) / 2), 0.2) if self.crs.is_geographic else 1
        return float(squeeze * (self.right - self.left) / (self.top - self.bottom))

    @property
    def turns(self) -> tuple[int, ...]:
        """What may be added to x without changing the place."""
        return (-360, 0, 360) if self.crs.is_geographic else (0,)

    def place(self, lon_lat: np.ndarray) -> np.ndarray:
        """The x and y of those points that lie in the view."""
        lon_lat = lon_lat[np.isfinite(lon_lat).all(axis=1) & (np.abs(lon_lat[:, 1]) <= 90)]
        x, y = transformer(WGS84, self.crs.to_wkt()).transform(*lon_lat.T)
        if self.crs.is_geographic:
            x = (x - self.left) % 360 + self.left
        return np.column_stack([x, y])[(self.left <= x) & (x <= self.right) & (self.bottom <= y) & (y <= self.top)]

    def centres(self, chosen: np.ndarray) -> np.ndarray:
        """The x and y of the true pixels in a picture of the view."""
        down, across = ((np.argwhere(chosen) + 0.5) / chosen.shape).T
        return np.column_stack(
            [self.left + across * (self.right - self.left), self.top - down * (self.top - self.bottom)]
        )


@contextmanager
def open_map(path: Path) -> Iterator[DatasetReader]:
    """A raster with north up and, if it is geographic, in degrees."""
    with rasterio.Env(GDAL_CACHEMAX=CACHE_BYTES), rasterio.open(path) as raster:
        other_angles = raster.crs.is_geographic and not np.isclose(raster.crs.units_factor[1], np.radians(1))
        if raster.transform.b or raster.transform.d or other_angles:
            with WarpedVRT(raster, crs="EPSG:4326" if other_angles else raster.crs) as upright:
                yield upright
        else:
            yield raster


def whole(raster: DatasetReader) -> View:
    left, bottom, right, top = raster.bounds
    return View(raster.crs, left, right, bottom, top)


def around(raster: DatasetReader, xy: np.ndarray, aspect: float | None = None) -> View:
    """Points on the raster with a margin, widened to `aspect` as far as the raster reaches."""
    limit = whole(raster)
    x, y = xy.T
    if not len(x):
        return limit
    if raster.crs.is_geographic and limit.right - limit.left > 360 - raster.res[0]:
        # Cut the world open in the widest gap between the points.
        x = np.sort(x)
        start = x[np.diff(x, prepend=x[-1] - 360).argmax()]
        x = np.where(x < start, x + 360, x)
        middle = (x.min() + x.max()) / 2
        limit = replace(limit, left=middle - 180, right=middle + 180)

    def view(width: float, height: float) -> View:
        return View(raster.crs, *_span(x, width, limit.left, limit.right), *_span(y, height, limit.bottom, limit.top))

    width, height = np.maximum((1 + 2 * MARGIN) * np.array([np.ptp(x), np.ptp(y)]), MIN_CELLS * np.array(raster.res))
    tight = view(width, height)
    stretch = (aspect or tight.aspect) / tight.aspect
    return view((tight.right - tight.left) * max(stretch, 1), (tight.top - tight.bottom) / min(stretch, 1))


def _span(values: np.ndarray, length: float, low: float, high: float) -> tuple[float, float]:
    length = min(length, high - low)
    start = max(low, min((values.min() + values.max() - length) / 2, high - length))
    return start, start + length


def read(raster: DatasetReader, band: int, view: View, shape: tuple[int, int]) -> np.ndarray:
    """The cell under each pixel of a picture of the view, or NaN. No more than the picture is held in memory."""
    picture = np.full(shape, np.nan, np.float32)
    left, _, right, _ = raster.bounds
    pixels_per_unit = shape[1] / (view.right - view.left)
    for turn in view.turns:
        west, east = max(left, view.left + turn), min(right, view.right + turn)
        first, last = (round((x - turn - view.left) * pixels_per_unit) for x in (west, east))
        if first < last:
            window = raster.window(west, view.bottom, east, view.top)
            picture[:, first:last] = raster.read(band, window=window, out_shape=(shape[0], last - first))
    picture[picture == raster.nodata] = np.nan
    return picture
