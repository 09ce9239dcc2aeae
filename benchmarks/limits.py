"""Inputs past each stated limit, under a cap on memory and time: each must be refused with its cause."""

import gzip
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
import rasterio
import yaml

from benchmarks.page import publish, table
from benchmarks.projects import job_costs
from benchmarks.scale import ANGIOSPERMS
from benchmarks.workloads import LATER, ON_RASTERS, land
from tests.rasters import write

CAP_BYTES, CAP_SECONDS = 3 * 2**30, 60
RNG = np.random.default_rng(0)
STUDY = {"indicators": {"study": {"table": "table", "metadata": "samples.csv", "class_column": "class"}}}


def records(species: int, each: int) -> pl.DataFrame:
    return land(species * each, RNG).select("x", "y", species=pl.format("S{}", pl.int_range(pl.len()) // each))


def repeated(path: Path, rows: pl.DataFrame, times: int) -> None:
    """A gzip file may be many members, one after another."""
    header, _, body = rows.write_csv().encode().partition(b"\n")
    with path.open("wb") as file:
        file.writelines([gzip.compress(header + b"\n"), *[gzip.compress(body)] * times])


def many_records(folder: Path) -> dict:
    repeated(folder / "records.csv", records(50, 10)[RNG.integers(500, size=100_000)], 2200)
    return ON_RASTERS


def long_row(folder: Path) -> dict:
    (folder / "records.csv").write_text("species,x,y\n" + "A" * 9 * 2**20 + ",1,2\n")
    return ON_RASTERS


def many_names(folder: Path) -> dict:
    records(550_000, 1).write_csv(folder / "records.csv")
    return ON_RASTERS


def many_species(folder: Path) -> dict:
    records(22_000, 3).write_csv(folder / "records.csv")
    return ON_RASTERS | {"min_records": 2}


def many_sites(folder: Path) -> dict:
    repeated(folder / "sites.csv", records(50, 10)[RNG.integers(500, size=100_000)], 1100)
    return ON_RASTERS | {"sites": {"all": "sites.csv"}, "models": "maxent"}


def many_layers(folder: Path) -> dict:
    write(folder / "layers.tif", RNG.random((2200, 9, 9), np.float32))
    return ON_RASTERS | {"predictors": {"rasters": "layers.tif"}}


def many_predictors(folder: Path) -> dict:
    pl.DataFrame(RNG.random((1000, 2202)), ["x", "y", *map("v{}".format, range(2200))]).write_csv(folder / "table.csv")
    return ON_RASTERS | {"predictors": {"table": "table.csv"}}


def many_cells(folder: Path) -> dict:
    grid = {"width": 100_000, "height": 44_000, "crs": "EPSG:4326", "transform": rasterio.Affine.scale(1e-3, -1e-3)}
    rasterio.open(folder / "layer.tif", "w", count=1, dtype="uint8", tiled=True, sparse_ok=True, **grid).close()
    return ON_RASTERS | {"predictors": {"rasters": "layer.tif"}}


def many_classes(folder: Path) -> dict:
    write(folder / "soil.tif", np.arange(1100, dtype="int16").reshape(22, 50))
    return ON_RASTERS | {"predictors": {"rasters": "soil.tif", "categorical": "soil"}}


def many_points(folder: Path) -> dict:
    write(folder / "layer.tif", RNG.random((1500, 1500), np.float32), rasterio.Affine.scale(0.01, -0.01))
    pl.DataFrame({"species": "A", "x": RNG.uniform(1, 9, 20), "y": -5}).write_csv(folder / "records.csv")
    return ON_RASTERS | {"predictors": {"rasters": "layer.tif"}, "pseudo_absences": {"per_square": 20}}


def large_lof(folder: Path) -> dict:
    return ANGIOSPERMS | {"models": "lof", "pseudo_absences": {"count": 190_000}}


def many_neighbours(folder: Path) -> dict:
    return ANGIOSPERMS | {"cooccurrence": {"species": 950}, "background": "random"}


def many_steps(folder: Path) -> dict:
    late = {"rasters": LATER, "year": 2220, "neighbours": "recurrent"}
    return ON_RASTERS | {"cooccurrence": {"step_years": 1}, "scenarios": {"late": late}}


def many_trials(folder: Path) -> dict:
    return ON_RASTERS | {"tuning": {"values": {"epochs": list(range(1, 551))}}}


def many_samples(folder: Path, samples: int = 22_000, taxa: int = 200) -> dict:
    ids = pl.DataFrame({"sample": map("S{}".format, range(samples))})
    ids.with_columns(pl.Series("class", RNG.choice(["a", "b"], samples))).write_csv(folder / "samples.csv")
    counts = pl.DataFrame(RNG.poisson(3, (samples, taxa)), list(map("T{}".format, range(taxa))), orient="row")
    ids.hstack(counts).write_csv(folder / "table")
    return STUDY


def many_columns(folder: Path) -> dict:
    return many_samples(folder, 10, 220_000)


def large_biom(folder: Path) -> dict:
    many_samples(folder, 10, 10)
    (folder / "table").write_bytes(b"\x89HDF")
    os.truncate(folder / "table", int(2.2 * 2**30))
    return STUDY


# What is limited, the limit, a project about a tenth past it, and words that its refusal must hold.
TRIALS = [
    ("records in a file", "200 million", many_records, "200,000,000"),
    ("a row of a text table", "8 MB", long_row, "8 MB"),
    ("different names in the records", "500,000", many_names, "500,000"),
    ("species to model", "20,000", many_species, "20,000"),
    ("cells of a table of sites, predictors or metadata", "300 million", many_sites, "100,000,000"),
    ("layers", "2,000", many_layers, "2000"),
    ("predictors in a table", "2,000", many_predictors, "2,000"),
    ("cells of the common grid", "4 billion, and 200,000 in a row", many_cells, "4,000,000,000"),
    ("classes of a layer", "1,000, with codes up to 16,777,216", many_classes, "1000 classes"),
    ("background points", "2 million", many_points, "2,000,000"),
    ("LOF's points times species", "500 million", large_lof, "500,000,000"),
    ("neighbours times cells with data", "500 million", many_neighbours, "too many"),
    ("recurrent steps", "200", many_steps, "200 steps"),
    ("tuning trials", "500", many_trials, "500 trials"),
    ("samples of a study", "20,000", many_samples, "20,000"),
    ("columns of an abundance table", "200,000, and 4 billion cells", many_columns, "200,000"),
    ("a BIOM table", "2 GB", large_biom, "2 GB"),
]


def refusal(prepare, words: str) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch)
        records(2, 20).write_csv(project / "records.csv")
        (project / "config.yaml").write_text(yaml.safe_dump(prepare(project)))
        command = ["timeout", str(CAP_SECONDS), sys.executable, "-m", "rangecast", "run", project]
        started = time.perf_counter()
        done = subprocess.run(
            command,
            capture_output=True,
            text=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (CAP_BYTES, CAP_BYTES)),
        )
        taken, peak = time.perf_counter() - started, max((cost[2] for cost in job_costs(project).values()), default="")
    print(prepare.__name__, f"{taken:.0f} s", peak, done.stderr, flush=True)
    assert done.returncode == 1 and words in done.stderr and "Traceback" not in done.stderr
    return [f"{taken:.0f}", peak]


if __name__ == "__main__":
    rows = [[what, limit, *refusal(prepare, words)] for what, limit, prepare, words in TRIALS]
    publish(
        "Sizes",
        f"`python -m benchmarks.limits` gives `rangecast run` a project about a tenth past each limit, with "
        f"{CAP_BYTES >> 30} GB of memory for each process and {CAP_SECONDS} seconds, and requires a message that "
        "names the limit. The last two columns give the wall seconds until the run has ended, and the peak memory of "
        "its largest job, if any began.\n\n" + table(["what", "limit", "seconds", "MB"], rows),
        page="limits.md",
    )
