"""Draw one species' figures of today."""

from pathlib import Path

from rangecast.base.storage import load
from rangecast.base.tables import read_result
from rangecast.evaluation.scores import Evaluation
from rangecast.explanation.explain import Explanation
from rangecast.report.species_figures import (
    model_figures,
    suitability_figures,
)
from rangecast.report.style import save_figures


def main(
    evaluation: Path,
    explanation: Path,
    figures: Path,
    raster: Path | None = None,
    records: Path | None = None,
    picture: Path | None = None,
) -> None:
    scored = load(evaluation, Evaluation)
    save_figures(model_figures(scored, load(explanation, Explanation)), figures)
    if raster and records and picture:
        save_figures(suitability_figures(raster, scored.species, read_result(records)), figures)
        (figures / "suitability.png").rename(picture)
