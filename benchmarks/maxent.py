"""MaxEnt beside R maxnet and elapid on the NCEAS regions: the same answers, and how much sooner."""

import argparse
import os
import shutil
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from elapid import MaxentModel
from threadpoolctl import threadpool_limits

from benchmarks.page import DATA, publish, table
from rangecast import MaxEnt

_SCRATCH = TemporaryDirectory()
CACHE = Path(os.environ.get("MAXNET_RESULTS", _SCRATCH.name))
CATEGORICAL = ["vegsys", "calc"]
SPECIES = {
    "AWT": [f"awt{number:02}" for number in range(1, 41)],
    "NSW": [f"nsw{number:02}" for number in range(1, 55)],
    "SWI": ["swi19", "swi26", "swi29", "swi01", "swi02"],
}


def maxnet_result(species: str, threshold: str = "default") -> pd.DataFrame:
    """R's `seconds` and `objective`, and its `cloglog` at the background and then the survey sites."""
    folder = CACHE if threshold == "default" else CACHE / threshold
    if not (folder / f"{species}.csv").exists():
        if not (rscript := shutil.which("Rscript")):
            raise SystemExit("Rscript is not on the PATH; conda-forge has the package r-maxnet")
        folder.mkdir(parents=True, exist_ok=True)
        script, region = Path(__file__).with_name("maxnet.R"), DATA / "nceas" / species[:3].upper()
        one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        subprocess.run([rscript, script, region, folder, threshold, species], check=True, env=one_thread)
    return pd.read_csv(folder / f"{species}.csv")


def read_region(region: str) -> list[pd.DataFrame]:
    """Records, background and survey sites."""
    tables = [pd.read_csv(DATA / "nceas" / region / f"{n}.csv") for n in ("occurrences", "background", "survey_sites")]
    return [frame.astype({name: "category" for name in CATEGORICAL if name in frame}) for frame in tables]


def fitted(model: object, x: pd.DataFrame, y: np.ndarray) -> tuple[object, float]:
    started = time.process_time()
    return model.fit(x, y), time.process_time() - started


def compare(species: str, tables: list[pd.DataFrame], threshold: str = "default") -> dict[str, object]:
    records, background, sites = tables
    layers = background.columns.drop(["x", "y"])
    x = pd.concat([records.loc[records.species == species, layers], background[layers]])
    x = x.astype({name: "category" for name in CATEGORICAL if name in x})
    y = np.arange(len(x)) < len(x) - len(background)
    maxnet, (ours, seconds) = maxnet_result(species, threshold), fitted(MaxEnt(), x, y)
    gap = np.abs(np.r_[ours.predict(background), ours.predict(sites)] - maxnet.cloglog.to_numpy())
    return {
        "species": species,
        "ours": seconds,
        "maxnet": maxnet.seconds[0],
        "elapid": fitted(MaxentModel(n_cpus=1, random_state=0), x, y)[1],
        "background": gap[: len(background)].mean(),
        "survey": gap[len(background) :].mean(),
        "objective": ours.objective_ - maxnet.objective[0],
    }


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    with threadpool_limits(1):
        tables = {region: read_region(region) for region in SPECIES}
        results = {region: pd.DataFrame(compare(s, tables[region]) for s in SPECIES[region]) for region in SPECIES}
        every = pd.concat(results.values(), ignore_index=True)
        worst = every.loc[every.survey.idxmax()]
        converged = compare(worst.species, tables[worst.species[:3].upper()], "1e-10")
    speed = [
        [region, len(r), *(f"{r[name].mean():.3f}" for name in ("ours", "maxnet", "elapid"))]
        + [f"{r[peer].sum() / r.ours.sum():.0f}x ({(r[peer] / r.ours).min():.1f}x)" for peer in ("maxnet", "elapid")]
        for region, r in results.items()
    ]
    agreement = [
        [region]
        + [f"{r[at].mean():.4f}, {r[at].max():.4f}, {(r[at] > 0.005).sum()}" for at in ("background", "survey")]
        + [f"{(r.objective <= 0).sum()} of {len(r)}"]
        for region, r in results.items()
    ]
    publish(
        "MaxEnt",
        f"""`python -m benchmarks.maxent`. It needs `Rscript` with maxnet 0.1.4. All three fit at their
defaults to 10,000
random background points. Times are mean CPU seconds of one fit on one thread, through `rangecast.MaxEnt`; in brackets
is the least speed-up of any species. Of SWI, only {", ".join(SPECIES["SWI"])} (36 to 1,245 records) are run. elapid
fits its smaller model with liblinear. The targets are 20x maxnet and 2x elapid.

{table(["region", "species", "Rangecast", "maxnet", "elapid", "against maxnet", "against elapid"], speed)}

Each species' mean absolute difference from maxnet's cloglog is given as the mean over species, the largest, and the
number of species over the target of 0.005.

{table(["region", "at the background", "at the survey sites", "objective no worse than maxnet's"], agreement)}

At the survey sites {(every.survey > 0.005).sum()} of {len(every)} species miss the target. maxnet stops short of the
optimum: for the worst of them, {worst.species}, the difference falls from {worst.survey:.4f} to
{converged["survey"]:.4f} when glmnet's convergence threshold is tightened to 1e-10.""",
    )


if __name__ == "__main__":
    main()
