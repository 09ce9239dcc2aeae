"""A sea that files fill with 0 in every layer, without saying that this means no data."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import rasterio

from rangecast.layers.fills import WIDE_SHARE, stands_apart
from rangecast.layers.names import words
from rangecast.layers.reading import Reader, open_readers, read_spaced_rows, strips
from rangecast.layers.sources import RasterBand, by_grid
from rangecast.layers.stack import Grid
from rangecast.layers.units import TEMPERATURES, is_temperature

ROWS_TRIED = 24
# Like a temperature, these are not exactly 0 over wide lands.
NEVER_FLAT = {"elevation", "elev", "altitude", "alt", "dem", "ph"}


@contextmanager
def open_without_zeros(sources: Sequence[RasterBand], grid: Grid, scratch: Path | None) -> Iterator[list[Reader]]:
    """As `open_readers`. Layers with such a sea are read from a copy without it, or resampling would blend it in."""
    with TemporaryDirectory(dir=scratch) as folder:
        copies: dict[str, RasterBand] = {}
        continuous = [source for source in sources if not source.categorical]
        for number, group in enumerate(by_grid(continuous)):
            others = [source for source in continuous if source not in group]
            own, rest = (partial(_glance, sources, group[0].grid) for sources in (group, others))
            names = {source.name: source.bioclim for source in group}
            if all(source.nodata is None for source in group) and has_sea_of_zeros(
                names, own(), rest if others else None
            ):
                copies |= _copy_land(group, Path(folder, f"{number}.tif"))
        with open_readers([copies.get(source.name, source) for source in sources], grid) as readers:
            for reader in readers:
                reader.notes += ["cells that are 0 in all of these are no data"] * (reader.source.name in copies)
            yield readers


def has_sea_of_zeros(
    bioclim: Mapping[str, int | None], values: np.ndarray, others: Callable[[], np.ndarray] | None = None
) -> bool:
    """Layers such as tree cover are truly 0 over wide lands, so something must show that these zeros are no values.

    `bioclim` has each layer's name and number, `values` is layers by cells, and `others` reads further layers there.
    """
    known = np.isfinite(values).all(axis=0)
    sea, land = known & ~values.any(axis=0), values[:, known & values.any(axis=0)]
    if sea.sum() <= WIDE_SHARE * known.sum() or not land.size:
        return False
    # In whole degrees, 0 is as common as its neighbours.
    if sea.sum() <= 5 * np.unique(land, axis=1, return_counts=True)[1].max():
        return False
    if len(bioclim) > 1 and TEMPERATURES & set(bioclim.values()):
        return True
    if others and np.nan_to_num(others()[:, sea]).any(axis=0).mean() > 0.2:
        return False
    apart = any(len(np.unique(own)) > 10 and stands_apart(0, np.sort(own)) for own in land)
    return any(map(_never_flat, bioclim, bioclim.values())) or (apart and (len(bioclim) > 1 or others is not None))


def _never_flat(name: str, bioclim: int | None) -> bool:
    """By the last word of its name, so that `dem_slope` is no elevation."""
    last = "".join([word for word in words(name) if word.isalpha()][-1:])
    return last in NEVER_FLAT or is_temperature(last, bioclim)


def _glance(sources: Sequence[RasterBand], grid: Grid) -> np.ndarray:
    """Layers by the cells of evenly spaced rows."""
    with open_readers(sources, grid) as readers:
        return np.hstack([*read_spaced_rows(readers, grid, ROWS_TRIED)])


def _copy_land(group: Sequence[RasterBand], path: Path) -> dict[str, RasterBand]:
    grid = group[0].grid
    profile = {"crs": grid.crs, "transform": rasterio.Affine(*grid.transform), "dtype": "float32", "nodata": np.nan}
    layout = {"interleave": "band", "compress": "zstd", "zstd_level": 1, "bigtiff": "yes"}
    with (
        open_readers(group, grid) as readers,
        rasterio.open(path, "w", "GTiff", grid.width, grid.height, len(group), **profile, **layout) as copy,
    ):
        for window in strips(grid, len(group)):
            values = np.array([reader.read(window) for reader in readers])
            values[:, ~values.any(axis=0)] = np.nan
            copy.write(values.reshape(len(group), window.height, -1), window=window)
    return {one.name: replace(one, dataset=str(path), band=band, nodata=None) for band, one in enumerate(group, 1)}
