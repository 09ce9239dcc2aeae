"""Map one species under one scenario."""

import logging
from pathlib import Path

from rangecast.base.storage import load, save
from rangecast.layers.grids import cell_size_km
from rangecast.layers.stack import Stack
from rangecast.models.contract import Model
from rangecast.projection.change import Classifier, RangeChange
from rangecast.projection.project import Projection
from rangecast.projection.ranges import Outline
from rangecast.projection.settings import ProjectionSettings
from rangecast.sampling.sample import Sample


def main(
    model: Path,
    sample: Path,
    today: Path,
    future: Path,
    today_range: Path,
    outline: Path,
    suitability: Path,
    extrapolation: Path,
    ranges: Path,
    change: Path,
    areas: Path,
    scenario: str,
    settings: ProjectionSettings,
) -> None:
    trained_on, edges = load(sample, Sample), load(outline, Outline)
    tally = RangeChange(trained_on.species, scenario, edges.rule, edges.threshold)
    current = Stack(today)
    projection = Projection(load(model, Model), current, Stack(future))
    if 0 < settings.dispersal_km < (cell := cell_size_km(current.require_grid())):
        logging.getLogger("rangecast").warning(
            "`projection.dispersal_km` is less than a cell (%.0f km), so limited dispersal gains little or nothing.",
            cell,
        )
    projection.write_extrapolation(extrapolation, trained_on.places.values[trained_on.fits])
    projection.write_suitability(suitability, edges.threshold, settings.clamp, settings.uncertainty)
    projection.write_change(change, today_range, Classifier(edges, settings.dispersal_km, settings.reach_km), tally)
    projection.write_ranges(ranges)
    save(areas, tally)
