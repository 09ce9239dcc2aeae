"""Cleaning a very large GBIF download, beside `pandas.read_csv` merely loading it."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.page import DATA, publish, table
from benchmarks.projects import WORLDCLIM, run_project, usage
from rangecast.base.tables import read_table

CHUNK = 250_000
PANDAS = """
import resource, sys, time
import pandas
wall, cpu = time.perf_counter(), time.process_time()
pandas.read_csv(sys.argv[1], sep="\\t", quoting=3)
print(time.perf_counter() - wall, time.process_time() - cpu, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)
"""


def write_download(path: Path, rows: int) -> None:
    """Real names and jittered real places, in random order, with the other cells of a real simple download."""
    rng = np.random.default_rng(0)
    others = read_table(DATA / "gbif_raw" / "simple_csv" / "0024601-230530130749713.zip")
    plants = pl.read_parquet(DATA / "angiosperms_gbif" / "occurrences.parquet")
    with path.open("wb") as file:
        for start in range(0, rows, CHUNK):
            size = min(CHUNK, rows - start)
            drawn = plants[rng.integers(len(plants), size=size)]
            places = (drawn[axis] + rng.normal(0, 0.05, size) for axis in ("decimalLatitude", "decimalLongitude"))
            number = pl.int_range(size) + start + 10**9  # identifiers do not repeat in a real download
            chunk = others[rng.integers(len(others), size=size)].with_columns(
                drawn["species"],
                *(axis.round(5) for axis in places),
                scientificName=drawn["species"] + " L.",
                verbatimScientificName=drawn["species"],
                gbifID=number,
                occurrenceID=pl.format("{}.{}", "occurrenceID", number),
                catalogNumber=pl.when(pl.col("catalogNumber").is_not_null()).then(number),
            )
            chunk.write_csv(file, separator="\t", quote_style="never", include_header=not start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000, help="pandas needs 1.4 GB for each million")
    rows = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as folder:
        download, project = Path(folder) / "download.csv", Path(folder) / "project"
        write_download(download, rows)
        size = download.stat().st_size / 1e9
        config = {"occurrences": {"path": str(download)}, "predictors": {"rasters": str(WORLDCLIM / "current/*.tif")}}
        os.sync()  # or writing the file out would slow whichever reader comes first
        measured = {}
        for label, options in (("on one core", ["--cores", "1"]), ("on all cores", [])):
            run_project(project, config, "records", "--forcerun", "clean_records", *options)
            measured[f"`clean_records` {label}"] = usage(project / "logs" / "clean_records.log")
        counts = pl.read_csv(project / "results" / "cleaning.csv")
        assert counts["read"].sum() == rows
        answer = subprocess.check_output([sys.executable, "-c", PANDAS, download], text=True)
    measured["`pandas.read_csv`"] = theirs = tuple(map(float, answer.split()))
    figures = [
        [label, f"{wall:.1f}", f"{cpu:.1f}", f"{peak:,.0f}", f"{theirs[0] / wall:.1f}x"]
        for label, (wall, cpu, peak) in measured.items()
    ]
    publish(
        "Cleaning a large download",
        f"`python -m benchmarks.records` writes a simple GBIF download of {rows:,} rows and all "
        f"50 columns ({size:.1f} GB, {len(counts):,} species) and runs the `records` target with the default filters "
        f"on the 10-arc-minute world, which keeps {counts['kept'].sum():,} records. Times are those of the "
        "`clean_records` job with its output, and of the `read_csv` call, both without imports. The target is 3x "
        "within 2,000 MB.\n\n" + table(["", "wall (s)", "CPU (s)", "peak memory (MB)", "speed"], figures),
    )


if __name__ == "__main__":
    main()
