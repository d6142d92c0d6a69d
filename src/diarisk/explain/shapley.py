"""Shapley values of the risk that is shown."""

from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial

import numpy as np

from diarisk.arrays import Floats
from diarisk.explain.background import Background
from diarisk.explain.designs import design
from diarisk.predictors.compose import in_blocks
from diarisk.predictors.links import probabilities
from diarisk.predictors.step import Step

EXACT_VARIABLES = 12
COALITIONS = 512


@dataclass(frozen=True, eq=False)
class Attribution:
    """`base + values.sum(axis=1)` is `risk`."""

    values: Floats
    """Shape (patients, variables, outputs)."""
    errors: Floats
    """The standard errors of `values`: zero where they are exact."""
    base: Floats
    """The background's mean risk, for each output."""
    risk: Floats
    """Shape (patients, outputs)."""
    exact: bool


class Shapley:
    """Interventional Shapley values of `probabilities(predictor(X)) @ outputs`."""

    def __init__(self, predictor: Step, background: Background, outputs: Floats) -> None:
        self._predictor, self._background, self._outputs = predictor, background, outputs
        self._base = background.weights @ self._risk(background.rows)

    def __call__(
        self, X: Floats, *, coalitions: int | None = None, executor: Executor | None = None
    ) -> Attribution:
        """`coalitions` is how many to evaluate against each background row."""
        d = X.shape[1]
        budget = coalitions or (2**d if d <= EXACT_VARIABLES else COALITIONS)
        run = executor.map if executor else map
        values, variances = np.stack(list(run(partial(self._one, budget=budget), X)), axis=1)
        return Attribution(values, np.sqrt(variances), self._base, self._risk(X), budget >= 2**d)

    def _risk(self, X: Floats) -> Floats:
        return probabilities(in_blocks(self._predictor, X)) @ self._outputs

    def _one(self, x: Floats, budget: int) -> Floats:
        total = np.zeros((2, len(x), len(self._base)))
        for b, (z, w) in enumerate(
            zip(self._background.rows, self._background.weights, strict=True)
        ):
            players = np.flatnonzero((x != z) & ~(np.isnan(x) & np.isnan(z)))
            if players.size:
                plan = design(len(players), budget, b)
                rows = np.tile(z, (len(plan.coalitions), 1))
                rows[:, players] = np.where(plan.coalitions, x[players], z[players])
                values, variances = plan.solve(self._risk(rows))
                total[:, players] += w * values, w * w * variances
        return total
