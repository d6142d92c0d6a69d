"""Make margins mean what they say, using predictions for rows that were held out."""

from typing import Literal

import numpy as np
from scipy.optimize import isotonic_regression, minimize

from diarisk.arrays import Floats
from diarisk.fitting import Sample
from diarisk.fitting.likelihood import TINY_RIDGE
from diarisk.fitting.losses import residuals, row_losses
from diarisk.predictors.compose import chain
from diarisk.predictors.curves import Interpolate
from diarisk.predictors.linear import Linear
from diarisk.predictors.links import ToMargins, ToProbabilities, margins_of, probabilities
from diarisk.predictors.step import Step

Calibration = Literal["platt", "isotonic", "none"]

# Prior standard deviations: of the overall slope around 1, and of each member's weight around an
# equal share. A few hundred rows move them a little, and tens of thousands decide them.
SLOPE_SD = 0.15
WEIGHT_SD = 0.15


def calibrator(method: Calibration, margins: Floats, sample: Sample) -> Step:
    """A step from margins to calibrated margins."""
    if method == "platt":
        return weighted_sum(*fit_weights(margins[None], sample))
    return isotonic(margins, sample) if method == "isotonic" else chain()


def fit_weights(margins: Floats, sample: Sample) -> tuple[Floats, Floats]:
    """Non-negative weights for `margins` of shape (members, rows, width), and an intercept.

    With one member this is Platt scaling, shrunk towards no change.
    """
    count, _, width = margins.shape
    weight = sample.evidence_weight
    evenness = (np.eye(count) - 1 / count) / WEIGHT_SD**2
    precision = np.diag(np.repeat([0.0, TINY_RIDGE], [count, width]))
    precision[:count, :count] = evenness + 1 / SLOPE_SD**2
    start = np.repeat([1 / count, 0.0], [count, width])
    flat = margins.reshape(count, -1)

    def objective(theta: Floats) -> tuple[float, Floats]:
        joined = (theta[:count] @ flat).reshape(-1, width) + theta[count:]
        error = weight[:, None] * residuals(joined, sample.y)
        pull = precision @ (theta - start)
        loss = weight @ row_losses(joined, sample.y) + (theta - start) @ pull / 2
        gradient = np.concatenate([flat @ error.ravel(), error.sum(axis=0)]) + pull
        return loss / weight.sum(), gradient / weight.sum()

    bounds = [(0, None)] * count + [(None, None)] * width
    options = {"ftol": 1e-12, "gtol": 1e-7}
    best = minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
    return best[:count], best[count:]


def weighted_sum(weights: Floats, intercept: Floats) -> Linear:
    """Adds up the outputs of members that stand side by side."""
    return Linear(np.kron(weights[:, None], np.eye(len(intercept))), intercept)


def isotonic(margins: Floats, sample: Sample) -> Step:
    """Isotonic regression of each class against the rest (Zadrozny and Elkan, KDD 2002)."""
    proba = probabilities(margins)
    x, y = zip(
        *(_monotone_curve(p, sample.y == k, sample.weight) for k, p in enumerate(proba.T)),
        strict=True,
    )
    # A block with no cases shows that the risk is small, not that it is nil.
    return chain(ToProbabilities(), Interpolate(x, y), ToMargins(floor=0.5 / len(sample)))


def _monotone_curve(risk: Floats, event: Floats, weight: Floats) -> tuple[Floats, Floats]:
    x, tie = np.unique(risk, return_inverse=True)
    totals = np.bincount(tie, weight)
    fit = isotonic_regression(np.bincount(tie, weight * event) / totals, weights=totals)
    corners = np.union1d(fit.blocks[:-1], fit.blocks[1:] - 1)
    return x[corners], fit.x[corners]


def prevalence_shift(shares: Floats, prevalence: float) -> Linear:
    """Move margins from a sample with these class shares to a population with this prevalence.

    Bayes' rule, given that the sample differs from the population only in how many cases it took
    (King and Zeng, Political Analysis 2001). The other classes keep their proportions.
    """
    target = np.append(shares[:-1] / shares[:-1].sum() * (1 - prevalence), prevalence)
    return weighted_sum(np.ones(1), margins_of(target) - margins_of(shares))
