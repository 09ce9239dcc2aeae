"""The layers that raster files hold: one for each band of each variable."""

import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import rasterio
from rasterio.crs import CRS
from rasterio.errors import CRSError, NotGeoreferencedWarning, RasterioIOError

from rangecast.base.errors import InputError
from rangecast.base.files import PARTS, is_side_file
from rangecast.layers.grids import same_grid
from rangecast.layers.names import bioclim_number, find_layer, find_layers, natural_key
from rangecast.layers.settings import Predictors
from rangecast.layers.stack import MAX_LAYERS, Grid

TABLES = (".csv", ".json")


@dataclass
class RasterBand:
    name: str
    file: str
    dataset: str  # what GDAL opens: the file, or one of its variables
    band: int
    grid: Grid
    bioclim: int | None
    one_of: int  # for a band known only by its number, how many the file has; otherwise 0
    unit: str = ""
    crs_assumed: bool = False
    categorical: bool = False
    nodata: float | None = None  # as stated in the config


def choose_sources(sources: Sequence[RasterBand], settings: Predictors) -> list[RasterBand]:
    """The layers that the config asks for, in natural order."""
    sources = sorted(sources, key=lambda source: natural_key(source.name))
    first: dict[str, RasterBand] = {}
    for source in sources:
        if (other := first.setdefault(source.name.casefold(), source)) is not source:
            raise InputError(
                f"{source.file}: holds a layer named {source.name}, and so does {other.file}. Give one period's "
                "layers under `predictors.rasters`, each with a name of its own, and others under `scenarios`"
            )
    names = [source.name for source in sources]
    used = find_layers(settings.use, names, "predictors.use") or set(names)
    categorical = find_layers(settings.categorical, names, "predictors.categorical")
    nodata = {find_layer(name, names, "predictors.nodata"): value for name, value in settings.nodata.items()}
    return [
        replace(source, categorical=source.name in categorical, nodata=nodata.get(source.name))
        for source in sources
        if source.name in used
    ]


def list_sources(files: Sequence[Path], crs: str | None) -> list[RasterBand]:
    """`crs` is taken for files that state none."""
    rasters = [file for file in files if not is_side_file(file) and file.suffix.lower() not in TABLES]
    rasters = rasters or [file for file in files if file.suffix.lower() not in (*PARTS, ".xml")] or list(files)
    sources: list[RasterBand] = []
    for file in rasters:
        sources += _sources_in(file, crs)
        if len(sources) > MAX_LAYERS:
            raise InputError(f"{file}: with it there are more than {MAX_LAYERS} layers, which is the limit")
    return sorted(sources, key=lambda source: natural_key(source.name))


def by_grid(sources: Sequence[RasterBand]) -> list[list[RasterBand]]:
    groups: list[list[RasterBand]] = []
    for source in sources:
        if group := next((group for group in groups if same_grid(group[0].grid, source.grid)), None):
            group.append(source)
        else:
            groups.append([source])
    return groups


def open_raster(dataset: str, file: str) -> rasterio.DatasetReader:
    try:
        with warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning):
            return rasterio.open(dataset)
    except RasterioIOError as error:
        empty = Path(file).is_file() and not Path(file).stat().st_size
        cause = "is empty" if empty else f"cannot be read as a raster ({error})"
        advice = "; unpack it and name the files inside" if file.lower().endswith(".zip") else ""
        raise InputError(f"{file}: {cause}{advice}") from None


def _sources_in(file: Path, crs: str | None) -> list[RasterBand]:
    with open_raster(str(file.absolute()), str(file)) as raster:
        # rasterio's own list drops the quotes that protect a path with a colon in it.
        variables = [name for key, name in raster.tags(ns="SUBDATASETS").items() if key.endswith("_NAME")]
        datasets = [name for name in variables if not re.search(r"(bnds|bounds)$", name)] if not raster.count else []
    sources = [
        source
        for dataset in datasets or [str(file.absolute())]
        for source in bands_of(dataset, file, len(datasets) > 1, crs)
    ]
    if not sources:
        raise InputError(f"{file}: has no georeference on a regular grid, so its cells cannot be placed on the Earth")
    return sources


def bands_of(dataset: str, file: Path, among_others: bool, crs: str | None) -> Iterator[RasterBand]:
    with open_raster(dataset, str(file)) as raster:
        if raster.transform.is_identity or raster.transform.is_degenerate:
            return
        grid = Grid(_crs_of(raster, file, crs), list(raster.transform[:6]), raster.height, raster.width)
        variable = raster.tags(1).get("NETCDF_VARNAME", "")
        stem = (variable or re.split(r"[:/]", dataset)[-1]) if among_others else file.stem
        labels = [(label or "").strip() for label in raster.descriptions]
        if len(set(labels)) < len(labels) or any(re.fullmatch(r"(?i)(band|layer|lyr|b)?[\W_]*\d*", x) for x in labels):
            labels = [""] * raster.count
        for band, (label, unit) in enumerate(zip(labels, raster.units), start=1):
            if raster.count == 1:
                name, number = stem, bioclim_number(stem) or bioclim_number(label or variable)
            elif label:
                name, number = label, bioclim_number(label) or bioclim_number(f"{stem}_{label}")
            else:  # only a full set of bands can be taken to follow the variables' numbering
                name = f"{stem}_{band}"
                number = band if raster.count == 19 and bioclim_number(f"{variable or stem}_1") == 1 else None
            one_of = 0 if raster.count == 1 or label else raster.count
            yield RasterBand(name, str(file), dataset, band, grid, number, one_of, unit or "", not (raster.crs or crs))


def _crs_of(raster: rasterio.DatasetReader, file: Path, stated: str | None) -> str:
    if raster.crs and (raster.crs.is_geographic or raster.crs.is_projected):
        crs = raster.crs
    else:
        try:
            crs = CRS.from_user_input(stated or "EPSG:4326")
        except CRSError as error:
            raise InputError(f"predictors.crs: {stated!r} is not a CRS ({error})") from None
    left, bottom, right, top = raster.bounds
    if crs.is_geographic and (max(abs(bottom), abs(top)) > 90 + raster.res[1] or abs(right - left) > 370):
        fault = "its CRS is in degrees" if raster.crs or stated else "it states no CRS"
        raise InputError(
            f"{file}: {fault}, but its extent (x {left:g} to {right:g}, y {bottom:g} to {top:g}) is not longitude "
            "and latitude. " + ("Correct the file's CRS" if raster.crs else "Give the CRS as `predictors.crs`")
        )
    return str(crs.to_wkt())
