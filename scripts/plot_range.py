"""Draw one species' range of today."""

from pathlib import Path

from rangecast.base.storage import load
from rangecast.ranges.today import Range
from rangecast.report import scenario_maps, species_maps
from rangecast.report.style import save_figure
from rangecast.report.views import open_map


def main(measured: Path, distribution: Path, ranges: Path, extrapolation: Path, records: Path, figures: Path) -> None:
    species, kept = load(measured, Range).species, species_maps.places_by_fate(records)[0]
    view = scenario_maps.range_view([ranges], [1], kept)
    figures.mkdir()
    with open_map(distribution) as chances, open_map(ranges) as classes:
        save_figure(species_maps.range_map(chances, classes, view, species, kept), figures / "range.png")
    save_figure(scenario_maps.novelty("today", extrapolation, view), figures / "novelty.png")
