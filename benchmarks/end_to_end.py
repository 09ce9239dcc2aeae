"""The whole `rademaker_global` run against the paper's recipe written the plain way."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.page import SHARED, publish, table
from benchmarks.projects import UNGULATES, WORLDCLIM, job_costs, run_project, timed


def compare(species: list[str], records: pl.DataFrame, folder: Path) -> list[object]:
    folder.mkdir()
    chosen = records.filter(pl.col("species").is_in(species))
    chosen.write_csv(folder / "records.csv")
    config = UNGULATES | {"occurrences": {"path": "records.csv"}, "preset": "rademaker_global", "min_records": 5}
    ours = run_project(folder, config)
    recipe = SHARED / "baselines" / "plain_recipe.py"
    plain = timed(sys.executable, recipe, folder / "records.csv", WORLDCLIM / "current", folder / "plain")
    peak = max(peak for _, _, peak in job_costs(folder).values())
    return [", ".join(species), f"{len(chosen):,}", f"{plain:.0f}", f"{ours:.1f}", f"{plain / ours:.1f}x", peak]


def main() -> None:
    records = pl.read_csv(UNGULATES["occurrences"]["path"])
    names = records["species"].unique().sort().to_list()
    handfuls = [
        sorted(np.random.default_rng(0).choice(names, 5, replace=False).tolist()),
        ["Alces alces", "Ceratotherium simum", "Vicugna vicugna"],
    ]
    with TemporaryDirectory() as scratch:
        rows = [compare(species, records, Path(scratch) / str(number)) for number, species in enumerate(handfuls)]
    publish(
        "End to end",
        "`python -m benchmarks.end_to_end`: wall seconds on all cores for `rademaker_global` on the 10-arc-minute "
        "world, with start-up, cleaning, figures and the report, against one script of stock Keras, scikit-learn and "
        "shap calls that does none of those four. The first handful is drawn at random; the second is the paper's "
        "three examples. Targets: 5x (the aim is 10x), and no job above 1,500 MB.\n\n"
        + table(["species", "rows", "plain recipe", "Rangecast", "ratio", "largest job, MB"], rows),
    )


if __name__ == "__main__":
    main()
