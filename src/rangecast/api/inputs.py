"""Layers as the Python interface takes them, turned into the sources that the workflow reads."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
import rasterio
import xarray as xr
from affine import Affine
from rasterio.windows import Window

from rangecast.api.datasets import GriddedLayers
from rangecast.api.scratch import Scratch, is_large
from rangecast.base.errors import InputError
from rangecast.base.files import find_maps
from rangecast.layers.grids import SLACK
from rangecast.layers.names import bioclim_number, find_layer, find_layers
from rangecast.layers.settings import Predictors
from rangecast.layers.sources import bands_of, list_sources

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
Layers = xr.Dataset | xr.DataArray | Paths


def patterns_of(paths: Paths, name: str) -> list[str]:
    listed = [paths] if isinstance(paths, str | os.PathLike) or not isinstance(paths, Iterable) else list(paths)
    if not all(isinstance(one, str | os.PathLike) for one in listed):
        kind = f"{type(paths).__module__.partition('.')[0]} {type(paths).__name__}"
        raise InputError(f"{name}: this {kind} cannot be used; `help(rangecast.fit)` lists what can")
    return [os.fspath(path) for path in listed]


class Rasters:
    """A `RasterBand` for each layer. Those of a Dataset are copies, which last as long as this object."""

    def __init__(self, layers: Layers, name: str, settings: Predictors, today: bool = True) -> None:
        if not isinstance(layers, xr.Dataset | xr.DataArray):
            self.sources = list_sources([*map(Path, find_maps(patterns_of(layers, name), name))], settings.crs)
            return
        gridded = GriddedLayers.of(layers, name)
        if gridded.dataset.indexes[gridded.y].is_monotonic_increasing:
            gridded.dataset = gridded.dataset.isel({gridded.y: slice(None, None, -1)})
        # A scenario may lack layers that the settings name, or call them otherwise.
        names, stated = gridded.names, [*settings.categorical, *settings.nodata]
        known = [layer for layer in stated if today or layer in names]
        classes = find_layers([one for one in settings.categorical if one in known], names, "predictors.categorical")
        nodata = {find_layer(one, names, "predictors.nodata"): v for one, v in settings.nodata.items() if one in known}
        if today and settings.use:
            names = sorted(find_layers([*settings.use, *known], names, "predictors.use"))
        values = gridded.values(names, [layer in classes for layer in names], nodata)
        if longer := [str(dimension) for dimension in values.dims[1:-2] if values.sizes[dimension] > 1]:
            raise InputError(f"{name}: has the further dimension {longer[0]!r}; choose from it with `.sel` or `.mean`")
        values = values.squeeze(values.dims[1:-2], drop=True)
        self._scratch = Scratch(is_large(values[0].size, len(names)))
        _write(path := self._scratch.raster(lasting=False), values, gridded, name)
        units = [gridded.dataset[layer].attrs.get("units") for layer in names]
        self.sources = [
            replace(
                band,
                name=layer,
                bioclim=bioclim_number(layer),
                one_of=0,
                unit=str(unit) if isinstance(unit, str) else "",
            )
            for band, layer, unit in zip(bands_of(str(path), Path(name), False, settings.crs), names, units)
        ]


def _write(path: Path, values: xr.DataArray, gridded: GriddedLayers, name: str) -> None:
    count, height, width = values.shape
    profile = {"crs": gridded.crs, "transform": _transform(gridded, name), "nodata": np.nan}
    layout = {"interleave": "band", "compress": "zstd", "zstd_level": 1, "bigtiff": "if_safer"}
    with rasterio.open(path, "w", "GTiff", width, height, count, dtype="float32", **profile, **layout) as raster:
        values.data.store(_Windows(raster), lock=True, scheduler="threads")


class _Windows:
    """Takes blocks from dask as an array would."""

    def __init__(self, raster: rasterio.io.DatasetWriter) -> None:
        self._raster = raster

    def __setitem__(self, where: tuple[slice, slice, slice], block: np.ndarray) -> None:
        self._raster.write(block, window=Window.from_slices(*where[1:]))


def _transform(gridded: GriddedLayers, name: str) -> Affine:
    x, y = (gridded.dataset[dimension].to_numpy().astype(float) for dimension in (gridded.x, gridded.y))
    if any(len(axis) < 2 or np.ptp(np.diff(axis)) > 5 * SLACK * abs(axis[1] - axis[0]) for axis in (x, y)):
        raise InputError(f"{name}: its coordinates are not evenly spaced; mend that with `.sortby` or `.interp`")
    across, down = (np.diff(axis).mean() for axis in (x, y))
    measured = Affine(across, 0, x[0] - across / 2, 0, down, y[0] - down / 2)
    # The file's own numbers are exact, but they no longer hold once the layers are cut or coarsened.
    mapping = gridded.dataset.coords.get("spatial_ref", xr.DataArray())
    stated = Affine.from_gdal(*map(float, mapping.attrs.get("GeoTransform", "0 0 0 0 0 0").split()))
    return stated if stated.almost_equals(measured, 1e-9 * abs(across)) else measured
