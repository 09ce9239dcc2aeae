"""One species' maps of today: suitability, its uncertainty, the range, and what cleaning removed."""

from collections.abc import Mapping
from itertools import cycle

import numpy as np
import polars as pl
from matplotlib.figure import Figure
from rasterio.io import DatasetReader

from rangecast.report.panels import SUITABILITY, Classes, Panel, Ramp
from rangecast.report.sheets import AXIS, HALF_WIDTH, HEAD, HEIGHT, LEFT, WIDTH, Tile, page_panel, sheet
from rangecast.report.style import GREY, INK, PAGE_WIDTH, PALETTE, new_figure, shorten, styled
from rangecast.report.views import View, around, whole

REPEATS = {"duplicate", "same_cell"}
CHANCE = Ramp("Chance of being in today's range", "YlGn", 0, 1)
RANGE = Classes({2: ("range", "#4DAF8C"), 1: ("suitable, but outside it", "#C8C8C8")})


def places_by_fate(records: pl.DataFrame) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The places of a species' kept records, and of those that each rule dropped."""
    table = records.select(pl.col("x", "y").cast(pl.Float64), pl.col("rule").cast(pl.String))
    places = {rule: part.select("x", "y").to_numpy() for (rule,), part in table.group_by("rule", maintain_order=True)}
    return places.pop("kept"), places


def _close_up(raster: DatasetReader, lon_lat: np.ndarray, width: float = WIDTH) -> Panel:
    return Panel.fitted(around(raster, whole(raster).place(lon_lat), width / HEIGHT), width, HEIGHT)


@styled
def suitability_map(raster: DatasetReader, species: str, records: np.ndarray) -> Figure:
    """The whole raster, and below or beside it a close-up with the records."""
    far = page_panel(whole(raster))
    stacked = far.width > HALF_WIDTH + 0.01
    near = _close_up(raster, records, WIDTH if stacked else HALF_WIDTH)
    foot = Ramp.key_height + AXIS
    top = foot + (near.height + HEAD + AXIS + far.height if stacked else max(near.height, far.height))
    figure = new_figure(PAGE_WIDTH, top + HEAD)

    axes = far.draw(figure, LEFT, top - far.height, far.read(raster), SUITABILITY, shorten(species, 40))
    axes.title.set_fontstyle("italic")
    far.outline(axes, near.view)
    corner = (LEFT, foot) if stacked else (2 * LEFT + HALF_WIDTH, top - near.height)
    axes = near.draw(figure, *corner, near.read(raster), SUITABILITY, "Around the records")
    near.add_points(axes, records, f"{len(records):,} records kept")
    SUITABILITY.add_key(figure, LEFT, Ramp.key_height)
    figure.legend(loc="lower right", borderaxespad=3, markerscale=4 / axes.lines[0].get_markersize())
    return figure


@styled
def uncertainty_map(raster: DatasetReader, records: np.ndarray) -> Figure:
    panel = _close_up(raster, records)
    spread = panel.read(raster, 2)
    return sheet(
        panel, [Tile("Uncertainty", spread, Ramp.up_to("Standard deviation of members and runs", "Purples", spread))]
    )


@styled
def range_map(
    distribution: DatasetReader, ranges: DatasetReader, view: View, species: str, records: np.ndarray
) -> Figure:
    panel = page_panel(view)
    inside, suitable = (panel.read(ranges, band) for band in (1, 2))
    tiles = [
        Tile(f"Distribution: {species}", panel.read(distribution), CHANCE),
        Tile("Range, with the records", np.where(inside == 1, 2, suitable), RANGE),
    ]
    figure = sheet(panel, tiles)
    panel.add_points(figure.axes[-1], records, "records")
    return figure


@styled
def cleaning_map(raster: DatasetReader, kept: np.ndarray, dropped: Mapping[str, np.ndarray]) -> Figure:
    """`dropped` holds the longitudes and latitudes that each rule removed, NaN where a record has none."""
    panel = _close_up(raster, np.vstack([kept, *dropped.values()]))
    foot = 0.4 + 0.15 * np.ceil((1 + len(dropped.keys() - REPEATS)) / 2)
    figure = new_figure(PAGE_WIDTH, foot + panel.height + HEAD)
    axes = panel.draw(figure, LEFT, foot, panel.read(raster), Classes({}), "What cleaning removed")
    # Repeats lie where kept records do, and would hide them.
    repeats = sum(len(dropped.get(rule, ())) for rule in REPEATS)
    panel.add_points(
        axes, kept, f"kept: {len(kept):,}" + (f" (and {repeats:,} repeats of them)" if repeats else ""), GREY
    )
    commonest_first = sorted(dropped.keys() - REPEATS, key=lambda rule: (-len(dropped[rule]), rule))
    for rule, colour, marker in zip(commonest_first, cycle([*PALETTE[:6], INK]), cycle("^sDvP")):
        places = dropped[rule]
        unseen = len(places) - len(panel.view.place(places))
        label = f"{rule.replace('_', ' ')}: {len(places):,}" + (f" ({unseen:,} not on this map)" if unseen else "")
        panel.add_points(axes, places, label, colour, marker)
    legend = figure.legend(loc="lower left", ncols=2, bbox_to_anchor=(LEFT / PAGE_WIDTH, 0), borderpad=0)
    for handle in legend.get_lines():
        handle.set_markersize(5)
    return figure
