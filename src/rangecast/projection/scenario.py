"""A scenario's layers, checked and put on the rows of today's stack."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from rangecast.layers.align import common_grid, reading_notes
from rangecast.layers.cache import StackWriter
from rangecast.layers.names import find_layers
from rangecast.layers.reading import open_readers, strips
from rangecast.layers.settings import Predictors
from rangecast.layers.sources import RasterBand, choose_sources
from rangecast.layers.stack import Header, Stack
from rangecast.layers.zeros import open_without_zeros
from rangecast.projection.comparison import compare
from rangecast.projection.matching import describe_matches, match_layers
from rangecast.projection.settings import Scenario


def check_scenario(
    name: str,
    scenario: Scenario,
    offered: Sequence[RasterBand],
    predictors: Predictors,
    offered_today: Sequence[RasterBand],
) -> dict[str, RasterBand]:
    """The source of each layer that changes. It needs no aligned layers, so it can run before any job."""
    key, today = f"scenarios.{name}", choose_sources(offered_today, predictors)
    matched = match_layers(today, offered, scenario, key)
    unchecked = find_layers(scenario.unchecked, [source.name for source in today], f"{key}.unchecked")
    grid = common_grid(today, predictors.grid)
    with open_readers([*(source for source in today if source.name in matched), *matched.values()], grid) as readers:
        compare(readers[: len(matched)], readers[len(matched) :], grid, unchecked, key)
    return matched


def align_scenario(matched: dict[str, RasterBand], today: Stack, folder: Path | None = None) -> Stack:
    """A stack of only `values`, row for row with today's, and NaN where the scenario has no data."""
    grid, names = today.require_grid(), [layer.name for layer in today.layers]
    lacking, writer = 0, StackWriter(folder)
    with open_without_zeros(list(matched.values()), grid, folder) as readers:
        for window in strips(grid, len(names)):
            rows = today.rows_between(window.row_off, window.row_off + window.height)
            cells, values = today.read("cell", rows) - window.row_off * grid.width, today.read("values", rows)
            for name, reader in zip(matched, readers) if len(cells) else ():
                values[:, names.index(name)] = reader.read(window)[cells]
            lacking += int(np.isnan(values).any(axis=1).sum())
            writer.append(values=values)
    notes = describe_matches(names, matched) + reading_notes(readers)
    if lacking:
        notes.append(f"The scenario has no data for {lacking:,} of today's {today.size:,} cells.")
    return writer.finish(Header(today.layers, grid, today.size, notes))
