"""Draw species richness, and its change under each scenario."""

from collections.abc import Sequence
from pathlib import Path

from rangecast.report.scenario_maps import richness
from rangecast.report.style import save_figure


def main(today: Path, figure: Path, scenarios: Sequence[Path] = ()) -> None:
    save_figure(richness(today, {path.stem: path for path in scenarios}), figure)
