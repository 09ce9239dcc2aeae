"""Map one species under one scenario."""

import logging
from pathlib import Path

from rangecast.base.seeds import generator
from rangecast.base.storage import load, save
from rangecast.layers.grids import cell_size_km
from rangecast.layers.stack import Stack
from rangecast.models.contract import Model
from rangecast.projection.maps import ScenarioFiles
from rangecast.projection.project import Projection
from rangecast.projection.settings import ProjectionSettings
from rangecast.ranges.novelty import Novelty
from rangecast.ranges.rasters import read_map
from rangecast.ranges.today import Range
from rangecast.sampling.sample import Sample


def main(
    model: Path,
    sample: Path,
    today: Path,
    future: Path,
    today_map: Path,
    today_range: Path,
    suitability: Path,
    extrapolation: Path,
    ranges: Path,
    change: Path,
    areas: Path,
    scenario: str,
    settings: ProjectionSettings,
    seed: int,
) -> None:
    final, current = load(model, Model), Stack(today)
    if 0 < settings.dispersal_km < (cell := cell_size_km(current.require_grid())):
        logging.getLogger("rangecast").warning(
            "`projection.dispersal_km` is less than a cell (%.0f km), so limited dispersal gains little or nothing.",
            cell,
        )
    stacks, rng = (current, Stack(future)), generator(seed, final.species, "change")
    projection = Projection(final, load(today_range, Range), read_map(today_map, current), stacks, settings, rng)
    files = ScenarioFiles(suitability, extrapolation, change, ranges)
    files.write(projection, Novelty.of(load(sample, Sample)), current)
    save(areas, projection.result(scenario))
