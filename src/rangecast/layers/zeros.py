"""A sea that files fill with 0 in every layer, without saying that this means no data."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import rasterio
from rasterio.windows import Window

from rangecast.layers.fills import WIDE_SHARE, stands_apart
from rangecast.layers.names import words
from rangecast.layers.reading import Reader, open_readers, strips
from rangecast.layers.sources import Source, by_grid
from rangecast.layers.stack import Grid
from rangecast.layers.units import TEMPERATURES, is_temperature

ROWS_TRIED = 24
# Like a temperature, these are not exactly 0 over wide lands.
NEVER_FLAT = {"elevation", "elev", "altitude", "alt", "dem", "ph"}


@contextmanager
def open_without_zeros(sources: Sequence[Source], grid: Grid, scratch: Path | None) -> Iterator[list[Reader]]:
    """As `open_readers`. Layers with such a sea are read from a copy without it, or resampling would blend it in."""
    with TemporaryDirectory(dir=scratch) as folder:
        copies: dict[str, Source] = {}
        continuous = [source for source in sources if not source.categorical]
        for number, group in enumerate(by_grid(continuous)):
            others = [source for source in continuous if source not in group]
            if all(source.nodata is None for source in group) and _has_sea_of_zeros(group, others):
                copies |= _copy_land(group, Path(folder, f"{number}.tif"))
        with open_readers([copies.get(source.name, source) for source in sources], grid) as readers:
            for reader in readers:
                reader.notes += ["cells that are 0 in all of these are no data"] * (reader.source.name in copies)
            yield readers


def _has_sea_of_zeros(group: Sequence[Source], others: Sequence[Source]) -> bool:
    """Layers such as tree cover are truly 0 over wide lands, so something must show that these zeros are no values."""
    values = _glance(group, group[0].grid)
    known = np.isfinite(values).all(axis=0)
    sea, land = known & ~values.any(axis=0), values[:, known & values.any(axis=0)]
    if sea.sum() <= WIDE_SHARE * known.sum() or not land.size:
        return False
    # In whole degrees, 0 is as common as its neighbours.
    if sea.sum() <= 5 * np.unique(land, axis=1, return_counts=True)[1].max():
        return False
    if len(group) > 1 and any(source.bioclim in TEMPERATURES for source in group):
        return True
    if others and np.nan_to_num(_glance(others, group[0].grid)[:, sea]).any(axis=0).mean() > 0.2:
        return False
    apart = any(len(np.unique(own)) > 10 and stands_apart(0, np.sort(own)) for own in land)
    return any(map(_never_flat, group)) or (apart and len(group) + len(others) > 1)


def _never_flat(source: Source) -> bool:
    """By the last word of its name, so that `dem_slope` is no elevation."""
    last = "".join([word for word in words(source.name) if word.isalpha()][-1:])
    return last in NEVER_FLAT or is_temperature(last, source.bioclim)


def _glance(sources: Sequence[Source], grid: Grid) -> np.ndarray:
    """Layers by the cells of evenly spaced rows."""
    with open_readers(sources, grid) as readers:
        rows = np.unique(np.linspace(0, grid.height - 1, ROWS_TRIED).astype(int))
        return np.hstack([[reader.read(Window(0, row, grid.width, 1)) for reader in readers] for row in rows])


def _copy_land(group: Sequence[Source], path: Path) -> dict[str, Source]:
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
