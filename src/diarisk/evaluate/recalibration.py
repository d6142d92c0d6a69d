"""Logistic regressions of the outcome on the log odds of the risk (Cox 1958)."""

import numpy as np

from diarisk.arrays import Bools, Floats
from diarisk.evaluate.design import events_of, row_weights
from diarisk.evaluate.weighted import ratio

SMALLEST_RISK = 1e-8
MAX_STEPS = 60


def log_odds(risk: Floats) -> Floats:
    """Finite even for risks of exactly 0 and 1."""
    risk = np.clip(np.asarray(risk, float), SMALLEST_RISK, 1 - SMALLEST_RISK)
    return np.log(risk / (1 - risk))


def expit(x: Floats) -> Floats:
    return 1 / (1 + np.exp(-np.maximum(x, -700)))


def calibration_line(
    event: Bools, risk: Floats, weight: Floats | None = None
) -> tuple[float, float]:
    """The intercept and slope, fitted together. Both are NaN if events and non-events do not
    overlap in risk, as the likelihood then has no maximum."""
    weight = row_weights(weight, len(event))
    x, event, weight = (
        log_odds(risk)[weight > 0],
        events_of(event)[weight > 0],
        weight[weight > 0],
    )
    cases, controls = x[event], x[~event]
    if not (len(cases) and len(controls)):
        return np.nan, np.nan
    if cases.min() >= controls.max() or controls.min() >= cases.max() or np.ptp(x) < 1e-6:
        return np.nan, np.nan
    start = float(log_odds(weight @ event / weight.sum())), 0.0
    intercept, slope = fit_lines(x, (weight * event)[:, None], weight[:, None], start)
    return float(intercept[0]), float(slope[0])


def fit_lines(x: Floats, events: Floats, total: Floats, start: tuple[float, float]) -> Floats:
    """Intercepts and slopes by Newton's method, one for each column of binomial counts.

    A separated column stops at a very large slope, which is its right place among resamples.
    """
    centre = np.average(x, weights=total[:, 0])
    powers = np.stack([np.ones(len(x)), x - centre, (x - centre) ** 2])
    size, observed = total.sum(axis=0), powers[:2] @ events
    line = np.outer([start[0] + start[1] * centre, start[1]], np.ones(len(size)))
    line[:, ~_has_both(events, total)] = np.nan
    active = np.flatnonzero(~np.isnan(line[0]))
    for _ in range(MAX_STEPS):
        if not len(active):
            break
        risk = expit(powers[:2].T @ line[:, active])
        expected = total[:, active] * risk
        g0, g1 = observed[:, active] - powers[:2] @ expected
        h0, h1, h2 = powers @ (expected * (1 - risk))
        step = np.nan_to_num(ratio([h2 * g0 - h1 * g1, h0 * g1 - h1 * g0], h0 * h2 - h1**2))
        # How far the step moves the log odds that matter. A long one could overshoot.
        reach = np.sqrt(np.nan_to_num(ratio(abs(step[0] * g0 + step[1] * g1), h0)))
        line[:, active] += step / np.maximum(reach, 1)
        active = active[reach > 1e-5]
    return np.stack([line[0] - line[1] * centre, line[1]])


def fit_offsets(x: Floats, events: Floats, total: Floats, start: float = 0.0) -> Floats:
    """Calibration-in-the-large, the intercept with the slope held at one, for each column."""
    observed = events.sum(axis=0)
    offset = np.where(_has_both(events, total), start, np.nan)
    active = np.flatnonzero(~np.isnan(offset))
    for _ in range(MAX_STEPS):
        if not len(active):
            break
        risk = expit(x[:, None] + offset[active])
        expected = total[:, active] * risk
        step = ratio(observed[active] - expected.sum(axis=0), (expected * (1 - risk)).sum(axis=0))
        offset[active] += np.clip(step, -1, 1)
        active = active[abs(step) > 1e-5]
    return offset


def _has_both(events: Floats, total: Floats) -> Bools:
    return np.logical_and((events > 0).any(axis=0), (total > events).any(axis=0))
