"""Compare one species' maps under a group of climate models."""

from pathlib import Path

from rangecast.layers.cache import CachedStack
from rangecast.projection.maps import write_agreement


def main(suitability: list[Path], ranges: list[Path], stack: Path, raster: Path) -> None:
    write_agreement(raster, suitability, ranges, CachedStack(stack))
