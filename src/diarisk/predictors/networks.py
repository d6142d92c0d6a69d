"""Neural networks as plain arrays.

Each forward pass is written once, over the namespace of its input: JAX differentiates it in
training, and NumPy serves it in float64.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from diarisk.arrays import Floats
from diarisk.predictors.compose import in_blocks
from diarisk.predictors.step import Step

Array = Any
"""A NumPy or JAX array."""


def relu(z: Array) -> Array:
    return z.__array_namespace__().maximum(z, 0.0)


def sigmoid(z: Array) -> Array:
    return 0.5 + 0.5 * z.__array_namespace__().tanh(0.5 * z)  # cannot overflow, unlike exp


ACTIVATIONS = {"relu": relu, "sigmoid": sigmoid}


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


@dataclass(frozen=True, eq=False)
class AdditiveMultiplicative(Step, kind="additive_multiplicative"):
    """A ReLU layer plus product units, feeding `head`.

    Product unit u is the product over columns j of `slopes[j, u] * x[j] + intercepts[j, u]`. There
    is one for each ReLU unit, or a single one that is added to them all.
    """

    weight: Floats
    bias: Floats
    slopes: Floats
    intercepts: Floats
    head: Dense

    def forward(self, X: Array) -> Array:
        products = (X.T[:, :, None] * self.slopes[:, None] + self.intercepts[:, None]).prod(axis=0)
        return self.head.forward(relu(X @ self.weight + self.bias) + products)

    def __call__(self, X: Floats) -> Floats:
        return in_blocks(self.forward, X, max(self.slopes.size, len(self.bias)))


@dataclass(frozen=True, eq=False)
class SplineEdges(Step, kind="spline_edges"):
    """A Kolmogorov-Arnold layer (Liu et al., 2024): each output sums one curve of each input.

    The curve from input j to output k is `base[j, k] * silu(x)` plus a cubic B-spline with the
    coefficients `splines[j, :, k]`. Its knots are where `x * scale[j] + shift[j]` is a whole
    number from 0 to three less than the number of coefficients, and beyond them it is flat.
    """

    scale: Floats
    shift: Floats
    splines: Floats
    base: Floats
    bias: Floats

    def forward(self, X: Array) -> Array:
        xp = X.__array_namespace__()
        inputs, bases, outputs = self.splines.shape
        position = xp.clip(X * self.scale + self.shift, 0, bases - 3)
        distance = abs(position[:, :, None] - xp.arange(-1, bases - 1, dtype=X.dtype))
        outer, inner = relu(2 - distance), relu(1 - distance)
        basis = (outer * outer * outer - 4 * inner * inner * inner) / 6
        curves = basis.reshape(len(X), inputs * bases) @ self.splines.reshape(-1, outputs)
        return curves + (X * sigmoid(X)) @ self.base + self.bias

    def __call__(self, X: Floats) -> Floats:
        return in_blocks(self.forward, X, self.splines[:, :, 0].size)


@dataclass(frozen=True, eq=False)
class Convolution(Step, kind="convolution"):
    """ReLU filters slid along the zero-padded columns. `head` sees all of them at each position."""

    filters: Floats
    """Shape (window, filters)."""
    bias: Floats
    head: Dense

    def forward(self, X: Array) -> Array:
        xp = X.__array_namespace__()
        (n, d), (window, count) = X.shape, self.filters.shape
        padded = xp.pad(X, ((0, 0), ((window - 1) // 2, window // 2)))
        windows = xp.stack([padded[:, start : start + d] for start in range(window)], axis=2)
        maps = relu(windows.reshape(n * d, window) @ self.filters + self.bias)
        return self.head.forward(maps.reshape(n, d * count))

    def __call__(self, X: Floats) -> Floats:
        return in_blocks(self.forward, X, len(self.head.weights[0]))


def _scan(advance: Callable[[Any, Array], Any], state: Any, inputs: Array) -> tuple[Any, Array]:
    """`jax.lax.scan`, for NumPy."""
    outputs = []
    for value in inputs:
        state, output = advance(state, value)
        outputs.append(output)
    return state, np.stack(outputs)


@dataclass(frozen=True, eq=False)
class LongShortTermMemory(Step, kind="lstm"):
    """An LSTM (Gers et al., 2000) that reads the columns in order. `head` sees all its outputs.

    The first axis of `entry`, `recurrent` and `bias` runs over the input gate, the forget gate,
    the candidate and the output gate.
    """

    entry: Floats
    recurrent: Floats
    bias: Floats
    head: Dense

    def forward(self, X: Array, scan: Callable[..., tuple[Any, Array]] = _scan) -> Array:
        xp = X.__array_namespace__()
        (n, d), units = X.shape, self.bias.shape[1]

        def advance(state: tuple[Array, Array], x: Array) -> tuple[tuple[Array, Array], Array]:
            output, cell = state
            gates = output @ self.recurrent + self.entry[:, None] * x[:, None] + self.bias[:, None]
            cell = sigmoid(gates[1]) * cell + sigmoid(gates[0]) * xp.tanh(gates[2])
            output = sigmoid(gates[3]) * xp.tanh(cell)
            return (output, cell), output

        blank = xp.zeros((n, units), X.dtype)
        _, outputs = scan(advance, (blank, blank), X.T)
        return self.head.forward(outputs.transpose(1, 0, 2).reshape(n, d * units))

    def __call__(self, X: Floats) -> Floats:
        return in_blocks(self.forward, X, len(self.head.weights[0]))
