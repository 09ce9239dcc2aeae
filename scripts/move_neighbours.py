"""Let the neighbours' ranges follow one scenario's climate."""

from pathlib import Path

from rangecast.base.storage import load
from rangecast.layers.cache import CachedStack
from rangecast.projection.following import move_neighbours
from rangecast.projection.neighbours import NICHES, Niches


def main(today: Path, climate: Path, stack: Path, steps: int, dispersal_km: float) -> None:
    niches = load(today / NICHES, Niches) if steps else None
    move_neighbours(CachedStack(today), niches, CachedStack(climate), steps, dispersal_km, stack)
