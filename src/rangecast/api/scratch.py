"""Where a study in Python keeps its layers and maps."""

import atexit
import shutil
import tempfile
import weakref
from contextlib import ExitStack
from pathlib import Path

from rasterio import MemoryFile

# From so many cells times layers, which is a gigabyte, data are not held in memory.
LARGE = 2**28


def is_large(cells: int, layers: int = 1) -> bool:
    return cells * max(layers, 8) > LARGE  # a species has about eight maps


class Scratch:
    """In memory, with maps compressed; or if `large`, in a temporary folder until Python ends."""

    def __init__(self, large: bool) -> None:
        self._in_memory, self._folder = ExitStack(), Path(tempfile.mkdtemp(prefix="rangecast-")) if large else None
        weakref.finalize(self, self._in_memory.close)
        if self._folder:  # lazy maps may outlive their study
            atexit.register(shutil.rmtree, self._folder, ignore_errors=True)

    def folder(self) -> Path | None:
        """For a stack."""
        return Path(tempfile.mkdtemp(dir=self._folder)) if self._folder else None

    def raster(self) -> Path:
        """A new name under which GDAL can write and read."""
        folder = self.folder()
        return folder / "map.tif" if folder else Path(self._in_memory.enter_context(MemoryFile()).name)
