"""Imputation by regression, as plain arrays."""

from dataclasses import dataclass

import numpy as np

from diarisk.arrays import Floats, Ints
from diarisk.predictors.step import Step

MAX_ROUNDS = 1000


@dataclass(frozen=True, eq=False)
class ChainedEquations(Step, kind="chained_equations"):
    """Fill gaps with `start`, then `rounds` times replace each by its prediction from the rest.

    Equation e predicts input column `columns[e]` from the output of `design`, in which that column
    stands at `slots[e]`, and its result is held between `low[e]` and `high[e]`. Both steps are
    column-wise, and `start` returns its inputs first.
    """

    start: Step
    design: Step
    columns: Ints
    slots: Ints
    coef: Floats
    """Shape (equations, outputs of `design`)."""
    intercept: Floats
    low: Floats
    high: Floats
    rounds: int

    def __post_init__(self) -> None:
        if not 0 <= self.rounds <= MAX_ROUNDS:
            raise ValueError(f"chained equations take at most {MAX_ROUNDS} rounds")

    def __call__(self, X: Floats) -> Floats:
        filled = self.start(X)
        missing = np.isnan(X[:, self.columns])
        rows = np.flatnonzero(missing.any(axis=1))
        design = self.design(filled[rows, : X.shape[1]])
        gaps = {e: np.flatnonzero(missing[rows, e]) for e in np.flatnonzero(missing.any(axis=0))}
        for _ in range(self.rounds):
            for e, gap in gaps.items():
                predicted = design[gap] @ self.coef[e] + self.intercept[e]
                design[gap, self.slots[e]] = np.clip(predicted, self.low[e], self.high[e])
        filled[np.ix_(rows, self.columns)] = design[:, self.slots]
        return filled
