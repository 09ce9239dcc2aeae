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
pandas.options.mode.max_threads = int(sys.argv[2])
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


def bring_into_memory(path: Path) -> None:
    with path.open("rb") as file:
        while file.read(2**22):
            pass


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
        figures = []
        for cores in map(str, sorted({1, len(os.sched_getaffinity(0))})):
            bring_into_memory(download)
            run_project(project, config, "records", "--forcerun", "clean_records", "--cores", cores)
            ours = usage(project / "logs" / "clean_records.log")
            bring_into_memory(download)
            theirs = list(map(float, subprocess.check_output([sys.executable, "-c", PANDAS, download, cores]).split()))
            sides = (text for wall, _, peak in (theirs, ours) for text in (f"{wall:.1f}", f"{peak:,.0f}"))
            figures.append([cores, *sides, f"{theirs[0] / ours[0]:.1f}x"])
        counts = pl.read_csv(project / "results" / "cleaning.csv")
        assert counts["read"].sum() == rows
    publish(
        "Cleaning a large download",
        f"`python -m benchmarks.records` writes a simple GBIF download of {rows:,} rows and all "
        f"50 columns ({size:.1f} GB, {len(counts):,} species) and runs the `records` target with the default filters "
        f"on the 10-arc-minute world, which keeps {counts['kept'].sum():,} records. Times are wall seconds of the "
        "`clean_records` job with its output, and of `pandas.read_csv` merely loading the file, both without imports "
        "and with the file in the system's cache. The target is 3x within 2,000 MB.\n\n"
        + table(["cores", "pandas", "its peak MB", "Rangecast", "its peak MB", "ratio"], figures),
    )


if __name__ == "__main__":
    main()
