"""What becomes of each cell of a range, and the areas and centroids that follow."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np

from rangecast.base.sphere import EARTH_RADIUS_KM
from rangecast.models.ensemble import log_intensity_of
from rangecast.ranges.intervals import Estimate


class Change(IntEnum):
    UNSUITABLE = 0
    LOST = 1
    KEPT = 2
    GAINED_NEAR = 3
    GAINED_FAR = 4
    OUT_OF_REACH = 5
    STILL_EMPTY = 6


LEGEND = {
    Change.UNSUITABLE: ("unsuitable", "#e8e8e8"),
    Change.LOST: ("lost", "#d55e00"),
    Change.KEPT: ("kept", "#f0e442"),
    Change.GAINED_NEAR: ("gained within the dispersal distance", "#0072b2"),
    Change.GAINED_FAR: ("gained beyond it", "#56b4e9"),
    Change.OUT_OF_REACH: ("suitable, but out of reach", "#909090"),
    Change.STILL_EMPTY: ("suitable, but too little improved", "#c8c8c8"),
}
TODAY = [Change.LOST, Change.KEPT]
# The future range under each kind of dispersal.
FUTURE = {
    "full": [Change.KEPT, Change.GAINED_NEAR, Change.GAINED_FAR],
    "limited": [Change.KEPT, Change.GAINED_NEAR],
    "none": [Change.KEPT],
}


def is_among(codes: np.ndarray, changes: list[Change]) -> np.ndarray:
    """As `np.isin`, but fast: every list here is a run of consecutive codes."""
    return (codes >= int(changes[0])) & (codes <= int(changes[-1]))


@dataclass
class Journeys:
    """What it takes for the species to gain each of some cells."""

    limited: np.ndarray  # whether limited dispersal reaches the cell,
    full: np.ndarray  # and whether full dispersal does
    growth_needed: np.ndarray  # the factor by which the scenario must raise the expected density there


def classify(
    in_range: np.ndarray, today: np.ndarray, future: np.ndarray, threshold: float | np.ndarray, journeys: Journeys
) -> np.ndarray:
    """A `Change` from the two suitabilities.

    Land that is empty today stays so unless the scenario gives a reason, so a slight change of climate gains little.
    """
    suitable = future >= threshold
    improved = log_intensity_of(future) - log_intensity_of(today) > np.log(journeys.growth_needed)
    gained = np.where(journeys.limited, Change.GAINED_NEAR, Change.GAINED_FAR)
    outside = np.where(journeys.full, np.where(improved, gained, Change.STILL_EMPTY), Change.OUT_OF_REACH) * suitable
    return np.where(in_range, Change.LOST + (suitable | (future >= today)), outside).astype(np.uint8)


def add_up(codes: np.ndarray, area: np.ndarray, points: np.ndarray) -> np.ndarray:
    """For each `Change`: the km², then the three sums of km² times position. Codes may have a row per redrawing."""
    columns = np.column_stack([area, area[:, None] * points]).astype(float)
    return np.stack([(codes == change) @ columns for change in Change], axis=-2)


@dataclass
class RangeChange:
    species: str
    scenario: str
    rule: str
    threshold: float
    sums: np.ndarray  # from `add_up`: of the map, and then of each redrawing
    novel_km2: np.ndarray  # of each `Change`
    unknown_km2: float  # of today's range, where the scenario has no data

    def row(self) -> dict[str, Any]:
        """This species and scenario in range_change.csv."""
        today = self.sums[:, TODAY].sum(axis=1)

        def km2(changes: list[Change]) -> np.ndarray:
            return self.sums[:, changes, 0].sum(axis=1)

        def estimate(values: np.ndarray) -> Estimate:
            return Estimate.of(values[0], values[1:])

        current = estimate(today[:, 0])
        figures = current.columns("current", "km2")
        figures |= estimate(km2([Change.LOST])).at_most(current.high).columns("lost", "km2")
        for dispersal, changes in FUTURE.items():
            kind, spreads = "" if dispersal == "full" else f"_{dispersal}", dispersal != "none"
            if spreads:
                figures |= estimate(km2(changes[1:])).columns(f"gained{kind}", "km2")
            figures |= estimate(km2(changes)).columns(f"future{kind}", "km2")
            ratio = estimate(km2(changes) / np.where(today[:, 0] > 0, today[:, 0], np.nan))
            percent = (ratio if spreads else ratio.at_most(1)).as_percent_change()
            figures |= percent.columns(f"change{kind}", "percent", least=-100)
            shifts = np.array([*map(_shift, today[:, 1:], self.sums[:, changes, 1:].sum(axis=1))])
            figures |= estimate(shifts[:, 0]).columns(f"shift{kind}", "km")
            figures[f"shift{kind}_bearing"] = np.round(shifts[0, 1]) % 360
        for name, changes in {"novel": FUTURE["full"], "novel_lost": [Change.LOST]}.items():
            whole = km2(changes)[0]
            figures[f"{name}_percent"] = round(100 * self.novel_km2[changes].sum() / whole, 1) if whole else np.nan
        figures["unknown_km2"] = float(f"{self.unknown_km2:.3g}")
        known = not np.isnan(self.threshold)
        empty = "no range where the scenario has data" if self.unknown_km2 else "no range today"
        return {
            "species": self.species,
            "scenario": self.scenario,
            **{name: float(value) if known else np.nan for name, value in figures.items()},
            "threshold": self.threshold,
            "threshold_rule": self.rule,
            "status": "no threshold" if not known else "ok" if today[0, 0] else empty,
        }


def _shift(start: np.ndarray, end: np.ndarray) -> tuple[float, float]:
    """The great-circle distance (km) and the bearing (degrees from north) between two directions in space."""
    if not (start.any() and end.any()):
        return np.nan, np.nan
    up, end = start / np.linalg.norm(start), end / np.linalg.norm(end)
    km = round(EARTH_RADIUS_KM * np.arctan2(np.linalg.norm(np.cross(up, end)), up @ end), 3)
    east = np.cross([0, 0, 1], up)
    return km, np.degrees(np.arctan2(end @ east, end @ np.cross(up, east))) if km else np.nan
