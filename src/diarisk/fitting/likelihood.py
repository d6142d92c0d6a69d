"""Ridge-penalised logistic regression by Newton's method, for two classes or more."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from diarisk.arrays import Floats, Ints
from diarisk.fitting.sample import Sample
from diarisk.predictors.linear import Linear

MAX_ITERATIONS = 60
TOLERANCE = 1e-7
# Enough to keep collinear columns and separated classes solvable, too little to move a likelihood.
TINY_RIDGE = 1e-6
BLOCK_ROWS = 2048


class LogisticFit(NamedTuple):
    coef: Floats
    """Shape (columns, classes - 1): log-odds against class 0."""
    log_likelihood: float
    proba: Floats
    """Of the classes after the first."""

    @property
    def linear(self) -> Linear:
        """The step from the columns after the intercept to margins."""
        coef = self.coef if self.coef.shape[1] == 1 else np.pad(self.coef, ((0, 0), (1, 0)))
        return Linear(coef[1:], coef[0])


class NewtonStep(NamedTuple):
    fit: LogisticFit
    promised: float
    """Twice the gain that the quadratic model foresaw."""
    information: Floats
    """Where the step began."""


def _weighted_square(Z: Floats, weight: Floats) -> Floats:
    """Z'WZ, from as many rows at a time as stay in the processor's cache.

    It is written as a symmetric product, which BLAS computes at half the cost.
    """
    total, scale = np.zeros((Z.shape[1], Z.shape[1])), np.sqrt(weight)[:, None]
    for start in range(0, len(Z), BLOCK_ROWS):
        root = Z[start : start + BLOCK_ROWS] * scale[start : start + BLOCK_ROWS]
        total += root.T @ root
    return total


@dataclass(frozen=True, eq=False)
class Logistic:
    """A weighted multinomial problem. Column 0 of `Z` is the intercept, which `ridge` spares."""

    Z: Floats
    targets: Floats
    """Each row's share in each class after the first."""
    weight: Floats
    ridge: float | Floats = TINY_RIDGE
    """One penalty, or one for each column after the intercept."""

    @classmethod
    def of(cls, sample: Sample, ridge: float | Floats, Z: Floats | None = None) -> Self:
        """On the sample's own columns, unless `Z` is given."""
        targets = (sample.y[:, None] == np.arange(1, sample.n_classes)).astype(np.float64)
        Z = np.column_stack([np.ones(len(sample)), sample.X]) if Z is None else Z
        return cls(Z, targets, sample.weight, ridge)

    def on(self, columns: Ints) -> Self:
        return replace(self, Z=self.Z[:, columns])

    def start(self, coef: Floats | None = None) -> LogisticFit:
        """At `coef` or else at the classes' shares, which spares a rare outcome several steps."""
        if coef is None:
            later = self.weight @ self.targets
            totals = np.append(self.weight.sum() - later.sum(), later) + self.weight.mean() / 2
            coef = np.zeros((self.Z.shape[1], len(later)))
            coef[0] = np.log(totals[1:] / totals[0])
        return self._at(coef)

    def fit(self, start: Floats | None = None) -> LogisticFit:
        fit = self.start(start)
        for _ in range(MAX_ITERATIONS):
            fit, promised, _ = self.step(fit)
            if promised < TOLERANCE**0.5:  # convergence is quadratic, so that step was the last
                break
        return fit

    def step(self, fit: LogisticFit) -> NewtonStep:
        """One step, halved until it is an improvement."""
        gradient, information = self.derivatives(fit)
        step = np.linalg.solve(information, gradient)
        promised = float(step @ gradient)
        trial = self._at(fit.coef + step.reshape(fit.coef.shape))
        while self._objective(trial) < self._objective(fit) and step @ gradient > TOLERANCE:
            step /= 2
            trial = self._at(fit.coef + step.reshape(fit.coef.shape))
        return NewtonStep(trial, promised, information)

    def derivatives(self, fit: LogisticFit) -> tuple[Floats, Floats]:
        """The penalised gradient and information, in the order of `coef.ravel()`."""
        Z, p = self.Z, fit.proba
        width, others = fit.coef.shape
        gradient = Z.T @ (self.weight[:, None] * (self.targets - p))
        gradient -= self._penalty[:, None] * (fit.coef @ self.metric)
        information = np.empty((width, others, width, others))
        for a in range(others):
            for b in range(a + 1):
                block = _weighted_square(Z, self.weight * p[:, a] * np.abs((a == b) - p[:, b]))
                information[:, a, :, b] = information[:, b, :, a] = block if a == b else -block
        square = information.reshape(fit.coef.size, fit.coef.size)
        return gradient.ravel(), square + np.kron(np.diag(self._penalty), self.metric)

    @property
    def metric(self) -> Floats:
        """A column's coefficients c are penalised by c'Mc, which favours no class."""
        others = self.targets.shape[1]
        return np.eye(others) - (others > 1) / (others + 1)

    def sizes(self, fit: LogisticFit) -> Floats:
        """c'Mc for each column."""
        return np.vecdot(fit.coef @ self.metric, fit.coef)

    @property
    def _penalty(self) -> Floats:
        return np.append(TINY_RIDGE, np.broadcast_to(self.ridge, self.Z.shape[1] - 1))

    def _objective(self, fit: LogisticFit) -> float:
        return fit.log_likelihood - float(self._penalty @ self.sizes(fit)) / 2

    def _at(self, coef: Floats) -> LogisticFit:
        margins = self.Z @ coef
        top = margins.max(axis=1, initial=0.0)
        odds = np.exp(margins - top[:, None])
        total = np.exp(-top) + odds.sum(axis=1)
        per_row = (self.targets * margins).sum(axis=1) - top - np.log(total)
        return LogisticFit(coef, float(self.weight @ per_row), odds / total[:, None])
