"""biomod2's usual ranges, written as a results folder so that one script scores both."""

import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.page import SHARED
from rangecast.evaluation.metrics import max_sss_threshold
from rangecast.layers.cache import CachedStack
from rangecast.layers.locate import locate
from rangecast.prediction.maps import write_raster
from rangecast.runner.job import ONE_THREAD
from rangecast.sampling.draws import Reach, draw_cells

PSEUDO_ABSENCES = 1000  # biomod2's default


def predict(train: pl.DataFrame, new: pl.DataFrame, runs: int = 1) -> np.ndarray:
    if not (rscript := shutil.which("Rscript")):
        raise SystemExit("Rscript is not on the PATH; ../shared/baselines/biomod2.R names the packages that it needs")
    with TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("train.csv", "new.csv", "out.csv")]
        train.write_csv(files[0])
        new.write_csv(files[1])
        command = [rscript, SHARED / "baselines" / "biomod2.R", *files, str(runs)]
        subprocess.run(command, check=True, env=os.environ | ONE_THREAD, stdout=subprocess.DEVNULL)
        return pl.read_csv(files[2], infer_schema=False)["ensemble"].cast(float).to_numpy()


def write_ranges(ours: Path, name: str, everywhere: Path, nearby: Path) -> None:
    """One species of our results, cut at the greatest TSS: over the world, and within 1,000 km of its records."""
    stack, records = CachedStack(ours / "layers" / "current"), ours / "species" / name / "records.csv"
    xy = pl.read_csv(records).filter(rule="kept").select("x", "y").to_numpy()
    present = locate(stack, xy)
    absent = np.setdiff1d(draw_cells(stack, PSEUDO_ABSENCES, np.random.default_rng(0), present), present)
    cells = pl.DataFrame(np.array(stack.mapped("values")), [layer.name for layer in stack.layers])
    train = pl.DataFrame({"y": [1] * len(present) + [None] * len(absent)}).hstack(cells[np.r_[present, absent]])
    suitability = predict(train, cells)
    suitable = suitability >= max_sss_threshold(suitability[present], suitability[absent])
    for results, inside in {
        everywhere: suitable,
        nearby: suitable & Reach(xy, 1000).covers(stack.mapped("xy")),
    }.items():
        maps = results / "species" / name / "maps"
        (maps / "ranges").mkdir(parents=True, exist_ok=True)
        shutil.copy(records, maps.parent)
        for path, values in {maps / "current.tif": suitability, maps / "ranges" / "current.tif": inside}.items():
            write_raster(path, stack, [path.stem], lambda rows, values=values: [values[rows]])
