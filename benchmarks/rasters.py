"""Extraction and mapping against elapid, with the same points and the same network."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import elapid
import keras
import numpy as np
import rasterio
from threadpoolctl import threadpool_info, threadpool_limits

from benchmarks.page import publish, table
from benchmarks.projects import UNGULATES, WORLDCLIM, job_costs, run_project, seconds
from rangecast.base.pieces import use_threads
from rangecast.base.storage import load
from rangecast.layers.cache import CachedStack
from rangecast.layers.locate import locate
from rangecast.models.contract import Model
from rangecast.prediction.maps import write_map
from rangecast.sampling.sample import Sample


def compare(project: Path) -> str:
    config = UNGULATES | {"preset": "rademaker_global", "species": ["Ceratotherium simum"]}
    species = Path("results/species/Ceratotherium_simum")
    run_project(project, config, str(species / "model.npz"))
    stack, model = CachedStack(project / "results/layers/current"), load(project / species / "model.npz", Model)
    xy = load(project / species / "data/sample.npz", Sample).places.xy
    files = [str(WORLDCLIM / "current" / f"{layer.name}.tif") for layer in model.layers]
    points = elapid.xy_to_geoseries(*xy.T)

    class SameNetwork:
        def predict(self, values: np.ndarray) -> np.ndarray:
            return model.fit.predict(np.asarray(values, np.float32))

    network = model.fit.final
    widths = [bias.size for bias in network.parameters[1::2]]
    layers = [*(keras.layers.Dense(width, "relu") for width in widths[:-1]), keras.layers.Dense(1, "sigmoid")]
    twin = keras.Sequential([keras.Input((len(files),)), *layers])
    twin.set_weights([array[0] if number % 2 else array for number, array in enumerate(network.parameters)])

    class InKeras:
        def predict(self, values: np.ndarray) -> np.ndarray:
            return twin.predict(network.encoding(np.asarray(values)), batch_size=8192, verbose=0)[:, 0]

    InKeras().predict(np.zeros((9000, len(files))))  # the first call builds Keras's graph
    ours, theirs = project / "ours.tif", project / "theirs.tif"

    def our_map() -> float:
        """On all cores, in the way of a one-species run."""
        use_threads(len(os.sched_getaffinity(0)))
        with threadpool_limits(1):
            return seconds(lambda: write_map(ours, model, stack))

    timings = {
        f"extract {len(xy):,} points": (
            seconds(lambda: elapid.annotate(points, files, quiet=True)),
            seconds(lambda: stack.places(locate(stack, xy))),
            20,
        ),
        "map the world; elapid has the network as a Keras model": (
            seconds(lambda: elapid.apply_model_to_rasters(InKeras(), files, str(theirs), quiet=True)),
            our_map(),
            2,
        ),
        "map the world; elapid has Rangecast's own code for the network": (
            seconds(lambda: elapid.apply_model_to_rasters(SameNetwork(), files, str(theirs), quiet=True)),
            our_map(),
            2,
        ),
    }
    with rasterio.open(ours) as one, rasterio.open(theirs) as other:
        difference = np.nanmax(np.abs(one.read(1) - other.read(1, masked=True).filled(np.nan)))
    kernels = next(pool["architecture"] for pool in threadpool_info() if pool["internal_api"] == "openblas")
    rows = [
        [step, f"{peer:.2f}", f"{own:.3f}", f"{peer / own:.1f}x", f"{goal}x"]
        for step, (peer, own, goal) in timings.items()
    ]
    return (
        "`python -m benchmarks.rasters`: wall seconds in one process with all cores, on 19 WorldClim layers at "
        "10 arc-minutes, against `elapid.annotate` and `elapid.apply_model_to_rasters` with the same "
        "`rademaker_global` network. "
        f"The maps differ by at most {difference:.0e}. Not counted: aligning the layers, done once "
        f"({job_costs(project)['align_layers'][1]:.1f} s). A map is mostly the network's arithmetic, "
        f"which bounds the last ratio; NumPy does it with the {kernels} kernels of OpenBLAS.\n\n"
        + table(["step", "elapid", "Rangecast", "ratio", "target"], rows)
    )


def main() -> None:
    with TemporaryDirectory() as scratch:
        publish("Extraction and mapping", compare(Path(scratch)))


if __name__ == "__main__":
    main()
