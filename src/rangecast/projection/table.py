"""All species' changes of range in one table."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import polars as pl

from rangecast.projection.change import Change, RangeChange
from rangecast.projection.doubts import doubts_about


def tabulate_change(changes: Iterable[RangeChange], scenarios: Mapping[str, dict[str, Any]]) -> pl.DataFrame:
    """`scenarios` gives further columns for each."""
    rows = [
        row | scenarios[row["scenario"]] | {"doubts": "; ".join(doubts_about(row))}
        for row in map(RangeChange.row, changes)
    ]
    blank = RangeChange("", "", "", 0, np.zeros((2, len(Change), 4)), np.zeros(len(Change)), 0)
    return pl.DataFrame(rows, infer_schema_length=None) if rows else pl.DataFrame(schema=[*blank.row(), "doubts"])
