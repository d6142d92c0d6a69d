"""Classifiers that begin as stacked autoencoders."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, cast

import numpy as np

from diarisk.arrays import Floats
from diarisk.fitting import Sample
from diarisk.learners.networks.base import Network
from diarisk.learners.networks.dense import DNNClassifier
from diarisk.learners.networks.losses import Batch, batch_loss
from diarisk.learners.networks.parameters import Parameters, dense_of
from diarisk.learners.networks.pretraining import absorb, pretrain, standardiser, with_codes
from diarisk.learners.networks.schedule import Auto
from diarisk.learners.networks.trainer import Problem
from diarisk.predictors.networks import Array, Dense, sigmoid


@dataclass(kw_only=True, eq=False, repr=False)
class SSAEClassifier(Network):
    """A stacked sparse autoencoder, and a separate logistic classifier on its last layer.

    The sigmoid encoder learns only to reconstruct, with a KL term of weight `sparsity_weight`
    that draws each unit's mean activation to `sparsity`. The other settings are the classifier's.
    """

    hidden: Sequence[int] = (64, 32, 16)
    sparsity: float = 0.3
    sparsity_weight: float = 1.0
    pretraining_epochs: int | Auto = "auto"

    small_batch_rate: ClassVar[float] = 1e-2

    def _train(self, train: Sample, held: Sample | None, rng: np.random.Generator) -> Dense:
        sparsity = self.sparsity, self.sparsity_weight
        encoder = pretrain(train, self.hidden, self.pretraining_epochs, rng, sparsity)
        codes = sigmoid(encoder(train.X))
        scale = standardiser(codes, train.weight)
        if held is not None:
            held = with_codes(held, scale(sigmoid(encoder(held.X))))
        head = cast(Dense, super()._train(with_codes(train, scale(codes)), held, rng))
        weight, bias = absorb(scale, head.weights[0], head.biases[0])
        return Dense((*encoder.weights, weight), (*encoder.biases, bias), "sigmoid")

    def _start(self, X: Floats, prior: Floats, rng: np.random.Generator) -> Parameters:
        return {"weight0": np.zeros((X.shape[1], len(prior))), "bias0": prior}

    @staticmethod
    def _loss(parameters: Parameters, batch: Batch, constants: Parameters) -> Array:
        return batch_loss(dense_of(parameters).forward(batch.X), batch)

    def _export(self, parameters: Parameters, train: Sample) -> Dense:
        return dense_of(parameters)


@dataclass(kw_only=True, eq=False, repr=False)
class HSSAEClassifier(DNNClassifier):
    """The hybrid stacked sparse autoencoder (doi 10.1038/s41598-025-20534-4).

    A ReLU encoder is pretrained layer by layer, loses its decoders, and is fine-tuned with an
    output layer on the hybrid loss. The paper's λ is `penalty`, and its α is `l1_ratio`.
    """

    hidden: Sequence[int] = (64, 32, 16)
    dropout: float | Sequence[float] = 0.2
    batch_norm: bool = True
    l1_ratio: float = 0.5
    pretraining_epochs: int | Auto = "auto"

    small_batch_rate: ClassVar[float] = 5e-3
    prior_strength: ClassVar[float] = 6.0

    def _problem(self, train: Sample, rng: np.random.Generator) -> Problem:
        problem = super()._problem(train, rng)
        encoder = pretrain(train, self.hidden, self.pretraining_epochs, rng)
        start = dict(problem.start)
        for layer, (weight, bias) in enumerate(zip(encoder.weights, encoder.biases, strict=True)):
            start |= {f"weight{layer}": weight, f"bias{layer}": bias}
        return replace(problem, start=start)
