"""Does the result hang on the choice of imputer, scaler or selector?"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from diarisk.prepare.settings import Preparation
from diarisk.studies.nested import FOLD_METRICS, FoldResult
from diarisk.studies.recipe import Recipe
from diarisk.studies.splits import OuterSplit

GRID = tuple(
    product(
        ("mean", "median"),
        ("minmax", "standard", "robust"),
        ("spearman", "mutual_information", "rfe"),
    )
)


@dataclass(frozen=True)
class RobustnessCell:
    """The final model's mean held-out scores under one preparation, and their spread over folds."""

    imputer: str
    scaler: str
    selector: str
    means: dict[str, float]
    sds: dict[str, float]
    failure: str | None = None


def robustness_grid(
    recipe: Recipe,
    splits: Sequence[OuterSplit],
    run_fold: Callable[[Recipe, OuterSplit], FoldResult],
    tick: Callable[[], None],
) -> tuple[RobustnessCell, ...]:
    """Refit the final model on the first repeat's folds for each cell. No cell is ever adopted."""
    final, cells = recipe.lineup.final, []
    for cell in GRID:
        varied = _varied(recipe, *cell)
        folds = [run_fold(varied, split) for split in splits if split.repeat == 0]
        if failure := next((f.failures[final] for f in folds if final in f.failures), None):
            cells.append(RobustnessCell(*cell, {}, {}, failure))
        else:
            scores = {m: [fold.scored[final].test[m] for fold in folds] for m in FOLD_METRICS}
            means = {metric: float(np.mean(values)) for metric, values in scores.items()}
            sds = {m: float(np.std(v, ddof=1)) if len(v) > 1 else np.nan for m, v in scores.items()}
            cells.append(RobustnessCell(*cell, means, sds))
        tick()
    return tuple(cells)


def _varied(recipe: Recipe, imputer: str, scaler: str, selector: str) -> Recipe:
    usual = recipe.plan.preparation
    own = [s for s in usual.select if s.method == selector]  # the plan's settings, if it has any
    changes = {"impute": imputer, "scale": scaler, "select": own[:1] or selector, "votes": None}
    preparation = Preparation.model_validate(usual.model_dump() | changes)
    plan = recipe.plan.model_copy(update={"preparation": preparation})
    return replace(recipe, plan=plan, lineup=recipe.lineup.only_final())
