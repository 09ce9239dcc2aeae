"""Numbers that files use for no data, often without saying so."""

import numpy as np

HUGE = 1e19  # fill values such as 1e20 and -3.4e38, however they were rounded on the way
SURE_FILLS = (-2147483648, -999999, -99999, -32768, -32767, -9999.9, -9999)
# These stand for no data only in a file that declares no such value, and only if they lie well apart from all others
# or cover a wide area.
LIKELY_FILLS = (-999, -128, -99, 255, 9999, 32767, 65535, 2147483647)
# So large a share of a raster with one and the same value needs an explanation.
WIDE_SHARE = 0.05


def is_fill(values: np.ndarray) -> np.ndarray:
    """Where values mean no data, whatever their file declares."""
    with np.errstate(over="ignore"):
        return ~(np.abs(values) < HUGE) | np.isin(values.astype(np.float32), np.array(SURE_FILLS, np.float32))


def stands_apart(fill: float, others: np.ndarray, categorical: bool = False) -> bool:
    """Whether a value lies well outside the sorted others."""
    gap = max(others[0] - fill, fill - others[-1])
    return bool(gap > (1 if categorical else max(0.25 * (others[-1] - others[0]), 0.02 * abs(fill))))
