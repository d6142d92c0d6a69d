"""Subgroups, capacity and the shift in predictors."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure as Drawing

from diarisk.evaluate import Capacity, Estimate, Subgroup
from diarisk.report.figures import canvas
from diarisk.report.figures.canvas import BLUE, GREY, ORANGE, VERMILION
from diarisk.report.figures.models import intervals
from diarisk.report.wording import METRICS

_MEASURES = ("auroc", "observed_expected", "sensitivity")
_DASHED: dict[str, Any] = {"linewidth": 0.9, "dashes": (3, 1.2), "zorder": 1}


def subgroup_forest(rows: Mapping[str, Subgroup], overall: Mapping[str, Estimate]) -> Drawing:
    """Each subgroup's measures against those of everyone."""
    height = 0.19 * len(rows) + 0.1
    drawing, axes = canvas.panels(3, 3, height, left=1.75, top=0.05, gap=(0.3, 0))
    for ax, metric in zip(axes, _MEASURES, strict=True):
        intervals(ax, [subgroup.metrics[metric] for subgroup in rows.values()], [BLUE] * len(rows))
        ax.axvline(overall[metric].value, color=ORANGE, **_DASHED)
        ax.set_xlabel(METRICS[metric], size=7.5)
    canvas.name_rows(axes[0], [canvas.fitted(name, 1.6) for name in rows])
    return drawing


def gains(capacity: Capacity) -> Drawing:
    band = capacity.share_found
    tested, found, low, high = (
        np.append(0, part)
        for part in (band.x / capacity.population, band.value, band.low, band.high)
    )
    drawing, (ax,) = canvas.panels(1, 1, 2.2, width=canvas.HALF, top=0.3, right=0.2)
    ax.fill_between(tested, low, high, color=BLUE, alpha=0.15, linewidth=0)
    model = ax.plot(tested, found, color=BLUE)[0]
    chance = ax.plot([0, 1], [0, 1], color=GREY, **_DASHED)[0]
    ax.set(xlim=(0, 1), ylim=(0, 1.01), xlabel="People tested", ylabel="Cases found")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(canvas.as_percent())
    canvas.legend(drawing, [(model, "Highest risk first"), (chance, "At random")])
    return drawing


def shift(names: Sequence[str], differences: Sequence[float], large: float) -> Drawing:
    """An infinite difference runs off the panel."""
    values = np.nan_to_num(differences, nan=0.0, posinf=100, neginf=-100)
    reach = 1.1 * max(1.2 * large, abs(values[abs(values) < 100]).max(initial=0))
    drawing, (ax,) = canvas.panels(1, 1, 0.19 * len(names) + 0.1, left=2.2, right=1.2, top=0.05)
    colours = [VERMILION if abs(value) > large else BLUE for value in values]
    ax.barh(range(len(names)), values, height=0.6, color=colours)
    ax.axvline(0, color=GREY, linewidth=0.6)
    for limit in (-large, large):
        ax.axvline(limit, color=ORANGE, **_DASHED)
    ax.set(xlim=(-reach, reach), xlabel="Standardised difference (right is higher here)")
    ax.spines["left"].set_visible(False)
    canvas.name_rows(ax, [canvas.fitted(name, 2.0) for name in names])
    return drawing
