"""The files that a config names, those that belong with them, and their checksums."""

import glob
import hashlib
import html
import re
from pathlib import Path

from rangecast.base.errors import InputError

# Side files that hold a part of a map: its grid, CRS, mask, values or attributes.
PARTS = (".cpg", ".dbf", ".gri", ".hdr", ".msk", ".prj", ".shx", ".tfw", ".wld")
# What else a pattern such as `layers/*` finds beside the maps.
EXTRAS = (".aux", ".clr", ".md", ".ovr", ".pdf", ".qix", ".qmd", ".qml", ".sbn", ".sbx", ".stx", ".xml")
_OVERRIDES = re.compile(rb"<(SRS|GeoTransform|NoDataValue|Scale|Offset)\b")
_SOURCES = re.compile(r"<(?:SourceFilename|SourceDataset|SrcDataSource)\b([^>]*)>([^<]*)<", re.I)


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


def with_sources(path: Path) -> list[Path]:
    """The file, and if it is a VRT the local files that it reads, however deep, with their side files."""
    found = {path.resolve() if path.suffix.lower() == ".vrt" else path: path}
    for file in (waiting := [path]):
        text = file.read_text("utf-8", "replace") if file.suffix.lower() == ".vrt" and file.is_file() else ""
        for attributes, name in _SOURCES.findall(text):
            beside = re.search(r"relativeToVRT=.(1|true)", attributes, re.I)
            for source in _files_named(html.unescape(name).strip(), file.resolve().parent if beside else Path()):
                if source.resolve() not in found:
                    found[source.resolve()] = source
                    waiting.append(source)
    return list(found.values())


def is_side_file(path: Path) -> bool:
    if path.suffix.lower() == ".txt":  # ArcGIS gives its text grids this ending
        with path.open("rb") as file:
            return file.read(5).lower() != b"ncols"
    return path.suffix.lower() in (*PARTS, *EXTRAS)


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _files_named(name: str, folder: Path) -> list[Path]:
    """GDAL's name for a source may wrap the path, as in `NETCDF:"a.nc":rain` or `/vsizip/a.zip/rain.tif`."""
    for piece in (name, *re.split(r'[:"{}]|/vsi\w+/|vrt://|\?', name)):
        path = folder / piece
        if piece and path.is_dir():
            return sorted(filter(Path.is_file, path.iterdir()))
        if file := next(filter(Path.is_file, (path, *path.parents)), None):
            return [file, *_parts_of(file)]
    return []


def _parts_of(path: Path) -> list[Path]:
    endings = [ending.upper() if path.suffix.isupper() else ending for ending in PARTS]
    parts = [path.parent / f"{stem}{ending}" for stem in (path.stem, path.name) for ending in endings]
    # A GIS writes its statistics here whenever a layer is viewed, which must not make every result stale.
    notes = path.parent / f"{path.name}.aux.xml"
    if notes.is_file() and _OVERRIDES.search(notes.read_bytes()):
        parts.append(notes)
    return [part for part in parts if part.is_file()]
