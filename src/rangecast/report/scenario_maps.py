"""Maps of other climates, and of all species together."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import rasterio
from matplotlib import colormaps
from matplotlib.colors import ListedColormap, to_hex
from matplotlib.figure import Figure

from rangecast.projection.change import LEGEND
from rangecast.report.panels import LAND, SUITABILITY, Classes, Panel, Ramp
from rangecast.report.sheets import HEIGHT, WIDTH, Tile, page_panel, sheet
from rangecast.report.style import DIVERGING, GREY, INK, PALETTE, shorten
from rangecast.report.views import View, around, open_map, whole

CHANGE = Classes({int(code): entry for code, entry in LEGEND.items() if code})
# The colours jump at 0, so that even slight extrapolation shows.
_NOVEL_THEN_KNOWN = np.r_[colormaps["Oranges"](np.linspace(1, 0.4, 128)), colormaps["Blues"](np.linspace(0.1, 1, 128))]
SIMILARITY = Ramp("MESS (cut at ±50); below 0 is extrapolation", ListedColormap(_NOVEL_THEN_KNOWN), -50, 50)
EFFORT_STEPS = [0.1, 0.3, 1, 3, 10]
NAMED_LAYERS = 4
OTHER_LAYER, UNSEEN_CLASS = -1, -2


def range_view(maps: Sequence[Path], codes: Sequence[int], records: np.ndarray) -> View:
    """One view that takes in a species' records, and the cells with these codes in any of the maps."""
    places = []
    for path in maps:
        with open_map(path) as raster:
            panel = page_panel(whole(raster))
            places += [panel.view.centres(np.isin(panel.read(raster), codes))]
    with open_map(maps[0]) as raster:
        xy = np.vstack([panel.view.place(records), *places])
        return around(raster, xy, WIDTH / HEIGHT if around(raster, xy).aspect > 2 else 1.2)


def _read(path: Path, panel: Panel, bands: Iterable[int] = ()) -> list[np.ndarray]:
    with open_map(path) as raster:
        return [panel.read(raster, band) for band in bands or raster.indexes]


def side_by_side(maps: Mapping[str, Path], view: View) -> Figure:
    panel = page_panel(view, len(maps))
    return sheet(panel, [Tile(title, _read(path, panel, [1])[0], SUITABILITY) for title, path in maps.items()])


def range_change(scenario: str, suitability: Path, change: Path, view: View) -> Figure:
    panel = page_panel(view)
    tiles = [
        Tile(scenario, _read(suitability, panel, [1])[0], SUITABILITY),
        Tile("Range change", _read(change, panel)[0], CHANGE),
    ]
    return sheet(panel, tiles)


def novelty(scenario: str, extrapolation: Path, view: View) -> Figure:
    panel = page_panel(view)
    similarity, layer, *unseen = _read(extrapolation, panel)
    with rasterio.open(extrapolation) as raster:
        names = raster.tags()
    novel = np.where(similarity < 0, layer, 0 * layer)
    codes, cells = np.unique(novel[novel > 0].astype(int), return_counts=True)
    named = codes[np.argsort(-cells, kind="stable")][:NAMED_LAYERS]
    novel[(novel > 0) & ~np.isin(novel, named)] = OTHER_LAYER
    for count in unseen:
        novel[count > 0] = UNSEEN_CLASS
    entries = {code: (shorten(names[f"layer_{code}"], 18), colour) for code, colour in zip(named, PALETTE)}
    rest = {OTHER_LAYER: ("another layer", GREY), UNSEEN_CLASS: ("an unseen class", INK)}
    entries |= {code: entry for code, entry in rest.items() if (novel == code).any()}
    return sheet(
        panel,
        [
            Tile(
                f"Similarity (MESS): {scenario}",
                similarity,
                SIMILARITY,
            ),
            Tile("Most novel layer" if entries else "No novel conditions", novel, Classes(entries)),
        ],
    )


def agreement(group: str, path: Path, view: View) -> Figure:
    panel = page_panel(view)
    spread, share = _read(path, panel, [2, 3])
    return sheet(
        panel,
        [
            Tile(f"Agreement: {group}", share, Ramp("Share of climate models in range", "Greens", 0, 1)),
            Tile("Spread", spread, Ramp.up_to("Standard deviation across climate models", "Purples", spread)),
        ],
    )


def richness(today: Path, scenarios: Mapping[str, Path]) -> Figure:
    """Today's richness, then each scenario's change, all changes on one scale."""
    with open_map(today) as raster:
        panel = page_panel(whole(raster), 1 + len(scenarios))
        species = panel.read(raster)
    changes = {name: _read(path, panel, [2])[0] for name, path in scenarios.items()}
    most = max([1, *(np.fmax.reduce(np.abs(change), axis=None, initial=0) for change in changes.values())])
    key = Ramp("Net change in species, full dispersal", DIVERGING, -most, most, counts=True)
    tiles = [Tile(f"Change: {name}", change, key) for name, change in changes.items()]
    return sheet(
        panel, [Tile("Richness today", species, replace(Ramp.up_to("Species", "YlGnBu", species), counts=True)), *tiles]
    )


def effort(path: Path, land: Path) -> Figure:
    with open_map(path) as raster:
        panel = page_panel(whole(raster))
        relative = panel.read(raster)
    classes = np.where(np.isnan(relative), _read(land, panel)[0] - 1, np.digitize(relative, EFFORT_STEPS))
    labels = [
        f"under {EFFORT_STEPS[0]}",
        *(f"{a} to {b}" for a, b in pairwise(EFFORT_STEPS)),
        f"{EFFORT_STEPS[-1]} or more",
    ]
    colours = map(to_hex, colormaps["viridis_r"](np.linspace(0, 1, len(labels))))
    key = Classes(dict(enumerate(zip(labels, colours))) | {-1: ("not estimated", LAND)})
    return sheet(panel, [Tile("Sampling effort, relative to the mean", classes, key)])
