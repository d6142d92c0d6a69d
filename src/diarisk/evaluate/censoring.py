"""Onset within a horizon, when some people leave before it.

At a tied time events come first: whoever is last seen at `t` was at risk at `t`.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from diarisk.arrays import Bools, Floats, Ints
from diarisk.errors import InputError
from diarisk.evaluate.design import events_of, label_rows, row_weights
from diarisk.evaluate.intervals import Z
from diarisk.evaluate.results import Estimate
from diarisk.evaluate.weighted import ratio

MAX_WEIGHT = 20.0


@dataclass(frozen=True)
class KaplanMeier:
    times: Floats
    survival: Floats
    log_variance: Floats
    """Greenwood's variance of log survival, at the effective number at risk (Xie and Liu 2005)."""

    def risk_by(self, horizon: float) -> Estimate:
        """The cumulative risk, with a log-log interval. NaN past the end of follow-up."""
        if not len(self.times) or horizon > self.times[-1]:
            return Estimate(np.nan, np.nan, np.nan)
        i = self.times.searchsorted(horizon, "right") - 1
        survival = float(self.survival[i]) if i >= 0 else 1.0
        if not 0 < survival < 1:
            return Estimate(1 - survival, np.nan, np.nan)
        power = np.exp(Z * np.sqrt(self.log_variance[i]) / np.log(survival))
        return Estimate(
            1 - survival, float(1 - survival**power), float(1 - survival ** (1 / power))
        )


@dataclass(frozen=True)
class HorizonOutcome:
    """A yes/no outcome, and the weights with which to fit and assess it."""

    y: Ints
    weight: Floats
    """The row weight times the censoring weight. Zero where the outcome is unknown."""
    censored: int
    """Rows that left before the horizon without the event."""
    truncated: int
    """Rows whose censoring weight was cut down."""
    not_estimable: dict[str, str]
    """Groups that were given no weight, each with the reason."""


def kaplan_meier(time: Floats, event: Bools, weight: Floats | None = None) -> KaplanMeier:
    """The product-limit estimate (Kaplan and Meier 1958)."""
    time, event, weight = _checked(time, event, weight)
    time, event, weight = time[weight > 0], event[weight > 0], weight[weight > 0]
    times, level = np.unique(time, return_inverse=True)
    at_risk, squares = (_from_here_on(np.bincount(level, w)) for w in (weight, weight**2))
    hazard = np.bincount(level, weight * event) / at_risk
    greenwood = ratio(hazard * squares, (1 - hazard) * at_risk**2)
    return KaplanMeier(times, np.cumprod(1 - hazard), np.cumsum(greenwood))


def horizon_outcome(
    time: Floats,
    event: Bools,
    horizon: float,
    weight: Floats | None = None,
    groups: ArrayLike | None = None,
    max_weight: float = MAX_WEIGHT,
) -> HorizonOutcome:
    """Inverse-probability-of-censoring weights (Gerds and Schumacher 2006).

    Censoring is estimated separately in each of the `groups`, such as sites. After truncation at
    `max_weight`, events and non-events are scaled back to their former totals, so the weighted
    share of events remains the Kaplan-Meier risk.
    """
    time, event, weight = _checked(time, event, weight)
    longest = time[weight > 0].max(initial=0)
    if not 0 < horizon <= longest:
        raise InputError(
            f"The risk within a horizon of {horizon:g} is not estimable: the longest follow-up is "
            f"{longest:g}. Choose a horizon above 0 and within that, in the unit of the times."
        )
    case = event & (time <= horizon)
    known = case | (time >= horizon)
    factor, not_estimable = np.zeros(len(time)), {}
    for label, rows in label_rows(np.zeros(len(time)) if groups is None else groups, len(time)):
        rows = rows[weight[rows] > 0]
        if time[rows].max(initial=0) < horizon:
            not_estimable[label] = f"no one was followed for as long as {horizon:g}"
        else:
            stayed = _chance_of_staying(np.minimum(time[rows], horizon), known[rows], weight[rows])
            factor[rows] = known[rows] / stayed
    kept = weight * np.minimum(factor, max_weight)
    totals = [np.bincount(case, w, 2) for w in (weight * factor, kept)]
    kept *= np.nan_to_num(ratio(*totals))[case.astype(int)]
    truncated = int(np.sum(factor > max_weight))
    return HorizonOutcome(
        case.astype(np.int64), kept, int(np.sum(~known)), truncated, not_estimable
    )


def _chance_of_staying(time: Floats, known: Bools, weight: Floats) -> Floats:
    """The reverse Kaplan-Meier estimate just before each row's time."""
    level = np.unique(time, return_inverse=True)[1]
    later = _from_here_on(np.bincount(level, weight))[1:]
    left = np.bincount(level, weight * ~known)[:-1]
    return np.append(1.0, np.cumprod(later / (later + left)))[level]


def _from_here_on(values: np.ndarray) -> Floats:
    return np.cumsum(values[::-1])[::-1]


def _checked(time: Floats, event: Bools, weight: Floats | None) -> tuple[Floats, Bools, Floats]:
    time = np.asarray(time, float)
    bad = np.flatnonzero(~np.isfinite(time) | (time < 0))
    if len(bad):
        raise InputError(
            f"The follow-up time of row {bad[0] + 1} is missing or negative. "
            "Correct it or leave the row out."
        )
    return time, events_of(event), row_weights(weight, len(time))
