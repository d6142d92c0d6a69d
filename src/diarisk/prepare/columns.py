"""Dropping, coding and scaling columns."""

from dataclasses import replace

import numpy as np

from diarisk.arrays import Floats, Ints
from diarisk.errors import InputError
from diarisk.fitting import Sample
from diarisk.predictors.columns import Scale, Take
from diarisk.predictors.compose import chain
from diarisk.prepare.basic import Fitted
from diarisk.prepare.settings import Scaling
from diarisk.prepare.weighted import mean_and_sd, observed, quantiles


def keep_columns(sample: Sample, columns: Ints) -> Fitted:
    step = Take(columns)
    return step, sample.with_columns(step(sample.X), sample.layout.take(columns))


def dense_columns(sample: Sample, max_missing: float, max_missing_categories: float) -> Ints:
    """The columns whose weighted share of missing values is within the limit for their kind."""
    share = np.average(np.isnan(sample.X), axis=0, weights=sample.weight)
    limit = np.where(sample.layout.levels, min(max_missing, max_missing_categories), max_missing)
    columns = np.flatnonzero(share <= limit + 1e-12)
    if not columns.size:
        raise InputError(
            f"Every predictor has too many missing values: the fullest lacks {share.min():.0%}. "
            "Raise max_missing or max_missing_categories."
        )
    return columns


def ordinal(sample: Sample) -> Fitted:
    """Treat the codes of categories as numbers, in the order of their levels."""
    levels = sample.layout.levels
    layout = replace(sample.layout, levels=np.where(levels > 2, 0, levels))
    return chain(), sample.with_columns(sample.X, layout)


def scale(sample: Sample, method: Scaling) -> Fitted:
    """Scale the numbers. Category codes and missing values stay as they are."""
    centre, spread = np.zeros(sample.X.shape[1]), np.ones(sample.X.shape[1])
    for j, values, weights in observed(sample, sample.layout.levels == 0):
        centre[j], spread[j] = _centre_and_spread(values, weights, method)
    step = Scale(centre, np.where(spread > 0, spread, 1.0))
    return step, sample.with_columns(step(sample.X), replace(sample.layout, scaled=True))


def _centre_and_spread(values: Floats, weights: Floats, method: Scaling) -> tuple[float, float]:
    if method == "minmax":
        return float(values.min()), float(np.ptp(values))
    if method == "standard":
        return mean_and_sd(values, weights)
    low, median, high = quantiles(values, weights, [0.25, 0.5, 0.75])
    # A column that is mostly one value has no interquartile range, yet must lose its unit.
    return median, (high - low) or mean_and_sd(values, weights)[1]
