"""Sums of Gaussian kernels, exact and approximate."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from diarisk.arrays import Floats
from diarisk.predictors.compose import in_blocks
from diarisk.predictors.step import Step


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
