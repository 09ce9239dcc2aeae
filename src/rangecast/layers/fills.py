"""Numbers that files use for no data, often without saying so."""

from collections.abc import Sequence

import numpy as np

HUGE = 1e19  # fill values such as 1e20 and -3.4e38, however they were rounded on the way
SURE_FILLS = (-2147483648, -999999, -99999, -32768, -32767, -9999.9, -9999)
# These stand for no data only in a file that declares no such value, and only if they lie well apart from all others
# or cover a wide area.
LIKELY_FILLS = (-999, -128, -99, 255, 9999, 32767, 65535, 2147483647)
# So large a share of a raster with one and the same value needs an explanation.
WIDE_SHARE = 0.05
# They are sought in the whole of a raster with up to so many cells, and in so many rows of a larger one.
GLANCED_CELLS, GLANCED_ROWS = 2**19, 48


def is_fill(values: np.ndarray) -> np.ndarray:
    """Where values mean no data, whatever their file declares."""
    with np.errstate(over="ignore"):
        return ~(np.abs(values) < HUGE) | np.isin(values.astype(np.float32), np.array(SURE_FILLS, np.float32))


def stands_apart(fill: float, others: np.ndarray, categorical: bool = False) -> bool:
    """Whether a value lies well outside the sorted others."""
    gap = max(others[0] - fill, fill - others[-1])
    return bool(gap > (1 if categorical else max(0.25 * (others[-1] - others[0]), 0.02 * abs(fill))))


def undeclared_fills(values: np.ndarray, declared: Sequence[float], categorical: bool) -> list[float]:
    """The numbers that mean no data among some of a layer's raw values, apart from those that its file declares."""
    found = np.unique(values)
    found = found[~np.isin(found, declared)]
    hidden, found = found[is_fill(found)].tolist(), found[~is_fill(found)]
    for fill in () if declared else LIKELY_FILLS:
        others = found[found != fill]
        # A byte raster keeps its 255 when it is converted to another type, but there it may also be a true value.
        if not 1 < len(others) < len(found):
            continue
        plausible = fill != 255 or found.dtype == np.uint8 or others[-1] < 128
        apart = plausible and stands_apart(fill, others.astype(float), categorical)
        if apart or (not categorical and _is_spike(fill, others, values)):
            found, hidden = others, [*hidden, fill]
    return hidden


def _is_spike(fill: float, others: np.ndarray, values: np.ndarray) -> bool:
    """Whether a value at one end of the range covers a wide area, as a sea does, and the values next to it do not."""
    if others[0] < fill < others[-1]:
        return False
    share, nearest = np.mean(values == fill), others[:3] if fill < others[0] else others[-3:]
    return bool(share > WIDE_SHARE and share > 5 * np.isin(values, nearest).mean())
