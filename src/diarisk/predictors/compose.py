"""Steps made of steps."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from diarisk.arrays import Floats, Ints
from diarisk.predictors.step import Step

# About as many values as stay in the processor's cache.
BLOCK_VALUES = 2**16


@dataclass(frozen=True, eq=False)
class Chain(Step, kind="chain"):
    """Each step feeds the next. An empty chain changes nothing."""

    steps: tuple[Step, ...]

    def __call__(self, X: Floats) -> Floats:
        for step in self.steps:
            X = step(X)
        return X

    def sources(self, n_inputs: int) -> Ints | None:
        origin = np.arange(n_inputs)
        for step in self.steps:
            latest = step.sources(len(origin))
            if latest is None:
                return None
            origin = origin[latest]
        return origin


def chain(*steps: Step) -> Chain:
    """Join steps into one flat chain."""
    parts = (step.steps if isinstance(step, Chain) else (step,) for step in steps)
    return Chain(tuple(step for part in parts for step in part))


@dataclass(frozen=True, eq=False)
class Concat(Step, kind="concat"):
    """The outputs of several steps on the same input, side by side."""

    parts: tuple[Step, ...]

    def __call__(self, X: Floats) -> Floats:
        return np.concatenate([part(X) for part in self.parts], axis=1)

    def sources(self, n_inputs: int) -> Ints | None:
        origins = [part.sources(n_inputs) for part in self.parts]
        known = [origin for origin in origins if origin is not None]
        return np.concatenate(known) if len(known) == len(origins) else None


@dataclass(frozen=True, eq=False)
class Bag(Step, kind="bag"):
    """The mean margin of one learner fitted K times, member k without inner fold k."""

    members: tuple[Step, ...]

    def __call__(self, X: Floats) -> Floats:
        return sum((member(X) for member in self.members), np.zeros(1)) / len(self.members)


def bagged_members(predictor: Step) -> tuple[Step, ...]:
    """The whole model K times over, the k-th using only member k of each bag; () if unbagged."""
    count = min((len(s.members) for s in predictor.walk() if isinstance(s, Bag)), default=0)
    return tuple(_only_member(predictor, k) for k in range(count))


def _only_member(step: Step, k: int) -> Step:
    if isinstance(step, Bag):
        return step.members[k]
    return step.map_children(lambda child: _only_member(child, k))


def in_blocks(function: Callable[[Floats], Floats], X: Floats, width: int = 16) -> Floats:
    """`function(X)` a few rows at a time, where a row takes up to `width` values on its way."""
    rows = max(BLOCK_VALUES // max(width, 1), 64)
    if len(X) <= rows:
        return function(X)
    first = function(X[:rows])
    result = np.empty((len(X), *first.shape[1:]), first.dtype)  # joining would hold it all twice
    result[:rows] = first
    for start in range(rows, len(X), rows):
        result[start : start + rows] = function(X[start : start + rows])
    return result
