"""Draw the sampling effort that LOF found."""

import tempfile
from pathlib import Path

import numpy as np

from rangecast.layers.cache import CachedStack
from rangecast.prediction.maps import write_raster
from rangecast.report.scenario_maps import effort
from rangecast.report.style import save_figure


def main(raster: Path, stack: Path, figure: Path) -> None:
    # Effort is known only in squares with records, so the coastline needs a raster of its own.
    with tempfile.TemporaryDirectory() as folder:
        land = Path(folder) / "land.tif"
        write_raster(land, CachedStack(stack), ["land"], lambda rows: [np.zeros(rows.stop - rows.start)], "uint8", 255)
        save_figure(effort(raster, land), figure)
