"""Draw one species' range of today."""

from pathlib import Path

from rangecast.base.storage import load
from rangecast.base.tables import read_result
from rangecast.ranges.today import Range
from rangecast.report.species_figures import (
    range_figures,
)
from rangecast.report.style import save_figures


def main(measured: Path, distribution: Path, ranges: Path, extrapolation: Path, records: Path, figures: Path) -> None:
    species = load(measured, Range).species
    save_figures(range_figures(distribution, ranges, extrapolation, species, read_result(records)), figures)
