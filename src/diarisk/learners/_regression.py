"""Ridge-penalised logistic regression by Newton's method, for two classes or more."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from diarisk.arrays import Floats, Ints
from diarisk.predictors.linear import Linear
from diarisk.predictors.links import margin_width, probabilities

# Just enough to keep the intercept of an absent class finite.
INTERCEPT_PENALTY = 1e-4
MAX_STEPS = 60


def row_losses(margins: Floats, y: Ints) -> Floats:
    """Each row's log loss."""
    return -np.log(np.maximum(probabilities(margins)[np.arange(len(y)), y], 1e-300))


def residuals(margins: Floats, y: Ints) -> Floats:
    """The derivative of each row's log loss with respect to its margins."""
    proba = probabilities(margins)
    proba[np.arange(len(y)), y] -= 1
    return proba[:, -margins.shape[1] :]


@dataclass
class Regression:
    """A fit in progress. `coef` has one row per design column, the intercept's first."""

    design: Floats
    y: Ints
    weight: Floats
    coef: Floats

    @classmethod
    def start(cls, X: Floats, y: Ints, weight: Floats, n_classes: int) -> "Regression":
        design = np.column_stack([np.ones(len(X)), X])
        return cls(design, y, weight, np.zeros((design.shape[1], margin_width(n_classes))))

    @property
    def linear(self) -> Linear:
        return Linear(self.coef[1:], self.coef[0])

    def solve(self, penalty: Floats) -> None:
        for _ in range(MAX_STEPS):
            if self.step(penalty)[0] < 1e-9 * self.weight.sum():
                break

    def step(self, penalty: Floats) -> tuple[float, tuple[Floats, bool]]:
        """One damped step. Returns the fall in loss and the Hessian's Cholesky factor."""
        penalty = np.concatenate([[INTERCEPT_PENALTY], penalty])
        margins = self.design @ self.coef
        before = self._objective(margins, self.coef, penalty)
        gradient = self.design.T @ (self.weight[:, None] * residuals(margins, self.y))
        gradient += penalty[:, None] * self.coef
        factor = cho_factor(self._hessian(margins, penalty), check_finite=False)
        direction = cho_solve(factor, gradient.T.ravel()).reshape(self.coef.T.shape).T
        shift = self.design @ direction
        for length in 0.5 ** np.arange(20):
            coef = self.coef - length * direction
            after = self._objective(margins - length * shift, coef, penalty)
            if after <= before:
                self.coef = coef
                return before - after, factor
        return 0.0, factor

    def _objective(self, margins: Floats, coef: Floats, penalty: Floats) -> float:
        return float(self.weight @ row_losses(margins, self.y) + penalty @ (coef**2).sum(1) / 2)

    def _hessian(self, margins: Floats, penalty: Floats) -> Floats:
        """Blocks by class. Each is a symmetric product, which BLAS computes at half the cost."""
        p, width = self.coef.shape
        proba = probabilities(margins)[:, -width:]
        hessian = np.zeros((width, p, width, p))
        for i in range(width):
            for j in range(i + 1):
                curvature = (
                    self.weight * proba[:, i] * ((1 - proba[:, i]) if i == j else proba[:, j])
                )
                root = self.design * np.sqrt(curvature)[:, None]
                hessian[i, :, j] = hessian[j, :, i] = (root.T @ root) * (1 if i == j else -1)
        return hessian.reshape(width * p, -1) + np.diag(np.tile(penalty, width))
