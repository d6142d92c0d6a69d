"""From replicates to 95 % intervals."""

from dataclasses import dataclass
from functools import cached_property
from math import erfc, sqrt

import numpy as np

from diarisk.arrays import Floats
from diarisk.evaluate.results import Band, Difference, Estimate
from diarisk.evaluate.weighted import ratio

Z = 1.959963984540054
MIN_DEFINED = 0.9
"""A statistic that is undefined in more than a tenth of the resamples gets no interval."""


@dataclass(frozen=True)
class Intervals:
    """Intervals that allow for few clusters, by Student's t in place of the normal quantile."""

    degrees_of_freedom: float

    @cached_property
    def critical(self) -> float:
        from scipy.special import stdtrit

        return float(stdtrit(max(self.degrees_of_freedom, 1), 0.975))

    def percentile(self, replicates: Floats) -> Estimate:
        """Efron's (1979) percentile interval, expanded as by Hesterberg (2015)."""
        return Estimate(*map(float, self._limits(replicates)))

    def band(self, x: Floats, replicates: Floats) -> Band:
        """The percentile interval at each point of a curve."""
        return Band(x, *self._limits(replicates))

    def proportion(self, replicates: Floats, size: float) -> Estimate:
        """Wilson's (1927) interval at the sample size that the bootstrap variance implies (Kott
        and Carr 1997). Where every resample agrees, the effective `size` is used instead."""
        p, resampled = float(np.clip(replicates[0], 0, 1)), _defined(replicates)
        if np.isnan(p) or not len(resampled) or not self.degrees_of_freedom:
            return Estimate(p, np.nan, np.nan)
        variance, t = float(resampled.var()), self.critical
        n = p * (1 - p) / variance if variance > 1e-24 else float(size)
        centre = (n * p + t**2 / 2) / (n + t**2)
        half = t * sqrt(n * p * (1 - p) + t**2 / 4) / (n + t**2)
        return Estimate(p, min(max(centre - half, 0.0), p), max(min(centre + half, 1.0), p))

    def bounded(self, replicates: Floats, size: float) -> Estimate:
        """For a score from 0 to 1: the percentile interval, unless it would collapse at an end."""
        if min(replicates[0], 1 - replicates[0]) < 1e-12:
            return self.proportion(replicates, size)
        return self.percentile(replicates)

    def distance(self, replicates: Floats, noise: Floats) -> Estimate:
        """For a sum of absolute errors, such as ECE, which resampling tends to inflate.

        `noise` is the same distance between each resample and the sample. By the triangle
        inequality it bounds the error of the estimate, so the interval can reach zero.
        """
        value, reach = float(replicates[0]), float(self._quantiles(noise, [1 - 2 * self._tail])[0])
        return Estimate(value, float(np.maximum(value - reach, 0)), value + reach)

    def paired(self, replicates: Floats) -> Difference:
        """The percentile interval of a difference, and the p-value that inverts it."""
        from scipy.special import ndtri

        estimate, resampled = self.percentile(replicates), _defined(replicates)
        beyond = min(np.sum(resampled <= 1e-14), np.sum(resampled >= -1e-14))
        tail = np.nan if np.isnan(estimate.low) else min((beyond + 1) / (len(resampled) + 1), 0.5)
        return Difference(estimate.value, estimate.low, estimate.high, self._p_value(ndtri(tail)))

    def wald(self, value: float, error: float) -> Difference:
        """The interval and test from a standard error."""
        z = 0.0 if value == error == 0 else float(ratio(value, error))
        half = self.critical * error
        return Difference(value, value - half, value + half, self._p_value(z))

    @property
    def _tail(self) -> float:
        return erfc(self.critical / sqrt(2)) / 2

    def _p_value(self, z: float) -> float:
        from scipy.special import stdtr

        return float(2 * stdtr(max(self.degrees_of_freedom, 1), -abs(z)))

    def _limits(self, replicates: Floats) -> tuple[Floats, Floats, Floats]:
        low, high = self._quantiles(replicates, [self._tail, 1 - self._tail])
        return replicates[..., 0].copy(), low, high

    def _quantiles(self, replicates: Floats, shares: list[float]) -> list[Floats]:
        """Order statistics of the defined resamples; `np.nanquantile` is slow here, and warns."""
        if replicates.shape[-1] == 1 or not self.degrees_of_freedom:
            return [np.full(replicates.shape[:-1], np.nan) for _ in shares]
        ordered = np.sort(replicates[..., 1:])
        defined = np.sum(~np.isnan(ordered), axis=-1, keepdims=True)
        enough = (defined >= MIN_DEFINED * ordered.shape[-1]) & ~np.isnan(replicates[..., :1])
        ranks = [np.rint(share * (defined - 1)).astype(int) for share in shares]
        return [np.where(enough, np.take_along_axis(ordered, i, -1), np.nan)[..., 0] for i in ranks]


def _defined(replicates: Floats) -> Floats:
    return replicates[1:][~np.isnan(replicates[1:])]
