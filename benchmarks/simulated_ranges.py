"""The default ranges, their intervals and their losses, against simulated species whose truth is known."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import rasterio
from scipy.spatial import KDTree

from benchmarks.known_ranges import Species, World, write_islands
from benchmarks.page import publish, table
from benchmarks.projects import UNGULATES, WORLDCLIM, run_project
from rangecast.layers.stack import Stack

SPECIES = 24


def landscapes(folder: Path) -> dict[str, dict]:
    for name, warming in (("islands", 0), ("warmer", 3)):
        write_islands(folder / f"{name}.tif", np.random.default_rng(11), warming)
    layers = {
        "world": (UNGULATES["predictors"]["rasters"], WORLDCLIM / "bc85bi50" / "*.tif"),
        "islands": ([str(folder / "islands.tif")], folder / "warmer.tif"),
    }
    return {
        name: {
            "occurrences": {"path": "records.csv"},
            "predictors": {"rasters": now},
            "scenarios": {"later": str(then)},
        }
        for name, (now, then) in layers.items()
    }


def judge(project: Path, config: dict, world: World, later: Stack, species: dict[str, Species]) -> list[dict]:
    project.mkdir(exist_ok=True)
    tables = [pd.DataFrame(world.xy[one.records], columns=["x", "y"]).assign(species=n) for n, one in species.items()]
    pd.concat(tables).to_csv(project / "records.csv", index=False)
    run_project(project, config, "results/range_change.csv")
    rows = []
    for row in pd.read_csv(project / "results" / "range_change.csv").itertuples():
        one = species[row.species]
        with rasterio.open(
            project / "results/species" / row.species.replace(" ", "_") / "maps/ranges/current.tif"
        ) as r:
            mapped = r.read(1).flat[world.cell] == 1
        buffer = np.isfinite(KDTree(world.points[one.records]).query(world.points, distance_upper_bound=200)[0])
        true_km2 = world.area @ one.inside
        true_change = 100 * (world.area @ (one.inside & one.habitable(later.mapped("values"))) / true_km2 - 1)
        f1, buffer_f1 = (2 * world.area @ (r & one.inside) / (world.area @ r + true_km2) for r in (mapped, buffer))
        rows.append(
            {
                "f1": f1,
                "buffer_f1": buffer_f1,
                "ratio": row.current_km2 / true_km2,
                "held": row.current_low_km2 <= true_km2 <= row.current_high_km2,
                "loss_error": true_change - row.change_none_percent,
                "true_loss": -true_change,
                "loss_held": row.change_none_low_percent - 0.5 <= true_change <= row.change_none_high_percent + 0.5,
            }
        )
    return rows


def summarise(label: str, scores: pd.DataFrame) -> list[object]:
    return [
        label,
        len(scores),
        f"{scores.f1.mean():.2f} ({scores.buffer_f1.mean():.2f})",
        f"{scores.ratio.median():.2f}",
        f"{(scores.ratio - 1).abs().median():.0%}",
        f"{scores.held.mean():.0%}",
        f"{scores.loss_error.abs().mean():.0f} ({scores.true_loss.mean():.0f})",
        f"{scores.loss_error.mean():+.0f}",
        f"{scores.loss_held.mean():.0%}",
    ]


def main(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    scores = {}
    for name, config in landscapes(folder).items():
        run_project(folder / name, config | {"occurrences": UNGULATES["occurrences"]}, "results/layers/scenarios/later")
        today, later = (Stack(folder / name / "results/layers" / part) for part in ("current", "scenarios/later"))
        world = World(today, np.random.default_rng(12))
        together, alone = ({f"Fictus s{number:02}": world.species() for number in range(SPECIES)} for _ in range(2))
        scores[f"{name}, one project"] = judge(folder / f"{name}_all", config, world, later, together)
        scores[f"{name}, each alone"] = [
            judge(folder / f"{name}_{number}", config, world, later, dict([one]))[0]
            for number, one in enumerate(alone.items())
        ]
    scores["all"] = [row for rows in scores.values() for row in rows]
    header = ["landscape", "species", "F1 (buffer)", "area over truth", "error of area", "interval holds area"]
    header += ["error of loss (no change)", "bias of loss", "interval holds loss"]
    publish(
        "Ranges of simulated species",
        "`python -m benchmarks.simulated_ranges` runs the defaults and scores every cell. The landscapes are "
        "WorldClim's "
        "world with RCP8.5, and made-up islands with three layers that warm by 3 °C. Each species has a sharp niche in "
        "two or three layers and fills one connected patch of it, and half are also stopped by a barrier that no layer "
        "shows. A third have a second population far away. Each is found at 30 to 1,000 sites, and a third also in the "
        "cells beside them. Effort is 30 times as high at towns and differs between countries, half of "
        "the species have one dense survey too, and up to 4% of the records are strays. The method was designed on "
        "other draws of this simulation.\n\n"
        "Ratios and errors of area are medians. The error of loss is the mean, in percentage points of today's range, "
        "beside that of "
        "assuming no change. A negative bias means that too little was lost. The intervals claim 95%.\n\n"
        + table(header, [summarise(label, pd.DataFrame(rows)) for label, rows in scores.items()]),
        page="accuracy.md",
    )


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
