"""From the average risk to one patient's, a variable at a time."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure as Drawing

from diarisk.explain.explanation import Explanation
from diarisk.explain.wording import percent, points, subject
from diarisk.report.figures import canvas
from diarisk.report.figures.canvas import BLUE, GREY, INK, PALE, VERMILION
from diarisk.report.wording import sentence_case

MAX_STEPS = 9
NAMES = 1.75
"""The room for names and values, in inches."""


def waterfalls(explanation: Explanation, output: str | None = None) -> Drawing:
    """One panel for each patient, side by side."""
    count, steps = len(explanation), min(len(explanation.schema.columns), MAX_STEPS)
    room = NAMES if count > 1 else 1.4 * NAMES
    drawing, axes = canvas.panels(
        count, count, 0.2 * (steps + 2), left=room + 0.08, top=0.08, gap=(room + 0.2, 0)
    )
    for row, ax in enumerate(axes):
        _waterfall(ax, explanation, row, output, room)
    return drawing


def _waterfall(
    ax: Axes, explanation: Explanation, row: int, output: str | None, room: float
) -> None:
    k = explanation.outputs.index(output)
    names, sizes = _steps(explanation, row, output, room)
    levels = explanation.base[k] + np.append(0, np.cumsum(sizes))
    rows, last = np.arange(1, len(sizes) + 1), len(sizes) + 1
    bars = [
        [(start, y - 0.33), (end, y - 0.33), (end, y + 0.33), (start, y + 0.33)]
        for y, start, end in zip(rows, levels[:-1], levels[1:], strict=True)
    ]
    colours = [VERMILION if size > 0 else BLUE for size in sizes]
    ax.add_collection(PolyCollection(bars, facecolors=colours, edgecolors=colours, linewidths=0.4))
    ax.vlines(levels, np.arange(last), np.arange(last) + 1, color=PALE, linewidth=0.7, zorder=0)
    ax.scatter(levels[[0, -1]], [0, last], s=22, c=[GREY, INK], linewidths=0, clip_on=False)

    span = max(np.ptp(levels), 0.005)
    inches = ax.get_position().width * canvas.FULL
    ax.set_xlim(levels.min() - 0.06 * span, levels.max() + 0.45 * span / (inches - 0.45))
    ends = [levels[0], *np.maximum(levels[:-1], levels[1:]), levels[-1]]
    texts = [percent(levels[0]), *map(points, sizes), percent(explanation.risk[row, k])]
    for y, (x, text) in enumerate(zip(ends, texts, strict=True)):
        weight = "bold" if y == last else "normal"
        ax.text(x + 0.07 * span / inches, y, text, va="center", size=7.5, weight=weight)
    canvas.name_rows(ax, ["Average", *names, "This patient"], bold=last)
    left, right = np.clip(ax.get_xlim(), 0, 1)
    ax.set_xticks([tick for tick in ax.get_xticks() if left <= tick <= right])
    ax.xaxis.set_major_formatter(canvas.as_percent())
    ax.set_xlabel(canvas.fitted(sentence_case(subject(explanation.outputs.names[k])), inches))
    ax.spines["left"].set_visible(False)


def _steps(
    explanation: Explanation, row: int, output: str | None, room: float
) -> tuple[list[str], list[float]]:
    """The largest contributions, with the rest as one step."""
    reasons = explanation.reasons(row, output)
    named = reasons if len(reasons) <= MAX_STEPS else reasons[: MAX_STEPS - 1]
    names, sizes = [], [reason.contribution for reason in named]
    for reason in named:
        value = canvas.fitted(reason.shown, room / 2)
        label = canvas.fitted(reason.column.label, room - canvas.widest([value]) - 0.06)
        names.append(f"{label}: {value}")
    if rest := reasons[len(named) :]:
        names.append(f"{len(rest)} other variables")
        sizes.append(sum(reason.contribution for reason in rest))
    return names, sizes
