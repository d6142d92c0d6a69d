"""The house style, panels with fixed margins, and drawings as files.

Margins are given in inches because Matplotlib's automatic layouts draw everything again.
"""

import re
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Drawing
from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.textpath import text_to_path
from matplotlib.ticker import EngFormatter, FuncFormatter, MaxNLocator

from diarisk.arrays import Floats

FULL, HALF = 7.0, 3.5
"""Widths in inches: a journal's page, and one of its columns."""
DPI = 200

# Okabe and Ito's colours, which stay apart under every common colour blindness.
BLUE, VERMILION, ORANGE, SKY = "#0072B2", "#D55E00", "#E69F00", "#56B4E9"
GREEN, PURPLE = "#009E73", "#CC79A7"
INK, GREY, PALE = "#1c2329", "#78828b", "#c3c9ce"

# Tried in turn for letters that the main font lacks.
_FALLBACK_FONTS = (
    *("DejaVu Sans", "Noto Sans CJK SC", "Noto Sans CJK JP", "Microsoft YaHei", "Malgun Gothic"),
    *("Nirmala UI", "Arial Unicode MS"),
)
_STYLE: dict[str, Any] = {
    "font.sans-serif": ["Arial", "Liberation Sans", "DejaVu Sans"],
    "font.size": 8,
    "text.color": INK,
    "text.parse_math": False,  # a user's "$" is a dollar
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 8,
    "axes.titleweight": "bold",
    "axes.titley": 1.0,  # a fixed height, which spares a search for one
    "axes.formatter.useoffset": False,
    **{f"{axis}tick.color": GREY for axis in "xy"},
    **{f"{axis}tick.labelcolor": INK for axis in "xy"},
    **{f"{axis}tick.labelsize": 7.5 for axis in "xy"},
    **{f"{axis}tick.major.size": 2.5 for axis in "xy"},
    **{f"{axis}tick.major.width": 0.6 for axis in "xy"},
    "legend.frameon": False,
    "legend.fontsize": 7.5,
    "legend.columnspacing": 1.4,
    "legend.handletextpad": 0.5,
    "lines.linewidth": 1.2,
    "svg.fonttype": "none",  # text stays text, in any script, and can be edited
    "svg.hashsalt": "diarisk",
}
# Matplotlib's settings belong to the process, so one thread draws at a time.
_DRAWING = threading.Lock()


@dataclass(frozen=True)
class Picture:
    svg: bytes
    png: bytes
    half: bool
    """Whether two such pictures fit side by side."""


def picture(draw: Callable[[], Drawing], png: bool = True, stamp: str = "") -> Picture:
    """Draw in the house style, whatever the caller's own settings, and leave those as they were.

    The opening words of `stamp` go in a corner, so that a caution travels with the file.
    """
    vector, raster = BytesIO(), BytesIO()
    with _house_style():
        drawing = draw()
        if stamp:
            words = stamp.partition(":")[0]
            drawing.text(0.003, 0.003, words, size=6, weight="bold", color=VERMILION, va="bottom")
        drawing.savefig(vector, format="svg", metadata={"Date": None})
        if png:
            drawing.savefig(raster, format="png", dpi=DPI, pil_kwargs={"compress_level": 1})
    return Picture(vector.getvalue(), raster.getvalue(), drawing.get_figwidth() <= HALF)


@contextmanager
def _house_style() -> Iterator[None]:
    installed = set(fontManager.get_font_names())
    fonts = {"font.family": ["sans-serif", *(f for f in _FALLBACK_FONTS if f in installed)]}
    with _DRAWING, matplotlib.style.context(["default", _STYLE | fonts]), warnings.catch_warnings():
        # Only the PNG lacks such a letter: a browser sets the SVG's text in its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        yield


