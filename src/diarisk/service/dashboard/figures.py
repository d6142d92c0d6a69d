"""The geometry of the figures. Positions are percentages, so that text keeps its size."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from diarisk.explain.explanation import Reason
from diarisk.explain.wording import percent, points

MAX_STEPS = 7
_THINNEST = 0.8
_LABEL_GAP = 26
"""Two labels on a time axis are at least this share of its width apart."""


@dataclass(frozen=True)
class Step:
    """One row of a waterfall. `start` and `end` are the running risk before and after it."""

    label: str
    value: str
    text: str
    start: float
    end: float

    @property
    def left(self) -> float:
        return min(self.start, self.end)

    @property
    def width(self) -> float:
        return max(abs(self.end - self.start), _THINNEST)


def waterfall(base: float, reasons: Sequence[Reason]) -> list[Step]:
    """From the average to the patient's risk. What is unknown, and what is small, is summed."""
    known = [reason for reason in reasons if reason.shown != "missing"]
    unknown = [reason for reason in reasons if reason.shown == "missing"]
    named = known if len(known) <= MAX_STEPS + 1 else known[:MAX_STEPS]
    rows = [(reason.column.label, reason.shown, reason.contribution) for reason in named]
    for label, rest in (("Other values", known[len(named) :]), ("Unknown values", unknown)):
        if rest:
            rows.append((label, f"({len(rest)})", sum(reason.contribution for reason in rest)))
    levels = base + np.cumsum([0, *(size for _, _, size in rows)])
    x = (2 + 96 * (levels - levels.min()) / max(np.ptp(levels), 0.005)).round(2).tolist()
    steps = [Step(*row[:2], points(row[2]), x[i], x[i + 1]) for i, row in enumerate(rows)]
    return [
        Step("Average", "", percent(base), x[0], x[0]),
        *steps,
        Step("This patient", "", percent(levels[-1]), x[-1], x[-1]),
    ]


def in_hundred(risk: float) -> tuple[int, str]:
    """How many of 100 figures to fill, and the same in words.

    >>> in_hundred(0.164), in_hundred(0.002), in_hundred(0.999)
    ((16, 'About 16'), (0, 'Fewer than 1'), (99, 'More than 99'))
    """
    count = int(f"{100 * risk:.0f}")
    if 0 < count < 100:
        return count, f"About {count}"
    return (99, "More than 99") if count else (0, "Fewer than 1")


@dataclass(frozen=True)
class Reading:
    when: date
    value: float
    text: str
    interval: tuple[float, float] | None = None


@dataclass(frozen=True)
class Mark:
    x: float
    y: float
    text: str
    span: tuple[float, ...] = ()


@dataclass(frozen=True)
class Trend:
    """A measure over time."""

    title: str
    description: str
    points: list[Mark]
    dates: list[Mark]
    ticks: list[Mark]
    limits: list[Mark]


def trend(
    title: str, readings: Sequence[Reading], limits: dict[str, float], from_zero: bool = False
) -> Trend:
    """`readings` are in order of time; `limits` are drawn as labelled lines."""
    ends = [end for each in readings for end in each.interval or (each.value,)]
    ticks = _ticks([*ends, *limits.values(), *([0] if from_zero else [])])

    def y(value: float) -> float:
        return round(100 * (ticks[-1] - value) / (ticks[-1] - ticks[0]), 2)

    first, days = readings[0].when, (readings[-1].when - readings[0].when).days
    xs = [round(6 + 88 * (r.when - first).days / days, 2) if days else 50 for r in readings]
    labelled = _apart(xs)
    return Trend(
        title,
        f"{title}: {readings[0].text} on {first}, {readings[-1].text} on {readings[-1].when}",
        [
            Mark(x, y(r.value), r.text if i in labelled else "", tuple(map(y, r.interval or ())))
            for i, (x, r) in enumerate(zip(xs, readings, strict=True))
        ],
        [Mark(xs[i], 100, f"{readings[i].when:%b %Y}") for i in labelled],
        [Mark(0, y(tick), f"{tick:g}") for tick in ticks],
        [Mark(100, y(value), name) for name, value in limits.items()],
    )


def _apart(xs: Sequence[float]) -> list[int]:
    """The positions that have room for a label, starting from the latest."""
    kept = [len(xs) - 1]
    for i in reversed(range(len(xs))):
        if xs[kept[-1]] - xs[i] >= _LABEL_GAP:
            kept.append(i)
    return kept


def _ticks(values: Sequence[float]) -> list[float]:
    """A few round numbers that enclose the values.

    >>> _ticks([5.4, 6.5]), _ticks([0, 23]), _ticks([30, 30])
    ([5.0, 5.5, 6.0, 6.5], [0, 10, 20, 30], [29.0, 30.0, 31.0])
    """
    low, high = min(values), max(values)
    if low == high:
        low, high = low - 1, high + 1
    rough = (high - low) / 3.5
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    return [round(k * step, 10) for k in range(math.floor(low / step), math.ceil(high / step) + 1)]
