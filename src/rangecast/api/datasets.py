"""The layers that an xarray Dataset holds, with NaN wherever the same layers as files would have no data."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import dask
import dask.array
import numpy as np
import rioxarray  # noqa: F401 (it gives arrays their `rio`)
import xarray as xr
from rioxarray.exceptions import MissingSpatialDimensionError

from rangecast.base.errors import InputError
from rangecast.base.tables import AXES
from rangecast.layers.fills import GLANCED_CELLS, GLANCED_ROWS, is_fill, undeclared_fills
from rangecast.layers.grids import spaced_rows
from rangecast.layers.names import bioclim_number
from rangecast.layers.zeros import has_sea_of_zeros

CHUNK_CELLS = 2**18
logger = logging.getLogger("rangecast")


@dataclass
class GriddedLayers:
    """Variables on one grid, whose rows and columns run along the dimensions `y` and `x`."""

    dataset: xr.Dataset
    y: str
    x: str

    @staticmethod
    def of(given: xr.Dataset | xr.DataArray, name: str) -> "GriddedLayers":
        """`name` is what messages call the layers."""
        dataset = given.to_dataset(name=given.name or "layer") if isinstance(given, xr.DataArray) else given
        y, x = _spatial_dimensions(dataset, name)
        decoded = xr.decode_cf(dataset, decode_times=False, decode_timedelta=False, decode_coords="all")
        on_grid = {str(label): one for label, one in decoded.data_vars.items() if {y, x} <= set(one.dims)}
        bands = {band: one for label, variable in on_grid.items() for band, one in _bands(label, variable).items()}
        return GriddedLayers(xr.Dataset(bands, attrs=dataset.attrs).rio.set_spatial_dims(x, y), y, x)

    @property
    def names(self) -> list[str]:
        return list(map(str, self.dataset.data_vars))

    def values(self, names: Sequence[str], categorical: Sequence[bool], nodata: Mapping[str, float]) -> xr.DataArray:
        """These layers along a first dimension, `layer`. Nothing is read until the result is computed."""
        variables = [one.transpose(..., self.y, self.x) for one in xr.broadcast(*(self.dataset[n] for n in names))]
        declared = [
            [nodata[name]] if name in nodata else [np.nan] * bool({"_FillValue", "missing_value"} & {*encoding})
            for name, encoding in ((name, self.dataset[name].encoding) for name in names)
        ]
        rows = {self.y: max(1, CHUNK_CELLS // self.dataset.sizes[self.x])}
        chunks = next((dict(one.chunksizes) for one in variables if one.chunks), rows)
        variables = [one.chunk(chunks) for one in variables]
        glances = [self.glance(one).data for one in variables]
        no_data = dask.delayed(NoData.find)(list(names), glances, declared, list(categorical))
        cube = xr.concat(variables, "layer", coords="minimal", compat="override").chunk(layer=-1)
        masked = dask.array.map_blocks(NoData.mask, no_data, cube.data, meta=np.empty((0,) * cube.ndim, np.float32))
        return xr.DataArray(masked, cube.coords, cube.dims)

    def glance(self, array: xr.DataArray) -> xr.DataArray:
        """Evenly spaced rows, or the whole of a small grid."""
        height, width = array.sizes[self.y], array.sizes[self.x]
        return array if height * width <= GLANCED_CELLS else array.isel({self.y: spaced_rows(height, GLANCED_ROWS)})


@dataclass
class NoData:
    """What stands for no data in some layers, beside what they declare."""

    fills: list[list[float]]
    zero_at_sea: np.ndarray  # the layers that are all 0 there; none if there is no such sea

    @staticmethod
    def find(
        names: list[str], glances: list[np.ndarray], declared: list[list[float]], categorical: list[bool]
    ) -> "NoData":
        hidden = list(map(undeclared_fills, glances, declared, categorical))
        found = NoData([[*one, *other] for one, other in zip(hidden, declared)], np.zeros(len(names), bool))
        for name, fills in zip(names, hidden):
            for fill in filter(np.isfinite, fills):
                logger.warning("%s: %g is taken for no data, which the layer does not say.", name, fill)
        continuous, values = ~np.array(categorical), found.mask(np.reshape(glances, (len(names), -1)))
        bioclim = {name: bioclim_number(name) for name in np.array(names)[continuous]}
        stated = any(np.isfinite(own).any() for own in declared)
        if bioclim and not stated and has_sea_of_zeros(bioclim, values[continuous]):
            logger.warning("Cells that are 0 in all continuous layers are taken for no data.")
            found.zero_at_sea = continuous
        return found

    def mask(self, block: np.ndarray) -> np.ndarray:
        missing = is_fill(block) | np.array([np.isin(layer, fills) for layer, fills in zip(block, self.fills)])
        if self.zero_at_sea.any():
            missing |= ~block[self.zero_at_sea].any(axis=0)
        return np.where(missing, np.nan, block).astype(np.float32)


def _spatial_dimensions(dataset: xr.Dataset, name: str) -> tuple[str, str]:
    named = {str(dimension).lower(): str(dimension) for dimension in dataset.dims}
    try:
        y, x = str(dataset.rio.y_dim), str(dataset.rio.x_dim)
    except MissingSpatialDimensionError:
        y, x = (next((named[usual] for usual in AXES[axis] if usual in named), "") for axis in "yx")
    if not {y, x} <= set(dataset.indexes):
        raise InputError(
            f"{name}: needs two dimensions with coordinates, called `x` and `y` or `lon` and `lat`; "
            f"it has {', '.join(named.values()) or 'none'}"
        )
    return y, x


def _bands(name: str, variable: Any) -> dict[str, xr.DataArray]:
    """rioxarray opens a file of several layers as one variable, with their names in an attribute."""
    if "band" not in variable.dims:
        return {name: variable.drop_vars("band", errors="ignore")}
    described, numbers = np.ravel(variable.attrs.get("long_name", [])).tolist(), variable["band"].to_numpy().tolist()
    if len(numbers) == 1:
        labels = [name]
    elif isinstance(numbers[0], str):
        labels = numbers
    else:
        labels = described if len(set(described)) == len(numbers) else [f"{name}_{number}" for number in numbers]
    units = np.resize(variable.attrs.get("units", ""), len(labels))
    return {
        label: variable.isel(band=band, drop=True).assign_attrs(units=units[band]) for band, label in enumerate(labels)
    }
