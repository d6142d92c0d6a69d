"""Finding outlying training rows. New patients are never refused on these grounds."""

from collections.abc import Collection

import numpy as np

from diarisk.arrays import Bools
from diarisk.fitting import Sample
from diarisk.prepare.settings import OutlierRule
from diarisk.prepare.weighted import mean_and_sd, observed, quantiles


def inliers(
    sample: Sample, rules: Collection[OutlierRule], z_limit: float, iqr_factor: float
) -> Bools:
    """The rows whose numbers all lie within the z-score limit and the fences of Tukey (1977).

    A class that would lose every row keeps them all: it is different, not mistaken.
    """
    width = sample.X.shape[1]
    low, high = np.full(width, -np.inf), np.full(width, np.inf)
    for j, values, weights in observed(sample, sample.layout.levels == 0):
        if "zscore" in rules:
            mean, sd = mean_and_sd(values, weights)
            low[j], high[j] = mean - z_limit * sd, mean + z_limit * sd
        if "iqr" in rules:
            first, third = quantiles(values, weights, [0.25, 0.75])
            # Where the quartiles coincide, the fences would reject every other value.
            if reach := iqr_factor * (third - first):
                low[j], high[j] = max(low[j], first - reach), min(high[j], third + reach)
    inside = ~np.any((low > sample.X) | (high < sample.X), axis=1)
    return inside | (np.bincount(sample.y, inside) == 0)[sample.y]
