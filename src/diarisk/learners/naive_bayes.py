"""Naive Bayes: Gaussian for numbers, and by frequency for categories."""

import numpy as np

from diarisk.arrays import Floats
from diarisk.errors import InputError
from diarisk.fitting import FitContext, Sample
from diarisk.learners.base import Learner
from diarisk.predictors.naive_bayes import NaiveBayes
from diarisk.predictors.step import Step
from diarisk.prepare.basic import Needs


class NaiveBayesClassifier(Learner):
    """Missing values are left out of the product, so nothing is imputed.

    `smoothing` is a number of imaginary rows added to each class: that many in each category
    (Laplace's rule), and that many with the overall variance, so that a class in which a number
    happens not to vary does not become certain.
    """

    needs = Needs(one_hot=False, complete=False, standardised=False)

    def __init__(self, smoothing: float = 1.0, random_state: int | None = None) -> None:
        self.smoothing = smoothing
        self.random_state = random_state

    def _learn(self, sample: Sample, context: FitContext) -> Step:
        if not self.smoothing > 0:
            raise InputError(f"naive_bayes: smoothing must be above 0, not {self.smoothing}.")
        X, levels = sample.X, sample.layout.levels
        weight = sample.weight / sample.weight.mean()
        membership = np.eye(sample.n_classes)[sample.y] * weight[:, None]
        numbers = np.flatnonzero((levels == 0) & (np.fmax.reduce(X) > np.fmin.reduce(X)))
        mean, variance = self._normals(X[:, numbers], membership)
        categories = np.repeat(np.arange(len(levels)), levels)
        codes = np.concatenate([np.arange(count) for count in levels])
        counts = (X[:, categories] == codes).T @ membership + self.smoothing
        frequency = counts / ((categories[:, None] == categories) @ counts)
        return NaiveBayes(
            np.log(sample.class_shares),
            numbers,
            mean,
            variance,
            categories,
            codes,
            np.log(frequency),
        )

    def _normals(self, X: Floats, membership: Floats) -> tuple[Floats, Floats]:
        """Means and variances by class; the overall ones where a class has no value."""
        known, weight = ~np.isnan(X), membership.sum(axis=1)
        centre = weight @ np.where(known, X, 0) / (weight @ known)
        offset = np.where(known, X - centre, 0)
        overall = (weight @ offset**2 / (weight @ known))[:, None]
        rows = known.T @ membership
        shift = offset.T @ membership / np.where(rows > 0, rows, 1)
        squares = np.maximum(offset.T**2 @ membership - rows * shift**2, 0)
        variance = (squares + self.smoothing * overall) / (rows + self.smoothing)
        return centre[:, None] + shift, variance
