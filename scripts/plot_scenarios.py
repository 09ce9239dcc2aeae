"""Draw one species under the scenarios."""

from pathlib import Path

from rangecast.base.tables import read_result
from rangecast.report.species_figures import (
    scenario_figures,
)
from rangecast.report.style import save_figures


def main(
    today: Path,
    records: Path,
    suitability: list[Path],
    changes: list[Path],
    extrapolations: list[Path],
    agreements: list[Path],
    figures: Path,
) -> None:
    maps = {path.stem: (path, *others) for path, *others in zip(suitability, changes, extrapolations)}
    save_figures(scenario_figures(today, maps, agreements, read_result(records)), figures)
