"""Sums of Gaussian kernels, exact and approximate."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from diarisk.arrays import Floats
from diarisk.predictors.step import Step

CELLS_AT_ONCE = 2**18


def in_blocks(function: Callable[[Floats], Floats], X: Floats, cells_a_row: int) -> Floats:
    """Apply `function` a few rows at a time, so that its wide intermediate stays small."""
    rows = max(1, CELLS_AT_ONCE // max(1, cells_a_row))
    return np.vstack([function(X[i : i + rows]) for i in range(0, max(1, len(X)), rows)])


@dataclass(frozen=True, eq=False)
class RadialBasis(Step, kind="radial_basis"):
    """`exp(-gamma * |x - centre|²) @ coef + intercept`. The centres are training rows."""

    holds_rows: ClassVar[bool] = True

    centres: Floats
    gamma: float
    coef: Floats
    intercept: Floats

    def __call__(self, X: Floats) -> Floats:
        lengths = np.sum(self.centres**2, axis=1)

        def block(rows: Floats) -> Floats:
            squared = np.sum(rows**2, axis=1)[:, None] + lengths - 2 * rows @ self.centres.T
            return np.exp(-self.gamma * squared) @ self.coef + self.intercept

        return in_blocks(block, X, len(self.centres))


@dataclass(frozen=True, eq=False)
class FourierSum(Step, kind="fourier_sum"):
    """`cos(x @ frequencies + phases) @ coef + intercept` (Rahimi and Recht 2007)."""

    frequencies: Floats
    phases: Floats
    coef: Floats
    intercept: Floats

    def __call__(self, X: Floats) -> Floats:
        def block(rows: Floats) -> Floats:
            return np.cos(rows @ self.frequencies + self.phases) @ self.coef + self.intercept

        return in_blocks(block, X, len(self.phases))
