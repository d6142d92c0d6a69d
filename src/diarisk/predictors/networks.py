"""Neural networks as plain arrays.

Each forward pass is written once, over the namespace of its input: JAX differentiates it in
training, and NumPy serves it in float64.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from diarisk.arrays import Floats
from diarisk.predictors.step import Step

Array = Any
"""A NumPy or JAX array."""

# Rows are served in blocks of about this many activations, which stay in the processor's cache.
BLOCK_VALUES = 2**16


def relu(z: Array) -> Array:
    # Not `maximum`, whose derivative spends time on splitting ties.
    return z * (z > 0)


def sigmoid(z: Array) -> Array:
    return 0.5 + 0.5 * z.__array_namespace__().tanh(0.5 * z)  # cannot overflow, unlike exp


ACTIVATIONS = {"relu": relu, "sigmoid": sigmoid}


def in_blocks(forward: Callable[[Floats], Floats], X: Floats, width: int) -> Floats:
    """`forward(X)` in bounded memory, where a row takes up to `width` values on its way."""
    X = np.asarray(X, dtype=np.float64)
    rows = max(BLOCK_VALUES // width, 16)
    if len(X) <= rows:
        return forward(X)
    return np.concatenate([forward(X[start : start + rows]) for start in range(0, len(X), rows)])


@dataclass(frozen=True, eq=False)
class Dense(Step, kind="dense"):
    """Layers `h @ weights[i] + biases[i]`, with the activation after all but the last."""

    weights: tuple[Floats, ...]
    biases: tuple[Floats, ...]
    activation: Literal["relu", "sigmoid"] = "relu"

    def forward(self, h: Array, hidden: Callable[[int, Array], Array] | None = None) -> Array:
        """Training passes `hidden(layer, z)` in place of the activation, to add dropout."""
        for layer in range(len(self.weights) - 1):
            z = h @ self.weights[layer] + self.biases[layer]
            h = hidden(layer, z) if hidden else ACTIVATIONS[self.activation](z)
        return h @ self.weights[-1] + self.biases[-1]

    def __call__(self, X: Floats) -> Floats:
        return in_blocks(self.forward, X, max(len(bias) for bias in self.biases))
