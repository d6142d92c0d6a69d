"""Summaries and subsets of rows that carry weights and groups."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from diarisk.arrays import Bools, Floats, Ints
from diarisk.fitting import Sample


def observed(sample: Sample, among: Bools) -> Iterator[tuple[int, Floats, Floats]]:
    """For each column of `among` that has any: its number, known values and their weights."""
    for j in np.flatnonzero(among):
        known = ~np.isnan(sample.X[:, j])
        if known.any():
            yield int(j), sample.X[known, j], sample.weight[known]


def sums_by(codes: Ints, values: Floats, length: int = 0) -> Floats:
    """The sum of `values` for each code from 0 up."""
    return np.asarray(np.bincount(codes, values, length), dtype=np.float64)


def mean_and_sd(values: Floats, weights: Floats) -> tuple[float, float]:
    if np.ptp(values) == 0:  # rounding in the mean would leave a tiny spread to divide by
        return float(values[0]), 0.0
    mean = np.average(values, weights=weights)
    return float(mean), float(np.sqrt(np.average((values - mean) ** 2, weights=weights)))


def quantiles(values: Floats, weights: Floats, levels: Sequence[float] | Floats) -> Floats:
    """Interpolated as in NumPy for equal weights, else from the weighted distribution function."""
    if np.ptp(weights) == 0:
        return np.quantile(values, levels)
    return np.quantile(values, levels, weights=weights, method="inverted_cdf")


def effective_size(sample: Sample, rows: Bools | slice = slice(None)) -> float:
    """How many independent, equally weighted rows these are worth (Kish 1965).

    A group counts once. That is exact for copies, and cautious for repeated visits.
    """
    groups = np.unique(sample.groups[rows], return_inverse=True)[1]
    totals = np.bincount(groups, sample.weight[rows])
    return float(totals.sum() ** 2 / (totals @ totals))


def thin(sample: Sample, rows: int, rng: np.random.Generator) -> Sample:
    """About `rows` random rows, sparing rare classes, reweighted to each class's total."""
    if len(sample) <= rows:
        return sample
    counts = np.bincount(sample.y)
    quota = np.minimum(counts, np.maximum(counts * rows // len(sample), rows // (4 * len(counts))))
    drawn = [
        rng.choice(np.flatnonzero(sample.y == k), size, replace=False)
        for k, size in enumerate(quota)
    ]
    kept = sample.take(np.sort(np.concatenate(drawn)))
    return with_class_totals(kept, sums_by(sample.y, sample.weight))


def with_class_totals(sample: Sample, totals: Floats) -> Sample:
    """Rescale the weights within each class so that they sum to its entry in `totals`."""
    present = np.bincount(sample.y, sample.weight)
    return replace(sample, weight=sample.weight * (totals[sample.y] / present[sample.y]))
