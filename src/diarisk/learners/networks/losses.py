"""What the networks minimise, for NumPy and JAX arrays alike."""

from collections.abc import Callable
from typing import NamedTuple

from diarisk.learners.networks.parameters import Parameters
from diarisk.predictors.networks import Array


class Batch(NamedTuple):
    X: Array
    y: Array
    weight: Array
    """Row weights, scaled to a mean of 1 over the training rows."""
    noise: Array
    """Random bytes, one for each row and each unit that may be dropped."""


Loss = Callable[[Parameters, Batch, Parameters], Array]
"""A batch's mean loss, from the parameters, the batch and some constants. Compiled code is shared
between fits that pass the same function, so it must not be a closure or a bound method."""


def log_losses(margins: Array, y: Array) -> Array:
    """Each row's negative log-likelihood."""
    xp = margins.__array_namespace__()
    if margins.shape[1] == 1:
        return xp.logaddexp(0, xp.where(y == 1, -margins[:, 0], margins[:, 0]))
    shifted = margins - margins.max(axis=1, keepdims=True)
    observed = y[:, None] == xp.arange(margins.shape[1])
    return xp.log(xp.exp(shifted).sum(axis=1)) - (shifted * observed).sum(axis=1)


def batch_loss(margins: Array, batch: Batch) -> Array:
    return (batch.weight * log_losses(margins, batch.y)).mean()


def weight_penalty(weights: Array, penalty: Array, l1_ratio: Array) -> Array:
    """Each weight's part in the elastic net (Zou and Hastie, 2005), HSSAE's hybrid penalty.

    The arguments broadcast, so a grid of weights and ratios gives the penalty's surface.

    >>> weight_penalty(-2.0, penalty=0.5, l1_ratio=0.25)
    1.75
    """
    return penalty * (l1_ratio * abs(weights) + (1 - l1_ratio) * weights**2)


def bernoulli_divergence(target: Array, observed: Array) -> Array:
    """The Kullback-Leibler divergence that holds a unit's mean activation at `target`."""
    xp = observed.__array_namespace__()
    observed = xp.clip(observed, 1e-6, 1 - 1e-6)
    return target * xp.log(target / observed) + (1 - target) * xp.log((1 - target) / (1 - observed))
