"""Count the species whose range holds each cell under one scenario."""

from pathlib import Path

from rangecast.base.tables import read_result
from rangecast.layers.cache import CachedStack
from rangecast.projection.maps import write_richness_change
from rangecast.ranges.table import doubtful_in


def main(changes: list[Path], today: Path, table: Path, stack: Path, raster: Path, name: str) -> None:
    ranges = read_result(today)
    doubtful = doubtful_in(ranges) | doubtful_in(read_result(table).filter(scenario=name))
    write_richness_change(raster, dict(zip(ranges["species"], changes, strict=True)), doubtful, CachedStack(stack))