def panels(
    count: int,
    columns: int,
    height: float,
    *,
    width: float = FULL,
    left: float = 0.55,
    right: float = 0.15,
    top: float = 0.25,
    bottom: float = 0.45,
    gap: tuple[float, float] = (0.55, 0.6),
) -> tuple[Drawing, list[Axes]]:
    """`count` panels, each `height` tall, in rows of `columns`. `gap` is across, then down."""
    rows = -(-count // columns)
    across = (width - left - right - gap[0] * (columns - 1)) / columns
    total = top + rows * height + (rows - 1) * gap[1] + bottom
    drawing = Drawing((width, total))
    axes = []
    for row, column in (divmod(i, columns) for i in range(count)):
        x, y = left + column * (across + gap[0]), total - top - height - row * (height + gap[1])
        ax = drawing.add_axes((x / width, y / total, across / width, height / total))
        # Labels at a fixed distance spare a measurement of every tick.
        ax.xaxis.set_label_coords(0.5, -0.25 / height)
        ax.yaxis.set_label_coords(-0.38 / across, 0.5)
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_major_locator(MaxNLocator(6 if across > 1.7 else 4, steps=[1, 2, 5, 10]))
        axes.append(ax)
    return drawing, axes


def legend(drawing: Drawing, entries: Sequence[tuple[Artist, str]], columns: int = 5) -> None:
    """A key along the top. Labels are set afterwards, so that one may begin with "_"."""
    key = drawing.legend(
        [artist for artist, _ in entries],
        ["-"] * len(entries),
        loc="upper center",
        ncols=columns,
        borderaxespad=0.1,
    )
    room = max(drawing.get_figwidth() / min(columns, len(entries)) - 0.45, 1.3)
    for text, (_, label) in zip(key.get_texts(), entries, strict=True):
        text.set_text(fitted(label, room))


def as_percent() -> FuncFormatter:
    return FuncFormatter(lambda share, _: f"{round(100 * share, 6):zg}%")


def fitted(text: str, inches: float) -> str:
    """Text on one line, shortened in the middle to fit: names often differ only at the end."""
    text = " ".join(re.sub("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", " ", text).split())
    width = widest([text])
    if width <= inches:
        return text
    kept = max(int(len(text) * inches / width) - 2, 3)
    return f"{text[: kept - kept // 3]}…{text[-(kept // 3) :]}"


def widest(texts: Iterable[str]) -> float:
    """In inches, at the size of a tick label."""
    font = FontProperties(size=7.5)
    return max(text_to_path.get_text_width_height_descent(t, font, False)[0] for t in texts) / 72


def class_colours(count: int) -> list[str]:
    """From the mildest class to the event, which is always vermilion."""
    between = [INK, GREEN, PURPLE, SKY, ORANGE]
    return [BLUE, *(between[k % len(between)] for k in range(count - 2)), VERMILION]


def histogram(ax: Axes, edges: Floats, shares: Floats, colour: str, wash: float = 0.2) -> Artist:
    """An outline with a wash, so that overlapping groups all show."""
    heights = np.concatenate([[0], np.nan_to_num(shares).repeat(2), [0]])
    return ax.fill(edges.repeat(2), heights, facecolor=(colour, wash), edgecolor=colour, lw=0.8)[0]


def small_multiples(count: int, left: float = 0.4, top: float = 0.5) -> tuple[Drawing, list[Axes]]:
    """A panel for each of several variables, four to a row. Title them with `name_panel`."""
    return panels(count, 4, 0.85, left=left, top=top, bottom=0.42, gap=(left + 0.1, 0.68))


def name_panel(ax: Axes, name: str, unit: str | None) -> None:
    room = ax.get_position().width * FULL + 0.12  # a title may overhang a little
    ax.set_title(fitted(name, room), size=7.5)
    ax.set_xlabel(fitted(unit or "", room), size=7, color=GREY, labelpad=0)
    ax.xaxis.set_label_coords(0.5, -0.24)
    if max(map(abs, ax.get_xlim())) >= 10_000:  # such numbers in full would run together
        ax.xaxis.set_major_formatter(EngFormatter(sep=""))


def name_rows(ax: Axes, names: Sequence[str], offset: float = 0, bold: int | None = None) -> None:
    """Label rows 0, 1, ... from the top. Plain text costs a fraction of what ticks do."""
    ax.set_ylim(len(names) - 0.5 + offset, offset - 0.5)
    ax.yaxis.set_visible(False)
    for i, name in enumerate(names):
        weight = "bold" if i == bold else "normal"
        style: dict[str, Any] = {"ha": "right", "va": "center", "size": 7.5, "weight": weight}
        ax.text(-0.02, i + offset, name, transform=ax.get_yaxis_transform(), **style)
