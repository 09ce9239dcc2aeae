"""Gather all species' scores, and compare the models by number of records."""

from pathlib import Path

from rangecast.base.storage import load
from rangecast.base.tables import write_table
from rangecast.evaluation.scores import Evaluation
from rangecast.records.roster import read_roster
from rangecast.report.score_plots import comparison_by_records
from rangecast.report.style import save_figure
from rangecast.report.summary import comparable, compare_models, rounded, summarise


def main(
    species: Path,
    evaluations: list[Path],
    summary: Path,
    comparison: Path,
    figure: Path,
    models: list[str],
    failed: dict[str, str],
) -> None:
    table = summarise(read_roster(species), (load(path, Evaluation) for path in evaluations), models, failed)
    classes = compare_models(table)
    for path, frame in ((summary, table), (comparison, classes)):
        write_table(path, rounded(frame))
    save_figure(comparison_by_records(comparable(table), classes), figure)
