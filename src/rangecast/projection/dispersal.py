"""How far a cell is from today's range, along the shortest way that stays on cells with data."""

import numpy as np
from scipy.ndimage import binary_erosion
from scipy.spatial import KDTree

from rangecast.base.sphere import arc_km, to_space
from rangecast.layers.grids import cell_geometry, cell_size_km
from rangecast.layers.stack import STRIP, Stack
from rangecast.projection.change import Journeys
from rangecast.ranges.mesh import lay_mesh
from rangecast.ranges.rasters import empty_strip
from rangecast.sampling.draws import Reach

MAX_EDGES_PER_STRIP = 100_000


class Dispersal:
    def __init__(self, stack: Stack, in_range: np.ndarray, dispersal_km: float, reach_km: float | None) -> None:
        """`in_range` has a value for each of the stack's rows. Without `reach_km`, full dispersal goes anywhere."""
        self._limited_km, self._full_km = dispersal_km, max(reach_km or np.inf, dispersal_km)
        self._edges = edges = _edges(stack, in_range)
        if len(edges):
            mesh = lay_mesh(stack, Reach(edges, max(reach_km or 0, dispersal_km, 1e-3)), lambda rows: in_range[rows])
            starts, self._squares, self._tree = np.flatnonzero(mesh.mean), mesh.squares, KDTree(to_space(edges))
            path_km = mesh.least_cost(starts, np.zeros(len(starts)), np.ones(len(mesh.mean)))
            # A merged square's cells may be nearer than its middle. The straight line then gives their distance.
            slack_km = (mesh.squares.side - 1) * np.sqrt(2) * cell_size_km(stack.require_grid())
            self._path_km = np.append(path_km - slack_km, np.inf)

    def journeys(self, cells: np.ndarray, xy: np.ndarray, wanted: np.ndarray | bool = True) -> Journeys:
        """To those cells that are `wanted`. The growth needed rises with distance, to twofold at the furthest."""
        if not len(self._edges):
            return Journeys(np.zeros(len(cells), bool), np.zeros(len(cells), bool), np.ones(len(cells)))
        km = np.where(wanted, self._path_km[self._squares.position_of(cells)], np.inf)
        near = np.isfinite(km)
        km[near] = np.maximum(km[near], arc_km(self._tree.query(to_space(xy[near]))[0]))
        full = wanted & (km <= self._full_km)
        return Journeys(km <= self._limited_km, full, 1 + np.where(near, km, 0) / self._full_km)


def _edges(stack: Stack, in_range: np.ndarray) -> np.ndarray:
    """The places at the edge of the range, one of which is the nearest to any cell outside it."""
    grid, found = stack.require_grid(), []
    for top in range(0, grid.height, STRIP):
        rows, (inside,) = stack.rows_between(top, top + STRIP), empty_strip(stack, top, 1, bool)
        inside.flat[stack.read("cell", rows)[in_range[rows]] - top * grid.width] = True
        edges = np.flatnonzero(inside & ~binary_erosion(inside))
        # So many lie close together, and thinning them moves a distance by a few cells at most.
        found.append(cell_geometry(grid, edges[:: 1 + len(edges) // MAX_EDGES_PER_STRIP] + top * grid.width)[0])
    return np.concatenate(found)
