"""Bioclimatic variables from WorldClim 2.1 or CHELSA 2.1, as one raster with bands bio1, bio2... in natural units."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyogrio
import rasterio
import shapely
from rasterio.enums import Resampling
from rasterio.features import geometry_mask
from rasterio.transform import from_origin
from rasterio.vrt import WarpedVRT

from rangecast.base.errors import InputError
from rangecast.base.files import sha256_of
from rangecast.retrieve.settings import Provider, Resolution
from rangecast.retrieve.web import fetch

WORLDCLIM = "https://geodata.ucdavis.edu"
CHELSA = "https://os.unil.cloud.switch.ch/chelsa02/chelsa/global/bioclim"
LAND = "https://naciscdn.org/naturalearth/10m/physical/ne_10m_land.zip"
CELLS_PER_DEGREE = {"10m": 6, "5m": 12, "2.5m": 24, "30s": 120}
FUTURES = {
    "worldclim": (["ssp126", "ssp245", "ssp370", "ssp585"], ["2021-2040", "2041-2060", "2061-2080", "2081-2100"]),
    "chelsa": (["ssp126", "ssp370", "ssp585"], ["2011-2040", "2041-2070", "2071-2100"]),
}
# Mislabelled and unscaled files have been served, so temperatures (°C) and rainfall (mm) must be possible on Earth.
POSSIBLE = dict.fromkeys([1, 5, 6, 8, 9, 10, 11], (-90, 70)) | dict.fromkeys([12, 13, 14, 16, 17, 18, 19], (-1, 50_000))

Fetch = Callable[[str], Path]


@dataclass(frozen=True)
class Future:
    model: str
    pathway: str
    period: str


def parse_future(name: str, provider: Provider) -> Future | None:
    """What a file name such as MIROC6_ssp585_2061-2080 asks for; None for `current`."""
    pathways, periods = FUTURES[provider]
    match name.rsplit("_", 2):
        case ["current"]:
            return None
        case [model, pathway, period] if pathway in pathways and period in periods:
            return Future(model, pathway, period)
    raise InputError(
        f"resources/climate/{name}.tif: name it current.tif or MODEL_PATHWAY_PERIOD.tif; "
        f"{provider} has the pathways {', '.join(pathways)} and the periods {', '.join(periods)}"
    )


def retrieve_climate(
    name: str, provider: Provider, resolution: Resolution, variables: Sequence[int], raster: Path
) -> dict[str, Any]:
    """Write the raster, and return the record of its sources."""
    future, sources = parse_future(name, provider), []

    def get(url: str) -> Path:
        path, source = fetch(url)
        sources.append(source)
        return path

    numbers = sorted(set(variables))
    if provider == "worldclim":
        _stack(_worldclim(future, resolution, numbers, get), resolution, None, raster)
    else:
        bands = {number: (str(get(_chelsa_url(future, number))), 1) for number in numbers}
        # CHELSA has values over the sea too, where background points would otherwise be drawn.
        _stack(bands, resolution, shapely.from_wkb(pyogrio.raw.read(get(LAND), columns=[])[2]), raster)
    return {"provider": provider, "resolution": resolution, "sha256": sha256_of(raster), "files": sources}


def _worldclim(future: Future | None, resolution: str, numbers: list[int], get: Fetch) -> dict[int, tuple[str, int]]:
    if future:
        # The bands' names vary between files, and their order does not.
        name = f"wc2.1_{resolution}_bioc_{future.model}_{future.pathway}_{future.period}.tif"
        path = get(f"{WORLDCLIM}/cmip6/{resolution}/{future.model}/{future.pathway}/{name}")
        return {number: (str(path), number) for number in numbers}
    path = get(f"{WORLDCLIM}/climate/worldclim/2_1/base/wc2.1_{resolution}_bio.zip")
    return {number: (f"/vsizip/{path}/wc2.1_{resolution}_bio_{number}.tif", 1) for number in numbers}


def _chelsa_url(future: Future | None, number: int) -> str:
    bio = f"bio{number:02}"
    if not future:
        return f"{CHELSA}/{bio}/1981-2010/CHELSA_{bio}_1981-2010_V.2.1.tif"
    name = f"CHELSA_{future.model.lower()}_{future.pathway}_{bio}_{future.period}_V.2.1.tif"
    return f"{CHELSA}/{bio}/{future.period}/{future.model.upper()}/{name}"


def _stack(bands: dict[int, tuple[str, int]], resolution: str, land: np.ndarray | None, raster: Path) -> None:
    """Average every band onto one global grid, a strip at a time."""
    cells = CELLS_PER_DEGREE[resolution]
    grid = {"crs": "EPSG:4326", "transform": from_origin(-180, 90, 1 / cells, 1 / cells), "nodata": np.nan}
    grid |= {"width": 360 * cells, "height": 180 * cells, "dtype": "float32"}
    layout = {"interleave": "band", "blockysize": 60, "compress": "zstd", "zstd_level": 1, "bigtiff": "if_safer"}
    with rasterio.open(raster, "w", driver="GTiff", count=len(bands), **grid, **layout) as target:
        sea = land is not None and geometry_mask(land, target.shape, target.transform, all_touched=True)
        for index, (number, (path, band)) in enumerate(bands.items(), 1):
            low, high = np.inf, -np.inf
            with rasterio.open(path) as file, WarpedVRT(file, resampling=Resampling.average, **grid) as warped:
                on_grid = file if file.shape == target.shape and np.allclose(file.bounds, target.bounds) else warped
                if band > file.count:
                    raise InputError(f"{path}: has {file.count} bands, and so no bio{number}")
                for _, window in target.block_windows(index):
                    raw = on_grid.read(band, window=window, masked=True).astype(np.float32).filled(np.nan)
                    values = raw * file.scales[band - 1] + file.offsets[band - 1]
                    if isinstance(sea, np.ndarray):
                        values[sea[window.toslices()]] = np.nan
                    low, high = np.fmin(low, np.fmin.reduce(values, None)), np.fmax(high, np.fmax.reduce(values, None))
                    target.write(values, index, window=window)
            _check_range(path, number, low, high)
            target.set_band_description(index, f"bio{number}")


def _check_range(path: str, number: int, low: float, high: float) -> None:
    least, most = POSSIBLE.get(number, (-np.inf, np.inf))
    if low > high:
        raise InputError(f"{path}: bio{number} holds no values; the provider's file is faulty")
    if low < least or high > most:
        raise InputError(f"{path}: bio{number} runs from {low:g} to {high:g}, which cannot be; the file is faulty")
