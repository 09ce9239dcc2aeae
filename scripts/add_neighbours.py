"""Add a layer for each neighbouring species to the stack."""

from pathlib import Path

from rangecast.base.storage import save
from rangecast.layers.cache import CachedStack
from rangecast.projection.neighbours import NICHES, add_neighbours
from rangecast.projection.settings import NeighbourLayers
from rangecast.records.kept import read_presences


def main(kept: Path, environment: Path, stack: Path, settings: NeighbourLayers, seed: int) -> None:
    layers = CachedStack(environment)
    _, niches = add_neighbours(list(read_presences(kept, layers)), layers, settings, seed, stack)
    if niches:
        save(stack / NICHES, niches)
