"""Filling in missing values. The outcome is never used, since new patients have none."""

import numpy as np

from diarisk.arrays import Floats
from diarisk.fitting import Sample
from diarisk.predictors.imputation import ChainedEquations
from diarisk.predictors.step import Step
from diarisk.prepare.basic import Fitted, fill, one_hot, weighted_median
from diarisk.prepare.settings import Imputation
from diarisk.prepare.weighted import mean_and_sd, observed

ROUNDS = 10
# A few dozen coefficients are pinned down long before this many rows.
MAX_EQUATION_ROWS = 20_000
# The prior on a standardised coefficient is worth this many rows. It keeps collinear and wide
# tables solvable, and is negligible otherwise.
RIDGE = 1.0


def impute(sample: Sample, method: Imputation, indicators: bool, seed: int) -> Fitted:
    """Fill numbers by `method`, and categories by the mode so that they remain valid codes."""
    values = np.zeros(sample.X.shape[1])
    for j, known, weights in observed(sample, np.ones(len(values), bool)):
        values[j] = _typical(known, weights, "mode" if sample.layout.levels[j] else method)
    step, filled = fill(sample, values, indicators)
    if method != "mice":
        return step, filled
    equations = _chained_equations(sample, step, np.random.default_rng(seed))
    return equations, filled.with_columns(equations(sample.X), filled.layout)


def _typical(values: Floats, weights: Floats, method: Imputation) -> float:
    if method == "median":
        return weighted_median(values, weights)
    if method == "mode":
        distinct, codes = np.unique(values, return_inverse=True)
        return float(distinct[np.bincount(codes, weights).argmax()])
    return mean_and_sd(values, weights)[0]


def _chained_equations(sample: Sample, start: Step, rng: np.random.Generator) -> ChainedEquations:
    """MICE (van Buuren and Groothuis-Oudshoorn 2011) with conditional means in place of draws.

    Every number gets an equation, since a new patient may lack one that no training row did.
    """
    width = sample.X.shape[1]
    missing = np.isnan(sample.X)
    columns = np.flatnonzero((sample.layout.levels == 0) & ~missing.all(axis=0))
    design, coded = one_hot(sample.with_columns(start(sample.X)[:, :width], sample.layout))
    slots = np.searchsorted(np.asarray(design.sources(width)), columns)
    low, high = coded.X.min(axis=0)[slots], coded.X.max(axis=0)[slots]
    gaps = [np.flatnonzero(missing[:, j]) for j in columns]
    known = [rng.permutation(np.flatnonzero(~missing[:, j]))[:MAX_EQUATION_ROWS] for j in columns]
    Z = coded.X
    coef, intercept = np.zeros((len(columns), Z.shape[1])), np.zeros(len(columns))
    incomplete = [e for e, gap in enumerate(gaps) if gap.size]
    for e in (ROUNDS - 1) * incomplete + list(range(len(columns))):
        coef[e], intercept[e] = _regress(Z[known[e]], sample.weight[known[e]], slots[e])
        Z[gaps[e], slots[e]] = np.clip(Z[gaps[e]] @ coef[e] + intercept[e], low[e], high[e])
    return ChainedEquations(start, design, columns, slots, coef, intercept, low, high, ROUNDS)


def _regress(Z: Floats, weight: Floats, target: int) -> tuple[Floats, float]:
    """Weighted ridge regression of one column on the others that vary."""
    weight = weight / weight.mean()
    mean = weight @ Z / len(Z)
    rooted = (Z - mean) * np.sqrt(weight)[:, None]
    gram = rooted.T @ rooted
    variance = np.diag(gram) / len(Z)
    used = (variance > (1e-10 * mean) ** 2) & (np.arange(len(mean)) != target)
    coef = np.zeros(len(mean))
    penalised = gram[np.ix_(used, used)] + RIDGE * np.diag(variance[used])
    coef[used] = np.linalg.solve(penalised, gram[used, target])
    return coef, float(mean[target] - mean @ coef)
