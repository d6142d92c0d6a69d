"""Gives each of a model's statistics the kind of interval that suits it."""

from collections.abc import Sequence

import numpy as np

from diarisk.arrays import Floats, Ints
from diarisk.evaluate.design import SamplingUnits
from diarisk.evaluate.discrimination import ranking_curves
from diarisk.evaluate.intervals import Intervals
from diarisk.evaluate.replicates import EVENT_ONLY, Named, Replicates
from diarisk.evaluate.results import (
    Band,
    CalibrationCurve,
    Curves,
    DecisionCurve,
    Estimate,
    RiskDistribution,
)
from diarisk.evaluate.weighted import ratio

UNBOUNDED = ("log_loss", "brier", *EVENT_ONLY)

Estimates = dict[str, Estimate]


def summarise(
    replicates: Replicates,
    y: Ints,
    predicted: Ints,
    units: SamplingUnits,
    classes: Sequence[str],
    thresholds: Floats,
) -> tuple[Estimates, dict[str, Estimates], Floats, dict[str, Curves]]:
    """The metrics, per-class metrics, confusion matrix and curves of a `Performance`."""
    y, called = y[units.rows], predicted[0, units.rows]
    intervals = Intervals(units.degrees_of_freedom)
    everyone = units.effective_size(np.ones(len(y), bool))
    sizes = [_denominators(y, called, k, units) for k in range(len(classes))]
    rarest = min(size["sensitivity"] for size in sizes)
    overall = {"accuracy": everyone, "hamming_loss": everyone}
    if len(classes) == 2:
        overall |= sizes[1]
    return (
        _estimates(replicates.metrics, overall, rarest, intervals),
        {
            classes[k]: _estimates(v, sizes[k], rarest, intervals)
            for k, v in replicates.per_class.items()
        },
        replicates.confusion,
        {
            classes[k]: _curves(v, thresholds, everyone, intervals)
            for k, v in replicates.curves.items()
        },
    )


def _denominators(y: Ints, called: Ints, k: int, units: SamplingUnits) -> dict[str, float]:
    """The effective number of people behind each proportion."""
    members = {"sensitivity": y == k, "specificity": y != k, "ppv": called == k, "npv": called != k}
    return {name: units.effective_size(rows) for name, rows in members.items()}


def _estimates(
    metrics: Named, denominators: dict[str, float], rarest: float, intervals: Intervals
) -> Estimates:
    def estimate(name: str) -> Estimate:
        if name in denominators:
            return intervals.proportion(metrics[name], denominators[name])
        if name == "ece":
            return intervals.distance(metrics[name], metrics["ece_noise"])
        if name in UNBOUNDED:
            return intervals.percentile(metrics[name])
        return intervals.bounded(metrics[name], rarest)

    return {name: estimate(name) for name in metrics if name != "ece_noise"}


def _curves(parts: Named, thresholds: Floats, size: float, intervals: Intervals) -> Curves:
    total, events, _ = parts["groups"][..., 0].sum(axis=0)
    prevalence = float(events / total)
    return Curves(
        prevalence,
        *ranking_curves(parts["rates"], prevalence),
        calibration=CalibrationCurve(
            intervals.band(parts["grid"], parts["smooth"]),
            _grouped(parts["groups"], size, intervals),
            *map(float, parts["errors"]),
        ),
        decision=DecisionCurve(
            intervals.band(thresholds, parts["benefit"]),
            intervals.band(thresholds, parts["treat_all"]),
        ),
        distribution=RiskDistribution(parts["edges"], *parts["shares"][::-1]),
    )


def _grouped(sums: Floats, size: float, intervals: Intervals) -> Band:
    total, events, risk = sums[sums[:, 0, 0] > 0].swapaxes(0, 1)
    sizes = size * total[:, 0] / total[:, 0].sum()
    points = map(intervals.proportion, ratio(events, total), sizes)
    return Band(risk[:, 0] / total[:, 0], *np.array([(p.value, p.low, p.high) for p in points]).T)
