"""A regression whose coefficients depend on which inputs are missing."""

from dataclasses import dataclass

import numpy as np

from diarisk.arrays import Floats, Ints
from diarisk.predictors.step import Step


@dataclass(frozen=True, eq=False)
class RampProducts(Step, kind="ramp_products"):
    """Each term is the product of two ramps, less its `centre`; zero if an input is missing.

    Ramp r is the lower of the two lines `slopes[:, r] * x + offsets[:, r]` in input `columns[r]`,
    kept within 0 and 1. `pairs` has the two ramps of each term. The output is the terms, then
    one column for each input that is 1 where it is missing.
    """

    columns: Ints
    slopes: Floats
    offsets: Floats
    pairs: Ints
    centre: Floats

    def __call__(self, X: Floats) -> Floats:
        terms = self.products(X) - self.centre
        terms[np.isnan(terms)] = 0
        return np.hstack([terms, np.isnan(X)])

    def products(self, X: Floats) -> Floats:
        """The terms before centring, NaN where an input is missing."""
        values = X.T[self.columns]
        lines = values * self.slopes[..., None] + self.offsets[..., None]
        ramps = np.minimum(lines[0], lines[1]).clip(0, 1)
        return (ramps[self.pairs[0]] * ramps[self.pairs[1]]).T


@dataclass(frozen=True, eq=False)
class PatternLinear(Step, kind="pattern_linear"):
    """Linear in the terms of `RampProducts`, with coefficients for the row's missing inputs.

    The coefficients, of shape (outputs, terms), are `coef` plus the `shifts` of each input that
    is missing, and never less than `floor`. So a term with a floor of zero cannot lower an output.
    """

    coef: Floats
    shifts: Floats
    floor: Floats

    def __call__(self, X: Floats) -> Floats:
        terms, missing = X[:, : len(self.floor)], X[:, len(self.floor) :]
        return np.einsum("not,nt->no", self.coefficients(missing), terms)

    def coefficients(self, missing: Floats) -> Floats:
        coef = (missing @ self.shifts.reshape(len(self.shifts), -1)).reshape(-1, *self.coef.shape)
        coef += self.coef
        return np.maximum(coef, self.floor, out=coef)


@dataclass(frozen=True, eq=False)
class ContinuationRatio(Step, kind="continuation_ratio"):
    """Margins of three ordered classes, from two log-odds (Fienberg 1980, chapter 6).

    The first is of the worst class, and the second of the middle one among the rest. Neither the
    risk of the worst class nor that of the two worse ones falls when either of them rises.
    """

    def __call__(self, X: Floats) -> Floats:
        worst, middle = X.T
        mildest = -np.logaddexp(0, middle)
        return np.column_stack([mildest, mildest + middle, worst])
