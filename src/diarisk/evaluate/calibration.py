"""Whether risks are as high as they say (Van Calster et al. 2019).

Values in the sample are exact. To refit in every resample, each row is shared between the two
nearest of a few knots on the log odds (linear binning, Fan and Marron 1994), and only the
resample's departure from the binned sample is used.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from diarisk.arrays import Bools, Floats
from diarisk.evaluate.bootstrap import Tally
from diarisk.evaluate.lowess import bandwidths, local_lines, lowess
from diarisk.evaluate.recalibration import calibration_line, fit_lines, fit_offsets, log_odds
from diarisk.evaluate.weighted import quantiles, ratio

GROUPS = 10
KNOTS = 32
CURVE_POINTS = 50


@dataclass(frozen=True)
class Calibration:
    """One set of risks, prepared for resampling."""

    event: Bools
    risk: Floats
    weight: Floats
    knots: Floats
    """Risks that occur, spread evenly both by rank and by log odds."""

    @classmethod
    def of(cls, event: Bools, risk: Floats, weight: Floats) -> Self:
        levels = np.unique(risk)
        x = log_odds(levels)
        by_rank = np.linspace(0, len(x) - 1, KNOTS).round().astype(int)
        by_odds = x.searchsorted(np.linspace(x[0], x[-1], KNOTS))
        return cls(event, risk, weight, levels[np.union1d(by_rank, by_odds)])

    def knot_tally(self) -> Tally:
        """Non-events and events by the knot below them, with their share in the knot above."""
        below = self.knots.searchsorted(self.risk, "right") - 1
        x = log_odds(self.knots)
        gap = np.diff(x, append=x[-1])
        share = np.nan_to_num(ratio(log_odds(self.risk) - x[below], gap[below]))
        return Tally.of(2 * below + self.event, 2 * len(x), share)

    def group_tally(self) -> Tally:
        """Weight, events and risk in each tenth of risk. Tied risks stay together."""
        cuts = quantiles(self.risk, self.weight, np.arange(1, GROUPS) / GROUPS)
        return Tally.of(cuts.searchsorted(self.risk), GROUPS, self.event.astype(float), self.risk)

    def coefficients(self, knot_sums: Floats) -> dict[str, Floats]:
        """The replicates of the slope and of calibration-in-the-large."""
        x, (events, total) = log_odds(self.knots), _at_knots(knot_sums)
        line = calibration_line(self.event, self.risk, self.weight)
        weight = self.weight[:, None]
        offset = fit_offsets(log_odds(self.risk), weight * self.event[:, None], weight)[0]
        slopes, offsets = (
            fit_lines(x, events, total, line)[1],
            fit_offsets(x, events, total, offset),
        )
        return {
            "calibration_slope": line[1] + (slopes - slopes[0]),
            "calibration_in_the_large": offset + (offsets - offsets[0]),
        }

    def smooth(self, knot_sums: Floats, grid: Floats) -> tuple[Floats, Floats]:
        """The replicates of the curve, and its Eavg, E90 and Emax (Austin and Steyerberg 2019)."""
        order = np.argsort(self.risk)
        risk, weight = self.risk[order], self.weight[order]
        fitted = lowess(risk, self.event[order].astype(float), weight)
        binned = local_lines(
            self.knots, *_at_knots(knot_sums), grid, bandwidths(risk, weight, grid)
        )
        curve = np.interp(grid, risk, fitted)[:, None] + np.nan_to_num(binned - binned[:, :1])
        error = abs(fitted - risk)
        summary = [np.average(error, weights=weight), _ninetieth(error, weight), error.max()]
        return np.clip(curve, 0, 1), np.array(summary)

    def spiegelhalter_z(self) -> float:
        """The Brier score's excess over what true risks would give (Spiegelhalter 1986)."""
        lever = self.weight * (1 - 2 * self.risk)
        variance = lever**2 @ (self.risk * (1 - self.risk))
        return float(ratio(lever @ (self.event - self.risk), np.sqrt(variance)))


def grouped_measures(group_sums: Floats) -> dict[str, Floats]:
    """The replicates of observed/expected and of ECE (Naeini et al. 2015), with ECE's noise."""
    total, observed, expected = group_sums.swapaxes(0, 1)
    gaps = ratio(observed - expected, total.sum(axis=0))
    return {
        "observed_expected": ratio(observed.sum(axis=0), expected.sum(axis=0)),
        "ece": abs(gaps).sum(axis=0),
        "ece_noise": abs(gaps - gaps[:, :1]).sum(axis=0),
    }


def curve_grid(risk: Floats) -> Floats:
    """Evenly spread risks that occur. The outer thousandths are too sparse to draw."""
    levels = np.unique(risk)
    spare = len(levels) // 1000
    wanted = np.linspace(levels[spare], levels[-1 - spare], CURVE_POINTS)
    return levels[np.unique(levels.searchsorted(wanted))]


def _at_knots(knot_sums: Floats) -> tuple[Floats, Floats]:
    """The weight of the events, and of all rows, at each knot."""
    cells = knot_sums.reshape(-1, 2, *knot_sums.shape[1:])
    weight = cells[:, :, 0] - cells[:, :, 1]
    weight[1:] += cells[:-1, :, 1]
    return weight[:, 1], weight.sum(axis=1)


def _ninetieth(values: Floats, weight: Floats) -> float:
    """R's default quantile, as `rms::val.prob` uses, with whole weights as repeated rows."""
    order = np.argsort(values)
    passed = np.cumsum(weight[order]) / min(weight.min(), 1.0)
    rank, part = divmod(0.9 * (passed[-1] - 1), 1)
    below, above = np.minimum(passed.searchsorted([rank + 0.5, rank + 1.5]), len(values) - 1)
    return float((1 - part) * values[order[below]] + part * values[order[above]])
