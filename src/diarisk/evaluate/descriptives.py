"""The baseline table: each predictor, overall and by outcome.

`levels[j]` is the number of levels of column `j`, or 0 if it is numeric. NaN is missing. Counts
are of rows; everything else is weighted. Rows without weight are left out.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from diarisk.arrays import Floats, Ints
from diarisk.evaluate.design import row_weights
from diarisk.evaluate.weighted import quantiles, ratio

BINS = 30


@dataclass(frozen=True)
class Summary:
    """A numeric predictor."""

    n: int
    """Rows with a value."""
    missing: float
    """The share without one."""
    mean: float = np.nan
    sd: float = np.nan
    q1: float = np.nan
    median: float = np.nan
    q3: float = np.nan
    zeros: float = np.nan
    """The share of the values that are zero."""
    skewness: float = np.nan
    kurtosis: float = np.nan
    """In excess of the normal distribution's. Both are the moment estimates, g1 and g2."""


@dataclass(frozen=True)
class LevelCounts:
    """A yes/no or categorical predictor."""

    n: int
    missing: float
    counts: tuple[int, ...]
    shares: tuple[float, ...]
    """Among the rows with a value."""


@dataclass(frozen=True)
class Histogram:
    """The outer bins take in any outliers. A level, or a whole number, is the middle of a bin."""

    edges: Floats
    shares: Floats
    """Shape (classes, bins). Each class sums to one."""


@dataclass(frozen=True)
class Description:
    overall: Summary | LevelCounts
    by_class: tuple[Summary | LevelCounts, ...]
    histogram: Histogram


def describe(
    X: Floats, levels: Sequence[int], y: Ints, n_classes: int, weight: Floats | None = None
) -> tuple[Description, ...]:
    """One description for each column."""
    weight = row_weights(weight, len(X))
    rows = np.flatnonzero(weight)
    y, weight = np.asarray(y, int)[rows], weight[rows]
    members = [np.flatnonzero(y == k) for k in range(n_classes)]
    columns = (X[rows, j] for j in range(X.shape[1]))
    return tuple(
        Description(
            overall=describe_column(x, n_levels, weight),
            by_class=tuple(describe_column(x[i], n_levels, weight[i]) for i in members),
            histogram=_histogram(x, n_levels, y, n_classes, weight),
        )
        for x, n_levels in zip(columns, levels, strict=True)
    )


def describe_column(x: Floats, n_levels: int, weight: Floats) -> Summary | LevelCounts:
    present = np.isfinite(x)
    missing = float(ratio(weight @ ~present, weight.sum()))
    x, weight = np.asarray(x[present], float), weight[present]
    if not n_levels:
        return _summary(x, weight, missing) if len(x) else Summary(0, missing)
    codes = x.astype(int)
    shares = ratio(np.bincount(codes, weight, n_levels), weight.sum())
    counts = np.bincount(codes, minlength=n_levels)
    return LevelCounts(len(x), missing, tuple(counts.tolist()), tuple(shares.tolist()))


def _summary(x: Floats, weight: Floats, missing: float) -> Summary:
    share, n = weight / weight.sum(), len(x)
    mean = float(x[0] + share @ (x - x[0]))  # exact for a constant column
    deviation = x - mean
    squared = deviation * deviation
    variance = share @ squared
    q1, median, q3 = quantiles(x, weight, [0.25, 0.5, 0.75]).tolist()
    return Summary(
        n=n,
        missing=missing,
        mean=mean,
        sd=float(np.sqrt(variance * ratio(n, n - 1))),  # as in R's survey::svyvar
        q1=q1,
        median=median,
        q3=q3,
        zeros=float(share @ (x == 0)),
        skewness=float(ratio(share @ (squared * deviation), variance**1.5)),
        kurtosis=float(ratio(share @ (squared * squared), variance**2) - 3),
    )


def _histogram(x: Floats, n_levels: int, y: Ints, n_classes: int, weight: Floats) -> Histogram:
    present = np.isfinite(x)
    x, y, weight = x[present], y[present], weight[present]
    edges = np.arange(n_levels + 1) - 0.5 if n_levels else _edges(x)
    n_bins = len(edges) - 1
    cell = y * n_bins + edges[1:-1].searchsorted(x, "right")
    totals = np.bincount(cell, weight, n_classes * n_bins).reshape(n_classes, n_bins)
    return Histogram(edges, ratio(totals, totals.sum(axis=1, keepdims=True)))


def _edges(x: Floats) -> Floats:
    if not len(x):
        return np.array([-0.5, 0.5])
    low, high = np.quantile(x, [0.002, 0.998], method="nearest")
    if low == high:
        low, high = x.min(), x.max()
    if low < high and (x != x.round()).any():
        return np.linspace(low, high, BINS + 1)
    # Bins that held unequal numbers of whole values would draw a comb.
    width = max(np.round((high - low + 1) / BINS), 1)
    return low - 0.5 + width * np.arange((high - low) // width + 2)
