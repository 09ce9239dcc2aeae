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
from rangecast.layers.units import is_temperature

ROWS_TRIED = 24
# Like a temperature, these are not exactly 0 over wide lands.
NEVER_FLAT = {"elevation", "elev", "altitude", "alt", "dem", "ph"}


@contextmanager
def open_without_zeros(sources: Sequence[Source], grid: Grid, scratch: Path) -> Iterator[list[Reader]]:
    """As `open_readers`. Layers with such a sea are read from a copy without it, or resampling would blend it in."""
    scratch.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=scratch) as folder:
        copies: dict[str, Source] = {}
        for number, group in enumerate(by_grid([source for source in sources if not source.categorical])):
            if all(source.nodata is None for source in group) and _has_sea_of_zeros(group):
                copies |= _copy_land(group, Path(folder, f"{number}.tif"))
        with open_readers([copies.get(source.name, source) for source in sources], grid) as readers:
            for reader in readers:
                reader.notes += ["cells that are 0 in all of these are no data"] * (reader.source.name in copies)
            yield readers


def _has_sea_of_zeros(group: Sequence[Source]) -> bool:
    """Layers such as tree cover are truly 0 over wide lands, so one of them must show that 0 is no value."""
    grid = group[0].grid
    with open_readers(group, grid) as readers:
        rows = np.unique(np.linspace(0, grid.height - 1, ROWS_TRIED).astype(int))
        values = np.hstack([[reader.read(Window(0, row, grid.width, 1)) for reader in readers] for row in rows])
    values = values[:, np.isfinite(values).all(axis=0)]
    land, sea = values[:, values.any(axis=0)], np.count_nonzero(~values.any(axis=0))
    if sea <= WIDE_SHARE * values.shape[1] or not land.size:
        return False
    # In whole degrees, 0 is as common as its neighbours.
    if sea <= 5 * np.unique(land, axis=1, return_counts=True)[1].max():
        return False
    return any(
        is_temperature(source.name, source.bioclim)
        or bool(NEVER_FLAT & set(words(source.name)))
        or (len(np.unique(own)) > 10 and stands_apart(0, np.sort(own)))
        for source, own in zip(group, land)
    )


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
