"""Intervals from redrawing a range many times at a sample of its cells, and figures rounded to match."""

from dataclasses import dataclass

import numpy as np

# Enough for an area to within a few percent, which is far less than its uncertainty.
SAMPLED_CELLS = 4000


class CellSample:
    """Rows of a stack, drawn while a map is made, with the km² that each stands for (priority sampling)."""

    # A cell with less chance than this of being in a range is in hardly any of its redrawings.
    NEGLIGIBLE = 1e-5

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng, self._rows = rng, np.empty(0, np.int64)
        self._importance, self._priority, self._area = np.empty((3, 0))

    def offer(self, rows: slice, chance: np.ndarray, area: np.ndarray) -> None:
        """Likely cells are preferred, but only mildly, since the unlikely ones decide how large a range may be."""
        offered = np.flatnonzero(chance > self.NEGLIGIBLE)
        importance = area[offered] * chance[offered] ** 0.2
        priority = np.r_[self._priority, importance / (1 - self._rng.random(len(offered)))]
        kept = np.argsort(-priority, kind="stable")[: SAMPLED_CELLS + 1]
        self._priority, self._rows = priority[kept], np.r_[self._rows, rows.start + offered][kept]
        self._importance, self._area = np.r_[self._importance, importance][kept], np.r_[self._area, area[offered]][kept]

    @property
    def rows(self) -> np.ndarray:
        return self._rows[:SAMPLED_CELLS]

    @property
    def km2(self) -> np.ndarray:
        first_left_out = self._priority[SAMPLED_CELLS:].sum()
        return (self._area * np.maximum(1, first_left_out / self._importance))[:SAMPLED_CELLS]


@dataclass
class Estimate:
    value: float
    low: float
    high: float

    @staticmethod
    def of(value: float, redrawn: np.ndarray) -> "Estimate":
        """The 95% interval of a quantity that cannot be negative.

        Each redrawing knows only some of the records, so they run a little small. They are therefore moved until their
        median is the value, on the square-root scale, which suits areas and also allows for 0.
        """
        redrawn = redrawn[np.isfinite(redrawn)]
        if not len(redrawn):
            return Estimate(value, np.nan, np.nan)
        low, middle, high = np.quantile(np.sqrt(redrawn), [0.025, 0.5, 0.975])
        return Estimate(value, *(np.sqrt(value) + np.array([low, high]) - middle).clip(min=0) ** 2)

    def at_most(self, limit: float) -> "Estimate":
        return Estimate(self.value, self.low, min(self.high, limit))

    def as_percent_change(self) -> "Estimate":
        """Of a ratio."""
        return Estimate(*(100 * (ratio - 1) for ratio in (self.value, self.low, self.high)))

    def columns(self, name: str, unit: str, least: float = 0) -> dict[str, float]:
        """The three figures, rounded to a power of ten that is at most a twentieth of the interval.

        None is rounded down to the `least` that it can be, which would turn a small range into an extinction.
        """
        step = np.fmax((self.high - self.low) / 20, abs(self.value) / 100)

        def rounded(figure: float) -> float:
            size = min(step, figure - least)
            return round(float(figure), -int(np.floor(np.log10(size))) if size > 0 else 0) + 0.0

        figures = {"": self.value, "_low": self.low, "_high": self.high}
        return {f"{name}{end}_{unit}": rounded(figure) for end, figure in figures.items()}
