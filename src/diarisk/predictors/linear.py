"""Linear maps: regression coefficients, blend weights, Platt scaling."""

from dataclasses import dataclass

from diarisk.arrays import Floats
from diarisk.predictors.step import Step


@dataclass(frozen=True, eq=False)
class Linear(Step, kind="linear"):
    """`X @ coef + intercept`, with `coef` of shape (inputs, outputs)."""

    coef: Floats
    intercept: Floats

    def __call__(self, X: Floats) -> Floats:
        return X @ self.coef + self.intercept
