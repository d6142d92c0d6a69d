"""Ranking variables by what a fitted model makes of them, and recursive elimination."""

from dataclasses import replace

import numpy as np

from diarisk.arrays import Floats
from diarisk.fitting import FitContext, Layout, Sample
from diarisk.prepare.bagging import grow
from diarisk.prepare.basic import one_hot
from diarisk.prepare.selection.regression import logistic_problem
from diarisk.prepare.selection.result import Selection
from diarisk.prepare.settings import EliminationModel
from diarisk.prepare.weighted import sums_by, thin

# Unlike a p-value or AIC, a ranking does not move with the number of rows, so a subsample will do.
MAX_ROWS = 10_000
RANKING_TREES, ELIMINATION_TREES = 100, 30
# Deeper splits mostly fit noise, and credit it to whichever variable has most distinct values.
DEPTH = 6


def forest_importance(sample: Sample, context: FitContext, trees: int = RANKING_TREES) -> Floats:
    """Each variable's share of a random forest's fall in Gini impurity (Breiman 2001)."""
    _, coded = one_hot(thin(sample, MAX_ROWS, np.random.default_rng(context.seed)))
    settings = {"max_features": "sqrt", "max_depth": DEPTH, "min_samples_leaf": 5}
    forest = grow(coded, "bootstrap", trees, context.seed, context.threads, **settings)
    fall = np.sum([grown.tree.compute_feature_importances(normalize=False) for grown in forest], 0)
    total = sums_by(coded.layout.variables, fall)
    return total / (total.sum() or 1.0)


def eliminate(sample: Sample, model: EliminationModel, keep: int, context: FitContext) -> Selection:
    """Refit and drop the least important variable until `keep` are left (Guyon et al. 2002).

    From 20 variables up, a tenth go at a time. A score counts the variables that one outlasted.
    """
    sample = thin(sample, MAX_ROWS, np.random.default_rng(context.seed))
    importance = {"logistic": _logistic, "forest": _forest, "xgboost": _boosted}[model]
    width = sample.X.shape[1]
    left, scores = np.arange(width), np.zeros(width)
    while True:
        layout = replace(Layout.of(sample.layout.levels[left]), scaled=sample.layout.scaled)
        weakest = np.argsort(importance(sample.with_columns(sample.X[:, left], layout), context))
        scores[left[weakest]] = np.arange(width - len(left), width)
        if len(left) <= keep:
            return Selection.of(np.isin(np.arange(width), left), scores)
        left = np.delete(left, weakest[: np.clip(len(left) // 10, 1, len(left) - keep)])


def _logistic(sample: Sample, context: FitContext) -> Floats:
    """The spread of each variable's effect on the log-odds, under scikit-learn's usual ridge."""
    problem, owner = logistic_problem(sample, ridge=1.0)
    coef = np.pad(problem.fit().coef[1:], ((0, 0), (1, 0)))
    return sums_by(owner[1:], coef.var(axis=1), sample.X.shape[1])


def _forest(sample: Sample, context: FitContext) -> Floats:
    return forest_importance(sample, context, ELIMINATION_TREES)


def _boosted(sample: Sample, context: FitContext) -> Floats:
    """Total gain, since gain per split, XGBoost's default, does not add up over dummies."""
    import xgboost

    _, coded = one_hot(sample)
    settings = {"max_depth": 3, "eta": 0.2, "max_bin": 64, "nthread": context.threads}
    objective = (
        {"objective": "binary:logistic"}
        if sample.n_classes == 2
        else {"objective": "multi:softprob", "num_class": sample.n_classes}
    )
    weight = sample.weight / sample.weight.mean()
    rows = xgboost.DMatrix(coded.X, sample.y, weight=weight, nthread=context.threads)
    gains = xgboost.train(settings | objective, rows, ELIMINATION_TREES).get_score(
        importance_type="total_gain"
    )
    by_column = np.array([np.sum(gains.get(f"f{j}", 0.0)) for j in range(coded.X.shape[1])])
    return sums_by(coded.layout.variables, by_column)
