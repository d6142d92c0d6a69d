"""Logistic regression with its likelihood and curvature, for the searches that refit it often."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from diarisk.arrays import Floats, Ints

MAX_ITERATIONS = 40
TOLERANCE = 1e-7
# Enough to keep collinear columns and separated classes solvable, too little to move a likelihood.
TINY_RIDGE = 1e-6


class LogisticFit(NamedTuple):
    coef: Floats
    """Shape (columns, classes - 1): log-odds against class 0."""
    log_likelihood: float
    proba: Floats
    """Of the classes after the first."""


@dataclass(frozen=True, eq=False)
class Logistic:
    """A weighted multinomial problem. Column 0 of `Z` is the intercept, which `ridge` spares."""

    Z: Floats
    targets: Floats
    """Each row's share in each class after the first."""
    weight: Floats
    ridge: float = TINY_RIDGE

    def on(self, columns: Ints) -> "Logistic":
        return Logistic(self.Z[:, columns], self.targets, self.weight, self.ridge)

    def fit(self, start: Floats | None = None) -> LogisticFit:
        """Newton's method with step halving."""
        shape = self.Z.shape[1], self.targets.shape[1]
        fit = self._at(np.zeros(shape) if start is None else start)
        for _ in range(MAX_ITERATIONS):
            gradient, information = self.derivatives(fit)
            step = np.linalg.solve(information, gradient)
            promised = float(step @ gradient)
            trial = self._at(fit.coef + step.reshape(shape))
            while self._objective(trial) < self._objective(fit) and step @ gradient > TOLERANCE:
                step /= 2
                trial = self._at(fit.coef + step.reshape(shape))
            fit = trial
            if promised < TOLERANCE**0.5:  # convergence is quadratic, so that step was the last
                break
        return fit

    def derivatives(self, fit: LogisticFit) -> tuple[Floats, Floats]:
        """The penalised gradient and information, in the order of `coef.ravel()`."""
        Z, p = self.Z, fit.proba
        width, others = fit.coef.shape
        gradient = Z.T @ (self.weight[:, None] * (self.targets - p)) - self._penalty * fit.coef
        information = np.empty((width, others, width, others))
        for a in range(others):
            for b in range(a + 1):
                curvature = self.weight * p[:, a] * ((a == b) - p[:, b])
                information[:, a, :, b] = information[:, b, :, a] = (Z.T * curvature) @ Z
        square = information.reshape(fit.coef.size, fit.coef.size)
        return gradient.ravel(), square + np.diag(np.repeat(self._penalty, others))

    @property
    def _penalty(self) -> Floats:
        penalty = np.full((self.Z.shape[1], 1), self.ridge)
        penalty[0] = TINY_RIDGE
        return penalty

    def _objective(self, fit: LogisticFit) -> float:
        return fit.log_likelihood - float(np.sum(self._penalty * fit.coef**2)) / 2

    def _at(self, coef: Floats) -> LogisticFit:
        margins = self.Z @ coef
        top = margins.max(axis=1, initial=0.0)
        odds = np.exp(margins - top[:, None])
        total = np.exp(-top) + odds.sum(axis=1)
        per_row = (self.targets * margins).sum(axis=1) - top - np.log(total)
        return LogisticFit(coef, float(self.weight @ per_row), odds / total[:, None])
