"""An additive logistic model that learns how much each variable may bend."""

from dataclasses import replace

import numpy as np

from diarisk.arrays import Floats, Ints
from diarisk.fitting import FitContext, Sample
from diarisk.fitting.likelihood import MAX_ITERATIONS, Logistic
from diarisk.learners._spline_basis import Bends, as_step
from diarisk.learners.base import Learner
from diarisk.predictors.compose import Concat, chain, in_blocks
from diarisk.predictors.linear import Linear
from diarisk.predictors.step import Step

# The fit is cubic in the number of coefficients, so a wide table gets fewer knots.
MAX_BEND_TERMS = 300
# A weak prior on each penalty, worth this many well-determined coefficients of these variances
# (in squared log-odds). It keeps a penalty finite when the data say nothing.
PRIOR_STRENGTH = 0.25
PRIOR_LINE_VARIANCE, PRIOR_BEND_VARIANCE = 0.1, 0.01


class SplineLogisticClassifier(Learner):
    """Logistic regression on natural cubic splines with up to `n_knots` knots at quantiles.

    One ridge penalty covers the straight-line terms, and each variable's bends have their own. All
    are set by maximising the marginal likelihood (Wood and Fasiolo, Biometrics 2017), so no rows
    are spent on tuning, and a variable that the data show to be straight stays straight.
    """

    def __init__(self, n_knots: int = 8) -> None:
        self.n_knots = n_knots

    def _learn(self, sample: Sample, context: FitContext) -> Step:
        bends = self._bends(sample)
        sizes = [sample.X.shape[1], *(bend.heights.shape[1] for bend in bends)]
        Z = in_blocks(lambda X: _design(X, bends), sample.X)
        problem = Logistic.of(replace(sample, weight=sample.evidence_weight), 0.0, Z)
        linear = _fit_with_penalties(problem, np.repeat(np.arange(len(sizes)), sizes))
        if not bends:
            return linear
        lines, *curves = np.split(linear.coef, np.cumsum(sizes)[:-1])
        summed = np.tile(np.eye(lines.shape[1]), (len(bends), 1))
        return chain(
            Concat((chain(), as_step(bends, curves))),
            Linear(np.vstack([lines, summed]), linear.intercept),
        )

    def _bends(self, sample: Sample) -> list[Bends]:
        numbers = np.flatnonzero(sample.layout.levels == 0).tolist()
        numeric = [j for j in numbers if _many(sample.X[:, j])]
        terms = min(MAX_BEND_TERMS, len(sample) // 2)
        n_knots = min(self.n_knots, 2 + terms // max(len(numeric), 1))
        if n_knots < 3:
            return []
        learned = (Bends.learn(j, sample.X[:, j], n_knots) for j in numeric)
        return [bend for bend in learned if bend is not None]


def _design(X: Floats, bends: list[Bends]) -> Floats:
    return np.column_stack([np.ones(len(X)), X, *(bend(X) for bend in bends)])


def _many(values: Floats) -> bool:
    """Whether there are more than two distinct values."""
    return bool(np.any((values > values.min()) & (values < values.max())))


def _fit_with_penalties(problem: Logistic, block: Ints) -> Linear:
    """Alternate Newton steps with the fixed-point update of each block's penalty."""
    prior_variance = np.where(np.unique(block) == 0, PRIOR_LINE_VARIANCE, PRIOR_BEND_VARIANCE)
    penalty = 1 / prior_variance
    fit = problem.start()
    for _ in range(MAX_ITERATIONS):
        fit, promised, information = replace(problem, ridge=penalty[block]).step(fit)
        covariance = np.linalg.inv(information).reshape(*fit.coef.shape, *fit.coef.shape)
        variance = np.einsum("jajb,ab->j", covariance, problem.metric)[1:]
        determined = np.bincount(block, fit.coef.shape[1] - penalty[block] * variance)
        size = np.bincount(block, problem.sizes(fit)[1:])
        updated = (determined + PRIOR_STRENGTH) / (size + PRIOR_STRENGTH * prior_variance)
        if promised < 0.02 and np.abs(np.log(updated / penalty)).max() < 0.1:
            break
        penalty = updated
    return fit.linear
