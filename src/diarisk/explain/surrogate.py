"""LIME for tables (Ribeiro, Singh and Guestrin, KDD 2016)."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from diarisk.arrays import Bools, Floats, Ints
from diarisk.explain.background import Background
from diarisk.predictors.compose import in_blocks
from diarisk.predictors.links import probabilities
from diarisk.predictors.step import Step

STRATA = 37
"""There are as many neighbours as its square, or that of a prime above the number of variables."""
KERNEL_WIDTH = 0.75
"""Times the square root of the number of variables, as its authors have it."""
RIDGE = 1e-6


@dataclass(frozen=True, eq=False)
class LimeFit:
    """A linear model of the risk near one patient, with one rule for each variable.

    The rule of a number is `low < value <= high`, where either bound may be infinite. That of a
    category has its code as both bounds, and that of a missing value has NaN as both.
    """

    weights: Floats
    """Shape (variables, outputs): the risk that goes with meeting each rule."""
    low: Floats
    high: Floats
    intercept: Floats
    """For each output, as are the next two: the fitted risk where no rule is met."""
    r_squared: Floats
    prediction: Floats
    """The fitted risk where every rule is met, as it is by the patient."""


def lime(
    predictor: Step,
    x: Floats,
    background: Background,
    levels: Sequence[int] | Ints,
    outputs: Floats,
    seed: int = 0,
) -> LimeFit:
    """Fit the rules that patient `x` meets. The background gives quartiles and neighbours."""
    rng = np.random.default_rng(seed)
    low, high = _rules(x, background, np.asarray(levels) > 0)
    # The patient's own value joins the pool, in case no background row meets the rule.
    pool = np.vstack([background.rows, x])
    inside = (pool > low) & (pool <= high) | (pool == x) | np.isnan(pool) & np.isnan(x)
    chance = np.append(background.weights, 0)[:, None] * np.ones(len(x))
    chance[-1] = ~inside[:-1].any(axis=0) / len(pool)
    # The kernel is a product over variables, so neighbours can be drawn from it, not weighted.
    chance *= np.where(inside, 1, np.exp(-0.5 / (KERNEL_WIDTH**2 * len(x))))
    picks = _draw(pool, chance, rng), np.arange(len(x))
    risk = probabilities(in_blocks(predictor, pool[picks])) @ outputs
    weights, intercept, r_squared = _regress(inside[picks], risk)
    return LimeFit(weights, low, high, intercept, r_squared, intercept + weights.sum(axis=0))


def _rules(x: Floats, background: Background, categorical: Bools) -> tuple[Floats, Floats]:
    low, high = x.copy(), x.copy()
    for j in np.flatnonzero(~categorical & ~np.isnan(x)):
        cuts = _quartiles(background.rows[:, j], background.weights)
        bounds = np.concatenate([[-np.inf], cuts, [np.inf]])
        low[j], high[j] = bounds[np.searchsorted(cuts, x[j]) + np.arange(2)]
    return low, high


def _quartiles(column: Floats, weights: Floats) -> Floats:
    order = np.argsort(column)[: np.count_nonzero(~np.isnan(column))]
    if not order.size:
        return np.empty(0)
    middles = (np.cumsum(weights[order]) - weights[order] / 2) / weights[order].sum()
    return np.interp([0.25, 0.5, 0.75], middles, column[order])


def _draw(pool: Floats, chance: Floats, rng: np.random.Generator) -> Ints:
    """For each neighbour and variable, the row of `pool` whose value it takes.

    The draws are a Latin hypercube built on an orthogonal array (Tang, JASA 1993): every pair of
    variables is evenly covered, so that no variable's effect adds noise to another's weight.
    """
    q = next(n for n in count(max(STRATA, pool.shape[1])) if all(n % f for f in range(2, n)))
    a, b = np.divmod(np.arange(q * q), q)
    picks = np.empty((q * q, pool.shape[1]), np.intp)
    for j, order in enumerate(np.argsort(pool, axis=0, kind="stable").T):
        stratum = rng.permutation(q)[(b + j * a) % q]
        within = rng.permuted(a.reshape(q, q).T, axis=1)[stratum, a]
        reached = np.cumsum(chance[order, j])
        points = (stratum * q + within + 0.5) / (q * q) * reached[-1]
        picks[:, j] = order[np.searchsorted(reached, points)]
    return picks


def _regress(met: Bools, risk: Floats) -> tuple[Floats, Floats, Floats]:
    share, mean = met.mean(axis=0), risk.mean(axis=0)
    A, y = met - share, risk - mean
    weights = np.linalg.solve(A.T @ A + RIDGE * np.eye(len(share)), A.T @ y)
    varies = np.ptp(risk, axis=0) > 0
    unexplained = ((y - A @ weights) ** 2).sum(axis=0) / np.where(varies, (y**2).sum(axis=0), 1)
    return weights, mean - share @ weights, 1 - unexplained
