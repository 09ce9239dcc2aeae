"""Neighbours' layers in a scenario: their ranges follow the climate, in one step or in many.

The niches that drew today's layers draw the new ones too, so a model is fed the kind of layer that it was trained on.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

from rangecast.base.sphere import arc_km, chord_km, to_space
from rangecast.layers.cache import StackWriter
from rangecast.layers.grids import cell_size_km
from rangecast.layers.stack import Header, Stack
from rangecast.projection.neighbours import Niches


@dataclass
class Population:
    sites: np.ndarray
    saved_km: np.ndarray  # dispersal not yet used, which lets steps shorter than a cell add up to one


def move_neighbours(
    today: Stack, niches: Niches | None, climate: Stack, steps: int, dispersal_km: float, folder: Path | None = None
) -> Stack:
    """The scenario's stack with neighbours. `today` has them already; with no steps they stay as they are."""
    own, writer = len(climate.layers), StackWriter(folder)
    present = np.empty((len(today.layers) - own, today.size), bool)
    for rows in today.chunks():
        present[:, rows] = today.read("values", rows)[:, own:].T
    if niches and steps:
        _follow(present, niches, today, climate, steps, dispersal_km / steps)
    for rows in today.chunks():
        writer.append(values=np.hstack([climate.read("values", rows), present[:, rows].T]))
    return writer.finish(Header(today.layers, today.grid, today.size, climate.notes))


def _follow(present: np.ndarray, niches: Niches, today: Stack, climate: Stack, steps: int, step_km: float) -> None:
    """Move `present` on. Each step takes the ranges of the step before as its neighbours and as its seed."""
    populations = [Population(np.flatnonzero(row), np.zeros(np.count_nonzero(row), np.float32)) for row in present]
    # Land that is suitable today, yet without the species, is closed to it for a reason that the niche does not hold.
    closed = [np.packbits(row) for row in _suitable(niches, present, today, climate, 0) & ~present]
    diagonal = 1.5 * cell_size_km(today.require_grid())
    for step in range(1, steps + 1):
        for k, suitable in enumerate(_suitable(niches, present, today, climate, step / steps)):
            is_open = suitable & ~np.unpackbits(closed[k], count=today.size).view(bool)
            old = populations[k]
            populations[k] = _spread(old, np.minimum(old.saved_km, diagonal) + step_km, is_open, today)
            present[k] = False
            present[k, populations[k].sites] = True


def _suitable(niches: Niches, present: np.ndarray, today: Stack, climate: Stack, share: float) -> np.ndarray:
    """Neighbours by cells, with the climate this share of the way from today's to the scenario's."""
    suitable = np.empty_like(present)
    part = np.array([share >= 0.5 if layer.categorical else share for layer in climate.layers], np.float32)
    for rows in today.chunks():
        now, then = today.read("values", rows)[:, : len(part)], climate.read("values", rows)
        between = np.where(np.isnan(then), now, now + part * (then - now))
        suitable[:, rows] = niches.suitable(between, present[:, rows])
    return suitable


def _spread(old: Population, allowance_km: np.ndarray, is_open: np.ndarray, stack: Stack) -> Population:
    """Those that survive, and the open cells that the nearest of the old population can reach."""
    if not len(old.sites):
        return old
    survives = is_open[old.sites]
    new = np.setdiff1d(np.flatnonzero(is_open), old.sites, assume_unique=True)
    tree = KDTree(to_space(stack.take("xy", old.sites)), balanced_tree=False)
    chord, nearest = tree.query(to_space(stack.take("xy", new)), distance_upper_bound=chord_km(allowance_km.max()) + 1)
    near = np.isfinite(chord)
    left = allowance_km[nearest[near]] - arc_km(chord[near])
    return Population(np.r_[old.sites[survives], new[near][left >= 0]], np.r_[allowance_km[survives], left[left >= 0]])
