"""Gather every species' range of today."""

from pathlib import Path

from rangecast.base.storage import load
from rangecast.base.tables import write_table
from rangecast.evaluation.scores import Evaluation
from rangecast.ranges.table import tabulate_ranges
from rangecast.ranges.today import Range


def main(ranges: list[Path], evaluations: list[Path], table: Path) -> None:
    measured, scores = (load(path, Range) for path in ranges), (load(path, Evaluation) for path in evaluations)
    write_table(table, tabulate_ranges(measured, scores))
