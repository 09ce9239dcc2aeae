"""One species under one scenario: its suitability, how novel the conditions are, and what becomes of its range."""

from dataclasses import replace

import numpy as np

from rangecast.base.sphere import to_space
from rangecast.layers.stack import Stack, columns_of
from rangecast.models.contract import Model
from rangecast.models.ensemble import cloglog, log_intensity_of
from rangecast.prediction.maps import suitability, suitability_bands
from rangecast.projection.change import FUTURE, TODAY, Change, RangeChange, add_up, classify, is_among
from rangecast.projection.dispersal import Dispersal
from rangecast.projection.settings import ProjectionSettings
from rangecast.ranges.distribution import IN_RANGE
from rangecast.ranges.intervals import CellSample
from rangecast.ranges.novelty import Novelty
from rangecast.ranges.rasters import NO_DATA, MapValues
from rangecast.ranges.today import Range

# The members share their mistakes about how strongly a species responds to climate. This is the standard deviation of
# the logarithm of that response, set on simulated species.
RESPONSE_ERROR = 0.75


class Projection:
    """Each map is one pass over the stack's pieces, in the order of the methods. Two bytes a cell are kept."""

    def __init__(
        self,
        model: Model,
        today: Range,
        suitability_today: MapValues,
        stacks: tuple[Stack, Stack],
        settings: ProjectionSettings,
        rng: np.random.Generator,
    ) -> None:
        """`stacks` are today's and the scenario's."""
        self._model = replace(model, fit=replace(model.fit, has_spread=model.fit.has_spread and settings.uncertainty))
        self._range, self._suitability_today, self._clamp = today, suitability_today, settings.clamp
        (self._today, self._future), self._rng = stacks, rng
        self._columns, self._cells = columns_of(model.layers, self._today.layers), CellSample(rng)
        self.suitability_bands = suitability_bands(self._model)
        in_range = np.concatenate([self._chance_today(rows) >= IN_RANGE for rows in self._today.pieces()])
        self._dispersal = Dispersal(self._today, in_range, settings.dispersal_km, settings.reach_km)
        self._codes, self._novel = in_range.view(np.uint8), np.zeros(self._today.size, bool)
        self._sums, self._novel_km2, self._unknown_km2 = np.zeros((len(Change), 4)), np.zeros(len(Change)), 0.0

    def extrapolation(self, novelty: Novelty, rows: slice) -> list[np.ndarray]:
        bands = novelty(self._future.read("values", rows)[:, self._columns])
        self._novel[rows] = novelty.is_novel(bands)
        return [*bands]

    def suitability(self, rows: slice) -> list[np.ndarray]:
        today, future = (stack.read("values", rows)[:, self._columns] for stack in (self._today, self._future))
        return [*suitability(self._model, self._bounded(future, today))]

    def change(self, suitability_then: MapValues, rows: slice) -> list[np.ndarray]:
        """`suitability_then` reads the finished map of the method above."""
        distribution, in_range, future = self._range.distribution, self._codes[rows] == 1, suitability_then(rows)
        cells, xy, area = (self._today.read(name, rows) for name in ("cell", "xy", "area"))
        # A redrawn range may gain any cell within reach that is nearly habitat.
        habitat = distribution.habitat(future, distribution.threshold, soft=True)
        journeys, unknown = self._dispersal.journeys(cells, xy, habitat > CellSample.NEGLIGIBLE), np.isnan(future)
        codes = classify(in_range, self._suitability_today(rows), future, distribution.threshold, journeys)
        codes[unknown] = NO_DATA
        chance = np.maximum(self._chance_today(rows, True), habitat * journeys.full)
        self._cells.offer(rows, np.where(unknown, 0, chance), area)

        counted = is_among(codes, TODAY + FUTURE["full"])
        self._sums += add_up(codes[counted], area[counted], to_space(xy[counted]))
        self._novel_km2 += np.bincount(codes[counted], (area * self._novel[rows])[counted], len(Change))
        self._unknown_km2 += area[in_range & unknown].sum(dtype=float)
        self._codes[rows] = codes
        return [codes]

    def ranges(self, rows: slice) -> list[np.ndarray]:
        codes = self._codes[rows]
        return [np.where(codes == NO_DATA, codes, is_among(codes, changes)) for changes in FUTURE.values()]

    def result(self, scenario: str) -> RangeChange:
        distribution, rows, drawn = self._range.distribution, self._cells.rows, self._range.distribution.redrawings
        cells, xy = (self._today.take(name, rows) for name in ("cell", "xy"))
        now, then = (stack.take("values", rows)[:, self._columns] for stack in (self._today, self._future))
        today, future = (drawn.suitability(self._model.fit, values) for values in (now, self._bounded(then, now)))
        response = self._rng.lognormal(0, RESPONSE_ERROR, (len(today), 1))
        link_today, link_future = log_intensity_of(today), log_intensity_of(future)
        future = np.where(future == today, today, cloglog(link_today + response * (link_future - link_today)))
        journeys = self._dispersal.journeys(cells, xy)
        codes = classify(distribution.redrawn(today, cells), today, future, drawn.threshold[:, None], journeys)
        redrawn = add_up(codes, self._cells.km2, to_space(xy))
        # Today's redrawn areas are known already, so this sample of cells need only give the shares that change.
        known_km2 = self._range.redrawn_km2 * (1 - self._unknown_km2 / (self._range.km2 or 1))
        sampled_km2 = redrawn[:, TODAY, 0].sum(axis=1)
        redrawn *= np.divide(known_km2, sampled_km2, out=np.zeros(len(redrawn)), where=sampled_km2 > 0)[:, None, None]
        sums = np.concatenate([self._sums[None], redrawn])
        species, rule, threshold = self._model.species, distribution.rule, distribution.threshold
        return RangeChange(species, scenario, rule, threshold, sums, self._novel_km2, self._unknown_km2)

    def _chance_today(self, rows: slice, soft: bool = False) -> np.ndarray:
        return self._range.distribution.chance(self._suitability_today(rows), self._today.read("cell", rows), soft)

    def _bounded(self, future: np.ndarray, today: np.ndarray) -> np.ndarray:
        return clamped(future, today, self._model) if self._clamp else future


def clamped(future: np.ndarray, today: np.ndarray, model: Model) -> np.ndarray:
    """Continuous layers held within their training range.

    A place that is already beyond it is held at today's value, so that an unchanged climate gives today's map.
    """
    classes = np.array([layer.categorical for layer in model.layers])
    low, high = np.where(classes, np.float32(-np.inf), model.low), np.where(classes, np.float32(np.inf), model.high)
    return np.minimum(np.maximum(future, np.minimum(low, today)), np.maximum(high, today))
