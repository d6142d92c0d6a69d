"""The second stage: coefficients for every pattern of unknown inputs.

Inputs are hidden at random, and what is left is fitted by log loss to the full model's risks. The
best such fit is the mean risk of the people who share the known answers, which is what an unknown
should mean. It is the pattern submodel of Fletcher Mercaldo and Blume (Biostatistics 2020, 21:236),
with coefficients shared between patterns and held to their signs.
"""

import numpy as np
from scipy.special import expit

from diarisk.arrays import Bools, Floats
from diarisk.predictors.patterns import PatternLinear
from diarisk.studies.screening.population import INPUTS, LABS, OPTIONAL
from diarisk.studies.screening.terms import FEMALE, FLOOR, READS, TERMS

STEPS, ROWS, PATTERNS = 1500, 256, 24
RATE = 0.01
_OPTIONAL, _LABS = np.isin(INPUTS, OPTIONAL), np.isin(INPUTS, LABS)
_PRESSURE = np.isin(INPUTS, ("systolic", "diastolic"))


def fit_marginals(terms: Floats, full: Floats, rng: np.random.Generator) -> PatternLinear:
    """`terms` are those of the reference population, and `full` the full model's coefficients."""
    target = expit(full @ terms.T)
    # Prediabetes is modelled among those who do not have diabetes.
    weight = np.array([np.ones(len(terms)), 1 - target[0]])
    terms, target, weight = (a.astype(np.float32) for a in (terms, target, weight))
    free = _free_parameters()
    values = np.zeros((1 + len(INPUTS), *full.shape))
    values[0] = full
    mean, square = np.zeros_like(values), np.zeros_like(values)
    batches = rng.integers(len(terms), size=(STEPS, ROWS))
    patterns = _draw_patterns(STEPS * PATTERNS, rng).reshape(STEPS, PATTERNS, -1)
    for step, (rows, missing) in enumerate(zip(batches, patterns, strict=True), start=1):
        model = PatternLinear(values[0], values[1:], FLOOR)
        gradient = free * _gradient(model, missing, terms[rows], target[:, rows], weight[:, rows])
        # Adam (Kingma and Ba 2015), at a rate that falls to zero.
        mean += 0.1 * (gradient - mean)
        square += 0.01 * (gradient**2 - square)
        size = np.sqrt(square / (1 - 0.99**step)) + 1e-8
        values -= RATE * (1 - step / STEPS) * mean / size
    return PatternLinear(values[0], values[1:], FLOOR)


def _free_parameters() -> Bools:
    shifts = _OPTIONAL[:, None] & ~READS
    # A man's risk must not depend on whether he answered the question on gestational diabetes.
    shifts[INPUTS.index("gestational_diabetes")] = [term == (FEMALE,) for term in TERMS]
    return np.vstack([np.ones(len(TERMS), bool), shifts])[:, None]


def _draw_patterns(count: int, rng: np.random.Generator) -> Floats:
    """From nothing missing to every optional input, often with all labs or both pressures."""
    missing = rng.random((count, len(INPUTS))) < rng.beta(0.4, 0.7, (count, 1))
    missing |= _LABS & (rng.random((count, 1)) < 0.4)
    missing |= _PRESSURE & (rng.random((count, 1)) < 0.1)
    return (missing & _OPTIONAL).astype(float)


def _gradient(
    model: PatternLinear, missing: Floats, terms: Floats, target: Floats, weight: Floats
) -> Floats:
    """Of the log loss of every row under every pattern: for `coef`, then for each shift."""
    seen = (missing @ READS == 0)[:, None]
    coef = model.coefficients(missing)
    margins = (coef * seen).astype(np.float32).reshape(-1, len(TERMS)) @ terms.T
    error = weight * (1 / (1 + np.exp(-margins.reshape(len(missing), *target.shape))) - target)
    slope = (error.reshape(margins.shape) @ terms).reshape(coef.shape)
    slope *= seen & ((coef > FLOOR) | (slope < 0))  # from its floor a coefficient can only rise
    return np.tensordot(np.vstack([np.ones(len(missing)), missing.T]), slope, axes=1)
