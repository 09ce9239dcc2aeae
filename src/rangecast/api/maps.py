"""Finished maps as georeferenced arrays."""

from collections.abc import Sequence
from pathlib import Path
from typing import cast

import numpy as np
import rasterio
import rioxarray
import xarray as xr

from rangecast.api.scratch import is_large

CHUNKS = {"band": 1, "y": 2048, "x": 2048}


def read_bands(path: Path, names: Sequence[str]) -> xr.Dataset:
    """As many of the named bands as the map has, with NaN for no data. A large map is read only when it is needed."""
    with rasterio.open(path) as raster:
        large, descriptions, tags = is_large(raster.height * raster.width), raster.descriptions, raster.tags()
    bands = cast(xr.DataArray, rioxarray.open_rasterio(str(path), masked=True, chunks=CHUNKS if large else None))
    if not large:
        with bands:
            bands.load()
    tags.pop("AREA_OR_POINT", None)
    bands = bands.astype("float32").rio.write_nodata(np.nan, encoded=True)
    return xr.Dataset(
        {
            name: bands.isel(band=number, drop=True).drop_attrs(deep=False).assign_attrs(tags, long_name=description)
            for number, (name, description) in enumerate(zip(names, descriptions))
        }
    )
