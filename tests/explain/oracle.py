"""Shapley values from their definition, with nothing but calls to the model."""

from math import factorial

import numpy as np

from diarisk.predictors.compose import in_blocks
from diarisk.predictors.links import probabilities

EVENT = np.array([[0.0], [1.0]])


def brute_force(predictor, background, outputs, x):
    d, subsets = len(x), np.arange(2 ** len(x))
    inside = (subsets[:, None] >> np.arange(d) & 1).astype(bool)
    worth = sum(
        weight * probabilities(in_blocks(predictor, np.where(inside, x, z))) @ outputs
        for z, weight in zip(background.rows, background.weights, strict=True)
    )
    chance = np.array([factorial(s) * factorial(d - s - 1) / factorial(d) for s in range(d)])
    values = []
    for j in range(d):
        without = subsets[~inside[:, j]]
        values.append(
            chance[inside[without].sum(axis=1)] @ (worth[without + 2**j] - worth[without])
        )
    return np.array(values)
