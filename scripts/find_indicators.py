"""Run one indicator study, and write its tables and figures."""

import json
import logging
from pathlib import Path

import polars as pl

from rangecast.base.seeds import generator
from rangecast.base.tables import write_table
from rangecast.indicators.settings import Study
from rangecast.indicators.survey import read_survey

logger = logging.getLogger("rangecast")


def main(
    table: Path,
    metadata: Path,
    ranking: Path,
    classes: Path,
    accuracy: Path,
    networks: Path,
    overlap: Path,
    samples: Path,
    votes: Path,
    separation: Path,
    lineages: Path,
    summary: Path,
    study: Study,
    seed: int,
    taxonomy: Path | None = None,
) -> None:
    survey = read_survey(table, metadata, taxonomy, study, generator(seed, "indicators", "rarefaction"))

    # Faults in the files are reported before TensorFlow takes its seconds to load.
    from rangecast.indicators.study import investigate
    from rangecast.indicators.summary import summarise_study
    from rangecast.report.indicator_plots import separation_figure, taxonomy_figure, votes_figure
    from rangecast.report.style import save_figure

    findings = investigate(survey, study, seed)
    for path, frame in {
        ranking: findings.ranking,
        classes: findings.by_class,
        accuracy: findings.accuracy,
        networks: findings.networks,
        overlap: findings.overlap,
        samples: survey.fates,
    }.items():
        write_table(path, frame.with_columns(pl.col(pl.Float64).round_sig_figs(9)))
    save_figure(votes_figure(findings.ranking, survey.classes, study.alpha), votes)
    save_figure(separation_figure(findings.latent, survey.classes), separation)
    save_figure(taxonomy_figure(findings.ranking, study.chosen, findings.reference), lineages)
    described = summarise_study(survey, findings, study)
    summary.write_text(json.dumps(described, indent=1), encoding="utf-8")
    logger.info("\n".join(described["notes"]))
