"""Every feature through Snakemake, the command line and Python, at its usual size and at ten times that."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import rangecast
from benchmarks.page import ROOT, publish, table
from benchmarks.projects import job_costs, run_project, seconds, timed
from benchmarks.workloads import WORKLOADS, Workload, land
from rangecast.base.storage import load
from rangecast.models.contract import Model
from rangecast.records.roster import OK, read_roster

TIMES = (1, 10)
CORES = len(os.sched_getaffinity(0))


def through_the_workflow(workload: Workload, times: int, project: Path) -> list[str]:
    project.mkdir()
    config = workload.write(project, times * workload.usual)
    command_line = run_project(project, config, workload.target)
    costs = job_costs(project)
    for made in ("results", "logs", ".snakemake"):
        shutil.rmtree(project / made)
    places = ["--snakefile", ROOT / "Snakefile", "--directory", project, "--configfile", project / "config.yaml"]
    plain = timed(sys.executable, "-m", "snakemake", workload.target, "--cores", CORES, *places, "--quiet", "all")
    cpu, largest = sum(cost[1] for cost in costs.values()), max(costs, key=lambda rule: costs[rule][1])
    return [
        workload.title if times == 1 else "",
        f"{times * workload.usual:,} {workload.unit}",
        *(f"{figure:.1f}" for figure in (plain, command_line, cpu)),
        f"`{largest}` {costs[largest][1] / cpu:.0%}",
        f"{max(cost[2] for cost in costs.values()):,}",
    ]


def from_a_finished_project(project: Path, times: int) -> Iterator[tuple[str, float]]:
    """`project` has ten times as many species when `times` is 10."""
    rng, recommend = np.random.default_rng(8), partial(timed, sys.executable, "-m", "rangecast", "recommend", project)
    species = [entry for entry in read_roster(project / "results/records/species.json") if entry.status == OK]
    yield "`rangecast recommend` at one place, among 3 species", recommend("--lon", 11, "--lat", 48)

    observations = land(1000 * times, rng).select("x", "y").with_row_index("observation")
    candidates = pl.DataFrame({"species": [entry.species for entry in species[:3]], "score": [0.5, 0.3, 0.2]})
    observations.join(candidates, how="cross").write_csv(project / "candidates.csv")
    files = ["--candidates", project / "candidates.csv", "--output", project / "ranked.csv"]
    yield "the same, re-ranking 1,000 observations", recommend(*files)

    path, places = project / "results/species" / species[0].folder / "model.npz", land(100_000 * times, rng)
    load(path, Model).fit.predict(np.zeros((100, len(load(path, Model).layers))))  # loads its libraries
    values = places.select(layer.name for layer in load(path, Model).layers).to_numpy()
    yield (
        "a stored default model, loaded and asked at 100,000 places",
        seconds(lambda: load(path, Model).fit.predict(values)),
    )


def with_estimators(times: int) -> Iterator[tuple[str, float]]:
    rng = np.random.default_rng(8)
    places = land(100_000 * times, rng).drop("x", "y").to_pandas()
    mild = np.flatnonzero(places["bio1"].between(10, 18) & (places["bio12"] > 600))
    x = places.iloc[np.r_[mild[-500 * times :], : 10_000 * times]]
    y = np.arange(len(x)) < 500 * times
    for name in rangecast.__all__:
        estimator = getattr(rangecast, name)().fit(x[::50], y[::50])  # loads its libraries
        yield f"`{name}.fit`, 500 presences and 10,000 background places", seconds(partial(estimator.fit, x, y))
        yield f"`{name}.predict`, 100,000 places", seconds(partial(estimator.predict, places))


def main() -> None:
    runs, calls = [], {}
    with tempfile.TemporaryDirectory() as scratch:
        for name, workload in WORKLOADS.items():
            runs += [through_the_workflow(workload, times, Path(scratch, f"{name} {times}")) for times in TIMES]
        for times in TIMES:
            for label, taken in [
                *from_a_finished_project(Path(scratch, f"default_run {times}"), times),
                *with_estimators(times),
            ]:
                calls.setdefault(label, []).append(f"{taken:.2f}")
    publish(
        "Every feature, at one and at ten times the usual size",
        f"""`python -m benchmarks.interfaces`. The inputs had no part in choosing any model's settings:
ISIMIP's half-degree climate with angiosperms drawn at random, the Tuscan flora, and Kostic's samples. Each run starts
from an empty folder and ends with the report, unless the feature is a target of its own. The first two times are wall
seconds on {CORES} cores. The jobs' own CPU seconds are the floor of one core, and half of them that of two. One
network, MaxEnt model or indicator study keeps to one core, which bounds the runs that consist of one.

{table(["feature", "size", "`snakemake`", "`rangecast run`", "jobs' CPU", "largest share", "peak MB"], runs)}

The other ways in, in wall seconds. A command's time includes its start, and a Python call's does not. In the last
column, each number in the first is ten times as large.

{table(["call", "usual", "ten times"], [[label, *taken] for label, taken in calls.items()])}""",
    )


if __name__ == "__main__":
    main()
