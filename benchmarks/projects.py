"""Scratch projects for benchmarks, run as a user would run them."""

import re
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import yaml

from benchmarks.page import DATA

WORLDCLIM = DATA / "worldclim14_10m"
UNGULATES = {
    "occurrences": {"path": str(DATA / "ungulates" / "occurrences.csv.gz")},
    "predictors": {"rasters": [str(WORLDCLIM / "current" / "*.tif")]},
}


def timed(*command: object) -> float:
    return seconds(lambda: subprocess.run(list(map(str, command)), check=True))


def run_project(project: Path, config: dict, *arguments: str) -> float:
    """The wall seconds of `rangecast run`."""
    project.mkdir(parents=True, exist_ok=True)
    (project / "config.yaml").write_text(yaml.safe_dump(config))
    return timed(sys.executable, "-m", "rangecast", "run", project, *arguments)


def usage(log: Path) -> tuple[float, float, int] | None:
    """A finished job's wall and CPU seconds, and its peak memory in MB."""
    used = re.search(r"Used ([\d.]+) s, ([\d.]+) s of CPU, (\d+) MB", log.read_text())
    return used and (float(used[1]), float(used[2]), int(used[3]))


def job_costs(project: Path) -> dict[str, tuple[int, float, int]]:
    """By rule, from the logs: jobs, their CPU seconds, and the largest peak memory in MB."""
    costs: dict[str, tuple[int, float, int]] = {}
    for log in sorted((project / "logs").rglob("*.log")):
        if used := usage(log):
            rule = log.relative_to(project / "logs").parts[0].removesuffix(".log")
            jobs, cpu, peak = costs.get(rule, (0, 0, 0))
            costs[rule] = jobs + 1, cpu + used[1], max(peak, used[2])
    return costs


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started
