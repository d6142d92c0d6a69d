"""ROC, precision-recall, calibration and decision curves, and risk by outcome.

With two classes each is one panel. With more, most have a panel for each class.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Drawing

from diarisk.arrays import Floats
from diarisk.evaluate import Band, Curves
from diarisk.report.figures import canvas
from diarisk.report.figures.canvas import BLUE, GREY, INK, ORANGE, PALE, VERMILION
from diarisk.report.wording import class_labels
from diarisk.studies.lineup import YARDSTICK
from diarisk.studies.results import Evaluation

GUIDE: dict[str, Any] = {"color": GREY, "linewidth": 0.8, "linestyle": ":", "zorder": 1}
Key = list[tuple[Artist, str]]


def roc(evaluation: Evaluation) -> Drawing:
    def panel(ax: Axes, name: str) -> Key:
        key = _models(
            ax, evaluation, name, lambda c: (c.roc.false_positive_rate, c.roc.sensitivity)
        )
        ax.set(xlim=(0, 1), ylim=(0, 1.01))
        return [*key, (ax.plot([0, 1], [0, 1], **GUIDE)[0], "Chance")]

    return _by_class(evaluation, panel, "1 − specificity", "Sensitivity")


def precision_recall(evaluation: Evaluation) -> Drawing:
    def points(curves: Curves) -> tuple[Floats, Floats]:
        return curves.precision_recall.recall, curves.precision_recall.precision

    def panel(ax: Axes, name: str) -> Key:
        key = _models(ax, evaluation, name, points)
        ax.set(xlim=(0, 1), ylim=(0, 1.01))
        return [*key, (ax.axhline(_final(evaluation, name).prevalence, **GUIDE), "Chance")]

    return _by_class(evaluation, panel, "Sensitivity (recall)", "PPV (precision)")


def calibration(evaluation: Evaluation) -> Drawing:
    def panel(ax: Axes, name: str) -> Key:
        curve = _final(evaluation, name).calibration
        smooth, tenths = curve.smooth, curve.grouped
        top = min(1.05 * np.nanmax([*smooth.x, *smooth.value, *tenths.high, 0.01]), 1.01)
        ax.set(xlim=(0, top), ylim=(0, top))
        ax.vlines(tenths.x, tenths.low, tenths.high, color=INK, linewidth=0.7, zorder=3)
        return [
            (ax.plot(smooth.x, smooth.value, color=BLUE, linewidth=1.8)[0], "Smooth curve"),
            (_shade(ax, smooth), "95% interval"),
            (ax.plot(tenths.x, tenths.value, "o", color=INK, markersize=3)[0], "Tenths of risk"),
            (ax.plot([0, 1], [0, 1], **GUIDE)[0], "Perfect agreement"),
        ]

    return _by_class(evaluation, panel, "Predicted risk", "Observed share")


def decision(evaluation: Evaluation) -> Drawing:
    """For the event alone: no one is treated for being in the mildest class."""

    def panel(ax: Axes, name: str) -> Key:
        curves = _final(evaluation, name)
        model, everyone = curves.decision.model, curves.decision.treat_all
        key = _models(ax, evaluation, name, lambda c: (c.decision.model.x, c.decision.model.value))
        _shade(ax, model)
        top = max(curves.prevalence, 0.001)
        ax.set(xlim=(0, last_threshold(curves.prevalence)), ylim=(-0.12 * top, 1.12 * top))
        ax.yaxis.set_major_formatter("{x:zg}")
        return [
            *key,
            (ax.plot(everyone.x, everyone.value, ":", color=INK, lw=0.9)[0], "Act on everyone"),
            (ax.axhline(0, color=INK, linewidth=0.6), "Act on no one"),
        ]

    return _by_class(evaluation, panel, "Risk threshold", "Net benefit", event_only=True)


def last_threshold(prevalence: float) -> float:
    """Thresholds of many times the prevalence flag almost no one."""
    return float(np.clip(5 * prevalence, 0.1, max(0.8, (1 + prevalence) / 2)))


def risk_by_outcome(evaluation: Evaluation) -> Drawing:
    binary, threshold = len(evaluation.cohort.classes) == 2, evaluation.model.card.threshold
    labels = class_labels(evaluation.cohort) if binary else ["Other classes", "This class"]

    def panel(ax: Axes, name: str) -> Key:
        risks = _final(evaluation, name).distribution
        key: Key = []
        groups = zip((risks.non_events, risks.events), (BLUE, VERMILION), labels, strict=True)
        for shares, colour, label in groups:
            # Bins joined in pairs are less ragged in a cohort of hundreds.
            paired = shares.reshape(-1, 2).sum(axis=1)
            key.append((canvas.histogram(ax, risks.edges[::2], paired, colour), label))
        ax.set(xlim=(0, risks.edges[-1]), ylim=(0, None))
        if threshold is not None:
            key.append(
                (ax.axvline(threshold, color=INK, linewidth=0.9, dashes=(4, 2)), "Threshold")
            )
        return key

    return _by_class(evaluation, panel, "Predicted risk", "Share of the group")


def _by_class(
    evaluation: Evaluation,
    panel: Callable[[Axes, str], Key],
    x_label: str,
    y_label: str,
    event_only: bool = False,
) -> Drawing:
    names = list(evaluation.performance[evaluation.final].curves)
    if event_only:
        names = names[-1:]
        drawing, axes = canvas.panels(1, 1, 2.2, left=1.2, right=0.9, top=0.3)
    elif len(names) == 1:
        drawing, axes = canvas.panels(1, 1, 2.6, width=canvas.HALF, top=0.45, right=0.22)
    else:
        drawing, axes = canvas.panels(len(names), 3, 1.75, top=0.5, right=0.2, gap=(0.5, 0.75))
        for ax, label in zip(axes, class_labels(evaluation.cohort), strict=True):
            ax.set_title(canvas.fitted(label, 1.7))
    for ax, name in zip(axes, names, strict=True):
        ax.set_xlabel(x_label)
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_major_formatter(canvas.as_percent())
        key = panel(ax, name)
    for ax in axes[::3]:
        ax.set_ylabel(y_label)
    canvas.legend(drawing, key, columns=2 if drawing.get_figwidth() == canvas.HALF else 5)
    return drawing


def _final(evaluation: Evaluation, class_name: str) -> Curves:
    return evaluation.performance[evaluation.final].curves[class_name]


def _models(
    ax: Axes,
    evaluation: Evaluation,
    class_name: str,
    points: Callable[[Curves], tuple[Floats, Floats]],
) -> Key:
    """One line a model. Only two are told apart, which stays legible with any number."""
    key = {}
    for name, label, style in _line_styles(evaluation):
        curves = evaluation.performance[name].curves[class_name]
        key[label] = ax.plot(*points(curves), **style)[0]
    return [(line, label) for label, line in key.items()]


def _line_styles(evaluation: Evaluation) -> Iterator[tuple[str, str, dict[str, Any]]]:
    final, labels = evaluation.final, evaluation.labels
    yield final, f"{labels[final]} (final)", {"color": BLUE, "linewidth": 1.8, "zorder": 4}
    if final != YARDSTICK and YARDSTICK in evaluation.performance:
        yield YARDSTICK, labels[YARDSTICK], {"color": ORANGE, "dashes": (3, 1.2), "zorder": 3}
    others = [name for name in evaluation.performance if name not in (final, YARDSTICK)]
    for name in others:
        label = f"{len(others)} other models" if len(others) > 1 else labels[name]
        yield name, label, {"color": PALE, "linewidth": 0.7, "zorder": 2}


def _shade(ax: Axes, band: Band) -> Artist:
    return ax.fill_between(band.x, band.low, band.high, color=BLUE, alpha=0.14, linewidth=0)
