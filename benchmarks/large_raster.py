"""Memory and time of a whole projection on the 10-arc-minute world, and on one with 100 times its cells."""

import sys
import tempfile
from pathlib import Path

import rasterio
from rasterio.windows import Window

from benchmarks.page import publish, table
from benchmarks.projects import UNGULATES, WORLDCLIM, job_costs, run_project

ZOOM = 10
RULES = ["align_layers", "align_scenario", "draw_background", "map_current", "map_range", "project", "project_richness"]


def enlarge(source: Path, target: Path, zoom: int) -> None:
    """Each cell becomes `zoom` by `zoom` cells of the same value."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with rasterio.open(source) as small:
        values, transform = small.read(1), small.transform @ rasterio.Affine.scale(1 / zoom)
        layout = {"tiled": True, "blockxsize": 256, "blockysize": 256, "compress": "zstd", "zstd_level": 1}
        profile = small.profile | layout | {"width": small.width * zoom, "height": small.height * zoom}
    with rasterio.open(target, "w", **profile | {"transform": transform}) as large:
        for top in range(0, len(values), 128):
            strip = values[top : top + 128].repeat(zoom, axis=1).repeat(zoom, axis=0)
            large.write(strip, 1, window=Window(0, top * zoom, large.width, len(strip)))


def measure(zoom: int, layers: int) -> dict[str, tuple[int, float, int]]:
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder)
        for number in range(1, layers + 1):
            for name in (f"current/bio{number}.tif", f"bc85bi50/bc85bi50{number}.tif"):
                enlarge(WORLDCLIM / name, project / name, zoom)
        config = UNGULATES | {
            "predictors": {"rasters": "current/*.tif"},
            "scenarios": {"rcp85": "bc85bi50/*.tif"},
            "species": "Ceratotherium simum",
            "models": "maxent",
            "background": "random",
        }
        run_project(project, config, "--cores", "1", "results/richness/rcp85.tif")
        return job_costs(project)


def main(layers: int = 19) -> None:
    small, large = measure(1, layers), measure(ZOOM, layers)
    rows = [
        [f"`{rule}`", small[rule][1], large[rule][1], f"{large[rule][1] / small[rule][1]:.0f}", large[rule][2]]
        for rule in RULES
    ]
    publish(
        f"A raster of 194 million cells with {layers} layers",
        f"`python -m benchmarks.large_raster {layers}`. The white rhinoceros with MaxEnt, from records to richness "
        "under one scenario, on the 10-arc-minute world and on the same with each cell split into 100 equal ones. "
        "Times are CPU seconds on one thread. The targets are 2 GB and time in proportion to the cells; the highest "
        f"peak of any job was {max(peak for _, _, peak in large.values())} MB.\n\n"
        + table(["job", "1.9 million cells", "194 million cells", "ratio", "peak MB"], rows),
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
