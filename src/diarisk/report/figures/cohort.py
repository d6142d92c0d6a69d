"""The predictors: their distributions, their correlations, and a map of the people."""

from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Drawing
from matplotlib.patches import Patch

from diarisk.arrays import Floats
from diarisk.data.schema import Column
from diarisk.evaluate import Description, LevelCounts
from diarisk.report.figures import canvas
from diarisk.report.wording import number
from diarisk.studies.embedding import Embedding

MAX_LEVELS = 4
MAX_NUMBERED = 12


def distributions(
    columns: Sequence[Column],
    names: Sequence[str],
    descriptions: Sequence[Description],
    classes: Sequence[str],
) -> Drawing:
    drawing, axes = canvas.small_multiples(len(columns), left=0.1)
    colours = canvas.class_colours(len(classes))
    wash = 0.2 if len(classes) == 2 else 0.04  # three washes make mud
    for ax, column, name, description in zip(axes, columns, names, descriptions, strict=True):
        if isinstance(description.overall, LevelCounts):
            _bars(ax, column, description.overall, description.histogram.shares, colours)
        else:
            for shares, colour in zip(description.histogram.shares, colours, strict=True):
                canvas.histogram(ax, description.histogram.edges, shares, colour, wash)
        canvas.name_panel(ax, name, column.unit)
        ax.set_ylim(bottom=0)
        ax.yaxis.set_visible(False)
        ax.spines["left"].set_visible(False)
    swatches = [Patch(facecolor=(colour, 0.2), edgecolor=colour) for colour in colours]
    canvas.legend(drawing, list(zip(swatches, classes, strict=True)))
    return drawing


def _bars(
    ax: Axes, column: Column, overall: LevelCounts, shares: Floats, colours: Sequence[str]
) -> None:
    shown = np.sort(np.argsort(overall.counts)[::-1][:MAX_LEVELS])
    width = 0.8 / len(colours)
    for k, colour in enumerate(colours):
        starts = np.arange(len(shown)) - 0.4 + k * width
        edges = np.column_stack([starts, starts + 0.9 * width]).ravel()
        heights = np.column_stack([shares[k, shown], np.zeros(len(shown))]).ravel()[:-1]
        canvas.histogram(ax, edges, heights, colour)
    room = 1.45 / len(shown)
    ax.set_xticks(range(len(shown)), [canvas.fitted(column.levels[i], room) for i in shown])


def correlations(pearson: Floats, spearman: Floats, names: Sequence[str]) -> Drawing:
    """Pearson's below the diagonal and Spearman's above it."""
    count, names = len(names), [canvas.fitted(name, 1.55) for name in names]
    matrix = np.where(np.tri(count, dtype=bool), pearson, spearman)
    np.fill_diagonal(matrix, np.nan)
    width = min(0.55 * count, 4.5)
    left = max((canvas.FULL - width) / 2, 1.95)
    right = canvas.FULL - left - width
    drawing, (ax,) = canvas.panels(
        1, 1, count * (0.27 if count <= MAX_NUMBERED else 0.19), left=left, right=right, bottom=0.1
    )
    colours = colormaps["RdBu_r"].with_extremes(bad=canvas.PALE)
    mesh = ax.pcolormesh(matrix, cmap=colours, vmin=-1, vmax=1, edgecolor="white", linewidth=1)
    canvas.name_rows(ax, [f"{name} ({i})" for i, name in enumerate(names, 1)], offset=0.5)
    ax.set_axis_off()
    for i in range(count):
        ax.text(
            i + 0.5,
            -0.15,
            f"({i + 1})" if count <= MAX_NUMBERED else str(i + 1),
            ha="center",
            va="bottom",
            size=7.5,
        )
    if count > MAX_NUMBERED:
        drawing.colorbar(mesh, ax.inset_axes((1.025, 0.3, 0.02, 0.4)), ticks=[-1, 0, 1])
        return drawing
    for i, j in np.argwhere(np.isfinite(matrix)):
        colour = "white" if abs(matrix[i, j]) > 0.6 else canvas.INK
        text = number(matrix[i, j], 2)
        ax.text(j + 0.5, i + 0.5, text, ha="center", va="center", size=7, color=colour)
    return drawing


def embedding(embedded: Embedding, classes: Sequence[str]) -> Drawing:
    drawing, (ax,) = canvas.panels(1, 1, 2.7, left=1.6, right=1.6, bottom=0.05)
    key: list[tuple[Artist, str]] = []
    for k, colour in enumerate(canvas.class_colours(len(classes))):
        x, y = embedded.points[embedded.y == k].T
        dots = ax.plot(x, y, "o^sD"[k % 4], color=colour, markersize=3.2, mew=0, alpha=0.7)
        key.append((dots[0], classes[k]))
    ax.set_axis_off()
    canvas.legend(drawing, key)
    return drawing
