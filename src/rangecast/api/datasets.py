"""The layers that an xarray Dataset holds."""

import logging
import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import dask
import dask.array
import numpy as np
import rioxarray  # noqa: F401 (it gives arrays their `rio`)
import xarray as xr
from rasterio.crs import CRS
from rioxarray.exceptions import MissingSpatialDimensionError

from rangecast.api.no_data import NoData, Packing
from rangecast.base.errors import InputError
from rangecast.base.tables import AXES
from rangecast.layers.fills import GLANCED_CELLS, GLANCED_ROWS
from rangecast.layers.grids import spaced_rows

CHUNK_CELLS = 2**18
FILE_FACTS = ("_FillValue", "scale_factor", "add_offset", "scales", "offsets", "long_name", "units")
logger = logging.getLogger("rangecast")


@dataclass
class GriddedLayers:
    """Variables on one grid, whose rows and columns run along the dimensions `y` and `x`."""

    dataset: xr.Dataset
    y: str
    x: str
    crs: CRS | None
    packed: set[str]  # the layers that were given before their scale and offset

    @staticmethod
    def of(given: xr.Dataset | xr.DataArray, name: str) -> "GriddedLayers":
        """`name` is what messages call the layers."""
        dataset = given.to_dataset(name=given.name or "layer") if isinstance(given, xr.DataArray) else given
        y, x = _spatial_dimensions(dataset, name)
        layers: dict[str, xr.DataArray] = {}
        for label, variable in dataset.data_vars.items():
            if {y, x} <= set(variable.dims):
                for band, layer in _bands(label, variable, dataset.attrs):
                    if layers.setdefault(band, layer) is not layer:
                        raise InputError(
                            f"{name}: has two layers called {band}; name them, as by `.assign_coords(band=...)`"
                        )
            elif {y, x} & set(variable.dims) and not re.search("bnds|bounds", str(label)):
                logger.warning("%s: %s lacks one of the grid's two dimensions, so it is left out.", name, label)
        if not layers:
            raise InputError(f"{name}: has no variable along both {y} and {x}")
        packed = {band for band, layer in layers.items() if _scaling(layer.attrs) != (1, 0)}
        decoded = xr.decode_cf(xr.Dataset(layers), decode_times=False, decode_timedelta=False)
        return GriddedLayers(decoded, y, x, dataset.rio.crs, packed)

    @property
    def names(self) -> list[str]:
        return list(map(str, self.dataset.data_vars))

    def values(self, names: Sequence[str], categorical: Sequence[bool], nodata: Mapping[str, float]) -> xr.DataArray:
        """These layers along a first dimension, with NaN for no data. Nothing is read until the result is computed."""
        variables = [one.transpose(..., self.y, self.x) for one in xr.broadcast(*(self.dataset[n] for n in names))]
        packings = [self._packing(name, is_class, nodata.get(name)) for name, is_class in zip(names, categorical)]
        rows = {self.y: max(1, CHUNK_CELLS // self.dataset.sizes[self.x])}
        chunks = next((dict(one.chunksizes) for one in variables if one.chunks), rows)
        variables = [one.chunk(chunks) for one in variables]
        glances = [self.glance(one).data for one in variables]
        no_data = dask.delayed(NoData.find)(packings, glances)
        cube = xr.concat(variables, "layer", coords="minimal", compat="override").chunk(layer=-1)
        masked = dask.array.map_blocks(NoData.mask, no_data, cube.data, meta=np.empty((0,) * cube.ndim, np.float32))
        return xr.DataArray(masked, cube.coords, cube.dims)

    def _packing(self, name: str, categorical: bool, nodata: float | None) -> Packing:
        layer = self.dataset[name]
        if layer.dtype.kind not in "biuf":
            raise InputError(f"{name}: does not hold numbers; give classes as codes, and list it as `categorical`")
        if layer.dtype.kind == "b":
            logger.warning("%s is taken as a predictor. If it is a mask, apply it with `.where` and drop it.", name)
        if name in self.packed:
            logger.warning("%s: its `scale_factor` and `add_offset` are applied.", name)
        declared = [np.nan] if {"_FillValue", "missing_value"} & layer.encoding.keys() else []
        fills = declared if nodata is None else [nodata]
        return Packing(name, categorical, fills, *_scaling(layer.encoding), name in self.packed)

    def glance(self, array: xr.DataArray) -> xr.DataArray:
        """Evenly spaced rows, or the whole of a small grid."""
        height, width = array.sizes[self.y], array.sizes[self.x]
        return array if height * width <= GLANCED_CELLS else array.isel({self.y: spaced_rows(height, GLANCED_ROWS)})


def _scaling(about: Mapping[Any, Any]) -> tuple[float, float]:
    return float(about.get("scale_factor", 1)), float(about.get("add_offset", 0))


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


def _bands(label: Hashable, variable: xr.DataArray, shared: Mapping[Any, Any]) -> Iterator[tuple[str, xr.DataArray]]:
    """A variable's layers by name. rioxarray gives a file's bands one variable, and lists their facts in attributes.

    When such a variable is split, the attributes become the Dataset's, which are `shared`.
    """
    about = {key: value for key, value in shared.items() if key in FILE_FACTS} | variable.attrs
    several = variable.sizes.get("band", 1) > 1
    for band in variable.transpose("band", ...) if "band" in variable.dims else [variable]:
        number = band["band"].item() if "band" in band.coords else label
        own = {key: _of_band(value, number) for key, value in about.items() if key in FILE_FACTS}
        layer = band.drop_vars("band", errors="ignore").copy(deep=False)
        for listed, single in {"scales": "scale_factor", "offsets": "add_offset"}.items():
            if (applied := _of_band(variable.encoding.get(listed), number)) is not None:
                layer.encoding[single] = applied
            if listed in own:
                if (value := own.pop(listed)) is None:
                    raise InputError(f"{label}: its file's bands differ in scale; give the file, or its bands unsplit")
                own[single] = value
        described = own.get("long_name") if isinstance(about.get("long_name"), tuple) or not several else None
        if several and isinstance(number, str):
            name = number
        elif described and (several or re.fullmatch(r"band_data|(band_)?\d+|layer", str(label))):
            name = described
        else:
            name = f"{label}_{number}" if several else str(label)
        others = {key: value for key, value in layer.attrs.items() if key not in FILE_FACTS}
        layer.attrs = others | {
            key: value for key, value in own.items() if value is not None and key not in layer.encoding
        }
        yield name, layer


def _of_band(fact: Any, number: Any) -> Any:
    if not isinstance(fact, tuple):
        return fact
    return dict(enumerate(fact, start=1)).get(number)
