"""A study's figures: the votes, the networks' view of the samples, and the indicators' taxonomy."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from rangecast.indicators.margins import Latent
from rangecast.report.style import BLUE, GREY, PAGE_WIDTH, PALE, PALETTE, VERMILION, new_figure, shorten, styled

TAXA_SHOWN, VOTED_SHOWN, GROUPS_SHOWN, LAYERS_SHOWN, RANKS_SHOWN = 20, 10, 8, 4, 3


@styled
def votes_figure(ranking: pl.DataFrame, classes: Sequence[str], alpha: float) -> Figure:
    most_voted = pl.col("vote_share").rank("ordinal", descending=True) <= VOTED_SHOWN
    shown = ranking.filter((pl.int_range(pl.len()) < TAXA_SHOWN) | most_voted)
    figure = new_figure(height=1.1 + 0.17 * len(shown), layout="constrained")
    colours = dict(zip(classes, PALETTE)) if len(classes) <= len(PALETTE) else {}
    panels = figure.subplots(1, 3, sharey=True)
    for axes, column, test, title in zip(
        panels,
        ("vote_share", "contrast", "indval"),
        ("vote", "contrast", "indval"),
        ("Share of the votes", "Contrast", "IndVal"),
    ):
        found = (shown[f"{test}_p_adjusted"] <= alpha).fill_null(False)
        edges = [colours.get(name, GREY) for name in shown["class"]]
        faces = [edge if significant else "white" for edge, significant in zip(edges, found)]
        axes.barh(range(len(shown)), shown[column], 0.7, color=faces, edgecolor=edges, linewidth=0.7)
        axes.set_title(title)
    names = [_label(taxon, lineage) for taxon, lineage in shown.select("taxon", "lineage").rows()]
    panels[0].set_yticks(range(len(shown)), names)
    panels[0].set_ylim(len(shown) - 0.4, -0.6)
    keys = [Patch(color=colour, label=shorten(name, 24)) for name, colour in colours.items()]
    keys.append(Patch(facecolor="white", edgecolor=GREY, label=f"adjusted p above {alpha:g}"))
    figure.legend(handles=keys, loc="outside lower center", ncols=4)
    return figure


def _label(taxon: str, lineage: str) -> str:
    lowest = lineage.split("; ")[-1].removesuffix("_unclassified")
    return f"{shorten(taxon, 16)} {shorten(lowest, 26)}" if lowest and lowest not in taxon else shorten(taxon, 40)


@styled
def separation_figure(latent: Mapping[str, Latent], classes: Sequence[str]) -> Figure:
    depth = min(len(latent["separating"].layers), LAYERS_SHOWN)
    figure = new_figure(min(PAGE_WIDTH, 1.5 + 2.4 * depth), 4.4, layout="constrained")
    panels = figure.subplots(len(latent), depth, squeeze=False)
    names = (classes[0], classes[1] if len(classes) == 2 else "the rest")
    for row, (network, view) in zip(panels, latent.items()):
        for number, (axes, layer) in enumerate(zip(row, view.layers), 1):
            points = _projected(layer, view.members, ~view.test)
            for side, colour, name in zip((view.members, ~view.members), (BLUE, VERMILION), names):
                axes.scatter(*points[side & ~view.test].T, 7, colour, linewidths=0, label=shorten(name, 24))
                axes.scatter(*points[side & view.test].T, 12, "none", edgecolors=colour, linewidths=0.7)
            axes.set_title(f"{network.capitalize()}, layer {number}")
    panels[0, 0].scatter([], [], 12, "none", edgecolors=GREY, linewidths=0.7, label="held out")
    figure.legend(handles=panels[0, 0].get_legend_handles_labels()[0], loc="outside upper center", ncols=3)
    figure.supxlabel("Along the line between the classes' means", fontsize=8)
    figure.supylabel("Widest direction across it", fontsize=8)
    return figure


def _projected(layer: np.ndarray, members: np.ndarray, training: np.ndarray) -> np.ndarray:
    centred = layer - layer[training].mean(axis=0)
    along = centred[members & training].mean(axis=0)
    along /= np.linalg.norm(along) or 1
    rest = centred - np.outer(centred @ along, along)
    return np.column_stack([centred @ along, rest @ np.linalg.svd(rest, full_matrices=False)[2][0]])


@styled
def taxonomy_figure(ranking: pl.DataFrame, chosen: int, reference: Sequence[str]) -> Figure:
    """The make-up of the top taxa beside that of all candidates, in the highest ranks that tell any apart."""
    lineages = {taxon: lineage.split("; ") for taxon, lineage in ranking.select("taxon", "lineage").rows()}
    if not any(map(any, lineages.values())):
        figure = new_figure(height=0.4)
        figure.text(0.5, 0.5, "The study has no taxonomy.", ha="center", va="center")
        return figure
    taxa = list(lineages)
    lists = {
        f"top {min(chosen, len(taxa))}": (taxa[:chosen], BLUE),
        "all candidates": (taxa, PALE),
        "reference": ([taxon for taxon in reference if taxon in lineages], VERMILION),
    }
    lists = {name: entry for name, entry in lists.items() if entry[0]}
    ranks = [
        {taxon: "".join(names[rank : rank + 1]) or "unknown" for taxon, names in lineages.items()}
        for rank in range(max(map(len, lineages.values())))
    ]
    ranks = ([rank for rank in ranks if len(set(rank.values())) > 1] or ranks)[:RANKS_SHOWN]
    figure = new_figure(height=3, layout="constrained")
    for axes, rank in zip(figure.subplots(1, len(ranks), squeeze=False)[0], ranks):
        shares = [Counter(rank[taxon] for taxon in members) for members, _ in lists.values()]
        groups = sorted(shares[1], key=lambda group: (-shares[0][group], -shares[1][group]))[:GROUPS_SHOWN]
        height = 0.8 / len(lists)
        for place, ((name, (_, colour)), counts) in enumerate(zip(lists.items(), shares)):
            widths = [100 * counts[group] / counts.total() for group in groups]
            axes.barh(
                np.arange(len(groups)) - 0.4 + place * height, widths, height, align="edge", color=colour, label=name
            )
        axes.set_yticks(range(len(groups)), [shorten(group, 22) for group in groups])
        axes.set(ylim=(len(groups) - 0.5, -0.5), xlabel="% of the taxa")
    figure.legend(handles=axes.get_legend_handles_labels()[0], loc="outside upper center", ncols=3)
    return figure
