"""How many patients a study explains, and how finely.

The effort follows the sizes of the table and the model, never a clock, so that a study gives the
same figures on any machine. Costs are nominal seconds on one core; only their ratios matter.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from diarisk.explain.background import SIZE
from diarisk.explain.designs import WORD_PLAYERS, design
from diarisk.predictors.step import Step
from diarisk.predictors.trees import Trees

PER_FIT, USUAL_CELLS, GROWTH = 0.12, 6_000, 0.45
"""For each fit of the recipe to a table of the usual size, and the power by which that grows."""
PER_TREE_LEVEL, PER_NUMBER, PER_COLUMN = 1.5e-9, 0.2e-9, 3e-9
SHARED_WALKS = 5
"""How many times quicker trees are on coalitions than on as many separate rows."""

# Many patients, each explained roughly, show a cohort better than a few explained exactly.
ENOUGH_PATIENTS, MOST_PATIENTS = 250, 1_000
SMALL_BACKGROUND = 8
FINE, COARSE = 256, 64
LIME_ROWS = 1_000


@dataclass(frozen=True)
class Budget:
    patients: int
    background: int
    coalitions: int
    refitted: int
    """How many of the patients are explained again by each fold and each bagged member."""
    lime: int

    @classmethod
    def of(cls, predictor: Step, rows: int, variables: int, folds: int) -> Self:
        seconds = PER_FIT * (folds + 1) * (rows * variables / USUAL_CELLS) ** GROWTH
        trees, others = _row_costs(predictor, variables)
        mixture = others + trees / (SHARED_WALKS if variables <= WORD_PLAYERS else 1)

        def affordable(share: float, background: int, coalitions: int) -> int:
            mixtures = background * len(design(variables, coalitions).coalitions)
            return int(share * seconds / (mixtures * mixture))

        choices = (SIZE, FINE), (SIZE, COARSE), (SMALL_BACKGROUND, COARSE)
        enough = min(rows, ENOUGH_PATIENTS)
        fineness = next((c for c in choices if affordable(0.7, *c) >= enough), choices[-1])
        patients = min(max(affordable(0.7, *fineness), 30), MOST_PATIENTS, rows)
        refitted = affordable(0.2 / (folds + 1), SMALL_BACKGROUND, COARSE)
        lime = int(0.1 * seconds / (LIME_ROWS * (trees + others)))
        return cls(patients, *fineness, *(min(max(n, 8), 100, patients) for n in (refitted, lime)))


def _row_costs(predictor: Step, variables: int) -> tuple[float, float]:
    """Of one row in the model's trees, and in all its other steps."""
    trees = others = 0.0
    for step in predictor.walk():
        if isinstance(step, Trees):
            trees += PER_TREE_LEVEL * int(step.depths.sum()) * step.value.shape[1]
        else:
            parts = (p for v in vars(step).values() for p in (v if isinstance(v, tuple) else (v,)))
            numbers = sum(part.size for part in parts if isinstance(part, np.ndarray))
            others += PER_NUMBER * numbers
    return trees, others + PER_COLUMN * variables
