"""A model's output for many mixtures of a patient and a background row, by its structure.

Column-wise steps commute with mixing, so they are applied once to each patient and each background
row. The first step that joins columns is a `Junction`: it sees the mixtures, and has a fast way to
do so if it is a linear map, trees or a ReLU network. Whatever follows runs as it always does.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, ClassVar

import numpy as np

from diarisk.arrays import Bools, Floats, Ints
from diarisk.explain.designs import WORD_PLAYERS
from diarisk.explain.games import Games
from diarisk.predictors.compose import Bag, Chain, Concat, chain, in_blocks
from diarisk.predictors.curves import Interpolate
from diarisk.predictors.linear import Linear
from diarisk.predictors.links import ToMargins, ToProbabilities
from diarisk.predictors.networks import Dense
from diarisk.predictors.step import Step
from diarisk.predictors.trees import Trees

Inputs = Mapping["Junction", Floats]
"""The patients, as each junction sees them."""
Mixer = Callable[[Games, Inputs], Floats]

# Only steps like these may follow a single-precision network: a tree's threshold would turn its
# rounding into a jump.
CONTINUOUS = (Chain, Linear, ToProbabilities, ToMargins, Interpolate)


class Junction:
    """Any step, on mixtures that are written out in full."""

    opaque: ClassVar[bool] = True
    """Whether nothing is known of the step: it has no fast path, and may ignore any column."""

    def __init__(self, before: Step, step: Any, background: Floats) -> None:
        self.before, self.step = before, step
        self.sources = np.asarray(before.sources(background.shape[1]))
        self.rows = self.inputs(background)
        self._feeds = self._reads()[:, None] & (
            self.sources[:, None] == np.arange(background.shape[1])
        )

    def inputs(self, X: Floats) -> Floats:
        return np.ascontiguousarray(self.before(X), np.float64)

    def players(self, inputs: Floats) -> Bools:
        """Which variables differ in a column that is read: (patients, rows, variables)."""
        x, z = inputs[:, None], self.rows
        differs = (x != z) & ~(np.isnan(x) & np.isnan(z))
        return differs.astype(np.float32) @ self._feeds > 0

    def __call__(self, games: Games, inputs: Inputs) -> Floats:
        sizes = np.diff(games.starts)
        x, z = inputs[self][games.patient], self.rows[games.row]
        mixed = np.where(games.members[:, self.sources], x.repeat(sizes, 0), z.repeat(sizes, 0))
        return in_blocks(self.step, mixed)

    def _reads(self) -> Bools:
        return np.ones(len(self.sources), bool)

    def _schedule(self, games: Games, sources: Ints) -> tuple[Ints, Ints, Ints, Ints, Ints]:
        return games.patient, games.row, games.slots.take(sources, 1), games.starts, games.bits


class LinearJunction(Junction):
    opaque = False
    step: Linear

    def __call__(self, games: Games, inputs: Inputs) -> Floats:
        from diarisk.explain._mixing_kernels import mix_linear  # Numba is slow to import

        coef = np.ascontiguousarray(self.step.coef, np.float64)
        out = mix_linear(inputs[self], self.rows, *self._schedule(games, self.sources), coef)
        return out.T + self.step.intercept

    def _reads(self) -> Bools:
        return np.any(self.step.coef != 0, axis=1)


class TreeJunction(Junction):
    opaque = False
    step: Trees

    def __init__(self, before: Step, step: Trees, background: Floats) -> None:
        super().__init__(before, step, background)
        self._doubled_rows = _doubled(self.rows)
        self._columns = (2 * step.feature + ~step.missing_left).astype(np.uint32)

    def __call__(self, games: Games, inputs: Inputs) -> Floats:
        from diarisk.explain._mixing_kernels import mix_trees

        trees, schedule = self.step, self._schedule(games, self.sources.repeat(2))
        arrays = trees.roots, self._columns, trees.threshold, trees.left, trees.value
        queue = np.empty((len(trees.left) + 2, 3), np.int64)
        out = mix_trees(_doubled(inputs[self]), self._doubled_rows, *schedule, *arrays, queue)
        return out.T + trees.bias

    def _reads(self) -> Bools:
        splits = self.step.left != np.arange(len(self.step.left))
        return np.isin(np.arange(len(self.sources)), self.step.feature[splits])


def _doubled(X: Floats) -> Floats:
    """Each column twice, with a missing value as low and then as high."""
    both = np.where(np.isnan(X)[..., None], [-np.inf, np.inf], X[..., None])
    return both.reshape(len(X), -1).astype(np.float32)


def _is_forest(trees: Trees) -> bool:
    """Whether no node is shared. The walk's queue relies on it, and a file could say otherwise."""
    children = trees.left[trees.left != np.arange(len(trees.left))]
    return bool(np.bincount(np.concatenate([trees.roots, children, children + 1])).max() == 1)


