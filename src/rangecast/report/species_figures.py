"""Which figures a species has, each with its name. They are made one at a time."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import polars as pl
from matplotlib.figure import Figure

from rangecast.evaluation.scores import Evaluation
from rangecast.explanation.explain import Explanation
from rangecast.projection.change import FUTURE, TODAY
from rangecast.report import explanation_plots, scenario_maps, score_plots, species_maps
from rangecast.report.views import open_map

Figures = Iterator[tuple[str, Figure]]


def model_figures(evaluation: Evaluation, explanation: Explanation) -> Figures:
    yield "roc", score_plots.roc_curves(evaluation)
    if len(evaluation.scores) > 1:
        yield "model_comparison", score_plots.model_comparison(evaluation)
    yield "shap_importance", explanation_plots.importance(explanation)
    yield "shap_beeswarm", explanation_plots.beeswarm(explanation)
    yield "shap_dependence", explanation_plots.dependence(explanation)
    yield "response_curves", explanation_plots.response_curves(explanation)


def suitability_figures(suitability: Path, species: str, records: pl.DataFrame) -> Figures:
    kept, dropped = species_maps.places_by_fate(records)
    with open_map(suitability) as raster:
        yield "suitability", species_maps.suitability_map(raster, species, kept)
        if raster.count > 1:
            yield "uncertainty", species_maps.uncertainty_map(raster, kept)
        if dropped.keys() - species_maps.REPEATS:
            yield "cleaning", species_maps.cleaning_map(raster, kept, dropped)


def range_figures(
    distribution: Path, ranges: Path, extrapolation: Path, species: str, records: pl.DataFrame
) -> Figures:
    kept = species_maps.places_by_fate(records)[0]
    view = scenario_maps.range_view([ranges], [1], kept)
    with open_map(distribution) as chances, open_map(ranges) as classes:
        yield "range", species_maps.range_map(chances, classes, view, species, kept)
    yield "novelty", scenario_maps.novelty("today", extrapolation, view)


def scenario_figures(
    today: Path, scenarios: Mapping[str, Sequence[Path]], agreements: Sequence[Path], records: pl.DataFrame
) -> Figures:
    """`scenarios` has the maps of suitability, change and extrapolation of each."""
    changes = [change for _, change, _ in scenarios.values()]
    view = scenario_maps.range_view(changes, TODAY + FUTURE["full"], species_maps.places_by_fate(records)[0])
    maps = {"Today": today} | {name: suitability for name, (suitability, _, _) in scenarios.items()}
    yield "side_by_side", scenario_maps.side_by_side(maps, view)
    for name, (suitability, change, extrapolation) in scenarios.items():
        yield f"change_{name}", scenario_maps.range_change(name, suitability, change, view)
        yield f"extrapolation_{name}", scenario_maps.novelty(name, extrapolation, view)
    for path in agreements:
        yield f"spread_{path.stem}", scenario_maps.agreement(path.stem, path, view)
