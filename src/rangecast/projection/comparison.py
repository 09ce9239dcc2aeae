"""Whether a scenario's values can be those of today's layers in another climate."""

from collections.abc import Collection, Sequence

import numpy as np

from rangecast.base.errors import InputError
from rangecast.layers.reading import Reader, read_spaced_rows
from rangecast.layers.sources import RasterBand
from rangecast.layers.stack import Grid
from rangecast.layers.units import PRECIPITATION, is_temperature

ENOUGH_CELLS = 1000
# A wrong unit is a factor of ten, and climates differ by less than two.
FACTOR = 3.2
DRY_MM = 30
KELVIN = 273.15
MOST_WARMING = 15
# The wettest, driest, warmest or coldest quarter may fall in another season, which changes these variables at a stroke.
OF_A_MOVING_QUARTER = {8, 9, 18, 19}


def compare(old: Sequence[Reader], new: Sequence[Reader], grid: Grid, unchecked: Collection[str], key: str) -> None:
    """Refuse layers that are empty, or in another unit than today's. The two lists hold the same layers."""
    before, after = _paired_cells(old, new, grid)
    covered = np.isfinite(after).sum(axis=1)
    faults = []
    for one, other, today, future, count in zip(old, new, before, after, covered):
        known = np.isfinite(future)
        fault: str | None
        if count <= covered.max() / 2:
            fault = "lacks most of the cells that the others have" if count else "has no value where today's layers do"
        elif one.source.name in unchecked:
            continue
        elif one.source.categorical:
            fault = _class_fault(today[known], future[known])
        else:
            fault = _unit_fault(today[known].astype(float), future[known].astype(float), one.source)
        if fault:
            faults.append(f"  {one.source.name} ({other.source.file}) {fault}")
    if faults:
        advice = "Use layers of one provider and version for both, or list a true change under `unchecked`."
        raise InputError("\n".join([f"{key}: these layers do not fit today's.", *faults[:25], advice]))


def _paired_cells(old: Sequence[Reader], new: Sequence[Reader], grid: Grid) -> tuple[np.ndarray, np.ndarray]:
    """Both sets of layers at cells of evenly spaced rows, which are more if the first few hold little data."""
    for count in sorted({min(count, grid.height) for count in (24, 240, 2400)}):
        parts = []
        for values in read_spaced_rows([*old, *new], grid, count):
            known = np.isfinite(values)
            cells = np.flatnonzero(known[: len(old)].all(axis=0) & known[len(old) :].any(axis=0))
            parts.append(values[:, cells[:: 1 + len(cells) // 1000]])
        paired = np.hstack(parts)
        if paired.shape[1] >= ENOUGH_CELLS:
            break
    return paired[: len(old)], paired[len(old) :]


def _class_fault(today: np.ndarray, future: np.ndarray) -> str | None:
    return "has other class codes than today in nearly all cells" if np.isin(future, today).mean() < 0.05 else None


def _unit_fault(today: np.ndarray, future: np.ndarray, source: RasterBand) -> str | None:
    size = np.sqrt([np.mean(today**2), np.mean(future**2)])
    spread, shift = np.array([today.std(), future.std()]), abs(future.mean() - today.mean())
    seen = f"runs from {future.min():.4g} to {future.max():.4g}, against {today.min():.4g} to {today.max():.4g} today"
    if source.bioclim in PRECIPITATION and size.max() < DRY_MM:  # a desert's rain may well treble
        return None
    if spread[0] > 0 and not size[1]:
        return "is 0 everywhere"
    moves, warmth = source.bioclim in OF_A_MOVING_QUARTER, is_temperature(source.name, source.bioclim)
    factor = 2 * FACTOR if moves else FACTOR
    # Warming alone can change the size of values near zero, and a coarse grid alone their spread; a unit changes both.
    for small, large in ((0, 1), (1, 0)):
        wider = spread[large] / spread[small] if spread[small] else np.nan
        larger = size[large] / size[small] if size[small] else np.nan
        if (larger > factor and not wider <= factor) or (wider > 2 * FACTOR and larger > 1.5 and not moves):
            return f"{seen}: the units differ, as degrees and tenths of a degree do"
        kelvin = any(abs(shift / step - KELVIN) < 25 for step in (1, 10))
        if larger > 2 and wider < 2 and kelvin and source.bioclim not in PRECIPITATION:
            return f"{seen}: the units differ, as kelvin and degrees Celsius do"
        offset = (today, future)[large].mean() - 1.8 * (today, future)[small].mean()
        # Whole numbers may be tenths, in which such a shift is ordinary warming.
        beyond_warming = warmth and not moves and shift > MOST_WARMING and (np.r_[today, future] % 1).any()
        if beyond_warming and 1.5 < wider < 2.2 and abs(offset - 32) < 1.8 * MOST_WARMING:
            return f"{seen}: the units differ, as degrees Fahrenheit and Celsius do"
    if size.min() and size.max() > 2 * factor * size.min() and shift > 100:
        return f"{seen}: the units or the variables differ"
    return None
