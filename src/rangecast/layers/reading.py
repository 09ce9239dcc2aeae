"""Layers read on a common grid, window by window, in their own units and with NaN where they have no data."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import reduce

import numpy as np
import rasterio
from affine import Affine
from rasterio.enums import MaskFlags, Resampling
from rasterio.errors import RasterioError
from rasterio.vrt import WarpedVRT
from rasterio.windows import Window

from rangecast.base.errors import InputError
from rangecast.layers.fills import GLANCED_CELLS, GLANCED_ROWS, HUGE, SURE_FILLS, is_fill, undeclared_fills
from rangecast.layers.grids import SLACK, cell_size_km, same_crs, same_grid, spaced_rows, turns
from rangecast.layers.sources import RasterBand, open_raster
from rangecast.layers.stack import Grid

CACHE_BYTES = 400 * 2**20
STRIP_VALUES = 2**24


class Reader:
    """One layer on the target grid."""

    def __init__(self, source: RasterBand, raster: rasterio.DatasetReader, grid: Grid, closing: ExitStack) -> None:
        self.source, self.notes = source, []
        self._scale, self._offset = raster.scales[source.band - 1], raster.offsets[source.band - 1]
        self._fills = self._find_fills(raster)
        self._masked = MaskFlags.per_dataset in raster.mask_flag_enums[source.band - 1]
        self._views = [raster]
        if source.crs_assumed:
            self.notes.append("no CRS is stated, so longitude and latitude (WGS84) were assumed")
        if not same_grid(source.grid, grid):
            self._views = [closing.enter_context(view) for view in self._warped(raster, grid)]
            self._fills, self._masked = [], False

    def read(self, window: Window) -> np.ndarray:
        parts = (self._values(view, window) for view in self._views)
        return reduce(lambda first, second: np.where(np.isnan(first), second, first), parts)

    def _values(self, view: rasterio.DatasetReader, window: Window) -> np.ndarray:
        raw = self._read(view, window=window, masked=self._masked).ravel()
        missing = np.ma.getmaskarray(raw) | np.isin(raw, np.array(self._fills).astype(raw.dtype))
        raw = np.ma.getdata(raw)
        if raw.dtype.kind == "f":
            missing |= ~(np.abs(raw) < HUGE)
        low = np.flatnonzero((raw <= max(SURE_FILLS)) & ~missing)
        missing[low] = is_fill(raw[low])
        with np.errstate(over="ignore"):
            values = raw if (self._scale, self._offset) == (1, 0) else raw.astype(float) * self._scale + self._offset
            values = values.astype(np.float32)
        values[missing] = np.nan
        return values

    def _read(self, raster: rasterio.DatasetReader, **options: object) -> np.ndarray:
        try:
            return np.asanyarray(raster.read(self.source.band, **options))
        except RasterioError as error:
            cause = error.__cause__ or error
            raise InputError(f"{self.source.file}: is damaged or cut short ({cause})") from None

    def _find_fills(self, raster: rasterio.DatasetReader) -> list[float]:
        """The raw values that mean no data; the first is the one that resampling must know of."""
        declared = [v for v in (self.source.nodata, raster.nodatavals[self.source.band - 1]) if v is not None]
        glance = self._glance(raster)
        hidden = undeclared_fills(glance, declared, self.source.categorical)
        self.notes += [
            f"{fill:g} is taken for no data, which the file does not say" for fill in hidden if abs(fill) < HUGE
        ]
        limits = np.iinfo(glance.dtype) if glance.dtype.kind in "iu" else None
        return [v for v in hidden + declared if not limits or (limits.min <= v <= limits.max and v == int(v))]

    def _glance(self, raster: rasterio.DatasetReader) -> np.ndarray:
        """Raw values from evenly spaced rows: the whole of a small raster."""
        if raster.width * raster.height <= GLANCED_CELLS:
            return self._read(raster).ravel()
        rows = spaced_rows(raster.height, GLANCED_ROWS)
        return np.concatenate([self._read(raster, window=Window(0, row, raster.width, 1)).ravel() for row in rows])

    def _warped(self, raster: rasterio.DatasetReader, grid: Grid) -> Iterator[WarpedVRT]:
        """The raster as seen on the grid: in two parts if the grid crosses the meridian where the raster ends."""
        own = self.source.grid
        ratio = cell_size_km(grid) / cell_size_km(own)
        if self.source.categorical:
            method = Resampling.mode if ratio > 1.5 else Resampling.nearest
        else:
            method = Resampling.average if ratio > 1.5 else Resampling.bilinear
        if same_crs(own, grid) and _cells_coincide(own, grid):
            method = Resampling.nearest
        else:
            self.notes.append(f"resampled to the common grid ({method.name})")
        for transform in turns(own, grid):
            yield WarpedVRT(
                raster,
                src_crs=own.crs,
                src_transform=transform,
                src_nodata=self._fills[0] if self._fills else None,
                crs=grid.crs,
                transform=Affine(*grid.transform),
                height=grid.height,
                width=grid.width,
                resampling=method,
                dtype="float64",
                nodata=np.nan,
                tolerance=0.01,
                UNIFIED_SRC_NODATA="NO",  # each band has its own mask
            )


def _cells_coincide(one: Grid, other: Grid) -> bool:
    relative = ~Affine(*one.transform) @ Affine(*other.transform)
    steps, shifts = np.abs([relative.a, relative.b, relative.d, relative.e]), np.array([relative.c, relative.f])
    return np.allclose(steps, [1, 0, 0, 1], atol=1e-6) and np.allclose(shifts, shifts.round(), rtol=0, atol=SLACK)


@contextmanager
def open_readers(sources: Sequence[RasterBand], grid: Grid) -> Iterator[list[Reader]]:
    with rasterio.Env(GDAL_CACHEMAX=CACHE_BYTES), ExitStack() as closing:
        files = {source.dataset: source.file for source in sources}
        rasters = {dataset: closing.enter_context(open_raster(dataset, file)) for dataset, file in files.items()}
        yield [Reader(source, rasters[source.dataset], grid, closing) for source in sources]


def read_spaced_rows(readers: Sequence[Reader], grid: Grid, count: int) -> Iterator[np.ndarray]:
    """Layers by cells, for each of up to so many rows."""
    for row in spaced_rows(grid.height, count):
        yield np.array([reader.read(Window(0, row, grid.width, 1)) for reader in readers])


def strips(grid: Grid, layers: int) -> Iterator[Window]:
    """Bands of whole rows, small enough to hold in all layers at once."""
    height = max(1, STRIP_VALUES // (grid.width * max(layers, 16)))
    return (Window(0, top, grid.width, min(height, grid.height - top)) for top in range(0, grid.height, height))
