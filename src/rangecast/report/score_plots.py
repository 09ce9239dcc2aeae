"""Figures of held-out scores: one species' ROC curves and models, and all species by their number of records."""

from itertools import cycle

import numpy as np
import polars as pl
from matplotlib.figure import Figure

from rangecast.evaluation.scores import Evaluation
from rangecast.report.style import GREY, INK, PAGE_WIDTH, PALETTE, add_axes, new_figure, styled

HALF = PAGE_WIDTH / 2
MARKERS = "os^Dv<>"


def _colours(models: list[str], final: str) -> dict[str, str]:
    return {**dict(zip(sorted(set(models) - {final}), cycle(PALETTE))), final: INK}


@styled
def roc_curves(evaluation: Evaluation) -> Figure:
    figure = new_figure(HALF, 3)
    axes = add_axes(figure, 0.6, 0.5, 2.8, 2.2)
    axes.plot([0, 1], [0, 1], ":", color=GREY, lw=0.8)
    for model, colour in _colours(list(evaluation.scores), evaluation.final).items():
        scores = evaluation.scores[model]
        width = 1.6 if model == evaluation.final else 0.9
        axes.plot(*scores.roc.T, color=colour, lw=width, label=f"{model}, AUC {scores.metrics['auc']:.3f}")
    axes.set(xticks=[0, 0.5, 1], yticks=[0, 0.5, 1], xlim=(-0.01, 1), ylim=(0, 1.01), title="ROC on held-out places")
    axes.set(xlabel="Share of background predicted present", ylabel="Share of presences found")
    axes.legend(loc="lower right")
    return figure


@styled
def model_comparison(evaluation: Evaluation) -> Figure:
    figure = new_figure(HALF, 3)
    axes = add_axes(figure, 0.9, 0.5, 2.5, 2.2)
    colours = _colours(list(evaluation.scores), evaluation.final)
    for row, (model, colour) in enumerate(colours.items()):
        metrics = evaluation.scores[model].metrics
        axes.plot([metrics["auc_low"], metrics["auc_high"]], [row, row], color=colour)
        axes.plot(metrics["auc"], row, "o", color=colour, ms=5)
    axes.set_yticks(range(len(colours)), list(colours))
    axes.set(ylim=(len(colours) - 0.5, -0.5), xlabel="AUC with its 95% interval", title="Models on the same folds")
    return figure


@styled
def comparison_by_records(scored: pl.DataFrame, classes: pl.DataFrame) -> Figure:
    """`scored` holds rows of the summary, and `classes` is their `compare_models`."""
    figure = new_figure(PAGE_WIDTH, 3.2)
    each, means = add_axes(figure, 0.6, 0.5, 2.9, 2.1), add_axes(figure, 4.15, 0.5, 2.9, 2.1)
    labels = classes["presences"].unique(maintain_order=True).to_list()
    final = scored.filter("final")["model"].to_list()
    colours = _colours(scored["model"].to_list(), final[0]) if final else {}
    for index, ((model, colour), marker) in enumerate(zip(colours.items(), cycle(MARKERS))):
        points, rows = (table.filter(pl.col("model") == model) for table in (scored, classes))
        size = np.clip(12 / len(points) ** 0.3, 1.5, 4)
        each.plot(points["presences"], points["auc"], marker, color=colour, ms=size, mew=0, alpha=0.7)
        at = np.array([labels.index(label) for label in rows["presences"]]) + 0.6 * ((index + 0.5) / len(colours) - 0.5)
        errors = rows["auc_se"].to_numpy()
        means.errorbar(at, rows["auc"].to_numpy(), errors, fmt=marker, color=colour, ms=4, label=model)
    if colours:
        each.set_xscale("log")
        each.xaxis.set_major_formatter("{x:,.0f}")
        each.xaxis.set_minor_formatter("")
        decades = np.log10(scored["presences"].to_numpy())
        each.set_xlim(10 ** np.floor(decades.min()) / 1.1, 10 ** np.ceil(decades.max()) * 1.1)
        figure.legend(loc="upper center", ncols=len(colours))
    each.set(xlabel="Presences", ylabel="Held-out AUC", title="Each species")
    means.set_xticks(
        range(len(labels)),
        [label.replace("up to ", "≤").replace(" to ", "\N{EN DASH}").replace("over ", ">") for label in labels],
    )
    means.set(
        xlim=(-0.5, max(len(labels), 1) - 0.5),
        xlabel="Presences",
        ylabel="Held-out AUC",
        title="Mean and standard error over species",
    )
    return figure
