"""Gather every species' range change under every scenario."""

from pathlib import Path
from typing import Any

from rangecast.base.storage import load
from rangecast.base.tables import write_table
from rangecast.projection.change import RangeChange
from rangecast.projection.table import tabulate_change


def main(areas: list[Path], table: Path, scenarios: dict[str, dict[str, Any]]) -> None:
    write_table(table, tabulate_change((load(path, RangeChange) for path in areas), scenarios))
