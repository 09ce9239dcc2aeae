"""The default ranges of the ungulates against the experts', beside a buffer and biomod2.

`python -m benchmarks.expert_ranges FOLDER` keeps the projects in FOLDER, where a second call goes on.
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import rasterio

from benchmarks import biomod2
from benchmarks.page import DATA, SHARED, publish, table
from benchmarks.projects import UNGULATES, run_project
from benchmarks.ungulates import PROJECTS
from rangecast.layers.grids import cell_geometry
from rangecast.layers.stack import Grid
from rangecast.records.selection import folder_of

HEADER = ["ranges", "species", "F1", "F1 of a buffer", "AUC", "AUC of suitability", "area off 3x", "records missed"]


def score(results: Path) -> pd.DataFrame:
    script, experts = SHARED / "baselines" / "score_ranges.py", DATA / "ranges_phylacine" / "current"
    subprocess.run([sys.executable, script, results, experts, results / "scores.csv"], check=True, capture_output=True)
    return pd.read_csv(results / "scores.csv", index_col="species")


def row(label: str, scores: pd.DataFrame) -> list[object]:
    means = [f"{scores[column].mean():.3f}" for column in ("f1", "f1_buffer", "auc", "auc_niche")]
    return [label, len(scores), *means, (np.abs(np.log(scores.area)) > np.log(3)).sum(), (scores.own < 0.8).sum()]


def random_twenty(folders: list[str]) -> list[str]:
    return sorted(np.random.default_rng(0).choice(folders, 20, replace=False))


def run_biomod2(folder: Path, ours: Path, names: list[str]) -> None:
    for name in names:
        if not (folder / "biomod2_nearby/species" / name / "maps/ranges/current.tif").exists():
            biomod2.write_ranges(ours, name, folder / "biomod2", folder / "biomod2_nearby")


def areas(project: Path) -> pd.DataFrame:
    """By species: as mapped, and as rounded in `ranges.csv`."""
    table = pd.read_csv(project / "results" / "ranges.csv", index_col="species")

    def mapped(species: str) -> float:
        with rasterio.open(project / "results/species" / folder_of(species) / "maps/ranges/current.tif") as raster:
            grid = Grid(raster.crs.to_wkt(), list(raster.transform[:6]), *raster.shape)
            return cell_geometry(grid, np.flatnonzero(raster.read(1) == 1))[1].sum()

    return pd.DataFrame({"mapped": table.index.map(mapped), "rounded": table.range_km2})


def main(folder: Path) -> None:
    run_project(folder / "defaults", PROJECTS["defaults"])
    ours = score(folder / "defaults" / "results")
    twenty = random_twenty(list(ours.index))
    run_biomod2(folder, folder / "defaults" / "results", twenty)
    rows = [
        row("Rangecast", ours),
        row("the half that guided the design", ours[::2]),
        row("the other half", ours[1::2]),
        row("Rangecast, 20 at random", ours.loc[twenty]),
        row("biomod2, the same 20", score(folder / "biomod2")),
        row("biomod2, cut to 1,000 km from the records", score(folder / "biomod2_nearby")),
    ]
    moves = []
    reruns = {"another seed": {"seed": 1}, "a list of 20": {"species": [name.replace("_", " ") for name in twenty]}}
    for number, (label, change) in enumerate(reruns.items()):
        run_project(project := folder / f"rerun_{number}", UNGULATES | change, "results/ranges.csv")
        moved = (areas(project) / areas(folder / "defaults") - 1).dropna().abs()
        for kind, one in moved.items():
            moves.append([label, kind, len(one), f"{one.median():.1%}", f"{one.max():.1%}", (one > 0.15).sum()])
    publish(
        "Ranges against the experts' maps",
        "`python -m benchmarks.expert_ranges` runs the defaults on all ungulates, with WorldClim 1.4 at 10 "
        "arc-minutes. The truth is the IUCN ranges in PHYLACINE 1.2 (Faurby et al. 2018), on cells 96 km wide. F1 is "
        "the overlap of the two ranges, and the buffer is all land within 200 km of a record. AUC is that of "
        "`distribution.tif` within 1,000 km of the records. The last two columns count the species whose area is off "
        "more than threefold, and those whose range misses over a fifth of the 200 km squares with records.\n\n"
        "The targets are F1 0.67 (the aim is 0.72), AUC 0.90, at most 10 and 3 such species, and moves of at most 15%. "
        "The method's constants were chosen on every second species by name; the number of records that steadies "
        "a threshold also answers to the moves below. Such wide cells flatter large ranges, and "
        "these records were mostly cleaned with the experts' maps, so see also the next two sections. biomod2 4.3 has "
        f"its five usual algorithms, {biomod2.PSEUDO_ABSENCES:,} random pseudo-absences and one run, and their mean is "
        "cut at the greatest TSS.\n\n"
        + table(HEADER, rows)
        + "\n\nHow far the areas move when the run is repeated, as mapped and as rounded in `ranges.csv`:\n\n"
        + table(["with", "area", "species", "median", "most", "over 15%"], moves),
        page="accuracy.md",
    )


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
