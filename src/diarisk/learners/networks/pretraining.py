"""Greedy layer-wise pretraining of an encoder (Bengio et al., 2007). It never sees the outcome."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from diarisk.arrays import Floats
from diarisk.fitting import Layout, Sample
from diarisk.learners.networks import schedule
from diarisk.learners.networks.losses import Batch, bernoulli_divergence
from diarisk.learners.networks.parameters import Packing, Parameters, dense_layers
from diarisk.learners.networks.schedule import Auto, Schedule, chosen
from diarisk.learners.networks.trainer import Problem, descend, padded_width
from diarisk.predictors.columns import Scale
from diarisk.predictors.networks import ACTIVATIONS, Array, Dense, relu, sigmoid

# A layer has few weights and a target for every column, so it need not see many rows.
MAX_ROWS = 20_000
MAX_EPOCHS = 40
BATCH_SIZE = 64
LEARNING_RATE = 0.01
PENALTY = 1e-4


def pretrain(
    sample: Sample,
    hidden: Sequence[int],
    epochs: int | Auto,
    rng: np.random.Generator,
    sparsity: tuple[float, float] | None = None,
) -> Dense:
    """Train each layer as an autoencoder of the standardised output of the one before.

    The units are ReLUs, or, with a `sparsity` of (target mean activation, weight of the KL term),
    sigmoids. The step returns the last layer's values before their activation.
    """
    sample = sample.take(rng.permutation(len(sample))[:MAX_ROWS])
    epochs = chosen(epochs, min(MAX_ROWS // len(sample), MAX_EPOCHS))
    plan = Schedule(epochs, BATCH_SIZE, LEARNING_RATE, PENALTY)
    activation: Literal["relu", "sigmoid"] = "sigmoid" if sparsity else "relu"
    # Every layer is padded to one shape, so that they share compiled code.
    width = padded_width(max(sample.X.shape[1], *hidden))
    packing = Packing.of(dense_layers(np.random.default_rng(0), [width, width], np.zeros(width)))
    weights, biases, h = [], [], sample.X
    for units in hidden:
        scale = standardiser(h, sample.weight)
        start = dense_layers(rng, [h.shape[1], units], np.zeros(h.shape[1]))
        if sparsity:
            target, strength = sparsity
            start["bias0"] += np.log(target / (1 - target))  # Adam would take long to get here
            constants = {"target": target, "strength": strength}
            problem = Problem(_sparse_loss, start, packing, width, constants)
        else:
            problem = Problem(_relu_loss, start, packing, width)
        learned = schedule.last_epoch(descend(problem, with_codes(sample, scale(h)), plan, rng))
        weight, bias = absorb(scale, learned["weight0"], learned["bias0"])
        weights.append(weight)
        biases.append(bias)
        h = ACTIVATIONS[activation](h @ weight + bias)
    return Dense(tuple(weights), tuple(biases), activation)


def with_codes(sample: Sample, codes: Floats) -> Sample:
    return sample.with_columns(codes, Layout.of([0] * codes.shape[1]))


def standardiser(codes: Floats, weight: Floats) -> Scale:
    """Centre each unit, and scale all alike, so that one that barely varies stays unimportant."""
    centre = np.average(codes, axis=0, weights=weight)
    spread = np.sqrt(np.average((codes - centre) ** 2, axis=0, weights=weight).mean())
    return Scale(centre, np.full_like(centre, max(spread, 1e-6)))


def absorb(scale: Scale, weight: Floats, bias: Floats) -> tuple[Floats, Floats]:
    """The one layer that does what `scale` and then this layer do."""
    weight = weight / scale.spread[:, None]
    return weight, bias - scale.centre @ weight


def _reconstruction_loss(parameters: Parameters, codes: Array, batch: Batch) -> Array:
    errors = codes @ parameters["weight1"] + parameters["bias1"] - batch.X
    return 0.5 * (batch.weight * (errors**2).sum(axis=1)).mean()


def _relu_loss(parameters: Parameters, batch: Batch, constants: Parameters) -> Array:
    codes = relu(batch.X @ parameters["weight0"] + parameters["bias0"])
    return _reconstruction_loss(parameters, codes, batch)


def _sparse_loss(parameters: Parameters, batch: Batch, constants: Parameters) -> Array:
    """The sparse autoencoder's loss (Ng, 2011). A padded unit only adds a constant."""
    codes = sigmoid(batch.X @ parameters["weight0"] + parameters["bias0"])
    activity = batch.weight @ codes / batch.weight.sum()
    divergence = bernoulli_divergence(constants["target"], activity).sum()
    return _reconstruction_loss(parameters, codes, batch) + constants["strength"] * divergence
