"""A whole default run of an NCEAS region, beside one maxnet fit for each of its species."""

import tempfile
from pathlib import Path

from benchmarks.maxent import SPECIES, maxnet_result
from benchmarks.nceas import config_of
from benchmarks.page import publish, table
from benchmarks.projects import job_costs, run_project


def compare(region: str) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        ours = run_project(Path(folder), config_of(region))
        cpu = sum(seconds for _, seconds, _ in job_costs(Path(folder)).values())
    fitting = sum(maxnet_result(species).seconds[0] for species in SPECIES[region])
    return [region, *(f"{seconds:.0f}" for seconds in (ours, cpu, fitting)), "met" if ours < fitting else "missed"]


if __name__ == "__main__":
    publish(
        "A whole default run beside maxnet",
        "`python -m benchmarks.region`, in seconds. Ours is the default target from an empty folder: all folds and "
        "members, scores, SHAP values, site tables and the report. R maxnet makes one fit per species with the random "
        "background, on one thread. The target is a wall time under maxnet's fits alone.\n\n"
        + table(
            ["region", "ours, wall", "our jobs, CPU", "maxnet's fits, CPU", "target"], [compare("AWT"), compare("NSW")]
        ),
    )
