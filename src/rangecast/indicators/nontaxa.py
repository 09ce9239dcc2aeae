"""Rows and columns of numbers that people keep among their abundances: totals, and facts about the sample."""

from collections.abc import Collection, Sequence

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from rangecast.base.names import column_key
from rangecast.base.tables import COORDINATE_NAMES

_USUAL = {
    *("sum", "mean", "average", "shannon", "simpson", "evenness", "year", "month", "day", "date", "replicate", "rep"),
    *("elevation", "altitude", "depth", "slope", "aspect", "area", "ph", "temperature", "salinity", "moisture", "age"),
    *("no", "nr", "number", "index"),
    *map(column_key, COORDINATE_NAMES),
}
_WORDS = r"\b(totals?|richness)\b|^(plot|site|sample) ?(no|nr|number)\b|^(unnamed: |\.\.\.)\d+$"
_UNIT = r"[(\[].*| (m|cm)$"


def are_taxa(values: csr_array, names: Sequence[str], described: Collection[str]) -> np.ndarray:
    """For each column, whether it is a taxon. `described` holds the names of the metadata's columns."""
    known = _USUAL | set(map(column_key, described)) - {""}
    words = pl.Series(names).str.to_lowercase().str.replace_all("_", " ")
    keys = words.str.replace(_UNIT, "").str.replace_all(r"\W", "")
    return without_sum(values, ~(words.str.contains(_WORDS) | keys.is_in(known)).to_numpy())


def without_sum(values: csr_array, kept: np.ndarray) -> np.ndarray:
    """The kept columns, less one that is the sum of the others, whatever it is called."""
    totals = values.sum(axis=0) * kept
    largest = np.arange(len(kept)) == totals.argmax()
    is_sum = np.count_nonzero(totals) > 3 and np.allclose(values @ largest, values @ (kept & ~largest), rtol=0.01)
    return kept & ~largest if is_sum else kept
