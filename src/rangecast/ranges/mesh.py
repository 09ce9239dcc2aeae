"""The cells near a species as a network, along which distances run over land (or sea) and never across a gap."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from rangecast.base.sphere import to_space
from rangecast.layers.grids import circles_the_earth
from rangecast.layers.stack import Stack
from rangecast.sampling.draws import Reach

# With more cells than this, squares of cells are merged, which bounds time and memory on any raster.
MAX_SQUARES = 400_000
# Rows down and columns across to half of a square's neighbours. The knight's moves keep a path within a few percent
# of a straight line; each needs one of the two squares that it passes over.
STEPS = {
    (0, 1): [],
    (1, -1): [],
    (1, 0): [],
    (1, 1): [],
    (1, -2): [(0, -1), (1, -1)],
    (1, 2): [(0, 1), (1, 1)],
    (2, -1): [(1, 0), (1, -1)],
    (2, 1): [(1, 0), (1, 1)],
}


@dataclass
class Squares:
    """Some of the squares of `side` by `side` cells into which a grid is cut."""

    side: int
    grid_width: int
    numbers: np.ndarray  # sorted

    @property
    def across(self) -> int:
        return -(-self.grid_width // self.side)

    def number_of(self, cells: np.ndarray) -> np.ndarray:
        row, column = np.divmod(cells, self.grid_width)
        return row // self.side * self.across + column // self.side

    def position_of(self, cells: np.ndarray) -> np.ndarray:
        """Where each cell's square stands among these; one past the last if it is not among them."""
        return self.find(self.number_of(cells))

    def find(self, numbers: np.ndarray) -> np.ndarray:
        position = np.searchsorted(self.numbers, numbers)
        return np.where(self.numbers.take(position, mode="clip") == numbers, position, len(self.numbers))


@dataclass
class Mesh:
    squares: Squares
    points: np.ndarray  # the middle of each square's cells with data, in space
    area: np.ndarray
    mean: np.ndarray  # of the map that the mesh was laid over
    wraps: bool

    def least_cost(self, starts: np.ndarray, start_costs: np.ndarray, resistance: np.ndarray) -> np.ndarray:
        """For each square, the least sum of a start's cost and of resistance times km from there; else infinity."""
        (tail, head, km), size = self._links, len(self.points)
        cheapest = np.full(size, np.inf)
        np.minimum.at(cheapest, starts, start_costs)
        starts = np.flatnonzero(np.isfinite(cheapest))
        # All paths leave from one further node. Its links cost 1 more, since a link of no cost would count as none.
        costs = np.r_[km * (resistance[tail] + resistance[head]) / 2, cheapest[starts] + 1]
        ends = np.r_[np.searchsorted(tail, np.arange(size + 1)), len(costs)]
        network = csr_array((costs, np.r_[head, starts], ends), shape=(size + 1, size + 1))
        return np.asarray(dijkstra(network, directed=False, indices=size))[:-1] - 1

    @cached_property
    def _links(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The two ends of each link between neighbours, sorted by the first, and its length."""
        across, size = self.squares.across, len(self.points)
        row, column = np.divmod(self.squares.numbers, across)

        def neighbour(down: int, right: int) -> np.ndarray:
            moved = column + right
            found = self.squares.find((row + down) * across + moved % across)
            return found if self.wraps else np.where((moved >= 0) & (moved < across), found, size)

        heads = np.empty((size, len(STEPS)), np.int32)
        for number, (step, passed) in enumerate(STEPS.items()):
            blocked = np.all([neighbour(*square) == size for square in passed], axis=0) & bool(passed)
            heads[:, number] = np.where(blocked, size, neighbour(*step))
        tail, head = np.nonzero(heads < size)[0].astype(np.int32), heads[heads < size]
        return tail, head, np.sqrt(sum((axis[tail] - axis[head]) ** 2 for axis in self.points.T)).astype(np.float32)


def lay_mesh(stack: Stack, reach: Reach, values: Callable[[slice], np.ndarray]) -> Mesh:
    """A mesh of the cells within reach. `values` gives a map at rows of the stack, and is averaged in each square."""
    grid = stack.require_grid()
    squares, sums = Squares(1, grid.width, np.empty(0, np.int64)), np.empty((5, 0))
    for rows in stack.pieces():
        xy = stack.read("xy", rows)
        if not (near := reach.covers(xy)).any():
            continue
        numbers = squares.number_of(stack.read("cell", rows)[near])
        added = stack.read("area", rows)[near] * np.vstack(
            [np.ones(near.sum()), values(rows)[near], to_space(xy[near]).T]
        )
        # The cells come in reading order, so only the last row of squares can grow.
        done = np.searchsorted(squares.numbers, numbers[0] // squares.across * squares.across)
        numbers, added = _add_up(np.r_[squares.numbers[done:], numbers], np.hstack([sums[:, done:], added]))
        squares.numbers, sums = np.r_[squares.numbers[:done], numbers], np.hstack([sums[:, :done], added])
        while len(squares.numbers) > MAX_SQUARES:
            row, column = np.divmod(squares.numbers, squares.across)
            squares.side *= 2
            squares.numbers, sums = _add_up(row // 2 * squares.across + column // 2, sums)
    return Mesh(squares, (sums[2:] / sums[0]).T, sums[0], sums[1] / sums[0], circles_the_earth(grid))


def _add_up(numbers: np.ndarray, sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    distinct, position = np.unique(numbers, return_inverse=True)
    return distinct, np.array([np.bincount(position, row) for row in sums])
