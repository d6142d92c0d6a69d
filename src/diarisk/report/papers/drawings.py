"""The figures of the comparison page."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Drawing

from diarisk.arrays import Floats
from diarisk.learners.networks.losses import weight_penalty
from diarisk.report.figures import canvas
from diarisk.report.figures.canvas import BLUE, GREEN, GREY, INK, ORANGE, PALE, VERMILION
from diarisk.report.papers.measures import measure
from diarisk.studies.papers.analyses import majority_accuracy
from diarisk.studies.papers.reproduction import Reproduction
from diarisk.studies.results import Study

COLOURS = (BLUE, ORANGE, GREEN, VERMILION, GREY)


def three_columns(reproduction: Reproduction) -> Drawing:
    models, metrics = reproduction.models, reproduction.paper.headline
    drawing, axes = _by_model(reproduction, models, metrics)
    arms = (
        ("Ours, as published", reproduction.as_published, VERMILION, 0.0),
        ("Ours, without leaks", reproduction.leak_free, BLUE, 0.24),
    )
    key = {}
    for ax, metric in zip(axes, metrics, strict=True):
        key["The paper"] = _claims(ax, reproduction, list(models), metric, -0.24)
        for label, study, colour, shift in arms:
            rows = [i + shift for i, model in enumerate(models) if model in study.performance]
            found = [study.performance[m].metrics[metric] for m in models if m in study.performance]
            ax.hlines(rows, [e.low for e in found], [e.high for e in found], colour, linewidth=1)
            key[label] = ax.plot([e.value for e in found], rows, "o", color=colour, ms=3.2)[0]
            if metric == "accuracy":
                ax.axvline(majority_accuracy(study), color=colour, lw=0.7, dashes=(3, 2), zorder=1)
    canvas.legend(drawing, [(artist, label) for label, artist in key.items()])
    return drawing


def splits(reproduction: Reproduction, metrics: Sequence[str]) -> Drawing:
    study = reproduction.as_published
    models = {name: study.labels[name] for name in study.performance}
    drawing, axes = _by_model(reproduction, models, metrics)
    for ax, metric in zip(axes, metrics, strict=True):
        scores = np.array([study.folds.scores[metric][model] for model in models])
        rows = np.arange(len(models))[:, None] + np.linspace(-0.25, 0.25, scores.shape[1])
        dots = ax.plot(scores.ravel(), rows.ravel(), "o", color=VERMILION, ms=2, alpha=0.5, mew=0)
        claims = _claims(ax, reproduction, list(models), metric, 0)
    canvas.legend(drawing, [(claims, "The paper"), (dots[0], "One of our splits, as published")])
    return drawing


def _by_model(
    reproduction: Reproduction, models: Mapping[str, str], metrics: Sequence[str]
) -> tuple[Drawing, list[Axes]]:
    """A panel for each metric, and in each a row for each model."""
    count, height = len(metrics), 0.3 * len(models)
    drawing, axes = canvas.panels(count, count, height, left=1.85, top=0.3, gap=(0.25, 0))
    for ax, metric in zip(axes, metrics, strict=True):
        canvas.name_rows(ax, [""] * len(models))
        ax.set_xlabel(measure(metric, reproduction.as_published))
        ax.spines["left"].set_visible(False)
        for row in range(1, len(models)):
            ax.axhline(row - 0.5, color=PALE, linewidth=0.4)
    final = list(models).index(reproduction.as_published.final)
    canvas.name_rows(axes[0], [canvas.fitted(name, 1.65) for name in models.values()], bold=final)
    return drawing, axes


def _claims(
    ax: Axes, reproduction: Reproduction, models: Sequence[str], metric: str, shift: float
) -> Artist:
    values = np.array([reproduction.claimed(model, metric) for model in models], float)
    return ax.plot(values, np.arange(len(models)) + shift, "D", color=INK, ms=3.5, zorder=4)[0]


def isotonic(curves: Mapping[str, tuple[Floats, Floats]]) -> Drawing:
    drawing, (ax,) = canvas.panels(1, 1, 2.5, left=2.2, right=2.2, top=0.35)
    ax.plot([0, 1], [0, 1], color=PALE, dashes=(3, 2))
    key = [
        (ax.plot(*curve, color=colour)[0], label)
        for (label, curve), colour in zip(curves.items(), cycle(COLOURS))
    ]
    ax.set(xlabel="Predicted risk", ylabel="Observed share")
    canvas.legend(drawing, key)
    return drawing


def sparsity(studies: Mapping[float, Study]) -> Drawing:
    """`studies` go by the share of values blanked. Models that all of them fit are drawn."""
    drawing, (ax,) = canvas.panels(1, 1, 2.1, left=1.7, right=1.5, top=0.35)
    first, key = next(iter(studies.values())), []
    shared = [m for m in first.performance if all(m in s.performance for s in studies.values())]
    for model, colour in zip(reversed(shared), cycle(COLOURS)):
        areas = [study.performance[model].metrics["auroc"] for study in studies.values()]
        ax.vlines(list(studies), [e.low for e in areas], [e.high for e in areas], colour, lw=0.8)
        line = ax.plot(list(studies), [e.value for e in areas], "o-", color=colour, ms=3)[0]
        key.append((line, first.labels[model]))
    ax.xaxis.set_major_formatter(canvas.as_percent())
    ax.set(xlabel="Values set to zero", ylabel="AUROC")
    canvas.legend(drawing, key)
    return drawing


def loss_surface() -> Drawing:
    weight, ratio = np.meshgrid(np.linspace(-2, 2, 33), np.linspace(0, 1, 11))
    drawing = Drawing((canvas.FULL, 3.0))
    ax: Any = drawing.add_axes((0.2, 0.08, 0.6, 0.98), projection="3d")
    ax.plot_surface(weight, ratio, weight_penalty(weight, 1.0, ratio), cmap="viridis", lw=0)
    ax.set(xlabel="Weight w", ylabel="α (share of L1)", zlabel="Penalty")
    ax.set(xticks=[-2, 0, 2], yticks=[0, 0.5, 1], zticks=[0, 2, 4])
    ax.view_init(22, 115)
    return drawing
