"""A plan's preparation, learned from training rows and from nothing else."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from diarisk.errors import InputError
from diarisk.fitting import FitContext, Sample
from diarisk.predictors.compose import chain
from diarisk.predictors.step import Step
from diarisk.prepare.basic import Fitted, one_hot
from diarisk.prepare.columns import dense_columns, keep_columns, ordinal, scale
from diarisk.prepare.imputation import impute
from diarisk.prepare.outliers import inliers
from diarisk.prepare.resampling import balance_weights, oversample
from diarisk.prepare.selection.result import Ranker, Selection
from diarisk.prepare.settings import Preparation, Selector

__all__ = [
    "Preparation",
    "Prepared",
    "Ranker",
    "Selection",
    "Selector",
    "check_class_sizes",
    "prepare",
]


@dataclass(frozen=True)
class Prepared:
    step: Step
    """Takes new rows to the columns of `sample`. It neither removes nor adds a row."""
    sample: Sample
    """The training rows, without outliers and after resampling."""
    selections: dict[str, Selection]
    """Each selector's choice by name, and the one in force under "final". Empty with none."""

    def then(self, fitted: Fitted) -> "Prepared":
        return replace(self, step=chain(self.step, fitted[0]), sample=fitted[1])


def prepare(
    sample: Sample,
    preparation: Preparation,
    context: FitContext,
    rankers: Mapping[str, Ranker] | None = None,
) -> Prepared:
    """Drop sparse variables, remove outliers, impute, select, code, scale and balance."""
    done = _cleaned(sample, preparation, context.seed)
    if preparation.select:
        done = _selected(done, preparation, context, rankers or {})
    if preparation.coding == "ordinal":
        done = done.then(ordinal(done.sample))
    if preparation.scale != "none":
        done = done.then(scale(done.sample, preparation.scale))
    if preparation.resamples:
        done = _balanced(done, preparation, context.seed)
    # Coding last lets SMOTE-NC see each category whole.
    return done.then(one_hot(done.sample)) if preparation.coding == "one_hot" else done


def check_class_sizes(smallest_class_rows: int, preparation: Preparation) -> None:
    """Refuse SMOTE where the smallest class of the smallest training part lacks the neighbours."""
    if preparation.synthesises and smallest_class_rows <= preparation.neighbours:
        fewer = f"neighbours = {smallest_class_rows - 1} or " if smallest_class_rows > 1 else ""
        raise InputError(
            f"SMOTE with {preparation.neighbours} neighbours needs {preparation.neighbours + 1} "
            f"training rows of each class, but the smallest class has {smallest_class_rows}. "
            f'In [preparation], set {fewer}resample = "class_weights".'
        )


def _cleaned(sample: Sample, plan: Preparation, seed: int) -> Prepared:
    done = Prepared(chain(), sample, {})
    if min(plan.max_missing, plan.max_missing_categories) < 1:
        columns = dense_columns(sample, plan.max_missing, plan.max_missing_categories)
        done = done.then(keep_columns(sample, columns))
    # Outliers go before gaps are filled, as filled values would narrow the limits.
    if plan.outliers:
        rows = inliers(done.sample, plan.outliers, plan.z_limit, plan.iqr_factor)
        done = replace(done, sample=done.sample.take(rows))
    if plan.imputation:
        done = done.then(impute(done.sample, plan.imputation, plan.indicators, seed))
    return done


def _selected(
    done: Prepared, plan: Preparation, context: FitContext, rankers: Mapping[str, Ranker]
) -> Prepared:
    """A variable is judged by its own column, and its missingness indicator shares its fate."""
    from diarisk.prepare.selection.vote import FINAL, select  # SciPy is slow to import

    variables = done.sample.layout.variables
    own = np.sort(np.unique(variables, return_index=True)[1])
    _, candidates = keep_columns(done.sample, own)
    selections = select(candidates, plan.select, plan.votes, context, rankers)
    columns = np.flatnonzero(np.isin(variables, selections[FINAL].variables))
    return replace(done.then(keep_columns(done.sample, columns)), selections=selections)


def _balanced(done: Prepared, plan: Preparation, seed: int) -> Prepared:
    if not plan.synthesises:
        return replace(done, sample=balance_weights(done.sample))
    if plan.resample == "smote":
        # Plain SMOTE interpolates every column, so that yes/no columns become fractions.
        done = done.then(one_hot(done.sample))
        numbers = replace(done.sample.layout, levels=np.zeros_like(done.sample.layout.levels))
        done = replace(done, sample=replace(done.sample, layout=numbers))
    return replace(done, sample=oversample(done.sample, plan.neighbours, seed))
