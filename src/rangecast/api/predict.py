"""A model's suitability at any target: a table of sites, a Dataset, or raster files on their own grid."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import dask
import dask.array
import numpy as np
import pandas as pd
import polars as pl
import xarray as xr

from rangecast.api.datasets import GriddedLayers
from rangecast.api.frames import cells_of
from rangecast.api.inputs import Paths, Rasters
from rangecast.api.maps import read_bands
from rangecast.api.scratch import Scratch, is_large
from rangecast.base.errors import InputError
from rangecast.base.tables import find_column
from rangecast.base.wording import listing
from rangecast.config import Stages
from rangecast.layers.align import align, common_grid
from rangecast.layers.grids import WGS84
from rangecast.layers.names import bioclim_number, find_layer, words
from rangecast.layers.settings import Predictors
from rangecast.layers.stack import Header, Layer, Stack
from rangecast.layers.units import DEGREES, TENTHS, bioclim_units
from rangecast.models.contract import Model
from rangecast.prediction.maps import write_map
from rangecast.prediction.sites import sites_in


def at_sites(model: Model, sites: pd.DataFrame, stack: Stack, settings: Stages) -> pd.Series:
    cells = cells_of(sites, "sites", WGS84 if stack.grid else None).cast(pl.String)
    lacking = [layer.name for layer in model.layers if find_column(cells, layer.name) is None]
    if stack.grid and len(lacking) < len(model.layers):
        if lacking:
            raise InputError(
                f"sites: has columns for some layers, but not for {listing(lacking)}. "
                "Give all of them, or none to have the sites looked up by their coordinates"
            )
        stack = Stack(Header(model.layers, None, 0), {})
    columns, crs = (settings.occurrences.columns, settings.occurrences.crs) if settings.occurrences else ({}, None)
    suitability = sites_in(cells, Path("sites"), stack, columns, crs).predict(model)
    return pd.Series(suitability, sites.index, name=model.species)


def on_dataset(model: Model, layers: xr.Dataset | xr.DataArray, settings: Predictors) -> xr.DataArray:
    gridded = GriddedLayers.of(layers, "layers")
    names = _matching(model.layers, gridded.names)
    values = gridded.values(names, [layer.categorical for layer in model.layers], _nodata(model, names, settings))
    checked = dask.delayed(_check_glance)(model.layers, gridded.glance(values).data)

    def suitability(block: np.ndarray, _checked: None) -> np.ndarray:
        return model.fit.predict(block.reshape(len(block), -1).T.copy()).astype(np.float32).reshape(block.shape[1:])

    meta = np.empty((0,) * (values.ndim - 1), np.float32)
    data = dask.array.map_blocks(suitability, values.data, checked, drop_axis=0, meta=meta)
    mapped = xr.DataArray(data, values[0].coords, values.dims[1:], "suitability")
    mapped = mapped.rio.write_nodata(np.nan, encoded=True).rio.write_crs(
        gridded.dataset.rio.crs or settings.crs or WGS84
    )
    mapped = mapped.rio.set_spatial_dims(gridded.x, gridded.y).rio.write_coordinate_system()
    return mapped if layers.chunks or is_large(mapped.size, len(names)) else mapped.compute()


def on_files(model: Model, paths: Paths, settings: Predictors) -> xr.DataArray:
    offered = {source.name: source for source in Rasters(paths, "layers", settings).sources}
    names = _matching(model.layers, list(offered))
    sources = [replace(offered[name], name=layer.name) for name, layer in zip(names, model.layers)]
    own = [layer.name for layer in model.layers]
    classes = [layer.name for layer in model.layers if layer.categorical]
    predictors = Predictors(rasters=["layers"], categorical=classes, nodata=_nodata(model, own, settings))
    grid = common_grid(sources, None)
    scratch = Scratch(is_large(grid.height * grid.width, len(sources)))
    stack = align(sources, predictors, scratch.folder())
    _check_units(model.layers, {layer.name: layer.unit for layer in stack.layers})
    plain = [replace(layer, role="environment") for layer in model.layers]
    write_map(path := scratch.raster(), replace(model, layers=plain, fit=replace(model.fit, has_spread=False)), stack)
    return read_bands(path, ["suitability"])["suitability"]


def _matching(layers: Sequence[Layer], names: Sequence[str]) -> list[str]:
    """For each layer, the one name that is its own or stands for the same bioclimatic variable."""

    def candidates(wanted: str) -> list[str]:
        number = bioclim_number(wanted)
        same = [name for name in names if name == wanted] or [name for name in names if words(name) == words(wanted)]
        return same or [name for name in names if number and bioclim_number(name) == number]

    found = [candidates(layer.name) for layer in layers]
    if unclear := [layer.name for layer, own in zip(layers, found) if len(own) != 1 or found.count(own) > 1]:
        raise InputError(f"layers: needs one layer each for {listing(unclear)}; it has {listing(names)}")
    return [own for (own,) in found]


def _nodata(model: Model, names: Sequence[str], settings: Predictors) -> dict[str, float]:
    """What the settings state for the model's layers, under these other names for them."""
    own = [layer.name for layer in model.layers]
    stated = {key: value for key, value in settings.nodata.items() if not settings.use or key in own}
    return {names[own.index(find_layer(key, own, "predictors.nodata"))]: value for key, value in stated.items()}


def _check_glance(layers: Sequence[Layer], glance: np.ndarray) -> None:
    values = glance.reshape(len(layers), -1)
    values = values[:, np.isfinite(values).all(axis=0)]
    if values.size:
        numbers = [bioclim_number(layer.name) for layer in layers]
        units = bioclim_units(numbers, values.min(axis=1), values.max(axis=1), (values % 1 == 0).all(axis=1))
        _check_units(layers, {layer.name: unit for layer, unit in zip(layers, units)})


def _check_units(layers: Sequence[Layer], units: dict[str, str]) -> None:
    for layer in layers:
        if {layer.unit, units[layer.name]} == {DEGREES, TENTHS}:
            raise InputError(f"layers: {layer.name} is in {units[layer.name]}, but was fitted in {layer.unit}")
