"""The untouched defaults on the NCEAS regions, through the workflow, scored on the independent surveys."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks.page import DATA, publish, table
from benchmarks.projects import run_project

NCEAS = DATA / "nceas"
CATEGORICAL = {"AWT": [], "NSW": ["vegsys"], "SWI": ["calc"]}
TARGET, AIM = 0.787, 0.790
# Sets of predictions that were scored against the surveys while the defaults were designed.
LOOKS = 62


def config_of(region):
    folder = NCEAS / region
    return {
        "occurrences": {"path": str(folder / "occurrences.csv")},
        "predictors": {"table": str(folder / "background.csv"), "categorical": CATEGORICAL[region]},
        "sites": {"survey": str(folder / "survey_sites.csv")},
        "min_records": 2,
    }


def survey_auc(region, predicted):
    """By species, each on the sites where it was surveyed."""
    truth = pd.read_csv(NCEAS / region / "survey_truth.csv", index_col="site")
    surveyed = {species: truth[species].dropna() for species in truth}
    return pd.Series({name: roc_auc_score(seen, predicted.loc[seen.index, name]) for name, seen in surveyed.items()})


def paired(differences, rng):
    """The mean of the regions' means, with a 95% interval from resampling species within regions."""
    regions = [own.to_numpy() for _, own in differences.dropna().groupby("region")]
    draws = np.mean([rng.choice(own, (10_000, len(own))).mean(axis=1) for own in regions], axis=0)
    low, high = np.quantile(draws, [0.025, 0.975])
    return f"{np.mean([own.mean() for own in regions]):+.3f} ({low:+.3f} to {high:+.3f})"


def predict(project, region, coordinates):
    config = config_of(region)
    config["predictors"]["coordinates"] = coordinates
    run_project(project, config, "--cores", "1", "predictions")
    return pd.read_csv(project / "results/predictions/survey.csv", index_col="site")


def main():
    ours = {}
    for region in CATEGORICAL:
        with tempfile.TemporaryDirectory() as folder:
            kinds = {"defaults": True, "`coordinates: false`": False}
            predicted = {label: predict(Path(folder, str(kind)), region, kind) for label, kind in kinds.items()}
        ours[region] = pd.DataFrame({label: survey_auc(region, frame) for label, frame in predicted.items()})
    peers = pd.read_csv(NCEAS / "peer_auc.csv", index_col=["region", "species"])
    aucs = pd.concat(ours, names=["region", "species"]).join(peers)

    rng, means = np.random.default_rng(0), aucs.groupby("region").mean(skipna=False)
    scores = []
    for name in aucs:
        figures = *means[name], means[name].mean(skipna=False), aucs[name].mean(skipna=False)
        scores.append([name, aucs[name].count(), *("" if np.isnan(x) else f"{x:.4f}" for x in figures)])
    gains = []
    for peer in peers:
        gain = (aucs["defaults"] - aucs[peer]).dropna()
        by_region = {region: paired(own, rng) for region, own in gain.groupby("region")}
        gains.append(
            [
                peer,
                *(by_region.get(r, "") for r in CATEGORICAL),
                paired(gain, rng),
                f"{(gain > 0).sum()} of {len(gain)}",
            ]
        )
    reached = means["defaults"].mean()
    verdicts = [f"{goal:.3f} is {'met' if reached >= goal else 'missed'}" for goal in (TARGET, AIM)]
    publish(
        "NCEAS surveys",
        "`python -m benchmarks.nceas` runs the `predictions` target with "
        "the default config and `min_records: 2`. Models see presence-only records; the score is AUC on independent "
        f"presence-absence surveys. The target of {verdicts[0]}, and the aim of {verdicts[1]}. These regions guided "
        f"the design: kernel and tree settings came from spatial cross-validation on the records, but {LOOKS} sets of "
        "predictions were scored on the surveys to choose the members and the background's mixture, so the figure is "
        "a little optimistic. A mean is blank where a peer failed or was not run on some species.\n\n"
        + table(["method", "species", *CATEGORICAL, "mean of regions", "mean of species"], scores)
        + "\n\nThe defaults less each peer, species by species, with 95% bootstrap intervals:\n\n"
        + table(["peer", *CATEGORICAL, "mean of regions", "species better"], gains),
        page="accuracy.md",
    )


if __name__ == "__main__":
    main()
