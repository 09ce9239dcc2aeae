"""Put the rasters, or the predictor table, into the stack that all later jobs read."""

import logging
from pathlib import Path

from rangecast.layers.align import align
from rangecast.layers.settings import Predictors
from rangecast.layers.sources import list_sources
from rangecast.layers.table import stack_table


def main(files: list[Path], stack: Path, settings: Predictors, columns: dict[str, str]) -> None:
    if settings.table:
        aligned = stack_table(files[0], settings, columns, stack)
    else:
        aligned = align(list_sources(files, settings.crs), settings, stack)
    for note in aligned.notes:
        logging.getLogger("rangecast").warning(note)
