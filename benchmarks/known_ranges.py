"""Simulated species whose true range is known cell by cell, and records of them that are biased and partly astray."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import rasterio
from scipy import ndimage
from scipy.spatial import KDTree

from rangecast.base.sphere import to_space
from rangecast.layers.stack import Stack

MIN_CELLS = 300
TOWNS_PER_MILLION_KM2, COUNTRIES_PER_MILLION_KM2 = 2, 1


def write_islands(path: Path, rng: np.random.Generator, warming: float = 0) -> None:
    """A made-up region with only three layers, so that every climate recurs in many places and across the sea."""

    def field(cells: float) -> np.ndarray:
        smooth = ndimage.gaussian_filter(rng.normal(size=(240, 360)), cells)
        return (smooth - smooth.mean()) / smooth.std()

    land = field(18) + 0.2 * field(4) > -0.5
    warmth = np.linspace(5, 25, len(land))[:, None] + 2 * field(15) + field(3) + warming
    layers = {"warmth": warmth, "rain": 800 * np.exp(0.4 * field(20) + 0.1 * field(3)), "relief": field(6)}
    grid = rasterio.Affine(0.15, 0, 0, 0, -0.15, 46)
    with rasterio.open(path, "w", "GTiff", 360, 240, 3, 4326, grid, "float32", np.nan) as raster:
        raster.write(np.where(land, list(layers.values()), np.nan))
        raster.descriptions = tuple(layers)


@dataclass
class Species:
    inside: np.ndarray  # true at the stack's rows in the range
    records: np.ndarray  # rows of the stack, with repeats
    habitable: Callable[[np.ndarray], np.ndarray]  # from rows of the layers


class World:
    def __init__(self, stack: Stack, rng: np.random.Generator) -> None:
        self.rng, self.grid, self.cell = rng, stack.require_grid(), np.array(stack.mapped("cell"))
        self.area, self.values = stack.mapped("area").astype(float), stack.mapped("values")
        self.xy = np.array(stack.mapped("xy"))
        self.points = to_space(self.xy)
        self.measured = [column for column, layer in enumerate(stack.layers) if not layer.categorical]
        self.effort = self._uneven_effort()

    def _draw(self, odds: np.ndarray, count: int) -> np.ndarray:
        return self.rng.choice(len(odds), count, p=odds / odds.sum())

    def _uneven_effort(self) -> np.ndarray:
        """Thirty times as high at a town as far from any, and log-normal (sd 1) between countries."""
        towns, capitals = (
            KDTree(self.points[self._draw(self.area, round(density * self.area.sum() / 1e6))])
            for density in (TOWNS_PER_MILLION_KM2, COUNTRIES_PER_MILLION_KM2)
        )
        by_country = self.rng.lognormal(0, 1, capitals.n)[capitals.query(self.points)[1]]
        return by_country * (1 + 29 * np.exp(-((towns.query(self.points)[0] / 100) ** 2)))

    def _patch(self, habitable: np.ndarray, start: int) -> np.ndarray:
        mapped = np.zeros((self.grid.height, self.grid.width), bool)
        mapped.flat[self.cell] = habitable
        patch = ndimage.label(ndimage.binary_dilation(mapped), np.ones((3, 3)))[0].flat[self.cell]
        return habitable & (patch == patch[start])

    def species(self) -> Species:
        while not (found := self._try_species()):
            pass
        return found

    def _try_species(self) -> Species | None:
        rng, home = self.rng, self._draw(self.area, 1)[0]
        away = self.points - self.points[home]
        distance, radius = np.linalg.norm(away, axis=1), rng.uniform(600, 2500)
        columns = rng.choice(self.measured, rng.integers(2, 4), replace=False)
        values = self.values[:, columns].astype(float)
        breadth = values[distance < radius].std(axis=0) * rng.uniform(0.7, 1.5, values.shape[1]) + 1e-9

        def from_optimum(layers: np.ndarray) -> np.ndarray:
            return (((layers[:, columns] - values[home]) / breadth) ** 2).sum(axis=1)

        limit = np.quantile(from_optimum(self.values[distance < radius]), rng.uniform(0.1, 0.4)) + 1e-9
        remoteness = from_optimum(self.values) / limit

        # The species has spread from its home through habitable land, up to a straight barrier if there is one.
        habitable, barrier = (remoteness < 1) & (distance < 2 * radius), rng.random() < 0.5
        if barrier:
            across = np.cross(self.points[home], rng.normal(size=3))
            habitable &= away @ across / np.linalg.norm(across) < rng.uniform(0.2, 0.8) * radius
        inside = self._patch(habitable, home)
        if inside.sum() < MIN_CELLS:
            return None
        abroad = (remoteness < 1) & (distance > 2 * radius)
        if rng.random() < 1 / 3 and abroad.any():
            colony = self._draw(abroad * self.area, 1)[0]
            inside |= self._patch(abroad & (np.linalg.norm(self.points - self.points[colony], axis=1) < radius), colony)

        count = int(np.exp(rng.uniform(np.log(30), np.log(1000))))
        odds = inside * self.area * self.effort * np.exp(-rng.uniform(0, 1.5) * remoteness)
        survey = np.linalg.norm(self.points - self.points[self._draw(inside * self.area, 1)], axis=1) < 150
        surveyed, astray = round(count * rng.choice([0, 0.5])), rng.binomial(count, rng.choice([0, 0.02, 0.04]))
        sites = self._draw(odds, count)
        beside = np.add.outer(sites, [-1, 1]).clip(0, len(odds) - 1).ravel()
        records = [
            sites,
            beside[inside[beside] & (rng.random() < 1 / 3)],
            self._draw(inside * survey * self.area, surveyed),
            self._draw((distance < 2 * radius) * ~inside * self.area * self.effort, astray),
        ]
        return Species(inside, np.concatenate(records), lambda layers: from_optimum(layers) < limit)
