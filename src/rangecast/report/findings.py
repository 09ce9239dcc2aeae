"""What the page says of the distribution models, gathered from the run's files."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from pyproj import CRS
from rasterio import Affine
from rasterio.transform import array_bounds

from rangecast.evaluation.scores import weakness
from rangecast.layers.stack import Grid, Layer, Stack
from rangecast.records.provenance import Provenance
from rangecast.records.roster import OK
from rangecast.records.rules import RULES
from rangecast.report.exhibits import Picture
from rangecast.report.species_maps import REPEATS
from rangecast.sampling.background import NO_RECORDED_PLACES
from rangecast.sampling.community import MIN_SPECIES

Row = dict[str, Any]
MOSTLY_DROPPED = 0.5  # of a species' records, repeats aside


@dataclass
class Species:
    models: list[Row]  # its rows of the summary
    dropped: dict[str, int]
    today: Row | None  # its row of `ranges.csv`
    changes: list[Row]  # its rows of `range_change.csv`
    pictures: Mapping[str, Picture]

    @property
    def final(self) -> Row:
        return next(row for row in self.models if row["final"])

    @property
    def attention(self) -> list[str]:
        """What a reader should know before using this species' results."""
        final = self.final
        remarks = [final["notes"] if final["status"] == OK else final["status"]]
        if (final["boyce"] or 0) < 0:
            remarks.append("a negative Boyce index: records are no denser where suitability is higher")
        faulty = sum(count for rule, count in self.dropped.items() if rule not in REPEATS)
        if faulty > MOSTLY_DROPPED * final["records_read"]:
            remarks.append(f"cleaning dropped {faulty / final['records_read']:.0%} of the records")
        remarks.append(self.today["doubts"] if self.today else weakness(final))
        remarks += [f"{row['scenario']}: {row['doubts']}" for row in self.changes if row["doubts"]]
        return list(filter(None, remarks))


@dataclass
class Findings:
    species: list[Species]
    cleaning: pl.DataFrame
    provenance: Provenance
    stacks: dict[str, Stack]  # under "current" and each scenario's name

    @cached_property
    def totals(self) -> Row:
        """The counts of cleaning over all names in the files, selected or not."""
        return self.cleaning.drop("species").cast(pl.Int64).sum().row(0, named=True)

    @property
    def layers(self) -> list[Layer]:
        return [layer for layer in self.stacks["current"].layers if layer.role == "environment"]

    @cached_property
    def grid(self) -> Row | None:
        grid = self.stacks["current"].grid
        return _describe(grid) if grid else None

    @cached_property
    def fitted(self) -> list[Row]:
        """The summary's row of each final model that was fitted."""
        return [row for row in (species.final for species in self.species) if row["status"] == OK]

    @property
    def used_other_species(self) -> bool:
        """Whether recorded places were a part of any species' default background."""
        return any(NO_RECORDED_PLACES not in row["background_reason"] for row in self.fitted)

    @property
    def has_target_group(self) -> bool:
        return (self.cleaning["kept"].cast(pl.Int64) > 0).sum() >= MIN_SPECIES

    def has_picture(self, name: str) -> bool:
        return any(name in species.pictures for species in self.species)

    def tally(self, column: str) -> dict[str, int]:
        return dict(Counter(row[column] for row in self.fitted).most_common())

    def spread(self, column: str) -> Row | None:
        """Over the fitted species that have a value in this column; None if none has."""
        values = pl.Series([row[column] for row in self.fitted], dtype=pl.Float64).drop_nulls()
        found = {"count": len(values), "mean": values.mean(), "median": values.median()}
        return found | {"low": values.min(), "high": values.max()} if len(values) else None


def list_species(
    summary: pl.DataFrame,
    cleaning: pl.DataFrame,
    ranges: pl.DataFrame | None,
    changes: pl.DataFrame | None,
    pictures: Mapping[str, Mapping[str, Picture]],
) -> list[Species]:
    counts, today, changed = ({} if table is None else _by_species(table) for table in (cleaning, ranges, changes))

    def dropped(rows: Iterable[Row]) -> dict[str, int]:
        return {rule: int(row[rule]) for row in rows for rule in RULES if int(row[rule])}

    return [
        Species(
            models,
            dropped(counts.get(name, [])),
            next(iter(today.get(name, [])), None),
            changed.get(name, []),
            pictures.get(models[0]["folder"], {}),
        )
        for name, models in _by_species(summary).items()
    ]


def _by_species(table: pl.DataFrame) -> dict[str, list[Row]]:
    rows: dict[str, list[Row]] = {}
    for row in table.iter_rows(named=True):
        rows.setdefault(row["species"], []).append(row)
    return rows


def _describe(grid: Grid) -> Row:
    crs = CRS(grid.crs)
    transform = Affine(*grid.transform)
    left, bottom, right, top = array_bounds(grid.height, grid.width, transform)
    return {
        "crs": crs.name + "".join(f" ({name}:{code})" for name, code in filter(None, [crs.to_authority()])),
        "unit": crs.axis_info[0].unit_name,
        "cell": (np.hypot(transform.a, transform.d), np.hypot(transform.b, transform.e)),
        "shape": (grid.width, grid.height),
        "x": (left, right),
        "y": (bottom, top),
    }
