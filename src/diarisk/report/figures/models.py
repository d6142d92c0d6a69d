"""Models side by side, and what is inside them."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Drawing

from diarisk.data.schema import Column
from diarisk.evaluate import Estimate
from diarisk.learners.networks.kan import EdgeCurves
from diarisk.report.figures import canvas
from diarisk.report.figures.canvas import BLUE, GREY, INK, ORANGE, PALE, VERMILION
from diarisk.report.wording import METRICS
from diarisk.studies.lineup import YARDSTICK
from diarisk.studies.results import Evaluation


def forest(evaluation: Evaluation, names: Sequence[str]) -> Drawing:
    """Each model's AUROC and, if there is a reference, its paired differences from that."""
    models = [evaluation.performance[name] for name in names]
    series: dict[str, list[Estimate | None]] = {"AUROC": [m.metrics["auroc"] for m in models]}
    if any(model.versus_reference for model in models):
        for metric, better in (("auroc", "right"), ("log_loss", "left")):
            title = f"{METRICS[metric]} difference ({better} is better)"
            series[title] = [model.versus_reference.get(metric) for model in models]
    count, height = len(series), 0.19 * len(names) + 0.1
    drawing, axes = canvas.panels(
        count, count, height, left=1.75, top=0.05, bottom=0.55, gap=(0.3, 0)
    )
    colours = [{YARDSTICK: ORANGE, evaluation.final: BLUE}.get(name, GREY) for name in names]
    final = names.index(evaluation.final)
    for ax, (title, estimates) in zip(axes, series.items(), strict=True):
        intervals(ax, estimates, colours)
        ax.axhspan(final - 0.5, final + 0.5, color=BLUE, alpha=0.08, linewidth=0)
        ax.set_xlabel(title.replace(" (", "\n("), size=7.5)
    for ax in axes[1:]:
        ax.axvline(0, color=ORANGE, linewidth=0.9, dashes=(3, 1.2), zorder=1)
    labels = [canvas.fitted(evaluation.labels[name], 1.6) for name in names]
    canvas.name_rows(axes[0], labels, bold=final)
    return drawing


def intervals(ax: Axes, estimates: Sequence[Estimate | None], colours: Sequence[str]) -> None:
    value, low, high = np.array([astuple(e)[:3] if e else [np.nan] * 3 for e in estimates]).T
    rows = np.arange(len(estimates))
    ax.hlines(rows, low, high, colors=colours, linewidth=1.2)
    ax.scatter(value, rows, s=16, c=colours, linewidths=0, zorder=3)
    ax.set_ylim(len(rows) - 0.5, -0.5)
    ax.yaxis.set_visible(False)
    ax.spines["left"].set_visible(False)


def learned_curves(
    edges: Sequence[EdgeCurves], columns: Sequence[Column], names: Sequence[str]
) -> Drawing:
    """The curves that leave each input, on one scale."""
    drawing, axes = canvas.small_multiples(len(edges), top=0.25)
    reach = 1.05 * max(abs(edge.y).max() for edge in edges) or 1
    for ax, edge in zip(axes, edges, strict=True):
        column = columns[edge.source]
        style = "o" if column.levels else "-"
        ax.plot(edge.x, edge.y, style, color=BLUE, alpha=0.55, linewidth=0.8, markersize=2.5)
        ax.set_ylim(-reach, reach)
        if column.levels:
            levels = [canvas.fitted(column.show(x), 1.2 / len(edge.x)) for x in edge.x]
            ax.set_xticks(edge.x, levels if len(levels) < 5 else [""] * len(levels))
            ax.margins(x=0.3)
        canvas.name_panel(ax, names[edge.source], column.unit)
    return drawing


def pareto(search: Mapping[str, Any]) -> Drawing:
    """`search` is the "pareto" entry of a hybrid's details."""
    x, y = np.array(search["instability"]), np.array(search["balanced_accuracy"])
    front, chosen = search["front"], search["chosen"]
    drawing, (ax,) = canvas.panels(1, 1, 2.3, left=1.7, right=1.5, top=0.35)
    others = ax.plot(x, y, "o", color=PALE, markersize=4)[0]
    best = ax.plot(x[front], y[front], "o-", color=BLUE, markersize=4)[0]
    ring = ax.plot(x[chosen], y[chosen], "o", mec=VERMILION, mfc="none", mew=1.3, markersize=9)[0]
    for i in {0, chosen, len(x) - 1}:
        label = f"weight {search['weight'][i]:.2f}"
        ax.annotate(label, (x[i], y[i]), (7, -8), textcoords="offset points", size=7, color=INK)
    ax.margins(0.1)
    ax.set(xlabel="Shapley instability", ylabel="Balanced accuracy")
    ax.yaxis.set_label_coords(-0.13, 0.5)
    canvas.legend(drawing, [(best, "Pareto front"), (others, "Other weights"), (ring, "Chosen")])
    return drawing
