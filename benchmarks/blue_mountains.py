"""The default maps of four plants at 1 km, scored on independent surveys."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import rasterio
from scipy.spatial import KDTree
from sklearn.metrics import roc_auc_score

from benchmarks.page import DATA, publish, table
from benchmarks.projects import run_project

SOURCE = DATA / "blue_mountains"
CONFIG = {
    "occurrences": {"path": str(SOURCE / "occurrences.csv"), "crs": "EPSG:32756"},
    "predictors": {
        "rasters": [str(SOURCE / f"{name}.tif") for name in ("min_temperature", "max_temperature", "rainfall")]
    },
}


def main(project: Path) -> None:
    run_project(project, CONFIG, "results/ranges.csv")
    surveys, records = pd.read_csv(SOURCE / "surveys.csv"), pd.read_csv(SOURCE / "occurrences.csv")
    sites, rows = surveys[["x", "y"]].to_numpy(), []
    for species in pd.read_csv(project / "results" / "ranges.csv").species:
        maps = []
        for name in ("current", "distribution", "ranges/current"):
            with rasterio.open(project / "results" / "species" / species / "maps" / f"{name}.tif") as raster:
                maps.append(np.array([cell[0] for cell in raster.sample(sites)], float))
        known = np.isfinite(maps[0])
        suitability, chance, inside = (values[known] for values in maps)
        nearness = -KDTree(records.loc[records.species == species, ["x", "y"]]).query(sites[known])[0]
        found = surveys[species].to_numpy(bool)[known]
        aucs = [f"{roc_auc_score(found, score):.3f}" for score in (suitability, chance, nearness)]
        shares = [f"{inside[side].mean():.0%}" for side in (found, ~found)]
        rows.append([species, (records.species == species).sum(), found.sum(), *aucs, *shares])
    header = ["species", "records", "survey finds", "AUC, suitability", "AUC, distribution", "AUC, nearness"]
    publish(
        "Maps against independent surveys",
        f"`python -m benchmarks.blue_mountains` maps plants of the Blue Mountains (Dovers' `scampr` data) at 1 km from "
        f"their presence-only records and three climate layers. The maps are scored at {known.sum():,} survey sites, "
        "which had no part in the fit or in the design. The rival is plain nearness to a record. A plant is absent "
        "from most plots inside its range, so the last column is not an error rate.\n\n"
        + table([*header, "finds in the range", "empty sites in the range"], rows),
        page="accuracy.md",
    )


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
