"""Check a scenario while the workflow is read.

As a job, the check would either let training start beside it, or make training stale whenever a scenario is added.
"""

import hashlib
from pathlib import Path

from rangecast.layers.settings import Predictors
from rangecast.projection.settings import Scenario

PASSED = Path(".snakemake/checked_scenarios")


def precheck(
    name: str, scenario: Scenario, files: list[str], predictors: Predictors, today_files: list[str], code: str
) -> None:
    """Nothing is read if the same files have passed before, or if some are yet to be retrieved."""
    future, today = list(map(Path, files)), list(map(Path, today_files))
    if not all(path.exists() for path in future + today):
        return
    states = [(path, path.stat().st_size, path.stat().st_mtime_ns) for path in future + today]
    mark = PASSED / hashlib.sha256(repr((name, scenario, predictors, states, code)).encode()).hexdigest()
    if not mark.exists():
        from rangecast.layers.sources import list_sources
        from rangecast.projection.scenario import check_scenario

        check_scenario(
            name, scenario, list_sources(future, predictors.crs), predictors, list_sources(today, predictors.crs)
        )
        PASSED.mkdir(parents=True, exist_ok=True)
        mark.touch()
