"""A support vector machine with a Gaussian kernel (Cortes and Vapnik 1995)."""

from collections.abc import Iterator

import numpy as np
from sklearn.svm import SVC, LinearSVC

from diarisk.arrays import Bools, Floats
from diarisk.errors import InputError
from diarisk.fitting import FitContext, Sample
from diarisk.fitting.likelihood import Logistic
from diarisk.learners.base import Learner
from diarisk.predictors.compose import chain
from diarisk.predictors.kernels import FourierSum, RadialBasis
from diarisk.predictors.linear import Linear
from diarisk.predictors.links import margin_width
from diarisk.predictors.step import Step
from diarisk.prepare.weighted import effective_size, thin

# The linear solver holds 24 bytes for each row and feature, and a few hundred coefficients gain
# little from more rows than this.
MAX_FOURIER_ROWS = 20_000
# Decision values are about ±1 at the margin, so Platt's slope is a few units at most. Without this
# prior, held-out values that barely vary get a huge one, which the final machine then inherits.
SLOPE_RIDGE = 0.1


class SVMClassifier(Learner):
    """One machine for the event, or one for each class against the rest.

    Up to `max_exact_rows` the kernel is exact, and the model holds its support vectors, which are
    training rows. Above that it is a squared-hinge machine on `n_features` random Fourier features,
    and holds none. `gamma` defaults to one over the summed variances of the columns.

    With `balanced`, both sides of each machine weigh the same; otherwise the hinge
    loss is often least when it ignores a rare class. Either way, probabilities come from Platt
    scaling of held-out decision values, which restores the classes' true shares.
    """

    def __init__(
        self,
        C: float = 1.0,
        gamma: float | None = None,
        balanced: bool = True,
        max_exact_rows: int = 3000,
        n_features: int = 512,
        random_state: int | None = None,
    ) -> None:
        self.C = C
        self.gamma = gamma
        self.balanced = balanced
        self.max_exact_rows = max_exact_rows
        self.n_features = n_features
        self.random_state = random_state

    def _learn(self, sample: Sample, context: FitContext) -> Step:
        gamma = self._gamma(sample)
        splits = context.splitter.split(sample, context.seed)
        if len(sample) > self.max_exact_rows:
            # One fold is plenty for Platt's two numbers, and the machine need not be refitted.
            train, test = splits[0]
            machine = self._approximate(sample.take(train), gamma, context.seed)
            held = sample.take(test)
            return chain(machine, _platt(machine(held.X), held))
        decisions = np.empty((len(sample), margin_width(sample.n_classes)))
        for train, test in splits:
            decisions[test] = self._exact(sample.take(train), gamma)(sample.X[test])
        return chain(self._exact(sample, gamma), _platt(decisions, sample))

    def _gamma(self, sample: Sample) -> float:
        for name in ("C", "gamma", "n_features"):
            if (value := getattr(self, name)) is not None and not value > 0:
                raise InputError(f"svm: {name} must be above 0, not {value}.")
        centred = sample.X - np.average(sample.X, axis=0, weights=sample.weight)
        spread = float(np.average(np.sum(centred**2, axis=1), weights=sample.weight))
        return float(self.gamma or 1 / (spread or 1.0))

    def _exact(self, sample: Sample, gamma: float) -> RadialBasis:
        width = margin_width(sample.n_classes)
        coef, intercept = np.zeros((len(sample), width)), np.zeros(width)
        for k, side, weight in self._contests(sample):
            machine = SVC(C=self.C, gamma=gamma, random_state=0).fit(sample.X, side, weight)
            coef[machine.support_, k], intercept[k] = machine.dual_coef_[0], machine.intercept_[0]
        support = coef.any(axis=1)
        return RadialBasis(sample.X[support], gamma, coef[support], intercept)

    def _approximate(self, sample: Sample, gamma: float, seed: int) -> FourierSum:
        rng = np.random.default_rng(seed)
        sample = thin(sample, MAX_FOURIER_ROWS, rng)
        frequencies = rng.normal(0, np.sqrt(2 * gamma), (sample.X.shape[1], self.n_features))
        phases = rng.uniform(0, 2 * np.pi, self.n_features)
        amplitude = np.sqrt(2 / self.n_features)
        features = amplitude * np.cos(sample.X @ frequencies + phases)
        width = margin_width(sample.n_classes)
        coef, intercept = np.zeros((self.n_features, width)), np.zeros(width)
        for k, side, weight in self._contests(sample):
            machine = LinearSVC(C=self.C, dual=False, tol=1e-3, random_state=0)
            machine.fit(features, side, weight)
            coef[:, k], intercept[k] = amplitude * machine.coef_[0], machine.intercept_[0]
        return FourierSum(frequencies, phases, coef, intercept)

    def _contests(self, sample: Sample) -> Iterator[tuple[int, Bools, Floats]]:
        """Each output that has rows on both sides, with those sides and their weights."""
        for k, label in enumerate([1] if sample.n_classes == 2 else range(sample.n_classes)):
            side = sample.y == label
            if side.any() and not side.all():
                weight = sample.weight
                if self.balanced:
                    weight = weight / np.where(side, weight[side].sum(), weight[~side].sum())
                yield k, side, weight / weight.mean()


def _platt(decisions: Floats, sample: Sample) -> Linear:
    """Logistic regression on Platt's (1999) softened labels, which keep its slope finite."""
    doubt = 1 / (np.bincount(sample.y)[sample.y, None] + 2)
    own = sample.y[:, None] == np.arange(1, sample.n_classes)
    targets = np.where(own, 1 - doubt, doubt / (sample.n_classes - 1))
    share = sample.weight / sample.weight.sum()
    # A machine that does worse than chance on held-out rows is noise, not a signal in reverse.
    sides = np.eye(sample.n_classes)[sample.y, -decisions.shape[1] :]
    useful = share @ (decisions * (sides - share @ sides)) > 0
    Z = np.column_stack([np.ones(len(sample)), decisions * useful])
    coef = Logistic(Z, targets, share * effective_size(sample), SLOPE_RIDGE).fit().coef
    if sample.n_classes > 2:
        coef = np.pad(coef, ((0, 0), (1, 0)))
    return Linear(coef[1:], coef[0])
