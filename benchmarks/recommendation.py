"""Naming the species of held-out angiosperm records, by place alone and together with a simulated image classifier."""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from benchmarks.page import DATA, publish, table
from benchmarks.projects import WORLDCLIM, run_project
from rangecast.base.storage import load
from rangecast.layers.cache import CachedStack
from rangecast.layers.stack import Stack
from rangecast.models import lof, maxent
from rangecast.models.contract import Fit, Model
from rangecast.models.training import train, train_jointly
from rangecast.recommendation.intercepts import softmax
from rangecast.recommendation.rerank import rerank
from rangecast.recommendation.scores import BANDS, Trial, hold_trial, score
from rangecast.records.kept import read_presences
from rangecast.records.presences import Presences
from rangecast.sampling.background import draw_background
from rangecast.sampling.community import Community
from rangecast.sampling.sample import extract
from rangecast.sampling.settings import PseudoAbsences

BACKGROUNDS = {"MaxEnt": "random", "MaxEnt, target group": "target_group"}
QUADRATIC_LOF = lof.Settings(knots=0, ridge=1, points_per_cell=40)
CANDIDATES = 5


def fit_all(records: list[Presences], stack: Stack, community: Community, classes: str) -> Iterator[Model]:
    """Each species' three models, fitted as the workflow's jobs fit them, but with no job to start and no map."""
    joint = train_jointly("lof", community, QUADRATIC_LOF, 0).fit
    for presences in records:
        folds, fits = community.folds[presences.species], dict[str, Fit]()
        for name, kind in BACKGROUNDS.items():
            background = draw_background(presences, stack, community, kind, PseudoAbsences(), 0)
            sample = extract(presences, background, stack, None, folds, ["environment"])
            fits[name] = train("maxent", sample, maxent.Settings(classes=classes), 0).fit
        fits["LOF"] = joint.for_species(presences.species)
        yield Model(
            presences.species, "MaxEnt", stack.layers, fits["MaxEnt"], fits, folds, np.empty(0), np.empty(0), {}
        )


def with_classifier(trial: Trial, species: list[str], noise: float) -> list[str]:
    """A picture is a noisy point near its species' look, and the species of a genus look alike."""
    rng, truth, weight = np.random.default_rng(0), trial.pool.species, trial.pool.weight
    genus = np.unique([name.split()[0] for name in species], return_inverse=True)[1]
    looks = rng.standard_normal((genus.max() + 1, 8))[genus] + 0.3 * rng.standard_normal((len(species), 8))
    pictures = looks[truth] + noise * rng.standard_normal((len(truth), 8))
    frequency = np.bincount(truth, weight) / weight.sum()
    scores = softmax((pictures @ looks.T - (looks**2).sum(axis=1) / 2) / noise**2 + np.log(frequency))
    best = np.argsort(-scores, axis=1)[:, :CANDIDATES]
    row, names = np.repeat(np.arange(len(truth)), CANDIDATES), np.array(species)
    candidates = pl.DataFrame({"observation": row, "species": names[best.ravel()], "score": scores[row, best.ravel()]})
    # The prior comes from the runs that hold each place out, where a project would use its final models.
    held_out = SimpleNamespace(
        species=species, frequency=frequency, probabilities=softmax(trial.log_chances("MaxEnt")).__getitem__
    )
    ranked = rerank(held_out, candidates, row)
    first = ranked.filter(pl.col("score") == pl.col("score").max().over("observation")).unique(
        "observation", maintain_order=True
    )
    answers = (
        first["species"],
        first["likelier_congener"].fill_null(first["species"]),
        ranked.filter(pl.col("rank") == 1)["species"],
    )
    return [f"{noise}", *(f"{np.average(a.to_numpy() == names[truth], weights=weight):.3f}" for a in answers)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--species", type=int, default=300)
    parser.add_argument("--classes", default="lq", help="MaxEnt's feature classes")
    arguments = parser.parse_args()
    config = {
        "occurrences": {"path": str(DATA / "angiosperms_gbif" / "occurrences.parquet")},
        "predictors": {"rasters": [str(WORLDCLIM / "current" / "*.tif")]},
        "species": arguments.species,
        "models": ["lof"],
    }
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        run_project(Path(folder), config, "--cores", "1", "results/records/community.npz")
        results = Path(folder) / "results"
        stack, community = (
            CachedStack(results / "layers" / "current"),
            load(results / "records" / "community.npz", Community),
        )
        records = list(read_presences(results / "records" / "kept.parquet", stack, community.modelled))
        trial = hold_trial(fit_all(records, stack, community, arguments.classes), records, stack.layers)
        scores = score(trial, 30)
        gains = [with_classifier(trial, [presences.species for presences in records], noise) for noise in (0.4, 0.7)]

    rows = [
        [name, f"{own['mean_reciprocal_rank'][0]:.3f}", *(f"{value:.3f}" for value in own["top_accuracy"])]
        for (name,), own in scores.group_by("model", maintain_order=True)
    ]
    bands = [
        f"{low:,.0f} to {high:,.0f} km"
        for low, high in scores["distance_from", "distance_to"][1 : 1 + len(BANDS)].rows()
    ]
    answers = ["classifier alone", "its first choice, or the suggested congener", "re-ranked"]
    publish(
        "Species recommendation",
        f"""`python -m benchmarks.recommendation --species {arguments.species} --classes {arguments.classes}`
(several minutes). The {len(records)} most recorded taxa of the angiosperm herbarium records occupy
{trial.pool.weight.sum():,.0f} pairs of taxon and cell on WorldClim's 19 layers at 10 arc-minutes; a weighted sample of
{len(trial.distance):,} is scored, each by runs that hold its spatial block out. MaxEnt has the feature classes
`{arguments.classes}`; LOF has linear and squared terms, as the paper's three runs do. The last four columns give top-30
accuracy by the distance to the taxon's nearest training record.

{table(["model", "mean reciprocal rank", "top-30 accuracy", *bands], rows)}

Monestiez and Botella's top-30 accuracies (0.111, 0.098 and 0.086) are for other data, within France, and are not
comparable: these taxa come from all climates, which makes them far easier to tell apart.

A simulated classifier, which confuses species of a genus most, names {CANDIDATES} candidates for each of those records.
The figures are the share named rightly, with MaxEnt's held-out probabilities as the prior.

{table(["classifier's noise", *answers], gains)}""",
        page="accuracy.md",
    )


if __name__ == "__main__":
    main()
