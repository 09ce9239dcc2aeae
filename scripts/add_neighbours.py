"""Add a layer for each neighbouring species to the stack."""

import logging
from pathlib import Path

from rangecast.layers.stack import Stack
from rangecast.projection.neighbours import write_neighbours
from rangecast.projection.settings import NeighbourLayers
from rangecast.records.kept import read_presences


def main(kept: Path, environment: Path, stack: Path, settings: NeighbourLayers, seed: int) -> None:
    layers = Stack(environment)
    records = list(read_presences(kept, layers))
    if len(records) == 1:
        logging.getLogger("rangecast").warning("`cooccurrence` adds nothing: the records hold no other species.")
    write_neighbours(records, layers, settings, seed, stack)
