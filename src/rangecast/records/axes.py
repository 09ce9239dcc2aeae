"""Coordinates brought to WGS84 degrees, and the signs that they are something else."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from pyproj.exceptions import ProjError

from rangecast.base.errors import InputError
from rangecast.base.sphere import arc_km, to_space
from rangecast.layers.grids import WGS84, transformer
from rangecast.layers.locate import locate
from rangecast.layers.stack import Stack
from rangecast.records.countries import disc_of

SWAPPED = "latitude and longitude seem to be swapped"
PLACES_TRIED = 500
# Records just off a coast say nothing about their axes, so the layers are also looked for this far around them.
_AROUND = np.array([(east, north) for east in (-2, -1, 0, 1, 2) for north in (-2, -1, 0, 1, 2)]) * 0.2


def to_degrees(xy: np.ndarray, crs: str | None, path: Path) -> None:
    """Turn one file's coordinates into longitudes from -180 to 180 and latitudes, in place."""
    if crs:
        _unproject(xy, crs)
    x, y = xy.T
    beyond = (np.abs(x) > 360) | (np.abs(y) > 360)
    if beyond.sum() > (np.isfinite(x) & np.isfinite(y)).sum() / 2:
        first = beyond.argmax()
        raise InputError(
            f"{path}: coordinates such as {x[first]:.10g}, {y[first]:.10g} are not degrees. "
            "They seem to be projected (then set `occurrences.crs`), or to have lost their decimal marks."
        )
    if not (x < 0).any():  # counted from 0 to 360
        x[(x > 180) & (x <= 360)] -= 360


def require_background_system(xy: np.ndarray, stack: Stack, path: Path) -> None:
    """With a predictor table, models learn from coordinates, so a difference in system would pass for a niche."""
    background, xy = stack.mapped("xy"), xy[np.isfinite(xy).all(axis=1)]
    low, high = background.min(axis=0), background.max(axis=0)

    def share_beyond(points: np.ndarray, margin: float) -> float:
        beyond = np.maximum(low - points, points - high).max(axis=1) > margin * (high - low).max()
        return float(beyond.sum() / max(len(points), 1))

    swapped = share_beyond(xy, 0.1) > 0.5 and share_beyond(xy[:, ::-1], 0.1) < 0.05
    if swapped or share_beyond(xy, 1) > 0.9:
        cause = (
            "the two files seem to use different coordinate systems" if share_beyond(xy[:, ::-1], 1) > 0.9 else SWAPPED
        )
        raise InputError(
            f"{path}: its places, such as {xy[0, 0]:.10g}, {xy[0, 1]:.10g}, lie far from the background points "
            f"(x {low[0]:.10g} to {high[0]:.10g}, y {low[1]:.10g} to {high[1]:.10g}); {cause}."
        )


def on_earth(lon_lat: np.ndarray) -> np.ndarray:
    return (np.abs(lon_lat[:, 0]) <= 180) & (np.abs(lon_lat[:, 1]) <= 90)


def refuse_swapped(
    lon_lat: np.ndarray, countries: Sequence[str | None], stack: Stack, path: Path, roles: Mapping[str, str]
) -> None:
    """`countries` are those that the file gives for its first records, if any."""
    if seem_swapped(lon_lat, stack):
        sign = "far off the layers"
    elif countries and _contradict(lon_lat, countries):
        sign = f"far from the country in {roles['country']!r}"
    else:
        return
    raise InputError(
        f"{path}: {SWAPPED}. Many records lie {sign}, but fit with the columns {roles['x']!r} and {roles['y']!r} "
        "exchanged. Name them under `occurrences.columns` (x is the longitude), or if they are right, list "
        "`swapped_axes` under `filters.skip`."
    )


def seem_swapped(lon_lat: np.ndarray, stack: Stack) -> bool:
    places = lon_lat[:: 1 + len(lon_lat) // (20 * PLACES_TRIED)]
    places = np.unique(places[np.isfinite(places).all(axis=1) & places.any(axis=1)], axis=0)
    return _fit_only_swapped(places[:: 1 + len(places) // PLACES_TRIED], partial(_far_off, stack=stack))


def _contradict(lon_lat: np.ndarray, countries: Sequence[str | None]) -> bool:
    tried = range(0, len(countries), 1 + len(countries) // (20 * PLACES_TRIED))
    known = {row: disc for row in tried if np.isfinite(lon_lat[row]).all() and (disc := disc_of(countries[row] or ""))}
    discs = np.reshape(list(known.values()), (-1, 3))

    def abroad(places: np.ndarray) -> int:
        km = arc_km(np.linalg.norm(to_space(places) - to_space(discs[:, :2]), axis=1))
        return int(((km > discs[:, 2]) | ~on_earth(places)).sum())

    return _fit_only_swapped(lon_lat[list(known)], abroad)


def _fit_only_swapped(places: np.ndarray, count_astray: Callable[[np.ndarray], int]) -> bool:
    """Whether a good share of the places are astray, while with their axes swapped next to none are."""
    astray = count_astray(places)
    return astray >= max(5, 0.15 * len(places)) and count_astray(places[:, ::-1]) <= astray / 5


def _far_off(lon_lat: np.ndarray, stack: Stack) -> int:
    valid = on_earth(lon_lat)
    around = (lon_lat[valid, None] + _AROUND).reshape(-1, 2).clip((-180, -90), (180, 90))
    return len(lon_lat) - int((locate(stack, around).reshape(-1, len(_AROUND)) >= 0).any(axis=1).sum())


def _unproject(xy: np.ndarray, crs: str) -> None:
    try:
        xy[:, 0], xy[:, 1] = transformer(crs, WGS84).transform(xy[:, 0], xy[:, 1])
    except ProjError as error:
        raise InputError(f"`occurrences.crs`: {crs!r} is not a known coordinate system ({error})") from None
