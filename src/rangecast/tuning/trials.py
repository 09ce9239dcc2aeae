"""Try one choice of settings, and compare the trials."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from rangecast.base.section import Section
from rangecast.evaluation.auc import Contest, auc
from rangecast.models import community as community_model
from rangecast.models import ensemble
from rangecast.models.contract import Fit
from rangecast.models.registry import MODELS
from rangecast.models.training import assemble, train, train_jointly
from rangecast.sampling.community import Community
from rangecast.sampling.sample import Sample
from rangecast.tuning.nested import NestedFolds, nest


@dataclass
class Trial:
    settings: dict[str, Any]
    inner: dict[str, np.ndarray]  # by species, the AUC within each outer run's training places
    outer: dict[str, np.ndarray]  # and on the places that the run holds out


def run_trial(
    name: str,
    settings: Section,
    samples: list[Sample],
    community: Community,
    inner_folds: int,
    seed: int,
    donor: object = None,
) -> Trial:
    """`donor` is a network from another project, if the model starts from one."""
    presences = {sample.species: sample.places[sample.presence] for sample in samples}
    folds = {name: nest(own, name, presences.get(name), inner_folds, seed) for name, own in community.folds.items()}
    community = replace(community, folds=dict(folds))
    joint = train_jointly(name, community, settings, seed) if MODELS[name].joint else None
    donors: list[object] = []
    if MODELS[name].pretrained:
        from_community = getattr(settings, "source", None) == "community"
        donors = [
            train_jointly("community", community, community_model.Settings(), seed)
            if from_community
            else donor or community
        ]

    trial = Trial(settings.model_dump(), {}, {})
    for sample in samples:
        nested = replace(sample, folds=folds[sample.species])
        fit = assemble([joint or train(name, nested, settings, seed, *donors)], nested, ensemble.Settings()).fit
        trial.outer[sample.species], trial.inner[sample.species] = np.array(
            [*_score(fit, nested, folds[sample.species])]
        ).T
    return trial


def _score(fit: Fit, sample: Sample, folds: NestedFolds) -> Iterator[tuple[float, float]]:
    """Against the model's own background: against random places, settings that learn the sampling bias would win."""
    runs, values = iter(fit.runs), sample.places.values
    background = sample.in_training & sample.absence & sample.reachable
    for fits in folds.scoring(sample.places):
        contests: list[list[Contest]] = []
        for rows, run in zip(fits, runs):
            present, absent = np.flatnonzero(rows & sample.presence), np.flatnonzero(rows & background)
            contests.append([])
            if len(present) and len(absent):
                contests[-1].append(Contest(run.predict(values[present]), run.predict(values[absent]), present, absent))
        yield auc(contests[0], len(values)), auc([c for found in contests[1:] for c in found], len(values))


def compare(trials: list[Trial]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A row per species and trial; and per species, what choosing by the inner folds gains on held-out places."""
    rows, gains = [], []
    for species in trials[0].inner:
        inner, outer = (np.array([getattr(t, side)[species] for t in trials]) for side in ("inner", "outer"))
        best = np.nan_to_num(inner).argmax(axis=0)
        for number, trial in enumerate(trials):
            changed = {key: value for key, value in trial.settings.items() if value != trials[0].settings[key]}
            label = "; ".join(f"{key}: {json.dumps(value)}" for key, value in changed.items()) or "as configured"
            rows.append((species, label, np.nanmean(inner[number]), int((best == number).sum())))
        gains.append((species, np.nanmean(outer[0]), np.nanmean(outer[best, np.arange(len(best))])))
    table = pl.DataFrame(rows, ["species", "settings", "inner_auc", "best_in_runs"], orient="row").fill_nan(None)
    return (
        table.sort("species", "inner_auc", descending=[False, True], nulls_last=True, maintain_order=True),
        pl.DataFrame(gains, ["species", "configured_auc", "tuned_auc"], orient="row").fill_nan(None),
    )
