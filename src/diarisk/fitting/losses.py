"""Log loss as a function of margins."""

import numpy as np

from diarisk.arrays import Floats, Ints
from diarisk.predictors.links import probabilities


def row_losses(margins: Floats, y: Ints) -> Floats:
    return -np.log(np.maximum(probabilities(margins)[np.arange(len(y)), y], 1e-300))


def residuals(margins: Floats, y: Ints) -> Floats:
    """The derivative of each row's loss with respect to its margins."""
    proba = probabilities(margins)
    proba[np.arange(len(y)), y] -= 1
    return proba[:, -margins.shape[1] :]
