"""Shapley values of the risk that is shown."""

from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial

import numpy as np

from diarisk.arrays import Bools, Floats, Ints
from diarisk.explain.background import Background
from diarisk.explain.designs import design
from diarisk.explain.games import arrange
from diarisk.explain.mixing import Inputs, Mixing
from diarisk.predictors.compose import in_blocks
from diarisk.predictors.links import probabilities
from diarisk.predictors.step import Step

EXACT_VARIABLES = 12
COALITIONS = 768
"""Against each background row, when there are more variables than that."""
PATIENTS_PER_TASK = 32
# Less than this is the rounding of sums that are equal on paper.
NEGLIGIBLE = 1e-14
PROBES = 16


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
    """Interventional Shapley values of `probabilities(predictor(X)) @ outputs`.

    They are the weighted mean of the values of one game for each background row (Lundberg and Lee,
    NeurIPS 2017; Merrick and Taly, CD-MAKE 2020). Build it once for a model; any number of threads
    may then call it.
    """

    def __init__(self, predictor: Step, background: Background, outputs: Floats) -> None:
        self._predictor, self._outputs = predictor, outputs
        self._rows, self._weights = np.asarray(background.rows, np.float64), background.weights
        # First, so that the model itself refuses arrays that the compiled loops would not check.
        self._row_risks = self._risk(self._rows)
        self._mixing = Mixing(predictor, self._rows)
        spread = np.fmax.reduce(self._rows) - np.fmin.reduce(self._rows)
        self._spread = np.where(spread > 0, spread, 1.0)

    def __call__(
        self, X: Floats, *, coalitions: int | None = None, executor: Executor | None = None
    ) -> Attribution:
        """Explain each row. `coalitions` is how many to evaluate against each background row."""
        X, d = np.asarray(X, np.float64), self._rows.shape[1]
        if X.ndim != 2 or X.shape[1] != d:
            raise ValueError(f"X must have the shape (patients, {d}), not {X.shape}.")
        if coalitions is not None and coalitions < 1:
            raise ValueError(f"coalitions must be at least 1, not {coalitions}.")
        budget = coalitions or (2**d if d <= EXACT_VARIABLES else COALITIONS)
        parts = [X[i : i + PATIENTS_PER_TASK] for i in range(0, len(X), PATIENTS_PER_TASK)]
        done = list((executor.map if executor else map)(partial(self._part, budget=budget), parts))
        nothing = np.empty((0, d, self._outputs.shape[1]))
        return Attribution(
            values=np.concatenate([nothing, *(part.values for part in done)]),
            errors=np.concatenate([nothing, *(part.errors for part in done)]),
            base=self._weights @ self._row_risks,
            risk=np.concatenate([nothing[:, 0], *(part.risk for part in done)]),
            exact=all(part.exact for part in done),
        )

    def _risk(self, X: Floats) -> Floats:
        return probabilities(in_blocks(self._predictor, X)) @ self._outputs

    def _part(self, X: Floats, budget: int) -> Attribution:
        risk, inputs = self._risk(X), self._mixing.inputs(X)
        gap = np.nan_to_num(np.abs(X[:, None] - self._rows) / self._spread, nan=0.5)
        solved = np.zeros((2, *gap.shape, risk.shape[1]))
        exact = True
        for games in arrange(self._players(X, inputs, budget), gap, budget):
            worth = probabilities(self._mixing.margins(games, inputs)) @ self._outputs
            solved[:, games.patient, games.row] = games.solve(worth, self._row_risks, risk)
            exact &= all(plan.complete for plan, _ in games.runs)
        weights = self._weights[:, None, None]
        values = (solved[0] * weights).sum(axis=1)
        values[np.abs(values) < NEGLIGIBLE] = 0
        errors = np.sqrt((solved[1] * weights**2).sum(axis=1))
        return Attribution(values, errors, self._weights @ self._row_risks, risk, exact)

    def _players(self, X: Floats, inputs: Inputs, budget: int) -> Bools:
        """The variables that can matter in each game: (patients, background rows, variables)."""
        playing = np.any([junction.players(x) for junction, x in inputs.items()], axis=0)
        if self._mixing.opaque:
            for x, players in zip(X, playing, strict=True):
                if not design(max(int(players.sum(axis=1).max()), 1), budget).complete:
                    players[:, self._idle(x, np.flatnonzero(players.any(axis=0)))] = False
        return playing

    def _idle(self, x: Floats, suspects: Ints) -> Ints:
        """The variables that never move the risk, to which sampling would give a share of noise.

        Each is switched in mixtures of the patient and the background, until it has an effect.
        """
        chance = np.random.default_rng(0).random((PROBES, *self._rows.shape))
        for share, draw in zip(np.linspace(0, 1, PROBES), chance, strict=True):
            if not suspects.size:
                break
            mixed = np.where(draw < share, x, self._rows)
            other = np.where(draw < share, self._rows, x)
            risk = self._risk(mixed)
            switched = (np.where(np.arange(len(x)) == j, other, mixed) for j in suspects)
            suspects = suspects[[np.abs(self._risk(s) - risk).max() < NEGLIGIBLE for s in switched]]
        return suspects
