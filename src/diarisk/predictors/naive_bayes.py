"""Class densities that treat the variables as independent."""

from dataclasses import dataclass

import numpy as np

from diarisk.arrays import Floats, Ints
from diarisk.predictors.step import Step


@dataclass(frozen=True, eq=False)
class NaiveBayes(Step, kind="naive_bayes"):
    """Margins from normal densities of `numbers` and frequencies of categories.

    Row i of `log_frequency` applies when column `categories[i]` holds `codes[i]`. The last axis of
    each table is the class. A missing value is no evidence for any class.
    """

    log_prior: Floats
    numbers: Ints
    mean: Floats
    variance: Floats
    categories: Ints
    codes: Ints
    log_frequency: Floats

    def __call__(self, X: Floats) -> Floats:
        joint = self.log_prior + (X[:, self.categories] == self.codes) @ self.log_frequency
        values = X[:, self.numbers]
        for k, (mean, variance) in enumerate(zip(self.mean.T, self.variance.T, strict=True)):
            joint[:, k] -= np.nansum((values - mean) ** 2 / variance + np.log(variance), axis=1) / 2
        return joint[:, 1:] - joint[:, :1] if joint.shape[1] == 2 else joint
