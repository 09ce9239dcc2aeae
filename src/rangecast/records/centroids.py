"""Records placed at the centre of a country because nothing better was known."""

from functools import cache

import numpy as np
from scipy.spatial import KDTree

from rangecast.records.countries import centres_with_areas

# Such a record is a copy of the centre, at most rounded. This is less than half of a 30-arc-second cell.
TOLERANCE_DEGREES = 0.004
# The centre of a smaller country is as good a position as many a record has.
MIN_AREA_KM2 = 1000
GRID_STEPS_DEGREES = (2.5 / 60, 0.05)


def at_centroid(lon_lat: np.ndarray) -> np.ndarray:
    """Which of one species' records are; none if they lie on a regular grid, which passes through such points too."""
    found = np.zeros(len(lon_lat), bool)
    centres, squares = _centres()
    nearby = np.flatnonzero(squares[_square(lon_lat)])
    if len(nearby):
        found[nearby] = centres.query(lon_lat[nearby], p=np.inf)[0] < TOLERANCE_DEGREES
    return found & (found.any() and not _gridded(lon_lat[~found]))


def _gridded(lon_lat: np.ndarray) -> bool:
    places = np.unique(lon_lat @ np.array([1, 1j])).view(float).reshape(-1, 2)
    offsets = (np.abs(places - np.round(places / step) * step).max(axis=1) for step in GRID_STEPS_DEGREES)
    return len(places) >= 3 and any(np.mean(offset < 6e-4) >= 0.9 for offset in offsets)


def _square(lon_lat: np.ndarray) -> np.ndarray:
    return ((lon_lat[:, 1] + 90) * 5).astype(np.int32) * 1801 + ((lon_lat[:, 0] + 180) * 5).astype(np.int32)


@cache
def _centres() -> tuple[KDTree, np.ndarray]:
    """The centres, and a map of the 0.2-degree squares that they touch, which rules out most records at a glance."""
    centres = np.array([(lon, lat) for _, lon, lat, area in centres_with_areas() if area >= MIN_AREA_KM2], float)
    squares = np.zeros(901 * 1801, bool)
    for corner in ((-1, -1), (-1, 1), (1, -1), (1, 1)):
        squares[_square(centres + TOLERANCE_DEGREES * np.array(corner))] = True
    return KDTree(centres), squares
