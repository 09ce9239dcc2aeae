"""Put rasters on one grid and keep the cells that all of them cover."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from rangecast.base.errors import InputError
from rangecast.base.wording import listing
from rangecast.layers.cache import StackWriter
from rangecast.layers.grids import cell_geometry, cell_size_km, upright
from rangecast.layers.names import find_layer
from rangecast.layers.reading import Reader, strips
from rangecast.layers.settings import Predictors
from rangecast.layers.sources import RasterBand, by_grid, choose_sources
from rangecast.layers.stack import Grid, Header, Layer, Stack
from rangecast.layers.survey import Survey
from rangecast.layers.units import bioclim_units, tidy_unit
from rangecast.layers.zeros import open_without_zeros

MAX_CELLS = 4_000_000_000  # four times the world at 30 arc-seconds
MAX_WIDTH = 200_000


def align(offered: Sequence[RasterBand], settings: Predictors, folder: Path | None = None) -> Stack:
    """The stack is cached in the folder, if there is one."""
    sources = choose_sources(offered, settings)
    grid, writer = common_grid(sources, settings.grid), StackWriter(folder)
    layers = [Layer(source.name, source.categorical) for source in sources]
    survey, covered = Survey(layers, [source.file for source in sources]), np.zeros(len(layers), int)
    with open_without_zeros(sources, grid, folder) as readers:
        for window in strips(grid, len(layers)):
            columns = np.empty((len(layers), window.height * window.width), np.float32)
            complete = np.ones(columns.shape[1], bool)
            for j, reader in enumerate(readers):
                columns[j] = reader.read(window)
                known = ~np.isnan(columns[j])
                covered[j] += np.count_nonzero(known)
                complete &= known
            cells = np.flatnonzero(complete)
            xy, area = cell_geometry(grid, cells + window.row_off * grid.width)
            on_earth = np.isfinite(xy).all(axis=1) & np.isfinite(area)
            cells = cells[on_earth]
            columns = columns.take(cells, axis=1)
            survey.add(columns)
            cells += window.row_off * grid.width
            writer.append(values=columns.T, xy=xy[on_earth], area=area[on_earth], cell=cells)
    notes = _coverage_notes(sources, covered, survey.size) + reading_notes(readers) + survey.notes()
    units = bioclim_units([source.bioclim for source in sources], survey.low, survey.high, survey.whole)
    for layer, source, unit in zip(layers, sources, units):
        layer.unit = "" if layer.categorical else tidy_unit(source.unit) or unit
    return writer.finish(Header(layers, grid, survey.size, notes))


def common_grid(sources: Sequence[RasterBand], chosen: str | None) -> Grid:
    """The grid of the chosen layer; or else the one that most continuous layers share, and of such the coarsest."""
    if chosen:
        name = find_layer(chosen, [source.name for source in sources], "predictors.grid")
        sources = [source for source in sources if source.name == name]
    groups = by_grid([source for source in sources if not source.categorical] or sources)
    best = max(groups, key=lambda group: (len(group), round(np.log(cell_size_km(group[0].grid)), 3)))[0]
    if best.grid.height * best.grid.width > MAX_CELLS or best.grid.width > MAX_WIDTH:
        raise InputError(
            f"{best.file}: has {best.grid.height:,} rows of {best.grid.width:,} cells; the limits are {MAX_CELLS:,} "
            f"cells and {MAX_WIDTH:,} in a row. Crop it, or name a coarser layer as `predictors.grid`"
        )
    return upright(best.grid)


def reading_notes(readers: Sequence[Reader]) -> list[str]:
    concerned = defaultdict(list)
    for reader in readers:
        for note in reader.notes:
            concerned[note].append(reader.source.name)
    return [f"{listing(names)}: {note}." for note, names in concerned.items()]


def _coverage_notes(sources: Sequence[RasterBand], covered: np.ndarray, kept: int) -> list[str]:
    narrowest = sources[int(covered.argmin())]
    if not covered.min():
        raise InputError(
            f"{narrowest.file}: the layer {narrowest.name} has no value on the common grid; "
            "it is empty, lies elsewhere or has a wrong CRS"
        )
    if not kept:
        raise InputError(f"{narrowest.file}: no cell has a value both in {narrowest.name} and in all other layers")
    usual = int(np.sort(covered)[len(covered) // 2])
    if kept > 0.99 * usual:
        return []
    return [f"Only {kept:,} of about {usual:,} cells have a value in every layer; {narrowest.name} covers the fewest."]
