"""A logistic model in which each clinical variable is one block of columns."""

import numpy as np

from diarisk.arrays import Floats, Ints
from diarisk.fitting import Sample
from diarisk.fitting.likelihood import TINY_RIDGE, Logistic
from diarisk.prepare.basic import Needs, meet_needs
from diarisk.prepare.weighted import effective_size

INTERCEPT = -1


def logistic_problem(sample: Sample, ridge: float = TINY_RIDGE) -> tuple[Logistic, Ints]:
    """The problem, and the variable behind each of its columns.

    A variable's dummies and missingness indicator are made orthonormal. Its columns then number
    its degrees of freedom, and the length of its coefficients is the spread of its effect.
    Weights sum to the effective sample size.
    """
    _, coded = meet_needs(sample, Needs(standardised=False))
    share = sample.weight / sample.weight.sum()
    blocks = [
        _orthonormal(coded.X[:, coded.layout.variables == j], share)
        for j in range(sample.X.shape[1])
    ]
    owner = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
    Z = np.asfortranarray(np.column_stack([np.ones(len(sample)), *blocks]))
    targets = (sample.y[:, None] == np.unique(sample.y)[1:]).astype(np.float64)
    problem = Logistic(Z, targets, share * effective_size(sample), ridge)
    return problem, np.concatenate([[INTERCEPT], owner])


def _orthonormal(block: Floats, share: Floats) -> Floats:
    varying = block[:, np.ptp(block, axis=0) > 0]
    centred = varying - share @ varying
    standard = centred / np.sqrt(share @ centred**2)
    variances, axes = np.linalg.eigh((standard.T * share) @ standard)
    real = variances > 1e-9
    return standard @ (axes[:, real] / np.sqrt(variances[real]))
