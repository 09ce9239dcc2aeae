"""Map one species under today's layers."""

from pathlib import Path

from rangecast.base.storage import load
from rangecast.layers.cache import CachedStack
from rangecast.models.contract import Model
from rangecast.prediction.maps import write_map


def main(model: Path, stack: Path, raster: Path) -> None:
    write_map(raster, load(model, Model), CachedStack(stack))
