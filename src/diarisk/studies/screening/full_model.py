"""The first stage: risks for a patient of whom every input is known.

Few people cross a diagnostic cut-off, but many come close, and that says as much about the risk
factors. So the curves are fitted to how far each person's results lie from the cut-offs, with
everyone who has an HbA1c, and then calibrated to the outcome itself in the reference population.
"""

import numpy as np
from scipy.linalg import block_diag
from scipy.special import expit

from diarisk.arrays import Bools, Floats
from diarisk.studies.screening.population import Population
from diarisk.studies.screening.terms import bends

RIDGE, SMOOTHING = 4.0, 50.0
# Each test's cut-off, less half its last digit, and the change in its logarithm that moves a
# person's label by one unit of log-odds: about the test's variation from day to day.
SOFT_CUT_OFFS = {"fasting_glucose": (125.5, 0.03), "hba1c": (6.45, 0.021)}
HBA1C_KNOTS = np.array([4.5, 5.3, 5.6, 5.9, 6.2, 6.45, 6.7, 7.5])
UNFASTED_WEIGHT = 0.4
_FLAT = 0.01  # a penalty that only keeps a coefficient finite
_MAX_STEPS = 30


def fill_gaps(terms: Floats) -> Floats:
    """Replace each missing term by its linear regression on the row's known ones (Buck 1960)."""
    gaps = np.isnan(terms)
    complete = terms[~gaps.any(axis=1)]
    mean = complete.mean(axis=0)
    precision = np.linalg.inv(np.cov(complete.T) + 1e-4 * np.eye(len(mean)))
    filled = np.where(gaps, 0, terms - mean)
    packed = np.ascontiguousarray(np.packbits(gaps, axis=1))
    pattern = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_inverse=True)[1]
    for rows in np.split(np.argsort(pattern), np.cumsum(np.bincount(pattern))[:-1]):
        lost = gaps[rows[0]]
        pull = precision[lost] @ filled[rows].T
        filled[np.ix_(rows, lost)] = -np.linalg.solve(precision[np.ix_(lost, lost)], pull).T
    return filled + mean


def fit_full_model(terms: Floats, people: Population, rows: Bools) -> Floats:
    """Coefficients of shape (2, terms): of diabetes, and of prediabetes among the rest."""
    penalty = np.diag([_FLAT] + [RIDGE] * (terms.shape[1] - 1)) + SMOOTHING * bends().T @ bends()
    weight = np.where(people.fasted, 1, UNFASTED_WEIGHT)
    labels = _soft_labels(terms, people, rows, penalty)
    diabetes = ridge_logistic(terms[rows], labels[rows], penalty, weight[rows])

    reference = rows & people.reference
    line = np.column_stack([np.ones(len(terms)), terms @ diabetes])[reference]
    intercept, slope = ridge_logistic(line, people.stage[reference] == 2, _FLAT * np.eye(2))
    diabetes *= slope
    diabetes[0] += intercept

    rest = reference & (people.stage < 2)
    return np.array([diabetes, ridge_logistic(terms[rest], people.stage[rest] == 1, penalty)])


def _soft_labels(terms: Floats, people: Population, rows: Bools, penalty: Floats) -> Floats:
    """For those who did not fast, the label that people like them, with their HbA1c, have."""
    distances = [np.log(people.column(test) / at) / by for test, (at, by) in SOFT_CUT_OFFS.items()]
    labels = expit(np.maximum(*distances))
    ramps = (people.column("hba1c")[:, None] - HBA1C_KNOTS[:-1]) / np.diff(HBA1C_KNOTS)
    design = np.hstack([terms, ramps.clip(0, 1)])
    known = rows & people.fasted
    coef = ridge_logistic(
        design[known], labels[known], block_diag(penalty, _FLAT * np.eye(ramps.shape[1]))
    )
    return np.where(people.fasted, labels, expit(design @ coef))


def ridge_logistic(
    X: Floats, target: Floats, penalty: Floats, weight: Floats | float = 1.0
) -> Floats:
    """Logistic regression on labels from 0 to 1, penalised by `coef @ penalty @ coef / 2`."""
    coef = np.zeros(X.shape[1])
    for _ in range(_MAX_STEPS):
        risk = expit(X @ coef)
        # Single precision in the curvature halves the cost and does not move the solution.
        root = np.multiply(X, np.sqrt(weight * risk * (1 - risk))[:, None], dtype=np.float32)
        gradient = (weight * (target - risk)) @ X - penalty @ coef
        step = np.linalg.solve(root.T @ root + penalty, gradient)
        coef += step
        if np.abs(step).max() < 0.01:
            return coef
    raise ArithmeticError("The logistic regression did not converge.")
