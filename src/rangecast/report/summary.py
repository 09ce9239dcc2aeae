"""The scores of all species in one table, and the models compared by the species' number of records."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import polars as pl

from rangecast.evaluation.scores import METRICS, Evaluation
from rangecast.records.roster import NOT_SELECTED, OK, Entry

THRESHOLDS = ("max_sss", "p10")
SCHEMA: dict[str, Any] = {
    "species": pl.String,
    "model": pl.String,
    "status": pl.String,
    "final": pl.Boolean,
    **dict.fromkeys([*METRICS, *(f"threshold_{name}" for name in THRESHOLDS)], pl.Float64),
    **dict.fromkeys(["records_read", "presences", "test_presences"], pl.Int64),
    "design": pl.String,
    "block_size": pl.Float64,
    **dict.fromkeys(["background", "background_reason", "notes", "folder"], pl.String),
    "background_recorded": pl.Float64,
}
RECORD_CLASSES = {"up to 20": 0, "21 to 50": 21, "51 to 100": 51, "101 to 500": 101, "over 500": 501}
ALL = "all"


def summarise(
    roster: Iterable[Entry], evaluations: Iterable[Evaluation], models: list[str], failed: Mapping[str, str]
) -> pl.DataFrame:
    """A row for each selected species and model, fitted or not. `failed` gives causes by folder name."""
    by_species = {evaluation.species: evaluation for evaluation in evaluations}
    names = [*models, "ensemble"] if len(models) > 1 else models

    def rows(entry: Entry) -> Iterator[dict[str, Any]]:
        status = f"failed: {failed[entry.folder]}" if entry.folder in failed else entry.status
        known = {"species": entry.species, "status": status, "records_read": entry.read, "presences": entry.records}
        if status == OK:
            return (known | {"folder": entry.folder} | row for row in _scored(by_species[entry.species]))
        return (known | {"model": name, "final": name == names[-1]} for name in names)

    selected = sorted((entry for entry in roster if entry.status != NOT_SELECTED), key=lambda entry: entry.species)
    return pl.DataFrame([row for entry in selected for row in rows(entry)], SCHEMA).fill_nan(None)


def _scored(evaluation: Evaluation) -> Iterator[dict[str, Any]]:
    for model, scores in evaluation.scores.items():
        yield {
            "model": model,
            "final": model == evaluation.final,
            **scores.metrics,
            **{f"threshold_{name}": value for name, value in scores.thresholds.items()},
            "presences": evaluation.presences,
            "test_presences": evaluation.test_presences,
            "design": evaluation.design,
            "block_size": evaluation.block_size or None,
            "background": evaluation.background,
            "background_reason": evaluation.background_reason,
            "background_recorded": evaluation.background_recorded,
            "notes": "; ".join(evaluation.notes),
        }


def rounded(scores: pl.DataFrame) -> pl.DataFrame:
    return scores.with_columns(pl.col(pl.Float64).round_sig_figs(6))


def comparable(summary: pl.DataFrame) -> pl.DataFrame:
    """The rows of species for which every model has a score, so that all means are over the same species."""
    return summary.filter(pl.col("auc").is_not_null().all().over("species"))


def compare_models(summary: pl.DataFrame) -> pl.DataFrame:
    """Mean scores by class of record number and over all species. Differences from the final model are paired."""
    auc = pl.col("auc")
    scored = comparable(summary).with_columns(difference=auc - auc.filter("final").first().over("species"))
    lower = list(RECORD_CLASSES.values())
    bounds = {**dict(zip(RECORD_CLASSES, zip(lower, [*lower[1:], float("inf")]))), ALL: (0, float("inf"))}

    def standard_error(name: str) -> pl.Expr:
        return pl.col(name).std() / pl.len().sqrt()

    return pl.concat(
        scored.filter(pl.col("presences").is_between(low, high, closed="left"))
        .group_by(pl.lit(label).alias("presences"), "model", maintain_order=True)
        .agg(
            species=pl.len(),
            auc=auc.mean(),
            auc_se=standard_error("auc"),
            auc_minus_final=pl.col("difference").mean(),
            auc_minus_final_se=standard_error("difference"),
            tss=pl.col("tss").mean(),
            boyce=pl.col("boyce").mean(),
        )
        for label, (low, high) in bounds.items()
    )
