"""A model's suitability at any target: a table of sites, a Dataset, or raster files on their own grid."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import dask
import dask.array
import numpy as np
import pandas as pd
import polars as pl
import xarray as xr

from rangecast.api.datasets import GriddedLayers
from rangecast.api.frames import cells_of, points_of
from rangecast.api.inputs import Paths, Rasters
from rangecast.api.maps import read_bands
from rangecast.api.scratch import Scratch, is_large
from rangecast.base.errors import InputError
from rangecast.base.wording import listing
from rangecast.config import Stages
from rangecast.layers.align import align, common_grid
from rangecast.layers.grids import WGS84, spaced_rows
from rangecast.layers.names import bioclim_number, find_layer, words
from rangecast.layers.settings import Predictors
from rangecast.layers.stack import Header, Layer, Stack, columns_of
from rangecast.layers.units import DEGREES, is_temperature
from rangecast.models.contract import Model
from rangecast.prediction.maps import write_map
from rangecast.prediction.sites import sites_in
from rangecast.records.settings import Occurrences

MOST_DEGREES = 75  # no temperature in °C, nor any range of them, is larger


def at_sites(model: Model, sites: pd.DataFrame, stack: Stack, table_crs: Any, settings: Stages) -> pd.Series:
    cells = cells_of(sites, "sites", WGS84 if stack.grid else table_crs).cast(pl.String)
    measured = [layer for layer in model.layers if layer.role != "coordinate"]
    if not stack.grid or any(_candidates(layer, cells.columns) for layer in measured):
        names = _matching(measured, cells.columns, "sites")
        cells = cells.with_columns(pl.col(name).alias(layer.name) for name, layer in zip(names, measured))
        # The sites' own values count, and not those of the study's rasters at their coordinates.
        stack = Stack(Header(model.layers, None, 0), {}) if stack.grid else stack
    occurrences = settings.occurrences if settings.occurrences and points_of(sites) is None else Occurrences()
    found = sites_in(cells, Path("sites"), stack, occurrences.columns, occurrences.crs)
    values = found.values[:, columns_of(model.layers, found.layers)]
    for column, fill in _nodata(model, settings.predictors).items():
        values[values[:, column] == np.float32(fill), column] = np.nan
    _check_units(model, values.T)
    return pd.Series(replace(found, layers=model.layers, values=values).predict(model), sites.index, name=model.species)


def on_dataset(model: Model, layers: xr.Dataset | xr.DataArray, settings: Predictors) -> xr.DataArray:
    gridded = GriddedLayers.of(layers, "layers")
    names = _matching(model.layers, gridded.names)
    nodata = {names[column]: fill for column, fill in _nodata(model, settings).items()}
    values = gridded.values(names, [layer.categorical for layer in model.layers], nodata)
    checked = dask.delayed(partial(_check_units, model))(gridded.glance(values).data)

    def suitability(block: np.ndarray, _checked: None) -> np.ndarray:
        return model.fit.predict(block.reshape(len(block), -1).T.copy()).astype(np.float32).reshape(block.shape[1:])

    meta = np.empty((0,) * (values.ndim - 1), np.float32)
    data = dask.array.map_blocks(suitability, values.data, checked, drop_axis=0, meta=meta)
    mapped = xr.DataArray(data, values[0].coords, values.dims[1:], "suitability")
    mapped = mapped.rio.write_nodata(np.nan, encoded=True)
    if crs := gridded.crs or settings.crs or (np.abs(mapped[gridded.y]).max() <= 90 and WGS84):
        mapped = mapped.rio.write_crs(crs)
    mapped = mapped.rio.set_spatial_dims(gridded.x, gridded.y).rio.write_coordinate_system()
    return mapped if layers.chunks or is_large(mapped.size, len(names)) else mapped.compute()


def on_files(model: Model, paths: Paths, settings: Predictors) -> xr.DataArray:
    offered = {source.name: source for source in Rasters(paths, "layers", settings).sources}
    names = _matching(model.layers, list(offered))
    sources = [replace(offered[name], name=layer.name) for name, layer in zip(names, model.layers)]
    own = [layer.name for layer in model.layers]
    nodata = {own[column]: fill for column, fill in _nodata(model, settings).items()}
    classes = [layer.name for layer in model.layers if layer.categorical]
    predictors = Predictors(rasters=["layers"], categorical=classes, nodata=nodata)
    grid = common_grid(sources, None)
    scratch = Scratch(is_large(grid.height * grid.width, len(sources)))
    stack = align(sources, predictors, scratch.folder())
    plain = [replace(layer, role="environment") for layer in model.layers]
    _check_units(model, stack.take("values", spaced_rows(stack.size, 10_000)).T[columns_of(plain, stack.layers)])
    write_map(path := scratch.raster(), replace(model, layers=plain, fit=replace(model.fit, has_spread=False)), stack)
    return read_bands(path, ["suitability"])["suitability"]


def _candidates(layer: Layer, names: Sequence[str]) -> list[str]:
    """The names that are a layer's own, or else stand for the same bioclimatic variable."""
    number = bioclim_number(layer.name)
    same = [name for name in names if name == layer.name] or [n for n in names if words(n) == words(layer.name)]
    return same or [name for name in names if number and bioclim_number(name) == number]


def _matching(layers: Sequence[Layer], names: Sequence[str], given: str = "layers") -> list[str]:
    found = [_candidates(layer, names) for layer in layers]
    if unclear := [layer.name for layer, own in zip(layers, found) if len(own) != 1 or found.count(own) > 1]:
        raise InputError(f"{given}: needs one each for {listing(unclear)}, as for every layer; it has {listing(names)}")
    return [own for (own,) in found]


def _nodata(model: Model, settings: Predictors | None) -> dict[int, float]:
    """What the settings state for the model's layers, by their position."""
    names, stated = [layer.name for layer in model.layers], {}
    for name, fill in settings.nodata.items() if settings else ():
        with suppress(InputError):  # a layer that `use` left out
            stated[names.index(find_layer(name, names, "predictors.nodata"))] = fill
    return stated


def _check_units(model: Model, values: np.ndarray) -> None:
    """Other layers may truly differ tenfold between regions, but no temperature does. `values` is layers first."""
    for layer, low, high, given in zip(model.layers, model.low, model.high, values):
        given = given[np.isfinite(given)]
        number = bioclim_number(layer.name)
        if given.size and number != 4 and is_temperature(layer.name, number):
            fitted, size = max(-low, high), np.abs(given).max()
            in_degrees = fitted < MOST_DEGREES and (layer.unit == DEGREES or low % 1 or high % 1)
            if (in_degrees and size > 1.5 * MOST_DEGREES) or (
                fitted > 1.5 * MOST_DEGREES > size * 1.5 and (given % 1).any()
            ):
                raise InputError(
                    f"{layer.name}: runs from {given.min():.4g} to {given.max():.4g}, but was fitted from {low:.4g} to "
                    f"{high:.4g}; the units seem to differ, as degrees, tenths of a degree and kelvin do"
                )
