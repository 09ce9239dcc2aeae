"""The look of every figure, and how one is made and saved without pyplot.

Colours stay distinct under the common kinds of colour blindness. Text is never parsed as mathematics, because it
holds users' names. Importing this module loads the fonts, so a warm process does so once.
"""

import io
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from PIL import Image

# Okabe and Ito's palette
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#F0E442")
BLUE, VERMILION = PALETTE[:2]
INK, GREY, PALE = "#222222", "#777777", "#DDDDDD"
SEQUENTIAL, DIVERGING = "viridis", "RdBu"
PAGE_WIDTH = 7.2  # inches: a journal's two columns
DPI = 300

# A decorator for whatever makes or draws a figure. It leaves the style of the caller's own figures alone.
styled = mpl.rc_context(
    {
        "text.parse_math": False,
        "font.family": "DejaVu Sans",  # ships with matplotlib, so figures are the same everywhere
        "font.size": 8,
        "axes.titlesize": 9,
        "axes.titlelocation": "left",
        "axes.titley": 1.0,  # or each title is placed by measuring all that surrounds it
        "axes.prop_cycle": cycler(color=PALETTE),
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.linewidth": 0.6,
        "axes.formatter.useoffset": False,
        "xtick.labelsize": 7,
        "ytick.labelsize": 7,
        "legend.fontsize": 7,
        "legend.frameon": False,
        "lines.linewidth": 1.2,
        "image.cmap": SEQUENTIAL,
    }
)


def new_figure(width: float = PAGE_WIDTH, height: float = 3.6, layout: Literal["constrained"] | None = None) -> Figure:
    """Sizes are in inches. `layout="constrained"` fits any labels, at about three times the cost."""
    return Figure((width, height), DPI, layout=layout)


def add_axes(figure: Figure, left: float, bottom: float, width: float, height: float) -> Axes:
    """Axes at a fixed place, in inches, with at most a few ticks."""
    across, up = figure.get_size_inches()
    axes = figure.add_axes((left / across, bottom / up, width / across, height / up))
    axes.locator_params(nbins=4)
    # Fixed places for the labels save laying out every tick label a second time.
    axes.xaxis.set_label_coords(0.5, -0.25 / height)
    axes.yaxis.set_label_coords(-0.42 / width, 0.5)
    return axes


@styled
def save_figure(figure: Figure, path: Path | io.BytesIO) -> None:
    """Write a PNG, whatever the path's suffix."""
    canvas = FigureCanvasAgg(figure)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        canvas.draw()
    image = Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba()).convert("RGB")
    image.save(path, "png", compress_level=1, dpi=(DPI, DPI))


def save_figures(figures: Iterable[tuple[str, Figure]], folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for name, figure in figures:
        save_figure(figure, folder / f"{name}.png")


def shorten(text: str, length: int) -> str:
    """A name on one line that fits a fixed layout. Both ends stay, because names often differ only in the last part."""
    text = " ".join(text.split())
    return text if len(text) <= length else f"{text[: length // 2]}…{text[length // 2 + 1 - length :]}"


@styled
def _warm_up() -> None:
    figure = new_figure(1, 1)
    figure.add_subplot().set_title("Rangecast", style="italic")
    save_figure(figure, io.BytesIO())


_warm_up()
