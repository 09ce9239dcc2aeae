"""Tables of places to predict at."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from rangecast.base.errors import InputError
from rangecast.base.pieces import parallel_map, slices
from rangecast.base.tables import coordinates, find_column, read_table, require_legible
from rangecast.layers.locate import locate
from rangecast.layers.stack import Layer, Stack, columns_of
from rangecast.layers.table import layer_values
from rangecast.models.contract import ROWS_AT_ONCE, Model
from rangecast.records import axes

CELLS_AT_ONCE = 10_000_000
SITE_NAMES = ("site", "site_id", "site_name", "plot", "plot_id", "station", "name", "id")


@dataclass
class Sites:
    names: list[str]  # from a column such as `site`, or row numbers from 1
    layers: list[Layer]
    values: np.ndarray  # NaN where a site is off the layers or lacks a value

    def predict(self, model: Model) -> np.ndarray:
        """The final model's suitability; NaN where it lacks a value."""
        columns, pieces = columns_of(model.layers, self.layers), slices(len(self.values), ROWS_AT_ONCE)
        return np.concatenate([*parallel_map(lambda rows: model.fit.predict(self.values[rows, columns]), pieces)])


def read_sites(path: Path, stack: Stack, columns: dict[str, str], crs: str | None = None) -> Sites:
    table = read_table(path, ["site", "x", "y", "longitude", "latitude", "lon", "lat", *columns.values()])
    sites = sites_in(table, path, stack, columns, crs)
    if not np.isfinite(sites.values).all(axis=1).any():
        raise InputError(f"{path}: no site has a value for every predictor")
    return sites


def sites_in(table: pl.DataFrame, path: Path, stack: Stack, columns: dict[str, str], crs: str | None) -> Sites:
    """With rasters, sites are looked up by their coordinates; without, they bring their own predictor values.

    `columns` and `crs` are those of the records, and apply where the sites have such columns, or are not in degrees.
    """
    if table.is_empty():
        raise InputError(f"{path}: holds no sites")
    named = {key: name for key, name in columns.items() if find_column(table, name)}
    located = stack.grid or any(layer.role == "coordinate" and layer.is_used for layer in stack.layers)
    xy = coordinates(table, path, named) if located else np.zeros((len(table), 2))
    if stack.grid:
        axes.to_degrees(xy, crs if (np.abs(xy) > 360).any() else None, path)
        values = _look_up(xy, stack, path)
    else:
        if located:
            axes.require_background_system(xy, stack, path)
        values = layer_values(table, stack.layers, xy, path)
    name = find_column(table, *SITE_NAMES)
    names = table[name].fill_null("").to_list() if name else [str(row + 1) for row in range(len(table))]
    require_legible(names, path)
    return Sites(names, stack.layers, values)


def tabulate(names: list[str], suitability: Mapping[str, Path]) -> Iterator[pl.DataFrame]:
    """Pieces of the table of sites by species, from each species' stored column."""
    for rows in slices(len(names), 1 + CELLS_AT_ONCE // (1 + len(suitability))):
        columns = (pl.Series(one, np.load(path, mmap_mode="r")[rows].copy()) for one, path in suitability.items())
        yield pl.DataFrame([pl.Series("site", names[rows]), *columns])


def _look_up(xy: np.ndarray, stack: Stack, path: Path) -> np.ndarray:
    rows = locate(stack, xy)
    found, if_swapped = (rows >= 0).mean(), (locate(stack, xy[:, ::-1]) >= 0).mean()
    if found < 0.5 < if_swapped or axes.seem_swapped(xy, stack):
        raise InputError(f"{path}: many sites lie off the layers; {axes.SWAPPED}")
    values = np.full((len(rows), len(stack.layers)), np.nan, np.float32)
    values[rows >= 0] = stack.take("values", rows[rows >= 0])
    return values
