"""Distances on the Earth, taken as a sphere."""

import numpy as np

EARTH_RADIUS_KM = 6371.0088


def to_space(lon_lat: np.ndarray) -> np.ndarray:
    """Points in three dimensions (km), where nearness needs no care for the antimeridian or the poles."""
    lon, lat = np.radians(lon_lat).T
    return EARTH_RADIUS_KM * np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])


def chord_km(km: float) -> float:
    """The straight-line distance between two points that lie `km` apart along a great circle."""
    return float(2 * EARTH_RADIUS_KM * np.sin(min(km / (2 * EARTH_RADIUS_KM), np.pi / 2)))


def arc_km(chord: np.ndarray) -> np.ndarray:
    return 2 * EARTH_RADIUS_KM * np.arcsin(np.minimum(chord / (2 * EARTH_RADIUS_KM), 1))