class NetworkJunction(Junction):
    opaque = False
    step: Dense

    def __init__(self, before: Step, step: Dense, background: Floats) -> None:
        from diarisk.explain._network_kernel import packed

        super().__init__(before, step, background)
        self._layers = packed(step)

    def __call__(self, games: Games, inputs: Inputs) -> Floats:
        from diarisk.explain._network_kernel import mix_network

        schedule = self._schedule(games, self.sources)
        return (
            mix_network(inputs[self], self.rows, *schedule, *self._layers).T + self.step.biases[-1]
        )

    def _reads(self) -> Bools:
        return np.any(self.step.weights[0] != 0, axis=1)


class Mixing:
    """A predictor, taken apart once so that it can be evaluated on many games."""

    def __init__(self, predictor: Step, background: Floats) -> None:
        self._background = background
        self.junctions: list[Junction] = []
        self.margins = self._mixer(chain(), predictor, rounding=True)
        self.opaque = any(junction.opaque for junction in self.junctions)

    def inputs(self, X: Floats) -> Inputs:
        return {junction: junction.inputs(X) for junction in self.junctions}

    def _mixer(self, before: Chain, step: Step, rounding: bool) -> Mixer:
        """`step` after the column-wise steps `before`. `rounding` allows single precision."""
        if chain(before, step).sources(self._background.shape[1]) is not None:
            return self._junction(chain(before, step), chain(), rounding)
        if isinstance(step, Chain):
            head, rest = step.steps[0], Chain(step.steps[1:])
            if chain(before, head).sources(self._background.shape[1]) is not None:
                return self._mixer(chain(before, head), rest, rounding)
            rounding &= all(isinstance(later, CONTINUOUS) for later in rest.walk())
            first = self._mixer(before, head, rounding)
            return partial(_then, first, rest) if rest.steps else first
        if isinstance(step, Bag):
            return partial(_mean, [self._mixer(before, part, rounding) for part in step.members])
        if isinstance(step, Concat):
            return partial(_beside, [self._mixer(before, part, rounding) for part in step.parts])
        return self._junction(before, step, rounding)

    def _junction(self, before: Step, step: Step, rounding: bool) -> Junction:
        kind = _kind(step, rounding) if self._background.shape[1] <= WORD_PLAYERS else Junction
        self.junctions.append(kind(before, step, self._background))
        return self.junctions[-1]


def _kind(step: Step, rounding: bool) -> type[Junction]:
    if isinstance(step, Linear):
        return LinearJunction
    if isinstance(step, Trees) and _is_forest(step):
        return TreeJunction
    if isinstance(step, Dense) and rounding and step.activation == "relu" and len(step.weights) > 2:
        return NetworkJunction
    return Junction


def _then(first: Mixer, rest: Step, games: Games, inputs: Inputs) -> Floats:
    return in_blocks(rest, first(games, inputs))


def _mean(parts: list[Mixer], games: Games, inputs: Inputs) -> Floats:
    return np.asarray(sum(part(games, inputs) for part in parts)) / len(parts)


def _beside(parts: list[Mixer], games: Games, inputs: Inputs) -> Floats:
    return np.hstack([part(games, inputs) for part in parts])
