"""A fitted curve for each column."""

from dataclasses import dataclass

import numpy as np

from diarisk.arrays import Floats, Ints
from diarisk.predictors.step import Step


@dataclass(frozen=True, eq=False)
class Splines(Step, kind="splines"):
    """Output j is a piecewise cubic of input `columns[j]`.

    Piece i applies past i of `knots[j]`, which is padded with infinity. It is a polynomial in
    `x - origins[j, i]` with the coefficients `coef[:, j, i]`, highest power first.
    """

    columns: Ints
    knots: Floats
    origins: Floats
    coef: Floats

    def __call__(self, X: Floats) -> Floats:
        values = X[:, self.columns]
        first_piece = np.arange(len(self.columns)) * self.origins.shape[1]
        piece = first_piece + (values > self.knots.T[:, None]).sum(axis=0, dtype=np.int16)
        t = values - self.origins.take(piece)
        a, b, c, d = self.coef.reshape(4, -1).take(piece, axis=1)
        return ((a * t + b) * t + c) * t + d

    def sources(self, n_inputs: int) -> Ints:
        return self.columns


@dataclass(frozen=True, eq=False)
class Interpolate(Step, kind="interpolate"):
    """Column j follows straight lines through the points `(x[j], y[j])`, and is flat outside."""

    x: tuple[Floats, ...]
    y: tuple[Floats, ...]

    def __call__(self, X: Floats) -> Floats:
        curves = zip(X.T, self.x, self.y, strict=True)
        return np.column_stack([np.interp(column, x, y) for column, x, y in curves])

    def sources(self, n_inputs: int) -> Ints:
        return np.arange(n_inputs)
