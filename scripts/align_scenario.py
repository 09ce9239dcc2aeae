"""Match, check and align one scenario's layers."""

import logging
from pathlib import Path

from rangecast.layers.cache import CachedStack
from rangecast.layers.settings import Predictors
from rangecast.layers.sources import list_sources
from rangecast.projection.scenario import align_scenario, check_scenario
from rangecast.projection.settings import Scenario


def main(
    files: list[Path],
    today_files: list[Path],
    today: Path,
    stack: Path,
    name: str,
    scenario: Scenario,
    predictors: Predictors,
) -> None:
    future, current = (list_sources(paths, predictors.crs) for paths in (files, today_files))
    for note in align_scenario(
        check_scenario(name, scenario, future, predictors, current), CachedStack(today), stack
    ).notes:
        logging.getLogger("rangecast").info(note)
