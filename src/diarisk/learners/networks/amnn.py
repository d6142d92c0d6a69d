"""The network of additive and multiplicative neurons."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from diarisk.arrays import Floats
from diarisk.fitting import Sample
from diarisk.learners.networks.base import Network
from diarisk.learners.networks.losses import Batch, batch_loss
from diarisk.learners.networks.parameters import Parameters, dense_layers, dense_of, glorot
from diarisk.predictors.networks import AdditiveMultiplicative, Array


@dataclass(kw_only=True, eq=False, repr=False)
class AMNNClassifier(Network):
    """A ReLU layer of `hidden[0]` units plus products of the inputs, then the other layers.

    With `products="published"`, the one product of all min-max scaled inputs is added to every
    unit. That product is nearly always close to zero, so by default each unit has its own
    `"learned"` product of the factors `w * x + b` (Yadav et al., 2007).
    """

    hidden: Sequence[int] = (16, 8)
    products: Literal["learned", "published"] = "learned"

    small_batch_rate: ClassVar[float] = 3e-3
    prior_strength: ClassVar[float] = 5.0

    def _start(self, X: Floats, prior: Floats, rng: np.random.Generator) -> Parameters:
        columns, units = X.shape[1], self.hidden[0]
        # Intercepts are held less one, so that a padded column is a factor of one.
        if self.products == "learned":
            factors = {
                "weight_slopes": rng.normal(0, 0.3 / np.sqrt(columns), (columns, units)),
                "weight_intercepts": np.zeros((columns, units)),
            }
        else:
            low, span = X.min(axis=0)[:, None], np.ptp(X, axis=0)[:, None]
            slopes = 1 / np.where(span > 0, span, np.inf)
            factors = {"fixed_slopes": slopes, "fixed_intercepts": -low * slopes - (span > 0)}
        additive = {"weight_sums": glorot(rng, columns, units), "bias_sums": np.zeros(units)}
        return factors | additive | dense_layers(rng, self.hidden, prior)

    @staticmethod
    def _loss(parameters: Parameters, batch: Batch, constants: Parameters) -> Array:
        return batch_loss(_network(parameters).forward(batch.X), batch)

    def _export(self, parameters: Parameters, train: Sample) -> AdditiveMultiplicative:
        return _network(parameters)


def _network(parameters: Parameters) -> AdditiveMultiplicative:
    role = "fixed" if "fixed_slopes" in parameters else "weight"
    return AdditiveMultiplicative(
        weight=parameters["weight_sums"],
        bias=parameters["bias_sums"],
        slopes=parameters[f"{role}_slopes"],
        intercepts=1 + parameters[f"{role}_intercepts"],
        head=dense_of(parameters),
    )
