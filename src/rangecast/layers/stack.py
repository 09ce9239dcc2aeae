"""The aligned layers, with a row for each usable place.

A raster's cells that hold a value in every layer are the rows, in reading order. A predictor table is a stack
without a grid, so nothing downstream needs to know which it was.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from rangecast.base.pieces import slices

Role = Literal["environment", "coordinate", "neighbour"]
MAX_LAYERS = 2000
# Maps are made and read in strips of so many of the grid's rows, and each strip in pieces of so many cells.
STRIP, PIECE = 256, 2**14


@dataclass
class Layer:
    name: str
    categorical: bool = False  # values are then class codes
    unit: str = ""
    labels: dict[str, float] = field(default_factory=dict)  # the code of each class that was given as text
    role: Role = "environment"  # a neighbour layer bears the name of the species that it shows
    given_to: list[str] | None = None  # the species whose models take the layer; by default all

    @property
    def is_used(self) -> bool:
        return self.given_to != []

    def serves(self, species: str) -> bool:
        own = (self.role, self.name) == ("neighbour", species)
        return not own and (self.given_to is None or species in self.given_to)


@dataclass
class Grid:
    crs: str  # WKT
    transform: list[float]  # the six affine coefficients, in rasterio's order
    height: int
    width: int


@dataclass
class Places:
    site: np.ndarray  # int64: the stack's row, or a negative number for a record that brought its own values
    xy: np.ndarray  # WGS84 longitude and latitude with a grid; the user's own coordinates without one
    values: np.ndarray  # float32, a column per layer, in the layers' own units

    def __len__(self) -> int:
        return len(self.site)

    def __getitem__(self, rows: np.ndarray | slice) -> "Places":
        return Places(self.site[rows], self.xy[rows], self.values[rows])

    @staticmethod
    def join(parts: Sequence["Places"]) -> "Places":
        return Places(*(np.concatenate([getattr(p, name) for p in parts]) for name in ("site", "xy", "values")))


@dataclass
class Header:
    layers: list[Layer]
    grid: Grid | None
    size: int
    notes: list[str] = field(default_factory=list)  # what was assumed or changed in reading the layers


class Stack:
    """Four arrays with a row for each place: `values`, `xy`, `area` (km², or 1 in a table) and `cell`.

    `cell` is each row's position in the grid, row * width + column, and rises.
    """

    def __init__(self, header: Header, arrays: Mapping[str, np.ndarray]) -> None:
        self.layers, self.grid, self.size, self.notes = header.layers, header.grid, header.size, header.notes
        self._arrays = arrays

    def require_grid(self) -> Grid:
        if self.grid is None:
            raise ValueError("a predictor table has no grid")
        return self.grid

    def rows_between(self, top: int, bottom: int) -> slice:
        """The stack's rows that lie in these rows of the grid."""
        width = self.require_grid().width
        return slice(*np.searchsorted(self.mapped("cell"), [top * width, bottom * width]).tolist())

    def mapped(self, array: str) -> np.ndarray:
        """The whole of one array, to search in."""
        return self._arrays[array]

    def read(self, array: str, rows: slice) -> np.ndarray:
        """A copy of consecutive rows."""
        return self._arrays[array][rows].copy()

    def take(self, array: str, sites: np.ndarray) -> np.ndarray:
        """A copy of scattered rows."""
        return self._arrays[array].take(sites, axis=0)

    def places(self, sites: np.ndarray) -> Places:
        return Places(sites, self.take("xy", sites), self.take("values", sites))

    def chunks(self, size: int = 2**16) -> Iterator[slice]:
        return slices(self.size, size)

    def pieces(self, tops: Iterable[int] = ()) -> Iterator[slice]:
        """The rows of all strips, or of those with these top rows. No piece lies in two strips."""
        for top in tops or range(0, self.require_grid().height, STRIP):
            within = self.rows_between(top, top + STRIP)
            yield from slices(within.stop, PIECE, within.start)


def columns_of(wanted: Sequence[Layer], available: Sequence[Layer]) -> list[int]:
    """Where each wanted layer stands among the available ones: layers are matched by name, never by position."""
    position = {(layer.role, layer.name): column for column, layer in enumerate(available)}
    return [position[layer.role, layer.name] for layer in wanted]
