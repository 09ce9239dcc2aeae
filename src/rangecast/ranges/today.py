"""Today's range: its maps, piece by piece, and the figures that are gathered on the way."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from rangecast.base.sphere import to_space
from rangecast.layers.stack import Stack, columns_of
from rangecast.models.contract import Model
from rangecast.models.ensemble import cloglog
from rangecast.ranges.distribution import IN_RANGE, Distribution
from rangecast.ranges.evidence import Evidence
from rangecast.ranges.intervals import CellSample, Estimate
from rangecast.ranges.novelty import Novelty
from rangecast.ranges.rasters import MapValues

# So many records within this many typical gaps, most of them outside the range, are a population that it misses.
POPULATION, POPULATION_GAPS = 5, 10


@dataclass
class Range:
    species: str
    distribution: Distribution
    km2: float
    redrawn_km2: np.ndarray
    novel_km2: float
    records_inside: float
    omission: float  # the share of held-out records below the threshold
    missed_records: int  # of the largest population that the range misses; 0 if there is none,
    missed_at: list[float]  # and its longitude and latitude

    def row(self) -> dict[str, Any]:
        """This species in ranges.csv."""
        figures = {
            **Estimate.of(self.km2, self.redrawn_km2).columns("range", "km2"),
            "records_inside": round(self.records_inside, 3),
            "omission": round(self.omission, 3),
            "novel_percent": round(100 * self.novel_km2 / self.km2, 1) if self.km2 else np.nan,
        }
        if np.isnan(self.distribution.threshold):
            figures = dict.fromkeys(figures, np.nan)
        return {
            "species": self.species,
            **figures,
            "threshold": self.distribution.threshold,
            "threshold_rule": self.distribution.rule,
        }


class RangeMapper:
    """Each map is one pass over the stack's pieces: `chance` first, then the others in any order."""

    def __init__(
        self, model: Model, stack: Stack, suitability: MapValues, distribution: Distribution, rng: np.random.Generator
    ) -> None:
        self._model, self._stack, self._suitability, self._distribution = model, stack, suitability, distribution
        self._columns = columns_of(model.layers, stack.layers)
        self._inside, self._cells = np.zeros(stack.size, bool), CellSample(rng)
        self._km2 = self._novel_km2 = 0.0

    def chance(self, rows: slice) -> list[np.ndarray]:
        suitability, cells, area = self._suitability(rows), *(self._stack.read(n, rows) for n in ("cell", "area"))
        chance = self._distribution.chance(suitability, cells)
        self._inside[rows] = chance >= IN_RANGE
        self._km2 += area[self._inside[rows]].sum(dtype=float)
        self._cells.offer(rows, self._distribution.chance(suitability, cells, soft=True), area)
        return [chance]

    def ranges(self, rows: slice) -> list[np.ndarray]:
        return [self._inside[rows], self._suitability(rows) >= self._distribution.threshold]

    def extrapolation(self, novelty: Novelty, rows: slice) -> list[np.ndarray]:
        bands = novelty(self._stack.read("values", rows)[:, self._columns])
        self._novel_km2 += self._stack.read("area", rows)[self._inside[rows] & novelty.is_novel(bands)].sum(dtype=float)
        return [*bands]

    def result(self, evidence: Evidence, record_rows: np.ndarray) -> Range:
        distribution, rows, inside = self._distribution, self._cells.rows, self._inside[record_rows]
        values = self._stack.take("values", rows)[:, self._columns]
        suitability = distribution.redrawings.suitability(self._model.fit, values)
        held_out = cloglog(evidence.held_out_link[np.isfinite(evidence.held_out_link)])
        redrawn_km2 = distribution.redrawn(suitability, self._stack.take("cell", rows)) @ self._cells.km2
        # A model that rates all land alike draws the same range every time, which is no sign that it is right.
        unmoved = np.isclose(*np.quantile(redrawn_km2, [0.025, 0.975]))
        return Range(
            self._model.species,
            distribution,
            self._km2,
            np.where(unmoved, np.nan, redrawn_km2),
            self._novel_km2,
            float(inside.mean()),
            float(np.mean(held_out < distribution.threshold)),
            *missed_population(evidence.xy, inside, POPULATION_GAPS * evidence.typical_gap_km),
        )


def missed_population(xy: np.ndarray, inside: np.ndarray, km: float) -> tuple[int, list[float]]:
    """The most records outside the range within `km` of one of them, where they outnumber those inside; and where."""
    points = to_space(xy)
    missed, held = (
        KDTree(points[side]).query_ball_point(points[~inside], km, return_length=True) for side in (~inside, inside)
    )
    missed = np.where((missed >= POPULATION) & (missed > held), missed, 0)
    return (int(missed.max()), xy[~inside][missed.argmax()].tolist()) if missed.any() else (0, [])
