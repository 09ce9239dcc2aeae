"""All species' ranges in one table."""

from collections.abc import Iterable

import polars as pl

from rangecast.evaluation.scores import Evaluation
from rangecast.ranges.doubts import doubts_about
from rangecast.ranges.today import Range

FIGURES = ["range_km2", "range_low_km2", "range_high_km2", "records_inside", "omission", "novel_percent", "threshold"]
SCHEMA = {"species": str, **dict.fromkeys(FIGURES, float), "threshold_rule": str, "doubts": str}


def tabulate_ranges(ranges: Iterable[Range], evaluations: Iterable[Evaluation]) -> pl.DataFrame:
    rows = [one.row() | {"doubts": "; ".join(doubts_about(one, scores))} for one, scores in zip(ranges, evaluations)]
    return pl.DataFrame(rows, SCHEMA)


def doubtful_in(table: pl.DataFrame) -> set[str]:
    return set(table.filter(pl.col("doubts") != "")["species"])
