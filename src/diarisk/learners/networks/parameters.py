"""A network's arrays, and their layout in the one vector that the optimiser updates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import prod
from typing import Self

import numpy as np

from diarisk.arrays import Floats
from diarisk.predictors.networks import Array, Dense

Parameters = dict[str, Array]
"""Arrays by name. Penalties apply to those whose name starts with `weight`, and those whose name
starts with `fixed` are not trained."""


@dataclass(frozen=True)
class Packing:
    """Names and shapes, in order. An array smaller than its shape is padded with zeros."""

    shapes: tuple[tuple[str, tuple[int, ...]], ...]

    @classmethod
    def of(cls, parameters: Parameters) -> Self:
        return cls(tuple((name, array.shape) for name, array in parameters.items()))

    @property
    def size(self) -> int:
        return sum(prod(shape) for _, shape in self.shapes)

    def pack(self, parameters: Parameters) -> Floats:
        vector = np.zeros(self.size, np.float32)
        for name, view in self.unpack_like(vector, parameters).items():
            view[...] = parameters[name]
        return vector

    def unpack(self, vector: Array) -> Parameters:
        parameters, start = {}, 0
        for name, shape in self.shapes:
            parameters[name] = vector[start : start + prod(shape)].reshape(shape)
            start += prod(shape)
        return parameters

    def unpack_like(self, vector: Floats, model: Parameters) -> Parameters:
        """Views of the arrays without their padding, in the shapes that they have in `model`."""
        padded = self.unpack(vector)
        return {name: padded[name][tuple(map(slice, model[name].shape))] for name in model}


def glorot(rng: np.random.Generator, inputs: int, outputs: int) -> Floats:
    """Starting weights that keep the variance of a signal (Glorot and Bengio, 2010)."""
    limit = np.sqrt(6 / (inputs + outputs))
    return rng.uniform(-limit, limit, (inputs, outputs))


def dense_layers(rng: np.random.Generator, sizes: Sequence[int], prior: Floats) -> Parameters:
    """Layers through `sizes` to an output whose bias starts at the margins `prior`."""
    parameters = {}
    for layer, (inputs, outputs) in enumerate(pairwise([*sizes, len(prior)])):
        parameters[f"weight{layer}"] = glorot(rng, inputs, outputs)
        parameters[f"bias{layer}"] = np.zeros(outputs)
    return parameters | {f"bias{len(sizes) - 1}": prior}


def numbered(parameters: Mapping[str, Array], stem: str) -> tuple[Array, ...]:
    """The arrays `stem0`, `stem1`, ..., in order."""
    count = sum(name.removeprefix(stem).isdigit() for name in parameters)
    return tuple(parameters[f"{stem}{layer}"] for layer in range(count))


def dense_of(parameters: Parameters) -> Dense:
    """The step that the arrays of `dense_layers` describe."""
    return Dense(numbered(parameters, "weight"), numbered(parameters, "bias"))
