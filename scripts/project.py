"""Map one species under one scenario."""

from pathlib import Path

from rangecast.base.storage import load, save
from rangecast.layers.cache import CachedStack
from rangecast.models.contract import Model
from rangecast.projection.maps import ScenarioFiles, project
from rangecast.projection.settings import ProjectionSettings
from rangecast.ranges.novelty import Novelty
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
    files, stacks = ScenarioFiles(suitability, extrapolation, change, ranges), (CachedStack(today), CachedStack(future))
    final, novelty, current = load(model, Model), Novelty.of(load(sample, Sample)), load(today_range, Range)
    save(areas, project(files, scenario, final, novelty, current, today_map, stacks, settings, seed))
