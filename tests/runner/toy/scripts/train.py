import logging
import os
import resource
import sys
import time
from pathlib import Path

from rangecast.base.errors import InputError
from rangecast.models import contract  # noqa: F401  (a job that handles models gets their libraries preloaded)


def write_raster_without_room(path):
    import numpy as np
    import rasterio

    resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))
    layout = {"width": 130, "height": 130, "count": 1, "dtype": "float32", "tiled": True, "compress": "deflate"}
    with rasterio.open(path, "w", driver="GTiff", **layout) as raster:
        raster.write(np.random.default_rng(0).random((1, 130, 130), np.float32))


def main(roster: Path, model: Path, name: str, seed: int):
    print(f"preloaded: {'rangecast.pointprocess.lasso' in sys.modules}")
    model.write_text("half")
    if Path(f"fail.{name}").exists():
        raise InputError("all records lie in one cell")
    if Path(f"starve.{name}").exists():
        write_raster_without_room(model)
        return
    if Path(f"warn.{name}").exists():
        logging.getLogger(__name__).warning("look here")
    if Path(f"hold.{name}").exists():
        Path("held.tmp").write_text(str(os.getpid()))
        Path("held.tmp").replace("held")
        while Path(f"hold.{name}").exists():
            time.sleep(0.02)
    model.write_text(f"{name},{seed}\n")
