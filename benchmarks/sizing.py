"""Carry some angiosperms to their maps, and estimate from their costs what 10,000 species at 30 arc-seconds need."""

import random
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from benchmarks.page import publish, table
from benchmarks.projects import job_costs, run_project
from benchmarks.scale import ANGIOSPERMS
from rangecast.records.roster import read_roster

SPECIES = 10_000
# Cells at 30 arc-seconds for each one at 10 arc-minutes.
FINER = 20**2


def megabytes(paths: Iterable[Path]) -> float:
    return sum(path.stat().st_blocks * 512 for path in paths if path.is_file()) / 1e6


def main(count: int = 200, cores: int = 2) -> None:
    with tempfile.TemporaryDirectory() as folder:
        project, results = Path(folder), Path(folder, "results")
        run_project(project, ANGIOSPERMS, "records")
        fit = [entry.species for entry in read_roster(results / "records/species.json") if entry.status == "ok"]
        chosen = random.Random(0).sample(fit, count)
        wall = run_project(project, ANGIOSPERMS | {"species": chosen}, "--cores", str(cores))
        assert len(list(results.glob("species/*/maps/current.tif"))) == count
        costs = job_costs(project)
        per_species = {log.relative_to(project / "logs").parts[0] for log in project.glob("logs/*/**/*.log")}
        per_species -= {rule for rule in costs if costs[rule][0] % count}
        rasters = megabytes(results.glob("species/**/*.tif")) / count
        others = megabytes(results.glob("species/**/*")) / count - rasters
        layers = megabytes(results.glob("layers/**/*"))

    maps = {rule for rule in per_species if rule.startswith("map_")}
    parts = {
        "aligning the layers, once": ({"align_layers"}, layers, 1, FINER),
        "a species' maps": (maps, rasters, count, FINER * SPECIES),
        "all else of a species": (per_species - maps, others, count, SPECIES),
    }
    rows = []
    for name, (rules, disk, times, factor) in parts.items():
        seconds, peak = sum(costs[rule][1] for rule in rules) / times, max(costs[rule][2] for rule in rules)
        estimate = [f"{seconds * factor / 3600:,.1f}", f"{disk * factor / 1000:,.0f}"]
        rows.append([name, f"{seconds:.2f}", peak, f"{disk:.1f}", *estimate])
    header = ["work", "CPU (s)", "peak memory (MB)", "disk (MB)", "estimate: CPU hours", "estimate: disk (GB)"]
    method = f"""`python -m benchmarks.sizing {count} {cores}` carries {count} angiosperms, drawn at random, from the
million records to the report, with the default models and WorldClim's global layers at 10 arc-minutes. That took
{wall:,.0f} s of wall time with `--cores {cores}`. **A species takes {rasters + others:.1f} MB of disk.** The last two
columns are an estimate, not a measurement, for {SPECIES:,} species at 30 arc-seconds: layers and maps grow with the
{FINER} times as many cells, and all else with the species alone. That leaves out the jobs that serve all species, and
steps such as drawing a map that also slow on a finer grid. Each scenario adds at least the maps' row again."""
    publish("Sizing a large project", f"{method}\n\n{table(header, rows)}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
