"""Range maps: polygons as the IUCN publishes them, or a file of polygons or a raster per species, in any CRS."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import pyogrio
import rasterio
import shapely
from rasterio.windows import Window

from rangecast.base.errors import InputError
from rangecast.base.files import is_side_file
from rangecast.base.names import species_key, tidy_name
from rangecast.base.tables import find_column
from rangecast.layers.grids import WGS84, crs_of, transformer
from rangecast.records.taxa import bare_key, binomial

NAME_FIELDS = ("sci_name", "binomial", "species", "scientificName", "species_name", "taxon")
# IUCN's codes for parts where a species is extinct, introduced, vagrant or only possibly found.
LEFT_OUT = {"presence": (3, 4, 5, 6), "origin": (3, 4, 5), "seasonal": (5,)}
TILE = 2048

Cover = Callable[[np.ndarray], np.ndarray]


class RangeMaps:
    """An index of the maps by species. A map is read only when its species is asked for."""

    def __init__(self, paths: Sequence[Path], accepted: Callable[[str], str]) -> None:
        self._maps: dict[str, list[Cover]] = defaultdict(list)
        for path in paths:
            if not is_side_file(path):
                for name, cover in _maps_in(path):
                    for key in {species_key(accepted(name)), species_key(accepted(binomial(tidy_name(name))))}:
                        self._maps[key].append(cover)

    def of(self, species: str) -> Cover | None:
        """The test of which points lie in the species' range, if it has a map."""
        maps = self._maps.get(species_key(species)) or self._maps.get(bare_key(species))
        return (lambda lon_lat: np.any([cover(lon_lat) for cover in maps], axis=0)) if maps else None


def _maps_in(path: Path) -> list[tuple[str, Cover]]:
    try:
        with rasterio.open(path) as raster:
            return [(path.stem, partial(_cover, _crs(raster.crs, path), partial(_in_raster, path)))]
    except rasterio.errors.RasterioIOError:
        pass
    try:
        layers = [layer for layer, kind in pyogrio.list_layers(path) if kind and "Point" not in kind]
        maps = [found for layer in layers for found in _polygon_maps(path, layer)]
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError) as error:
        raise InputError(f"{path}: is neither a raster nor a file of polygons that can be read ({error})") from None
    if not maps:
        raise InputError(f"{path}: holds no polygons")
    return maps


def _polygon_maps(path: Path, layer: str) -> list[tuple[str, Cover]]:
    about, numbers, _, columns = pyogrio.raw.read(path, layer=layer, read_geometry=False, return_fids=True)
    fields = pl.DataFrame({name: list(map(str, column)) for name, column in zip(about["fields"], columns)})
    current = np.ones(len(numbers), bool)
    for field, codes in LEFT_OUT.items():
        if column := find_column(fields, field):
            current &= ~np.isin(fields[column].cast(pl.Float64, strict=False).to_numpy(), codes)
    name_field = find_column(fields, *NAME_FIELDS)
    features: dict[str, list[int]] = defaultdict(list)
    for name, number, is_current in zip(
        fields[name_field] if name_field else [path.stem] * len(numbers), numbers, current
    ):
        features[name] += [number] * int(is_current)
    crs = _crs(about["crs"], path)
    return [(name, partial(_cover, crs, partial(_in_polygons, path, layer, own))) for name, own in features.items()]


def _crs(crs: object, path: Path) -> str:
    if not crs:
        raise InputError(f"{path}: does not say which coordinate system it is in (a shapefile needs its .prj)")
    return str(crs)


def _cover(crs: str, contains: Callable[[np.ndarray, np.ndarray], np.ndarray], lon_lat: np.ndarray) -> np.ndarray:
    x, y = transformer(WGS84, crs).transform(*lon_lat.T)
    turns = (0, 360, -360) if crs_of(crs).is_geographic else (0,)  # a map may run on past the antimeridian
    inside = contains(np.add.outer(turns, x).ravel(), np.tile(y, len(turns)))
    return np.logical_or.reduce(inside.reshape(len(turns), -1))


def _in_polygons(path: Path, layer: str, features: list[int], x: np.ndarray, y: np.ndarray) -> np.ndarray:
    inside = np.zeros(len(x), bool)
    stored = pyogrio.raw.read(path, layer=layer, columns=[], fids=features)[2] if features else []
    for polygon in shapely.from_wkb(stored, on_invalid="fix"):
        shapely.prepare(polygon)
        inside |= shapely.intersects_xy(polygon, x, y)
    return inside


def _in_raster(path: Path, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    inside = np.zeros(len(x), bool)
    with rasterio.open(path) as raster, np.errstate(invalid="ignore"):
        column, row = np.floor(~raster.transform @ (x, y))
        on = np.flatnonzero((column >= 0) & (column < raster.width) & (row >= 0) & (row < raster.height))
        cell = np.column_stack([column[on], row[on]]).astype(int)
        for tile in np.unique(cell // TILE, axis=0):
            here = (cell // TILE == tile).all(axis=1)
            values = raster.read(1, window=Window(*tile * TILE, TILE, TILE), masked=True).filled(0)
            inside[on[here]] = values[cell[here, 1] % TILE, cell[here, 0] % TILE] > 0
    return inside
