"""An image classifier's candidates, weighed by where the picture was taken (Rademaker, Hogeweg and Vos 2019)."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

from rangecast.base.errors import InputError
from rangecast.base.names import species_key
from rangecast.base.pieces import slices
from rangecast.base.tables import COORDINATE_NAMES, numbers, read_table, require_column
from rangecast.layers.stack import Stack
from rangecast.prediction.sites import read_sites
from rangecast.recommendation.recommender import ROWS_AT_ONCE, Recommender

# The share of observations made where no model expects the species, such as in gardens: a place never has a veto.
STRAYS = 0.01
# How many times likelier at the place another species of the genus must be, to be suggested.
CONGENER_ODDS = 10
FIRST_ROW = pl.col("index").first().over("observation")


def read_candidates(path: Path, stack: Stack) -> tuple[pl.DataFrame, np.ndarray]:
    """The columns `observation`, `species` and `score`, and the layers' values for each row."""
    table = read_table(path, ["observation", "species", "score", *COORDINATE_NAMES])
    if table.is_empty():
        raise InputError(f"{path}: holds no candidates")
    candidates = pl.DataFrame(
        {
            "observation": table[require_column(table, path, "observation", "observation_id", "image", "id")],
            "species": table[require_column(table, path, "species", "scientific_name", "candidate")],
            "score": numbers(table, require_column(table, path, "score", "probability", "confidence"), path),
        }
    ).fill_nan(None)
    faults = {
        "lacks its observation, species or score": pl.any_horizontal(pl.all().is_null()),
        "has a negative score; scores must be probabilities, not logits": pl.col("score") < 0,
        "belongs to an observation whose scores are all 0": pl.col("score").sum().over("observation") == 0,
    }
    for fault, test in faults.items():
        if len(rows := candidates.select(test).to_series().arg_true()):
            raise InputError(f"{path}: data row {rows[0] + 1} {fault}")
    values = read_sites(path, stack, {}).values
    first = candidates.with_row_index().select(FIRST_ROW).to_series().to_numpy()
    if len(moved := np.flatnonzero(~np.isclose(values, values[first], equal_nan=True).all(axis=1))):
        raise InputError(f"{path}: data row {moved[0] + 1} lies at another place than its observation's first row")
    return candidates, values


def rerank(recommender: Recommender, candidates: pl.DataFrame, values: np.ndarray) -> pl.DataFrame:
    """Each observation's candidates, best first, with the place's evidence and any likelier species of the genus."""
    names = candidates["species"].to_list()
    parts = [
        _weigh(recommender, names[rows], recommender.probabilities(values[rows]))
        for rows in slices(len(names), ROWS_AT_ONCE)
    ]
    # A classifier has learned how common each species is, so the place adds only how much commoner it is here.
    belief = pl.col("score") * (STRAYS + (1 - STRAYS) * pl.col("lift")).fill_nan(1)
    return (
        candidates.hstack(pl.concat(parts))
        .with_row_index()
        .with_columns(probability=belief / belief.sum().over("observation"), order=FIRST_ROW)
        .with_columns(rank=pl.col("probability").rank("ordinal", descending=True).over("observation"))
        .sort("order", "rank")
        .select("observation", "rank", "species", "score", "prior", "probability", "likelier_congener")
    )


def _weigh(recommender: Recommender, names: Sequence[str], chances: np.ndarray) -> pl.DataFrame:
    keys, known = [species_key(name) for name in names], [species_key(name) for name in recommender.species]
    number_of = {key: number for number, key in enumerate(known)}
    own, rows = np.array([number_of.get(key, -1) for key in keys]), np.arange(len(keys))
    prior = np.where(own >= 0, chances[rows, own], np.nan)
    genus = np.unique([key.partition(" ")[0] for key in known], return_inverse=True)[1]
    congener = np.where(genus == genus[own, None], chances, 0).argmax(axis=1)
    likelier = pl.Series(chances[rows, congener] > CONGENER_ODDS * prior)
    suggested = pl.Series(recommender.species).gather(congener).set(~likelier, None)
    return pl.DataFrame({"prior": prior, "lift": prior / recommender.frequency[own], "likelier_congener": suggested})
