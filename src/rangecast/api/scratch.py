"""Where a study in Python keeps its layers and maps."""

import atexit
import shutil
import weakref
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from rasterio import MemoryFile

# From so many cells times layers, which is a gigabyte, data are not held in memory.
LARGE = 2**28


def is_large(cells: int, layers: int = 1) -> bool:
    return cells * max(layers, 8) > LARGE  # a species has about eight maps


class Scratch:
    """In memory, with maps compressed; or if `large`, in temporary folders. All goes when this object does."""

    def __init__(self, large: bool) -> None:
        self._large, self._held = large, ExitStack()
        weakref.finalize(self, self._held.close)

    def __reduce__(self) -> tuple[type, tuple[bool]]:
        """A copy starts empty."""
        return Scratch, (self._large,)

    def folder(self) -> Path | None:
        """For a stack."""
        return Path(self._held.enter_context(TemporaryDirectory(prefix="rangecast-"))) if self._large else None

    def raster(self, lasting: bool = True) -> Path:
        """A name under which GDAL can write and read. A large map is read lazily, so it lasts until Python ends."""
        if self._large and lasting:
            atexit.register(shutil.rmtree, kept := mkdtemp(prefix="rangecast-"), ignore_errors=True)
            return Path(kept, "map.tif")
        folder = self.folder()
        return folder / "layers.tif" if folder else Path(self._held.enter_context(MemoryFile()).name)
