"""Arithmetic that the statistics share."""

import numpy as np
from numpy.typing import ArrayLike

from diarisk.arrays import Floats, Ints


def ratio(numerator: ArrayLike, denominator: ArrayLike) -> Floats:
    """The quotient, or NaN where the denominator is zero or so small that it could overflow."""
    return np.asarray(numerator) / np.where(np.abs(denominator) < 1e-200, np.nan, denominator)


def quantiles(values: Floats, weight: Floats, shares: ArrayLike) -> Floats:
    """Weighted quantiles: definition 2 of Hyndman and Fan (1996). Weights must be above zero.

    Whole weights act as repeated rows, and the scale of the weights does not matter.
    """
    order = np.argsort(values)
    reached = np.cumsum(weight[order]) / weight.sum()
    sides = np.searchsorted(reached, np.add.outer([-1e-12, 1e-12], shares))
    return values[order[np.minimum(sides, len(values) - 1)]].mean(axis=0)


def weight_below(values: Floats, weight: Floats) -> Floats:
    """For each value, the weight of those below it plus half the weight of those equal to it."""
    return mid_ranks(np.unique(values, return_inverse=True)[1], weight)


def mid_ranks(level: Ints, weight: Floats) -> Floats:
    """`weight_below` for values that are already numbered in rising order."""
    at_level = np.bincount(level, weight)
    return (np.cumsum(at_level) - at_level / 2)[level]
