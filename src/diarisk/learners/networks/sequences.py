"""Baselines that read a row's columns as a sequence, so that their order matters."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from diarisk.arrays import Floats
from diarisk.fitting import Sample
from diarisk.learners.networks.base import Network
from diarisk.learners.networks.losses import Batch, batch_loss
from diarisk.learners.networks.parameters import Parameters, dense_layers, dense_of, glorot
from diarisk.predictors.networks import Array, Convolution, LongShortTermMemory


@dataclass(kw_only=True, eq=False, repr=False)
class CNNClassifier(Network):
    """One 1-D convolution of `filters` filters, `window` columns wide, then dense layers."""

    filters: int = 8
    window: int = 3
    hidden: Sequence[int] = (16,)

    small_batch_rate: ClassVar[float] = 2e-3

    def _start(self, X: Floats, prior: Floats, rng: np.random.Generator) -> Parameters:
        return {
            "weight_filters": glorot(rng, self.window, self.filters),
            "bias_filters": np.zeros(self.filters),
        } | dense_layers(rng, [X.shape[1] * self.filters, *self.hidden], prior)

    @staticmethod
    def _loss(parameters: Parameters, batch: Batch, constants: Parameters) -> Array:
        return batch_loss(_convolution(parameters).forward(batch.X), batch)

    def _export(self, parameters: Parameters, train: Sample) -> Convolution:
        return _convolution(parameters)


def _convolution(parameters: Parameters) -> Convolution:
    filters, bias = parameters["weight_filters"], parameters["bias_filters"]
    return Convolution(filters, bias, dense_of(parameters))


@dataclass(kw_only=True, eq=False, repr=False)
class LSTMClassifier(Network):
    """An LSTM of `units` cells, then dense layers on its output after every column."""

    units: int = 8
    hidden: Sequence[int] = (16,)

    small_batch_rate: ClassVar[float] = 5e-3
    prior_strength: ClassVar[float] = 2.0
    row_budget: ClassVar[int] = 1_200_000

    def _start(self, X: Floats, prior: Floats, rng: np.random.Generator) -> Parameters:
        bias = np.zeros((4, self.units))
        bias[1] = 1  # the forget gate starts open (Jozefowicz et al., 2015)
        return {
            "weight_entry": glorot(rng, 4, self.units),
            "weight_recurrent": np.stack([glorot(rng, self.units, self.units) for _ in bias]),
            "bias_gates": bias,
        } | dense_layers(rng, [X.shape[1] * self.units, *self.hidden], prior)

    @staticmethod
    def _loss(parameters: Parameters, batch: Batch, constants: Parameters) -> Array:
        from jax.lax import scan

        return batch_loss(_lstm(parameters).forward(batch.X, scan), batch)

    def _export(self, parameters: Parameters, train: Sample) -> LongShortTermMemory:
        return _lstm(parameters)


def _lstm(parameters: Parameters) -> LongShortTermMemory:
    entry, recurrent = parameters["weight_entry"], parameters["weight_recurrent"]
    return LongShortTermMemory(entry, recurrent, parameters["bias_gates"], dense_of(parameters))
