"""How many patients a study explains, and how finely.

The effort follows the sizes of the table and the model, never a clock, so that a study gives the
same figures on any machine. Costs are rough seconds on one core; only their ratios matter.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from diarisk.explain.background import SIZE, Background
from diarisk.explain.designs import design
from diarisk.explain.mixing import Junction, Mixing
from diarisk.predictors.step import Step
from diarisk.predictors.trees import Trees
from diarisk.studies.background import SMALL_BACKGROUND

PER_FIT, USUAL_CELLS, GROWTH = 0.1, 6_000, 0.45
"""For each fit of the recipe to a table of the usual size, and the power by which that grows."""
MAIN_SHARE, REFIT_SHARE, LIME_SHARE = 0.65, 0.25, 0.1

# One row, through a model as it is...
PER_TREE_LEVEL, PER_NUMBER, PER_COLUMN = 1.5e-9, 0.7e-9, 3e-9
# ...and through the steps that Shapley values have a quick way with.
ROWS_PER_GAME, QUICK_PER_NUMBER, QUICK_PER_STEP = 12, 0.01e-9, 10e-9
LIME_SIDE, LIME_PER_CELL = 31, 70e-9

# Many patients, each explained roughly, show a cohort better than a few explained exactly.
LEAST_PATIENTS, ENOUGH_PATIENTS, MANY_PATIENTS, MOST_PATIENTS = 30, 200, 750, 2_000
LEAST_EXTRA, MOST_EXTRA = 3, 100
MOST_FOLDS = 5
"""Of the outer folds, how many have their importances compared."""
FINE, COARSE = 256, 64


@dataclass(frozen=True)
class Budget:
    patients: int
    background: int
    coalitions: int
    refitted: int
    """How many of the patients are explained again by each fold and each bagged member."""
    lime: int

    @classmethod
    def of(cls, predictor: Step, background: Background, rows: int, folds: int) -> Self:
        variables = background.rows.shape[1]
        seconds = PER_FIT * (folds + 1) * (rows * variables / USUAL_CELLS) ** GROWTH
        junctions = Mixing(predictor, background.rows).junctions

        def affordable(share: float, size: int, coalitions: int) -> int:
            game = _game_cost(junctions, len(design(variables, coalitions).coalitions))
            return int(share * seconds / (size * game))

        if affordable(MAIN_SHARE, SIZE, FINE) >= min(rows, MANY_PATIENTS):
            fineness = SIZE, FINE
        elif affordable(MAIN_SHARE, SIZE, COARSE) >= min(rows, ENOUGH_PATIENTS):
            fineness = SIZE, COARSE
        else:
            fineness = SMALL_BACKGROUND, COARSE
        patients = min(max(affordable(MAIN_SHARE, *fineness), LEAST_PATIENTS), MOST_PATIENTS, rows)
        refitted = affordable(REFIT_SHARE / (min(folds, MOST_FOLDS) + 1), SMALL_BACKGROUND, COARSE)
        lime = int(LIME_SHARE * seconds / _lime_cost(junctions, variables))
        extras = (min(max(n, LEAST_EXTRA), MOST_EXTRA, patients) for n in (refitted, lime))
        return cls(patients, *fineness, *extras)


def _game_cost(junctions: Sequence[Junction], coalitions: int) -> float:
    """Of one patient against one background row."""
    cost = 0.0
    for junction in junctions:
        levels, numbers = _size(junction.step)
        if junction.opaque:
            row = PER_TREE_LEVEL * levels + PER_NUMBER * numbers
            cost += coalitions * (row + PER_COLUMN * len(junction.sources))
        else:
            cost += ROWS_PER_GAME * PER_TREE_LEVEL * levels
            cost += coalitions * (QUICK_PER_STEP + QUICK_PER_NUMBER * numbers)
    return cost


def _lime_cost(junctions: Sequence[Junction], variables: int) -> float:
    row = LIME_PER_CELL * variables
    for junction in junctions:
        levels, numbers = _size(junction.step)
        row += (
            PER_TREE_LEVEL * levels + (PER_NUMBER if junction.opaque else PER_NUMBER / 10) * numbers
        )
    return max(LIME_SIDE, variables) ** 2 * row


def _size(predictor: Step) -> tuple[int, int]:
    """The levels of all its trees, and the numbers in all its other steps."""
    levels = numbers = 0
    for step in predictor.walk():
        if isinstance(step, Trees):
            levels += int(step.depths.sum())
            continue
        for value in (getattr(step, field.name) for field in fields(step)):
            parts = value if isinstance(value, tuple) else (value,)
            numbers += sum(part.size for part in parts if isinstance(part, np.ndarray))
    return levels, numbers
