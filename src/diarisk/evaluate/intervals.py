"""From replicates to 95 % intervals."""

from math import erfc, sqrt

import numpy as np

from diarisk.arrays import Floats
from diarisk.evaluate.results import Band, Difference, Estimate
from diarisk.evaluate.weighted import ratio

Z = 1.959963984540054
MIN_DEFINED = 0.9
"""A statistic that is undefined in more than a tenth of the resamples gets no interval."""


def percentile(replicates: Floats) -> Estimate:
    """Efron's (1979) percentile interval."""
    return Estimate(*map(float, _limits(replicates)))


def band(x: Floats, replicates: Floats) -> Band:
    """The percentile interval at each point of a curve."""
    return Band(x, *_limits(replicates))


def proportion(replicates: Floats, size: float) -> Estimate:
    """Wilson's interval at the sample size that the bootstrap variance implies (Kott and Carr
    1997). At 0 or 1 every resample agrees, and the effective `size` is used instead."""
    value, resampled = float(replicates[0]), _defined(replicates)
    if np.isnan(value) or len(replicates) == 1:
        return Estimate(value, np.nan, np.nan)
    variance = float(resampled.var()) if len(resampled) else 0.0
    return wilson(value, value * (1 - value) / variance if variance > 1e-24 else size)


def bounded(replicates: Floats, size: float) -> Estimate:
    """For a score from 0 to 1: the percentile interval, unless that would collapse at an end."""
    at_end = min(replicates[0], 1 - replicates[0]) < 1e-12
    return proportion(replicates, size) if at_end else percentile(replicates)


def wilson(value: float, size: float) -> Estimate:
    """The score interval for a proportion (Wilson 1927)."""
    value, size = min(max(value, 0.0), 1.0), float(size)
    centre = (size * value + Z**2 / 2) / (size + Z**2)
    half = Z * sqrt(size * value * (1 - value) + Z**2 / 4) / (size + Z**2)
    return Estimate(value, min(max(centre - half, 0.0), value), max(min(centre + half, 1.0), value))


def distance(replicates: Floats, noise: Floats) -> Estimate:
    """For a sum of absolute errors, such as ECE, which resampling can only inflate.

    `noise` is the same distance between each resample and the sample. By the triangle
    inequality it bounds the error of the estimate, so the interval can reach zero.
    """
    value, reach = float(replicates[0]), float(_resampled_quantiles(noise, [0.95])[0])
    return Estimate(value, float(np.maximum(value - reach, 0)), value + reach)


def paired(replicates: Floats) -> Difference:
    """The percentile interval of a difference, and the p-value that inverts it."""
    estimate, resampled = percentile(replicates), _defined(replicates)
    beyond = min(np.sum(resampled <= 0), np.sum(resampled >= 0))
    p = np.nan if np.isnan(estimate.low) else min(1, 2 * (beyond + 1) / (len(resampled) + 1))
    return Difference(estimate.value, estimate.low, estimate.high, float(p))


def normal(value: float, error: float) -> Difference:
    """Wald's interval and test, from a standard error."""
    z = 0.0 if value == error == 0 else float(ratio(value, error))
    return Difference(value, value - Z * error, value + Z * error, erfc(abs(z) / sqrt(2)))


def _defined(replicates: Floats) -> Floats:
    return replicates[1:][~np.isnan(replicates[1:])]


def _limits(replicates: Floats) -> tuple[Floats, Floats, Floats]:
    low, high = _resampled_quantiles(replicates, [0.025, 0.975])
    return replicates[..., 0].copy(), low, high


def _resampled_quantiles(replicates: Floats, shares: list[float]) -> list[Floats]:
    """Order statistics of the defined resamples; `np.nanquantile` loops in Python, and warns."""
    if replicates.shape[-1] == 1:
        return [np.full(replicates.shape[:-1], np.nan) for _ in shares]
    ordered = np.sort(replicates[..., 1:])
    defined = np.sum(~np.isnan(ordered), axis=-1, keepdims=True)
    enough = (defined >= MIN_DEFINED * ordered.shape[-1]) & ~np.isnan(replicates[..., :1])
    ranks = [np.rint(share * (defined - 1)).astype(int) for share in shares]
    return [np.where(enough, np.take_along_axis(ordered, i, -1), np.nan)[..., 0] for i in ranks]
