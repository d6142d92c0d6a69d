"""Shapley values over a cohort: their sizes, their spread, and their course along each variable."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Drawing

from diarisk.arrays import Floats
from diarisk.data.column import Column
from diarisk.explain.bands import DecisionBand
from diarisk.explain.wording import subject
from diarisk.report.figures import canvas
from diarisk.report.figures.canvas import BLUE, GREY, INK, PALE, VERMILION
from diarisk.report.wording import predictor_labels, sentence_case
from diarisk.studies.explanations import Explanations

MAX_DOTS = 300
"""In a row or a panel. More would only hide each other, and swell the file."""
SHADES = (BLUE, "#6FAFD4", "#A383BF", "#E89A62", VERMILION)
Key = list[tuple[Artist, str]]


def overview(found: Explanations, variables: Sequence[int]) -> Drawing:
    """Importance with its interval for each output, beside a beeswarm for the event."""
    outputs, labels = found.sample.outputs, predictor_labels(found.sample.schema)
    height = (0.24 if len(outputs.names) == 1 else 0.3) * len(variables) + 0.1
    top = 0.25 if len(outputs.names) == 1 else 0.42
    drawing, (left, right) = canvas.panels(2, 2, height, left=1.55, top=top, gap=(0.3, 0))
    _key(left, _importance(left, found, variables), columns=2)
    left.set_xlabel("Mean size of contribution (points)")
    canvas.name_rows(left, [canvas.fitted(labels[j], 1.45) for j in variables])
    _key(right, _beeswarm(right, found, variables), columns=3)
    right.set_xlabel(canvas.fitted(f"Contribution to {subject(outputs.main)} (points)", 2.5))
    return drawing


def dependence(found: Explanations, variables: Sequence[int]) -> Drawing:
    """Contribution against value. With several outputs, each variable has a row of panels."""
    sample, labels = found.sample, predictor_labels(found.sample.schema)
    names = sample.outputs.names
    pairs = [(j, k) for j in variables for k in range(len(names))]
    columns = min(len(names), 4) if len(names) > 1 else 3
    drawing, axes = canvas.panels(len(pairs), columns, 1.05, top=0.25, gap=(0.5, 0.75))
    for ax, (j, k) in zip(axes, pairs, strict=True):
        column, room = sample.schema.columns[j], ax.get_position().width * canvas.FULL
        x, y = sample.X[:MAX_DOTS, j], 100 * sample.values[:MAX_DOTS, j, k]
        _course(ax, column, x, y, room)
        _shade(ax, column, found.band(j, k))
        unit = f" ({column.unit})" if column.unit else ""
        ax.set_xlabel(canvas.fitted(labels[j], room - canvas.widest([unit or " "])) + unit)
        if len(names) > 1:
            ax.set_title(canvas.fitted(sentence_case(subject(names[k])), room), size=7.5)
    for ax in axes[::columns]:
        ax.set_ylabel("Points of risk")
    return drawing


def _key(ax: Axes, entries: Key, columns: int) -> None:
    if entries:
        artists, labels = zip(*entries, strict=True)
        place: dict[str, Any] = {"loc": "lower left", "bbox_to_anchor": (0, 1), "borderaxespad": 0}
        fitted = [canvas.fitted(label, 1.1) for label in labels]
        ax.legend(artists, fitted, ncols=columns, handlelength=0.8, columnspacing=0.8, **place)


def _importance(ax: Axes, found: Explanations, variables: Sequence[int]) -> Key:
    names, rows, key = found.sample.outputs.names, np.arange(len(variables)), Key()
    colours = canvas.class_colours(len(names)) if len(names) > 1 else [INK]
    parts = found.importance, found.importance_low, found.importance_high
    for k, (name, colour) in enumerate(zip(names, colours, strict=True)):
        value, low, high = (100 * part[list(variables), k] for part in parts)
        y = rows + 0.7 * ((k + 0.5) / len(names) - 0.5)
        ax.hlines(y, 0, value, color=colour, alpha=0.22, linewidth=min(14 / len(names), 8))
        ax.hlines(y, low, high, color=colour, linewidth=1)
        dots = ax.plot(value, y, "o", color=colour, markersize=2.8)[0]
        key.append((dots, sentence_case(subject(name))))
    ax.set_xlim(left=0)
    return key if len(names) > 1 else []


def _beeswarm(ax: Axes, found: Explanations, variables: Sequence[int]) -> Key:
    sample = found.sample
    x = 100 * sample.values[:MAX_DOTS, list(variables), sample.outputs.index()].T
    y = np.array([row + _swarm(values, float(np.ptp(x))) for row, values in enumerate(x)])
    shade = np.array([_shades(sample.schema.columns[j], sample.X[:MAX_DOTS, j]) for j in variables])
    # One line of markers a colour is far quicker to draw than dots coloured one by one.
    dots = [
        ax.plot(x[shade == s], y[shade == s], "o", color=colour, markersize=2, mew=0)[0]
        for s, colour in enumerate((PALE, *SHADES), start=-1)
    ]
    ax.axvline(0, color=GREY, linewidth=0.6, zorder=1)
    ax.set_ylim(len(variables) - 0.5, -0.5)
    ax.yaxis.set_visible(False)
    ax.spines["left"].set_visible(False)
    swatches = [ax.plot([], [], "o", color=dots[i].get_color(), ms=4)[0] for i in (1, -1, 0)]
    return list(
        zip(
            swatches,
            ("Low, or no", "High, or yes", "Other"),
            strict=True,
        )
    )


def _swarm(values: Floats, span: float) -> Floats:
    """Offsets that fan out the dots which share a stretch of the axis."""
    stretch = np.floor(values / (span or 1) * 80)
    order = np.argsort(stretch, kind="stable")
    place = np.empty(len(values))
    place[order] = np.arange(len(values)) - np.searchsorted(stretch[order], stretch[order])
    offsets = np.ceil(place / 2) * (-1) ** place
    return offsets * min(0.4 / max(np.abs(offsets).max(), 1), 0.07)


def _shades(column: Column, values: Floats) -> Floats:
    """Each value's place in `SHADES`, by its rank; -1 where it has no order."""
    known = np.sort(values[~np.isnan(values)])
    if not known.size or (column.levels and column.levels != ("no", "yes")):
        return np.full(len(values), -1.0)
    rank = (np.searchsorted(known, values) + np.searchsorted(known, values, "right")) / 2
    lowest, highest = rank[~np.isnan(values)].min(), rank[~np.isnan(values)].max()
    share = (rank - lowest) / (highest - lowest or 1)
    return np.where(np.isnan(values), -1, np.minimum(share * len(SHADES) // 1, len(SHADES) - 1))


def _course(ax: Axes, column: Column, x: Floats, y: Floats, room: float) -> None:
    if column.levels:
        x = x + np.random.default_rng(0).uniform(-0.22, 0.22, len(x))
        names = [canvas.fitted(level, room / len(column.levels)) for level in column.levels]
        ax.set_xticks(
            range(len(names)) if len(names) <= 6 else [], names if len(names) <= 6 else []
        )
        ax.set_xlim(-0.5, len(names) - 0.5)
    ax.plot(x, y, "o", color=BLUE, markersize=2, mew=0, alpha=0.6)
    ax.axhline(0, color=GREY, linewidth=0.6, zorder=1)


def _shade(ax: Axes, column: Column, band: DecisionBand) -> None:
    limits, margin = ax.get_xlim(), 0.5 if column.levels else 0
    for low, high in band.ranges:
        ends = np.clip([low - margin, high + margin], *limits)
        ax.axvspan(*ends, color=VERMILION, alpha=0.12, linewidth=0, zorder=0)
    ax.set_xlim(limits)
