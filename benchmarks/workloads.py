"""A project for each feature, at any multiple of its usual size. No default was chosen on these inputs."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
import rasterio

from benchmarks.page import DATA
from rangecast.indicators.biom import read_biom

ISIMIP = DATA / "isimip_bioclim_30m"
TODAY = ISIMIP / "bioclim_gfdl-esm4_historical_2000.tif"
LATER = str(ISIMIP / "bioclim_gfdl-esm4_ssp585_2080.nc")
ON_RASTERS = {"occurrences": {"path": "records.csv"}, "predictors": {"rasters": str(TODAY)}}


def land(count: int, rng: np.random.Generator) -> pl.DataFrame:
    """Random land cells with their climate."""
    with rasterio.open(TODAY) as raster:
        values = raster.read()
        row, column = rng.choice(np.argwhere(np.isfinite(values).all(axis=0)), count).T
        x, y = raster.xy(row, column)
        return pl.DataFrame({"x": x, "y": y, **dict(zip(raster.descriptions, values[:, row, column]))})


def plants(folder: Path, species: int) -> dict:
    records = pl.read_parquet(DATA / "angiosperms_gbif" / "occurrences.parquet")
    common = records["species"].value_counts().filter(pl.col("count") >= 200)["species"].sort()
    chosen = np.random.default_rng(8).permutation(common)[:species]
    records.filter(pl.col("species").is_in(chosen.tolist())).write_csv(folder / "records.csv")
    return ON_RASTERS


def cleaning(folder: Path, size: int) -> dict:
    rng = np.random.default_rng(8)
    records = pl.read_csv(DATA / "plants_tuscany" / "floratus.csv.gz", null_values="NA")[
        rng.integers(80_000, size=size)
    ]
    moved = [(records[axis] + rng.normal(0, 0.05, size)).round(5) for axis in ("Long", "Lat")]
    records.with_columns(moved).write_csv(folder / "records.csv")
    return ON_RASTERS


def default_run(folder: Path, size: int) -> dict:
    return plants(folder, size) | {"scenarios": {"late": LATER}}


def network(folder: Path, size: int) -> dict:
    mild = (
        land(30 * size, np.random.default_rng(8)).filter(pl.col("bio1").is_between(5, 22)).unique(maintain_order=True)
    )
    mild[:size].select("x", "y", species=pl.lit("Fictus mitis")).write_csv(folder / "records.csv")
    return ON_RASTERS | {"preset": "rademaker_global"}


def sites(folder: Path, size: int) -> dict:
    land(size, np.random.default_rng(8)).select("x", "y").write_csv(folder / "sites.csv")
    return plants(folder, 4) | {"sites": {"plots": "sites.csv"}}


def wide_table(folder: Path, size: int) -> dict:
    """Predictors that are noisy mixtures of the climate, as remote sensing gives them."""
    rng = np.random.default_rng(8)
    cells = land(40_000, rng)
    climate = cells.drop("x", "y").to_numpy()
    mixed = climate / climate.std(axis=0) @ rng.normal(size=(19, size)) + rng.normal(size=(len(cells), size))
    table = cells.select("x", "y").hstack(pl.DataFrame(mixed.round(3), [f"band{number}" for number in range(size)]))
    table[:10_000].write_csv(folder / "background.csv")
    niches = {f"Fictus {name}": (cells["bio1"] - best).abs() < 3 for name, best in (("frigidus", 0), ("calidus", 20))}
    records = [table.filter(own)[-200:].with_columns(species=pl.lit(name)) for name, own in niches.items()]
    pl.concat(records).write_csv(folder / "records.csv")
    return ON_RASTERS | {"predictors": {"table": "background.csv"}}


def lof(folder: Path, size: int) -> dict:
    return plants(folder, size) | {"models": "lof"}


def neighbours(folder: Path, size: int) -> dict:
    late = {"rasters": LATER, "year": 2080, "neighbours": "recurrent"}
    return plants(folder, size) | {"species": 1, "models": "maxent", "cooccurrence": True, "scenarios": {"late": late}}


def tuning(folder: Path, size: int) -> dict:
    return plants(folder, size) | {"tuning": {"model": "maxent", "species": size, "values": {"multiplier": [2, 4]}}}


def study(folder: Path, size: int) -> dict:
    """Samples of Kostic et al. (2012), drawn with replacement and thinned anew."""
    rng, source = np.random.default_rng(8), DATA / "otu_kostic_biom"
    table = read_biom(source / "study_1457_closed_reference_otu_table.biom")
    described = pl.read_csv(source / "study_1457_mapping_file.txt", separator="\t", infer_schema=False)
    diagnosis = dict(described.select("#SampleID", "DIAGNOSIS").rows())
    rows = rng.choice([row for row, name in enumerate(table.samples) if diagnosis[name] != "None"], size)
    ids = pl.DataFrame({"sample": [f"S{number}" for number in range(size)]})
    reads = rng.binomial(table.values[rows].toarray().astype(int), 0.8)
    ids.hstack(pl.DataFrame(reads, [f"otu{name}" for name in table.taxa], orient="row")).write_csv(folder / "reads.csv")
    tissue = pl.Series([diagnosis[table.samples[row]] for row in rows])
    ids.with_columns(tissue=tissue).write_csv(folder / "samples.csv")
    return {"indicators": {"colon": {"table": "reads.csv", "metadata": "samples.csv", "class_column": "tissue"}}}


@dataclass
class Workload:
    title: str
    write: Callable[[Path, int], dict]  # writes the inputs of a size, and returns the config
    usual: int
    unit: str
    target: str = "all"


WORKLOADS = {
    workload.write.__name__: workload
    for workload in [
        Workload("cleaning", cleaning, 80_000, "records", "records"),
        Workload("the defaults with a scenario", default_run, 3, "species"),
        Workload("`rademaker_global`", network, 500, "cells of one species"),
        Workload("the defaults with sites, 4 species", sites, 20_000, "sites"),
        Workload("the defaults on a table, 2 species", wide_table, 20, "predictors"),
        Workload("LOF, the fit and the effort map", lof, 5, "species", "results/effort.csv"),
        Workload("recurrent projection of one species", neighbours, 10, "neighbours"),
        Workload("three MaxEnt trials", tuning, 1, "species", "tuning"),
        Workload("an indicator study", study, 100, "samples"),
    ]
}
