"""GeoTIFFs computed strip by strip, so that memory does not grow with the raster."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import rasterio
from rasterio.windows import Window

from rangecast.base.pieces import parallel_map
from rangecast.layers.stack import STRIP, Stack, columns_of
from rangecast.models.contract import Model


def write_raster(
    path: Path,
    stack: Stack,
    bands: Sequence[str],
    compute: Callable[[slice], Sequence[np.ndarray]],
    dtype: str = "float32",
    nodata: float = np.nan,
    apply: Callable[..., Iterator[Sequence[np.ndarray]]] = map,
    tags: Mapping[str, str] = {},
) -> None:
    """`compute` gives each band's values for some rows of the stack; all other cells are nodata.

    `apply` may be `parallel_map` if the calls of `compute` share nothing.
    """
    grid = stack.require_grid()
    profile = {
        "driver": "GTiff",
        "crs": grid.crs,
        "transform": rasterio.Affine(*grid.transform),
        "height": grid.height,
        "width": grid.width,
        "count": len(bands),
        "dtype": dtype,
        "nodata": nodata,
        "tiled": True,
        "interleave": "band",
        "compress": "deflate",
        "zlevel": 1,
        "bigtiff": "if_safer",
    }
    with rasterio.Env(GDAL_CACHEMAX=64), rasterio.open(path, "w", **profile) as raster:
        raster.descriptions = tuple(bands)
        raster.update_tags(**tags)
        for top in range(0, grid.height, STRIP):
            height = min(STRIP, grid.height - top)
            strip = np.full((len(bands), height * grid.width), nodata, dtype)
            pieces = list(stack.pieces([top]))
            for rows, computed in zip(pieces, apply(compute, pieces)):
                strip[:, stack.read("cell", rows) - top * grid.width] = computed
            raster.write(strip.reshape(-1, height, grid.width), window=Window(0, top, grid.width, height))


def suitability_bands(model: Model) -> list[str]:
    return ["suitability", "uncertainty (standard deviation of the members and runs)"][: 1 + model.fit.has_spread]


def suitability(model: Model, values: np.ndarray) -> np.ndarray:
    """The bands of `suitability_bands` for rows of the model's layers; NaN where a layer has no value."""
    fit = model.fit
    return (fit.predict_with_spread(values) if fit.has_spread else fit.predict(values)[None]).astype(np.float32)


def write_map(path: Path, model: Model, stack: Stack) -> None:
    columns = columns_of(model.layers, stack.layers)
    write_raster(
        path,
        stack,
        suitability_bands(model),
        lambda rows: [*suitability(model, stack.read("values", rows)[:, columns])],
        apply=parallel_map,
    )
