"""A stack on disk, in a form that a job reads in part; and the writing of a stack, to disk or to memory."""

import shutil
from collections import defaultdict
from pathlib import Path

import numpy as np

from rangecast.base.errors import InputError
from rangecast.base.storage import load, save
from rangecast.layers.stack import Header, Stack

ARRAY_TYPES = {"values": "float32", "xy": "float64", "area": "float32", "cell": "int64"}
DISK_MARGIN = 2**28


class CachedStack(Stack):
    """A folder of `header.npz` and a raw file for each array."""

    def __init__(self, folder: Path) -> None:
        super().__init__(load(folder / "header.npz", Header), {})
        self.folder, shapes = folder, {"values": (len(self.layers),), "xy": (2,)}
        self._row_types = {name: np.dtype((kind, shapes.get(name, ()))) for name, kind in ARRAY_TYPES.items()}

    def mapped(self, array: str) -> np.ndarray:
        return np.memmap(self.folder / array, self._row_types[array], "r")

    def read(self, array: str, rows: slice) -> np.ndarray:
        """The rows are read, not mapped, so that a pass holds few at a time."""
        row = self._row_types[array]
        return np.fromfile(self.folder / array, row, rows.stop - rows.start, offset=rows.start * row.itemsize)

    def take(self, array: str, sites: np.ndarray) -> np.ndarray:
        taken = np.empty(len(sites), self._row_types[array])
        order = np.argsort(sites)
        # Mapped pages count as the job's memory, so each stretch of the file is let go before the next.
        for part in np.array_split(order, 1 + self.size // 2**20):
            taken[part] = np.take(self.mapped(array), sites[part], axis=0)
        return taken


class StackWriter:
    """Gathers a stack's rows in a folder, or in memory if it is given none."""

    def __init__(self, folder: Path | None) -> None:
        self._folder, self._parts = folder, defaultdict[str, list[np.ndarray]](list)
        if folder:
            folder.mkdir(parents=True, exist_ok=True)

    def append(self, **arrays: np.ndarray) -> None:
        for name, rows in arrays.items():
            rows = np.ascontiguousarray(rows, ARRAY_TYPES[name])
            if self._folder:
                with (self._folder / name).open("ab") as file:
                    rows.tofile(file)
            else:
                self._parts[name].append(rows)
        if self._folder and shutil.disk_usage(self._folder).free < DISK_MARGIN:
            raise InputError(
                f"{self._folder.parent}: the disk is too full for the layers; crop them or use coarser ones"
            )

    def finish(self, header: Header) -> Stack:
        if not self._folder:
            return Stack(header, {name: np.concatenate(parts) for name, parts in self._parts.items()})
        save(self._folder / "header.npz", header)
        return CachedStack(self._folder)
