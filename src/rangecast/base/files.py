"""The files that a config names, those that belong with them, and their checksums."""

import glob
import hashlib
import re
from pathlib import Path

from rangecast.base.errors import InputError

# Side files that hold a part of a map: its grid, CRS, mask, values or attributes.
PARTS = (".cpg", ".dbf", ".gri", ".hdr", ".msk", ".prj", ".shx", ".tfw", ".wld")
# What else a pattern such as `layers/*` finds beside the maps.
EXTRAS = (".aux", ".clr", ".md", ".ovr", ".pdf", ".qix", ".qmd", ".qml", ".sbn", ".sbx", ".stx", ".xml")
_OVERRIDES = re.compile(rb"<(SRS|GeoTransform|NoDataValue|Scale|Offset)\b")


def find_files(patterns: list[str], key: str) -> list[str]:
    """The files that a config key names. A path that exists is taken as it is, so brackets in names are safe."""
    found: list[str] = []
    for pattern in (str(Path(pattern).expanduser()) for pattern in patterns):
        # What lies in resources/ may be made by a rule later on.
        literal = Path(pattern).exists() or (pattern.startswith("resources/") and not glob.has_magic(pattern))
        matches = [pattern] if literal else sorted(glob.glob(pattern, recursive=True))  # noqa: PTH207
        if not matches:
            raise InputError(f"{key}: no file matches {pattern!r} (relative paths start at {Path.cwd()})")
        found += matches
    return list(dict.fromkeys(found))


def find_maps(patterns: list[str], key: str) -> list[str]:
    """As `find_files`, and then the side files that GDAL reads with them, so that an edit to one is noticed."""
    named = find_files(patterns, key)
    return list(dict.fromkeys([*named, *(str(part) for path in named for part in _parts_of(Path(path)))]))


def is_side_file(path: Path) -> bool:
    if path.suffix.lower() == ".txt":  # ArcGIS gives its text grids this ending
        with path.open("rb") as file:
            return file.read(5).lower() != b"ncols"
    return path.suffix.lower() in (*PARTS, *EXTRAS)


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _parts_of(path: Path) -> list[Path]:
    endings = [ending.upper() if path.suffix.isupper() else ending for ending in PARTS]
    parts = [path.parent / f"{stem}{ending}" for stem in (path.stem, path.name) for ending in endings]
    # A GIS writes its statistics here whenever a layer is viewed, which must not make every result stale.
    notes = path.parent / f"{path.name}.aux.xml"
    if notes.is_file() and _OVERRIDES.search(notes.read_bytes()):
        parts.append(notes)
    return [part for part in parts if part.is_file()]
