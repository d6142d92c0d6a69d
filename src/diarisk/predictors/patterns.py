"""A regression whose coefficients depend on which inputs are missing."""

from dataclasses import dataclass

import numpy as np

from diarisk.arrays import Floats, Ints
from diarisk.predictors.step import Step

_BLOCK = 256  # rows whose terms fit in the processor's cache


def _blocks(rows: int) -> list[slice]:
    return [slice(start, start + _BLOCK) for start in range(0, rows, _BLOCK)]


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
        out = np.empty((len(X), len(self.centre) + X.shape[1]))
        for block in _blocks(len(X)):
            terms = self.products(X[block]) - self.centre
            # Each is zero where the term is NaN, and at most one is not. This beats a mask.
            out[block, : len(self.centre)] = np.fmax(terms, 0) + np.fmin(terms, 0)
        out[:, len(self.centre) :] = np.isnan(X)
        return out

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
        out = np.empty((len(X), len(self.coef)))
        for block in _blocks(len(X)):
            # Rows in a run with one pattern, as in most tables and in Shapley sampling, share work.
            gaps = missing[block]
            starts = np.ones(len(gaps), bool)
            starts[1:] = (gaps[1:] != gaps[:-1]).any(axis=1)
            coef = self.coefficients(gaps[starts])[starts.cumsum() - 1]
            out[block] = np.vecdot(coef, terms[block, None])
        return out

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
