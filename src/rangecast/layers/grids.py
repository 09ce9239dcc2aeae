"""Where a grid's cells lie on the Earth, and how large they are."""

from functools import lru_cache

import numpy as np
from affine import Affine
from pyproj import CRS, Proj, Transformer

from rangecast.layers.stack import Grid

WGS84 = "EPSG:4326"
EQUATORIAL_RADIUS_KM, ECCENTRICITY_SQUARED = 6378.137, 0.00669438
SLACK = 0.01  # of a cell: headers round their corners and cell sizes


@lru_cache
def crs_of(text: str) -> CRS:
    return CRS(text)


@lru_cache
def transformer(source: str, target: str) -> Transformer:
    return Transformer.from_crs(crs_of(source), crs_of(target), always_xy=True)


def in_degrees(grid: Grid) -> bool:
    """Whether the columns are meridians, which repeat after 360 degrees."""
    return crs_of(grid.crs).is_geographic and grid.transform[1] == grid.transform[3] == 0


def circles_the_earth(grid: Grid) -> bool:
    """Whether the first and last columns are neighbours."""
    step = abs(grid.transform[0])
    return in_degrees(grid) and abs(step * grid.width - 360) < SLACK * step


def same_crs(one: Grid, other: Grid) -> bool:
    return one.crs == other.crs or crs_of(one.crs).equals(crs_of(other.crs), ignore_axis_order=True)


def same_grid(one: Grid, other: Grid) -> bool:
    if (one.height, one.width) != (other.height, other.width) or not same_crs(one, other):
        return False
    corners = np.array([[0, one.width, 0], [0, 0, one.height]])
    moved = ~Affine(*one.transform) @ Affine(*other.transform) @ tuple(corners)
    return bool(np.abs(moved - corners).max() < SLACK)


def upright(grid: Grid) -> Grid:
    """The same cells with north up and, where that does not cut the grid in two, longitudes from -180 to 180."""
    step_x, shear_x, left, shear_y, step_y, top = grid.transform
    if shear_x or shear_y:
        return grid
    left, top = min(left, left + step_x * grid.width), max(top, top + step_y * grid.height)
    step_x, step_y = abs(step_x), -abs(step_y)
    if circles_the_earth(grid):
        left -= step_x * int((left + 180) / step_x + SLACK)
    elif in_degrees(grid) and left >= 180:
        left -= 360
    return Grid(grid.crs, [step_x, 0.0, left, 0.0, step_y, top], grid.height, grid.width)


def turns(grid: Grid, target: Grid) -> list[Affine]:
    """A grid's transform, moved by each whole turn of the Earth that brings it onto the target."""
    transform = Affine(*grid.transform)
    if not in_degrees(grid):
        return [transform]
    (west, east), (start, end) = _longitudes(grid), _longitudes(target) if in_degrees(target) else (-180, 180)
    shifts = [shift for shift in (0, -360, 360) if west + shift < end - 1e-6 and east + shift > start + 1e-6]
    return [Affine.translation(shift, 0) @ transform for shift in shifts or [0]]


def _longitudes(grid: Grid) -> list[float]:
    return sorted([grid.transform[2], grid.transform[2] + grid.transform[0] * grid.width])


def cell_geometry(grid: Grid, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The cells' centres in WGS84 and their areas in km²; not finite where a projection leaves the Earth."""
    crs, transform = crs_of(grid.crs), Affine(*grid.transform)
    row, column = np.divmod(cells, grid.width)
    x, y = np.reshape(grid.transform, (2, 3)) @ [column + 0.5, row + 0.5, np.ones(len(cells))]
    unit = crs.axis_info[0].unit_conversion_factor  # to radians or metres
    if crs.is_geographic:
        # A band of the ellipsoid, with the curvature at its middle.
        half = np.hypot(transform.d, transform.e) * unit / 2
        north, south = np.sin(np.clip([y * unit + half, y * unit - half], -np.pi / 2, np.pi / 2))
        curvature = (1 - ECCENTRICITY_SQUARED) / (1 - ECCENTRICITY_SQUARED * np.sin(y * unit) ** 2) ** 2
        area = EQUATORIAL_RADIUS_KM**2 * curvature * (north - south) * abs(transform.determinant) * unit**2 / (2 * half)
    elif len(cells):
        projection = Proj(crs)
        scale = projection.get_factors(*projection(x, y, inverse=True)).areal_scale
        area = abs(transform.determinant) * unit**2 / 1e6 / scale
    else:
        area = np.empty(0)
    lon, lat = transformer(grid.crs, WGS84).transform(x, y)
    with np.errstate(invalid="ignore"):
        lon = np.where(np.abs(lon) > 180, (lon + 180) % 360 - 180, lon)
    return np.column_stack([lon, np.clip(lat, -90, 90)]), np.where(area > 0, area, np.nan)


def spaced_rows(height: int, count: int) -> np.ndarray:
    """Up to so many rows, evenly spaced, from which to judge a whole raster."""
    return np.unique(np.linspace(0, height - 1, count).astype(int))


def cell_size_km(grid: Grid) -> float:
    """The side of a square as large as a cell at the equator, or where the projection is true to scale."""
    crs = crs_of(grid.crs)
    km = crs.axis_info[0].unit_conversion_factor * (EQUATORIAL_RADIUS_KM if crs.is_geographic else 1e-3)
    return float(abs(Affine(*grid.transform).determinant) ** 0.5 * km)
