"""A sea that files fill with 0 in every layer, without saying that this means no data."""

from collections.abc import Sequence

import numpy as np
from rasterio.windows import Window

from rangecast.layers.reading import Reader
from rangecast.layers.stack import Grid
from rangecast.layers.units import is_temperature

ROWS_TRIED, LEAST_SHARE = 24, 0.05


def zeroed_layers(readers: Sequence[Reader], grid: Grid) -> list[int]:
    """The continuous layers, if a cell that is 0 in all of them has no data; otherwise none.

    Layers such as tree cover are truly 0 over wide lands. No land has a temperature of exactly 0 throughout.
    """
    continuous = [j for j, reader in enumerate(readers) if not reader.source.categorical]
    if not any(is_temperature(readers[j].source.name, readers[j].source.bioclim) for j in continuous):
        return []
    rows = np.unique(np.linspace(0, grid.height - 1, ROWS_TRIED).astype(int))
    values = np.hstack([[readers[j].read(Window(0, row, grid.width, 1)) for j in continuous] for row in rows])
    values = values[:, np.isfinite(values).all(axis=0)]
    zeros = np.count_nonzero(~values.any(axis=0))
    # In whole degrees, 0 is as common as its neighbours.
    commonest_other = np.unique(values[:, values.any(axis=0)], axis=1, return_counts=True)[1].max(initial=0)
    return continuous if zeros > max(LEAST_SHARE * values.shape[1], 5 * commonest_other) else []
