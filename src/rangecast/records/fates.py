"""What became of every record of the modelled species, stored so that a species' job reads little but its own."""

from collections.abc import Mapping
from itertools import groupby
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow
from pyarrow.parquet import ParquetWriter

from rangecast.base.pieces import parallel_map
from rangecast.records.observations import DETAILS, Observations
from rangecast.records.rules import FATES

# A species' job reads only the row groups that hold it.
ROW_GROUP = 2**16
_RULES = pl.Series(FATES)


def tabulate_fates(records: Observations) -> pl.DataFrame:
    """A species' `records.csv`. `rule` is `kept` or the rule that dropped the record."""
    x, y = records.xy.T
    return pl.DataFrame({"x": x, "y": y, "rule": _RULES[records.fate]}).hstack(records.details[records.row])


def write_fates(path: Path, by_species: Mapping[str, Observations]) -> None:
    """A few species at a time, since one table of all would double the memory that cleaning needs."""
    empty = pl.DataFrame(schema={"x": pl.Float64, "y": pl.Float64, "rule": pl.String, **DETAILS, "species": pl.String})

    def row_group(names: list[str]) -> pyarrow.Table:
        parts = (tabulate_fates(by_species[name]) for name in names)
        named = (
            part.hstack([pl.Series("species", [name]).new_from_index(0, len(part))]) for name, part in zip(names, parts)
        )
        return pl.concat(named, rechunk=True).to_arrow()

    group_of = dict(zip(by_species, np.cumsum([len(own.row) for own in by_species.values()]) // ROW_GROUP))
    groups = (list(names) for _, names in groupby(by_species, group_of.get))
    options = {"use_dictionary": ["rule", "species", "year", "file"], "write_statistics": ["species"]}
    with path.open("wb") as file, ParquetWriter(file, empty.to_arrow().schema, compression="none", **options) as writer:
        for table in parallel_map(row_group, groups):
            writer.write_table(table)


def read_fates(path: Path, species: str) -> pl.DataFrame:
    return pl.scan_parquet(path, glob=False).filter(species=species).drop("species").collect()
