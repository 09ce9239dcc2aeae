"""A species with a known niche, mapped and projected without any training."""

from dataclasses import dataclass

import numpy as np
import rasterio

from rangecast.models.contract import Fit, Model
from rangecast.prediction.maps import write_map
from rangecast.projection.maps import ScenarioFiles, project
from rangecast.projection.settings import ProjectionSettings
from rangecast.ranges.maps import RangeFiles, map_range
from rangecast.ranges.novelty import Novelty
from tests.made import sample_of
from tests.rasters import read, stack_of, write

# More rows than one strip holds. Two lands, from 0 to 10 and from 11 to 50 degrees east.
GRID = rasterio.Affine(0.5, 0, 0, 0, -0.2, 70)
LON, LAT = GRID @ np.meshgrid(np.arange(100) + 0.5, np.arange(300) + 0.5)
WARMTH = np.where((LON < 10) | (LON > 11), 40 - LAT / 2, np.nan).astype("float32")
WEST = (LON < 10) & (np.abs(LAT - 45) < 5)


@dataclass
class Niche:
    """Above one half from 15 to 20 degrees Celsius, which today is 40 to 50 degrees north."""

    def predict(self, values):
        return 0.5 ** (((values[:, 0] - 17.5) / 2.5) ** 2)


def model_of(layers, low, high):
    fit = Fit([Niche()] * 5, has_spread=False)
    return Model("A b", "niche", layers, fit, {}, None, np.float32(low), np.float32(high), {})


def scattered(where, count=150, seed=0):
    records = np.zeros(where.shape, bool)
    records.flat[np.random.default_rng(seed).choice(np.flatnonzero(where), count, replace=False)] = True
    return records


class KnownSpecies:
    """Its maps are written into the folder."""

    def __init__(self, folder, records, warmth=WARMTH, recorded=None, **settings):
        self.folder, self.settings = folder, ProjectionSettings(**settings)
        self.stack = stack = stack_of(folder / "a", [write(folder / "a" / "warmth.tif", warmth, GRID)])
        self.model = model_of(stack.layers, [0], [40])
        self.sample = sample_of(stack, np.flatnonzero(records.flat[stack.mapped("cell")]), buffer_km=200)
        write_map(folder / "current.tif", self.model, stack)
        files = RangeFiles(*(folder / f"{name}.tif" for name in ("current", "distribution", "range", "novel_today")))
        rule, reach_km = self.settings.threshold, self.settings.reach_km
        self.range = map_range(files, self.model, self.sample, stack, recorded, rule, reach_km, "reach", 0)
        self.inside = self.map("range") == 1

    def map(self, name):
        return read(self.folder / f"{name}.tif")[0]

    def project(self, warming, low=5, high=19):
        """`low` and `high` are the ends of the climate that counts as known."""
        future = stack_of(self.folder / "b", [self.folder / "a" / "warmth.tif"])
        (self.stack.mapped("values") + np.float32(warming)).tofile(future.folder / "values")
        files = ScenarioFiles(*(self.folder / f"{name}.tif" for name in ("future", "novel", "change", "ranges")))
        novelty, today = Novelty(self.stack.layers, np.float32([[low], [high]])), self.folder / "current.tif"
        return project(files, "warm", self.model, novelty, self.range, today, (self.stack, future), self.settings, 0)
