"""Draw one species' figures of today."""

from pathlib import Path

from rangecast.base.storage import load
from rangecast.evaluation.scores import Evaluation
from rangecast.explanation.explain import Explanation
from rangecast.report import explanation_plots, score_plots, species_maps
from rangecast.report.style import save_figure
from rangecast.report.views import open_map


def main(
    evaluation: Path,
    explanation: Path,
    figures: Path,
    raster: Path | None = None,
    records: Path | None = None,
    picture: Path | None = None,
) -> None:
    scored, explained = load(evaluation, Evaluation), load(explanation, Explanation)
    figures.mkdir()
    save_figure(score_plots.roc_curves(scored), figures / "roc.png")
    if len(scored.scores) > 1:
        save_figure(score_plots.model_comparison(scored), figures / "model_comparison.png")
    save_figure(explanation_plots.importance(explained), figures / "shap_importance.png")
    save_figure(explanation_plots.beeswarm(explained), figures / "shap_beeswarm.png")
    save_figure(explanation_plots.dependence(explained), figures / "shap_dependence.png")
    save_figure(explanation_plots.response_curves(explained), figures / "response_curves.png")
    if raster and records and picture:
        kept, dropped = species_maps.places_by_fate(records)
        with open_map(raster) as current:
            save_figure(species_maps.suitability_map(current, scored.species, kept), picture)
            if current.count > 1:
                save_figure(species_maps.uncertainty_map(current, kept), figures / "uncertainty.png")
            if dropped.keys() - species_maps.REPEATS:
                save_figure(species_maps.cleaning_map(current, kept, dropped), figures / "cleaning.png")
