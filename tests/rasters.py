"""Raster files that tests write for themselves, and the stacks made of them."""

import numpy as np
import rasterio

from rangecast.layers.align import align
from rangecast.layers.settings import Predictors
from rangecast.layers.sources import list_sources

DEGREES = rasterio.Affine(1, 0, 0, 0, -1, 10)


def write(path, values, transform=DEGREES, crs="EPSG:4326", names=None, scale=None, driver="GTiff", **profile):
    """`values` is one band or several; `scale` is a factor and an offset."""
    bands = np.array(values, ndmin=3)
    path.parent.mkdir(parents=True, exist_ok=True)
    count, height, width = bands.shape
    with rasterio.open(path, "w", driver, width, height, count, crs, transform, bands.dtype, **profile) as raster:
        raster.write(bands)
        if names:
            raster.descriptions = names
        if scale:
            raster.scales, raster.offsets = [scale[0]], [scale[1]]
    return path


def read(path):
    with rasterio.open(path) as raster:
        return raster.read()


def stack_of(folder, files, **settings):
    predictors = Predictors(rasters=list(map(str, files)), **settings)
    return align(list_sources(files, predictors.crs), predictors, folder / "stack")


def layer(stack, name):
    """One layer on its grid, NaN off the stack."""
    values = np.full((stack.grid.height, stack.grid.width), np.nan)
    values.flat[stack.mapped("cell")] = stack.mapped("values")[:, [one.name for one in stack.layers].index(name)]
    return values
