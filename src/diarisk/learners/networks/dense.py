"""Feed-forward networks of ReLU layers, with dropout and batch normalisation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from diarisk.arrays import Floats
from diarisk.fitting import Sample
from diarisk.learners.networks.base import Network
from diarisk.learners.networks.losses import Batch, batch_loss
from diarisk.learners.networks.parameters import Parameters, dense_layers, dense_of
from diarisk.learners.networks.trainer import Problem
from diarisk.predictors.networks import Array, Dense, relu

VARIANCE_FLOOR = 1e-3
# Enough rows to know a unit's mean to about a hundredth of its standard deviation.
NORMALISING_ROWS = 10_000


@dataclass(kw_only=True, eq=False, repr=False)
class DNNClassifier(Network):
    """A deep network of any shape: by default 128-64-32, with dropout 0.3 after each layer.

    `dropout` is one rate or one for each hidden layer, and is rounded to a multiple of 1/256.
    `batch_norm` normalises each hidden layer before its ReLU.
    """

    hidden: Sequence[int] = (128, 64, 32)
    dropout: float | Sequence[float] = 0.3
    batch_norm: bool = False

    def _start(self, X: Floats, prior: Floats, rng: np.random.Generator) -> Parameters:
        parameters = dense_layers(rng, [X.shape[1], *self.hidden], prior)
        for layer, units in enumerate(self.hidden if self.batch_norm else ()):
            parameters |= {f"gain{layer}": np.ones(units), f"shift{layer}": np.zeros(units)}
        return parameters

    def _problem(self, train: Sample, rng: np.random.Generator) -> Problem:
        # A unit is dropped when its random byte is below the cut (Srivastava et al., 2014).
        cuts = np.round(256 * np.broadcast_to(self.dropout, len(self.hidden))).clip(0, 255)
        problem = super()._problem(train, rng)
        return replace(problem, constants={"cuts": cuts}, noise_width=sum(self.hidden))

    @staticmethod
    def _loss(parameters: Parameters, batch: Batch, constants: Parameters) -> Array:
        network = dense_of(parameters)
        ends = np.cumsum([len(bias) for bias in network.biases])

        def hidden(layer: int, z: Array) -> Array:
            if f"gain{layer}" in parameters:
                scale, offset = _normaliser(parameters, layer, z)
                z = z * scale + offset
            cut = constants["cuts"][layer]
            kept = batch.noise[:, ends[layer] - z.shape[1] : ends[layer]] >= cut
            return z * ((z > 0) & kept) * (256 / (256 - cut))  # one mask for ReLU and dropout

        return batch_loss(network.forward(batch.X, hidden), batch)

    def _export(self, parameters: Parameters, train: Sample) -> Dense:
        if not self.batch_norm:
            return dense_of(parameters)
        # The statistics are measured afresh, since running averages would describe other
        # weights, and the wider spread that dropout causes (Li et al., 2019).
        folded = dict(parameters)
        h = train.X[:: len(train) // NORMALISING_ROWS + 1]
        for layer in range(len(self.hidden)):
            weight, bias = parameters[f"weight{layer}"], parameters[f"bias{layer}"]
            z = h @ weight + bias
            scale, offset = _normaliser(parameters, layer, z)
            folded |= {f"weight{layer}": weight * scale, f"bias{layer}": bias * scale + offset}
            h = relu(z * scale + offset)
        return dense_of(folded)


@dataclass(kw_only=True, eq=False, repr=False)
class MLPClassifier(DNNClassifier):
    """A multi-layer perceptron: by default 100-50, without dropout."""

    hidden: Sequence[int] = (100, 50)
    dropout: float | Sequence[float] = 0.0


def _normaliser(parameters: Parameters, layer: int, z: Array) -> tuple[Array, Array]:
    """Batch normalisation (Ioffe and Szegedy, 2015) of these rows, as a scale and an offset."""
    spread = z.__array_namespace__().sqrt(z.var(axis=0) + VARIANCE_FLOOR)
    scale = parameters[f"gain{layer}"] / spread
    return scale, parameters[f"shift{layer}"] - z.mean(axis=0) * scale
