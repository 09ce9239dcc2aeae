"""Figures of what drives a model, in the layers' own units."""

from collections.abc import Iterator
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rangecast.explanation.explain import Explanation
from rangecast.layers.stack import Layer
from rangecast.report.panels import Ramp
from rangecast.report.style import (
    BLUE,
    GREY,
    INK,
    PAGE_WIDTH,
    PALE,
    PALETTE,
    VERMILION,
    add_axes,
    new_figure,
    shorten,
    styled,
)

RANKED_LAYERS, DEPENDENCE_LAYERS, CURVE_LAYERS = 10, 6, 24
LABELLED_CLASSES = 10
LAYER_VALUE = Ramp("", "plasma", 0, 1.15)  # stops short of the yellow that vanishes on white


def _ranked_axes(explanation: Explanation, xlabel: str) -> tuple[Figure, Axes, np.ndarray]:
    columns = explanation.leading(RANKED_LAYERS)
    names = [shorten(explanation.layers[column].name, 22) for column in columns]
    left = max(0.6, 0.2 + 0.065 * max(map(len, names)))
    figure = new_figure(PAGE_WIDTH / 2, 3)
    axes = add_axes(figure, left, 0.5, 3.4 - left, 2.2)
    axes.set_yticks(range(len(columns)), names)
    axes.set(ylim=(len(columns) - 0.4, -0.6), xlabel=xlabel)
    return figure, axes, columns


@styled
def importance(explanation: Explanation) -> Figure:
    figure, axes, columns = _ranked_axes(explanation, "Mean |SHAP| (suitability)")
    axes.hlines(range(len(columns)), 0, explanation.importance[columns], BLUE, lw=9)
    axes.set_xlim(left=0)
    total = len(explanation.layers)
    axes.set_title("Importance" + (f", top {len(columns)} of {total}" if total > len(columns) else ""))
    return figure


@styled
def beeswarm(explanation: Explanation) -> Figure:
    figure, axes, columns = _ranked_axes(explanation, "SHAP value (suitability)")
    shap, values = explanation.shap[:, columns], explanation.values[:, columns]
    rows = np.arange(len(columns)) + np.column_stack([_swarm(x, np.ptp(shap) / 60) for x in shap.T])
    ordered = np.sort(values, axis=0)
    ranks = np.column_stack(
        [np.searchsorted(a, b) + np.searchsorted(a, b, "right") for a, b in zip(ordered.T, values.T)]
    )
    shades = np.minimum(ranks * 4 // len(values), 7)
    classes = np.array([explanation.layers[column].categorical for column in columns])
    # A line of markers for each of a few shades draws many times faster than a scatter with a colour per point.
    for shade, colour in enumerate(LAYER_VALUE.paint(np.linspace(0, 1, 8)) / 255):
        chosen = (shades == shade) & ~classes
        label = {0: "low", 7: "high value"}.get(shade)
        axes.plot(shap[chosen], rows[chosen], "o", color=colour, ms=2.2, mew=0, label=label)
    if classes.any():
        axes.plot(shap[:, classes].ravel(), rows[:, classes].ravel(), "o", color=GREY, ms=2.2, mew=0, label="class")
    axes.axvline(0, color=GREY, lw=0.5, zorder=0)
    figure.legend(loc="upper right", ncols=3, markerscale=2.5, handletextpad=0, columnspacing=0.6)
    return figure


def _swarm(x: np.ndarray, step: float) -> np.ndarray:
    """Offsets that stack points of about the same x on either side of their row."""
    bins = np.round(x / (step or 1))
    order = np.argsort(bins, kind="stable")
    place = np.empty(len(x))
    place[order] = np.arange(len(x)) - np.searchsorted(bins[order], bins[order])
    offset = np.ceil(place / 2) * (-1) ** place
    return 0.4 * offset / max(np.abs(offset).max(), 6)


def _grid(
    explanation: Explanation, count: int, ylabel: str, ylim: tuple[float, float]
) -> tuple[Figure, Iterator[tuple[int, Axes]]]:
    """A panel for each of the most important layers, three to a row, all on one vertical scale."""
    columns = explanation.leading(count)
    height = 0.25 + 1.7 * np.ceil(len(columns) / 3)
    figure, panels = new_figure(PAGE_WIDTH, height), []
    for index, column in enumerate(columns):
        row, place = divmod(index, 3)
        axes = add_axes(figure, 0.65 + 2.2 * place, height - 1.5 - 1.7 * row, 1.95, 1.2)
        layer = explanation.layers[column]
        unit = "class" if layer.categorical else layer.unit
        axes.set(ylim=ylim, ylabel=ylabel, xlabel=shorten(layer.name, 24) + (f" ({shorten(unit, 14)})" if unit else ""))
        axes.yaxis.set_visible(place == 0)
        panels.append(axes)
    return figure, zip(columns, panels)


def _positions(axes: Axes, layer: Layer, codes: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Where values lie on the x axis. Classes stand side by side, under their names."""
    if not layer.categorical:
        return values
    names = {np.float32(code): name for name, code in layer.labels.items()}
    ticks = range(0, len(codes), -(-len(codes) // LABELLED_CLASSES))
    room = max(3, 34 // len(ticks))
    # A text class that the background lacks is known only by a made-up code.
    labels = [
        shorten(names.get(code, "other"), room) if names else f"{code:.7g}" for code in codes[ticks].astype(np.float32)
    ]
    axes.set_xticks(ticks, labels, size=6)
    axes.set_xlim(-0.7, len(codes) - 0.3)
    return np.searchsorted(codes, values)


@styled
def dependence(explanation: Explanation) -> Figure:
    low, high = explanation.shap.min(), explanation.shap.max()
    pad = 0.05 * (high - low) or 0.01
    figure, panels = _grid(explanation, DEPENDENCE_LAYERS, "SHAP value", (low - pad, high + pad))
    present = explanation.presence
    for column, axes in panels:
        values, shap = explanation.values[:, column], explanation.shap[:, column]
        x = _positions(axes, explanation.layers[column], np.unique(values), values)
        lines = axes.plot(x[~present], shap[~present], "o", color=GREY, ms=2.5, mew=0, alpha=0.6)
        lines += axes.plot(x[present], shap[present], "^", color=VERMILION, ms=3, mew=0, alpha=0.8)
    figure.legend(lines, ["background", "presence"], loc="upper right", ncols=2, markerscale=2)
    return figure


@styled
def response_curves(explanation: Explanation) -> Figure:
    figure, panels = _grid(explanation, CURVE_LAYERS, "Mean suitability", (0, 1.02))
    for column, axes in panels:
        layer = explanation.layers[column]
        response = explanation.responses[layer.name]
        x = _positions(axes, layer, response.at, response.at)
        style = "o" if layer.categorical or len(x) == 1 else "-"
        if style == "o":
            axes.vlines(x, response.low, response.high, PALE, lw=5, label="all members and runs")
        else:
            axes.fill_between(x, response.low, response.high, color=PALE, lw=0, label="all members and runs")
        for (name, curve), colour in zip(response.members.items(), cycle(PALETTE)):
            axes.plot(x, curve, style, color=colour, lw=0.6, ms=1.5, label=name)
        axes.plot(x, response.suitability, style, color=INK, ms=3, label="final model")
        seen = _positions(axes, layer, response.at, explanation.values[explanation.presence, column])
        axes.plot(seen, np.full(len(seen), 0.03), "|", color=INK, ms=4, mew=0.4, label="presences")
    figure.legend(*axes.get_legend_handles_labels(), loc="upper center", ncols=7, columnspacing=1)
    return figure
