"""Count the species whose range holds each cell today."""

from pathlib import Path

from rangecast.base.tables import read_result
from rangecast.layers.cache import CachedStack
from rangecast.ranges.maps import write_richness
from rangecast.ranges.table import doubtful_in


def main(distributions: list[Path], table: Path, stack: Path, raster: Path) -> None:
    ranges = read_result(table)
    write_richness(
        raster, dict(zip(ranges["species"], distributions, strict=True)), doubtful_in(ranges), CachedStack(stack)
    )
