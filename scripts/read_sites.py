"""Find the predictor values of a table of sites."""

from pathlib import Path

from rangecast.base.storage import save
from rangecast.layers.cache import CachedStack
from rangecast.prediction.sites import read_sites


def main(table: Path, stack: Path, sites: Path, columns: dict[str, str], crs: str | None) -> None:
    save(sites, read_sites(table, CachedStack(stack), columns, crs))
