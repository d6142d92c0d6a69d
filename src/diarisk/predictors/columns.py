"""Steps in which each output column comes from one input column."""

from dataclasses import dataclass

import numpy as np

from diarisk.arrays import Floats, Ints
from diarisk.predictors.step import Step


@dataclass(frozen=True, eq=False)
class Take(Step, kind="take"):
    """Keep these columns, in this order."""

    columns: Ints

    def __call__(self, X: Floats) -> Floats:
        return X[:, self.columns]

    def sources(self, n_inputs: int) -> Ints:
        return self.columns


@dataclass(frozen=True, eq=False)
class Fill(Step, kind="fill"):
    """Replace missing values, and append a 0/1 missingness indicator for each of `flagged`."""

    values: Floats
    flagged: Ints

    def __call__(self, X: Floats) -> Floats:
        missing = np.isnan(X)
        filled = np.where(missing, self.values, X)
        if not self.flagged.size:
            return filled
        return np.concatenate([filled, missing.take(self.flagged, axis=1)], axis=1)

    def sources(self, n_inputs: int) -> Ints:
        return np.concatenate([np.arange(n_inputs), self.flagged])


@dataclass(frozen=True, eq=False)
class Scale(Step, kind="scale"):
    """`(X - centre) / spread`."""

    centre: Floats
    spread: Floats

    def __call__(self, X: Floats) -> Floats:
        return (X - self.centre) / self.spread

    def sources(self, n_inputs: int) -> Ints:
        return np.arange(n_inputs)


@dataclass(frozen=True, eq=False)
class Clip(Step, kind="clip"):
    """Hold each column within its bounds. Missing values stay missing."""

    low: Floats
    high: Floats

    def __call__(self, X: Floats) -> Floats:
        return np.minimum(np.maximum(X, self.low), self.high)  # `clip` is slow on one row

    def sources(self, n_inputs: int) -> Ints:
        return np.arange(n_inputs)


@dataclass(frozen=True, eq=False)
class OneHot(Step, kind="one_hot"):
    """Output j is 1 where input `columns[j]` equals `codes[j]`, or that input if the code is -1.

    A missing category is missing in all of its indicators.
    """

    columns: Ints
    codes: Ints

    def __call__(self, X: Floats) -> Floats:
        values = X[:, self.columns]
        return np.where((self.codes < 0) | np.isnan(values), values, values == self.codes)

    def sources(self, n_inputs: int) -> Ints:
        return self.columns


@dataclass(frozen=True, eq=False)
class Lookup(Step, kind="lookup"):
    """Output j is `table[j, code]`, for the category code in input `columns[j]`."""

    columns: Ints
    table: Floats

    def __call__(self, X: Floats) -> Floats:
        codes = X[:, self.columns].astype(np.intp).clip(0, self.table.shape[1] - 1)
        return self.table[np.arange(len(self.columns)), codes]

    def sources(self, n_inputs: int) -> Ints:
        return self.columns
