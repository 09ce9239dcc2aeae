"""The defaults against MaxEnt on simulated species, whose true suitability is known, with and without sampling bias."""

import argparse
import tempfile
from collections import defaultdict
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree
from sklearn.metrics import roc_auc_score

from benchmarks.in_memory import fit_models
from benchmarks.page import DATA, publish, table
from benchmarks.projects import UNGULATES, run_project
from rangecast.layers.cache import CachedStack
from rangecast.models.registry import DEFAULT_MODELS
from rangecast.records.presences import Presences
from rangecast.sampling.community import gather
from rangecast.sampling.settings import FoldSettings, PseudoAbsences

NSW = DATA / "nceas" / "NSW"
LANDSCAPES = {
    "table": {
        "occurrences": {"path": str(NSW / "occurrences.csv")},
        "predictors": {"table": str(NSW / "background.csv"), "categorical": ["vegsys"]},
    },
    "world": UNGULATES,
}
CONTENDERS = {
    "defaults": ("auto", DEFAULT_MODELS),
    "MaxEnt, default background": ("auto", ["maxent"]),
    "MaxEnt, random": ("random", ["maxent"]),
    "MaxEnt, target group": ("target_group", ["maxent"]),
}
PLACES, TEST_PLACES, TOWNS = 60_000, 4000, 12


def simulate(stack, species, biased, rng):
    """Records, test places, and each species' chance of presence there."""
    area = stack.mapped("area").astype(float)
    places = stack.places(np.sort(rng.choice(stack.size, min(PLACES, stack.size), replace=False, p=area / area.sum())))
    measured = [j for j, layer in enumerate(stack.layers) if layer.role == "environment" and not layer.categorical]
    z = places.values[:, measured]
    z = (z - z.mean(axis=0)) / z.std(axis=0)
    effort = np.ones(len(places))
    if biased:
        distance = KDTree(places.xy[rng.choice(len(places), TOWNS)]).query(places.xy)[0]
        effort = 0.02 + np.exp(-((distance / np.quantile(distance, 0.15)) ** 2))
    tested, records, truth = rng.choice(len(places), TEST_PLACES, replace=False), [], {}
    for number in range(species):
        layers, home = rng.choice(len(measured), 3, replace=False), rng.integers(len(places))
        remoteness = (((z[:, layers] - z[home, layers]) / rng.uniform(0.5, 1.5, 3)) ** 2).sum(axis=1)
        chance = np.exp(-remoteness / np.quantile(remoteness, rng.uniform(0.05, 0.3)))
        odds, count = chance * effort, int(np.exp(rng.uniform(np.log(15), np.log(400))))
        found = np.sort(rng.choice(len(places), count, replace=False, p=odds / odds.sum()))
        records.append(Presences(f"Species {number:02}", "", places[found], np.ones(count, int)))
        truth[records[-1].species] = chance[tested]
    return records, places[tested], truth


def expected_auc(chance, suitability):
    """The AUC on a survey of the test places, without the noise of drawing one."""
    labels = np.repeat([1, 0], len(chance))
    return roc_auc_score(labels, np.tile(suitability, 2), sample_weight=np.r_[chance, 1 - chance])


def compare(stack, species, biased, projects, scored, contenders=CONTENDERS):
    aucs = defaultdict(list)
    for project in range(projects):
        records, tested, truth = simulate(stack, species, biased, np.random.default_rng([project, species]))
        community = gather(records, truth, stack, PseudoAbsences(), FoldSettings(), project)
        for label, (kind, names) in contenders.items():
            for model in fit_models(replace(community, background_kind=kind), stack, names, list(truth)[:scored]):
                aucs[label].append(expected_auc(truth[model.species], model.fit.predict(tested.values)))
    return {label: np.array(values) for label, values in aucs.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scored", type=int, default=6, help="species scored in each row")
    scored = parser.parse_args().scored
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for landscape, config in LANDSCAPES.items():
            run_project(Path(folder, landscape), config, "--cores", "1", "results/layers/current")
            stack = CachedStack(Path(folder, landscape, "results/layers/current"))
            for species, biased in product((1, 6, 24), (False, True)):
                aucs = compare(stack, species, biased, -(-scored // species), scored)
                gain = aucs["defaults"] - aucs["MaxEnt, default background"]
                error = 2 * gain.std(ddof=1) / np.sqrt(len(gain))
                means = [f"{values.mean():.3f}" for values in aucs.values()]
                rows.append(
                    [landscape, species, "yes" if biased else "no", *means, f"{gain.mean():+.3f} ± {error:.3f}"]
                )
                print(*rows[-1], flush=True)
    header = ["landscape", "species in the project", "bias", *CONTENDERS, "defaults less the first MaxEnt (± 2 SE)"]
    method = (
        f"`python -m benchmarks.simulated --scored {scored}`. Each species has a bell-shaped niche in three random "
        "layers and 15 to 400 records. The landscapes are the NSW predictor table and WorldClim's world. With bias, "
        f"effort is 50 times as high at {TOWNS} towns as far from them. The figures are mean AUC against the true "
        f"chance of presence at {TEST_PLACES:,} random places, over at least {scored} species a row. Such niches are "
        "close to MaxEnt's own form, so the test favours it. These simulations, with other seeds too, guided the "
        "rule for the default background."
    )
    publish("Simulated species", f"{method}\n\n{table(header, rows)}", page="accuracy.md")


if __name__ == "__main__":
    main()
