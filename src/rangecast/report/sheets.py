"""Several maps of one view, laid out in rows on a figure as wide as a page."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from rangecast.report.panels import Classes, Panel, Ramp
from rangecast.report.style import PAGE_WIDTH, new_figure, shorten, styled
from rangecast.report.views import View

# In inches: the room for a map, and around it for its coordinates, title and key.
LEFT, WIDTH, HEIGHT = 0.65, 6.3, 2.7
HALF_WIDTH = (WIDTH - LEFT) / 2
HEAD, AXIS = 0.3, 0.25


@dataclass
class Tile:
    title: str
    values: np.ndarray
    key: Ramp | Classes


def page_panel(view: View, tiles: int = 1) -> Panel:
    """Across the page for a few maps of a wide view, such as the world; otherwise in one of two columns."""
    return Panel.fitted(view, WIDTH if view.aspect > 1.6 and tiles <= 3 else HALF_WIDTH, HEIGHT)


@styled
def sheet(panel: Panel, tiles: Sequence[Tile]) -> Figure:
    """A key stands under the last of the tiles that share it."""
    columns = min(len(tiles), 2 if panel.width < HALF_WIDTH + 0.01 else 1)
    keyed = [index + 1 == len(tiles) or tile.key != tiles[index + 1].key for index, tile in enumerate(tiles)]
    keys = [tile.key.key_height * shown for tile, shown in zip(tiles, keyed)]
    heights = [HEAD + panel.height + AXIS + max(keys[at : at + columns]) for at in range(0, len(tiles), columns)]
    figure = new_figure(PAGE_WIDTH, sum(heights))
    for index, tile in enumerate(tiles):
        row, column = divmod(index, columns)
        left, bottom = LEFT + column * (HALF_WIDTH + LEFT), sum(heights[row:]) - HEAD - panel.height
        panel.draw(figure, left, bottom, tile.values, tile.key, shorten(tile.title, 40))
        if keyed[index]:
            tile.key.add_key(figure, left, bottom - AXIS)
    return figure
