"""Draw one species under the scenarios."""

from pathlib import Path

from rangecast.projection.change import FUTURE, TODAY
from rangecast.report import scenario_maps
from rangecast.report.species_maps import places_by_fate
from rangecast.report.style import save_figure


def main(
    today: Path,
    records: Path,
    suitability: list[Path],
    changes: list[Path],
    extrapolations: list[Path],
    agreements: list[Path],
    figures: Path,
) -> None:
    view = scenario_maps.range_view(changes, TODAY + FUTURE["full"], places_by_fate(records)[0])
    figures.mkdir()
    maps = {"Today": today} | {path.stem: path for path in suitability}
    save_figure(scenario_maps.side_by_side(maps, view), figures / "side_by_side.png")
    for path, change, extrapolation in zip(suitability, changes, extrapolations):
        name = path.stem
        save_figure(scenario_maps.range_change(name, path, change, view), figures / f"change_{name}.png")
        save_figure(scenario_maps.novelty(name, extrapolation, view), figures / f"extrapolation_{name}.png")
    for path in agreements:
        save_figure(scenario_maps.agreement(path.stem, path, view), figures / f"spread_{path.stem}.png")
