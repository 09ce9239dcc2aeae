"""The kept records of all species, in one table sorted by species and site.

Its columns are `species`, `group`, `site`, `x`, `y`, `count` and, where records bring their own, `values`.
"""

from collections.abc import Collection, Iterator
from pathlib import Path

import numpy as np
import polars as pl

from rangecast.layers.stack import Places, Stack
from rangecast.records.presences import Presences


def read_presences(path: Path, stack: Stack, species: str | Collection[str] | None = None) -> Iterator[Presences]:
    """The presences of these species in a Parquet file, or of all that have any."""
    file = pl.scan_parquet(path, glob=False)
    if species is not None:
        file = file.filter(pl.col("species").is_in([species] if isinstance(species, str) else list(species)))
    return presences_in(file.collect(), stack)


def presences_in(kept: pl.DataFrame, stack: Stack) -> Iterator[Presences]:
    """In order of name."""
    for (name, group), rows in kept.group_by("species", "group", maintain_order=True):
        site = rows["site"].to_numpy()
        if "values" in rows.columns:
            places = Places(site, rows.select("x", "y").to_numpy(order="c"), np.array(rows["values"].to_numpy()))
        else:
            places = stack.places(site)
        yield Presences(name, group, places, rows["count"].cast(pl.Int64).to_numpy())
