"""What became of every record of the modelled species."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from rangecast.records.observations import Observations
from rangecast.records.rules import FATES


def tabulate_fates(by_species: Mapping[str, Observations], everything: Observations) -> pl.DataFrame:
    """`species`, and then the columns of a species' `records.csv`. `rule` is `kept` or the rule that dropped it."""
    parts = [everything[np.empty(0, int)], *by_species.values()]
    xy, fate, row = (np.concatenate([getattr(part, name) for part in parts]) for name in ("xy", "fate", "row"))
    species = np.repeat(np.arange(len(by_species), dtype=np.uint32), [len(part.row) for part in parts[1:]])
    return pl.DataFrame(
        {
            "species": pl.Series(list(by_species), dtype=pl.String)[species],
            "x": xy[:, 0],
            "y": xy[:, 1],
            "rule": pl.Series(FATES, dtype=pl.Enum(FATES))[fate],
        }
    ).hstack(everything.details[row])


def fates_of(fates: pl.LazyFrame, species: str) -> pl.DataFrame:
    return fates.filter(species=species).drop("species").collect()
