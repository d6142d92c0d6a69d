"""Feed-forward networks of ReLU layers, with dropout and batch normalisation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from diarisk.arrays import Floats
from diarisk.fitting import Sample
from diarisk.learners.networks.base import Auto, Network, batch_loss
from diarisk.learners.networks.parameters import Parameters, dense_layers, numbered
from diarisk.learners.networks.trainer import Batch, Problem
from diarisk.predictors.networks import Array, Dense, relu

VARIANCE_FLOOR = 1e-3
NORMALISING_ROWS = 8192


@dataclass(kw_only=True, eq=False, repr=False)
class FeedForward(Network):
    hidden: Sequence[int] = (128, 64, 32)
    dropout: float | Sequence[float] = 0.3
    batch_norm: bool = False

    def _start(self, X: Floats, prior: Floats, rng: np.random.Generator) -> Parameters:
        parameters = dense_layers(rng, [X.shape[1], *self.hidden], prior)
        for layer, units in enumerate(self.hidden if self.batch_norm else ()):
            parameters |= {f"gain{layer}": np.ones(units), f"shift{layer}": np.zeros(units)}
        return parameters

    def _problem(self, train: Sample, rng: np.random.Generator) -> Problem:
        # A unit is dropped when its random byte is below the cut.
        cuts = np.round(256 * np.broadcast_to(self.dropout, len(self.hidden))).clip(0, 255)
        problem = super()._problem(train, rng)
        return replace(problem, constants={"cuts": cuts}, noise_width=sum(self.hidden))

    @staticmethod
    def _loss(parameters: Parameters, batch: Batch, constants: Parameters) -> Array:
        network = Dense(numbered(parameters, "weight"), numbered(parameters, "bias"))
        ends = np.cumsum([len(bias) for bias in network.biases])

        def hidden(layer: int, z: Array) -> Array:
            if f"gain{layer}" in parameters:
                scale, offset = _normaliser(parameters, layer, z)
                z = z * scale + offset
            cut = constants["cuts"][layer]
            kept = batch.noise[:, ends[layer] - z.shape[1] : ends[layer]] >= cut
            return relu(z) * kept * (256 / (256 - cut))

        return batch_loss(network.forward(batch.X, hidden), batch)

    def _export(self, parameters: Parameters, train: Sample) -> Dense:
        weights, biases = list(numbered(parameters, "weight")), list(numbered(parameters, "bias"))
        if self.batch_norm:
            h = train.X[:: len(train) // NORMALISING_ROWS + 1]
            for layer in range(len(self.hidden)):
                z = h @ weights[layer] + biases[layer]
                scale, offset = _normaliser(parameters, layer, z)
                weights[layer], biases[layer] = (
                    weights[layer] * scale,
                    biases[layer] * scale + offset,
                )
                h = relu(z * scale + offset)
        return Dense(tuple(weights), tuple(biases))


def _normaliser(parameters: Parameters, layer: int, z: Array) -> tuple[Array, Array]:
    """Batch normalisation (Ioffe and Szegedy, 2015) of these rows, as a scale and an offset."""
    scale = parameters[f"gain{layer}"] / z.__array_namespace__().sqrt(
        z.var(axis=0) + VARIANCE_FLOOR
    )
    return scale, parameters[f"shift{layer}"] - z.mean(axis=0) * scale


@dataclass(kw_only=True, eq=False, repr=False)
class DNNClassifier(FeedForward):
    """A deep network: 128-64-32 with dropout 0.3, or any other shape."""

    l1: float = 0.0
    l2: float | Auto = "auto"

    def _penalties(self, rows: int) -> tuple[float, float]:
        return self.l1, 1 / rows if self.l2 == "auto" else self.l2


@dataclass(kw_only=True, eq=False, repr=False)
class MLPClassifier(DNNClassifier):
    """A multi-layer perceptron: 100-50 without dropout."""

    hidden: Sequence[int] = (100, 50)
    dropout: float | Sequence[float] = 0.0
