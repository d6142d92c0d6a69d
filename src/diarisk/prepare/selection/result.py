"""What a selector chose, and why."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Self

import numpy as np

from diarisk.arrays import Bools, Floats, Ints
from diarisk.fitting import FitContext, Sample

Ranker = Callable[[Sample, FitContext], Floats]
"""The importance of each variable of a sample that has one column for each, numbered from 0."""


class Move(NamedTuple):
    """One line of a stepwise search, with the AIC after it. The start has no variable."""

    action: Literal["start", "add", "drop"]
    variable: int | None
    aic: float


@dataclass(frozen=True)
class Selection:
    """Clinical variables go by their numbers in `Layout.variables`."""

    variables: tuple[int, ...]
    """Those kept, in ascending order. Never empty."""
    scores: dict[int, float]
    """For every candidate; higher is better. Correlations keep their sign."""
    p_values: dict[int, float] = field(default_factory=dict)
    """Of correlations, before any correction."""
    path: tuple[Move, ...] = ()
    """Of a stepwise search."""

    @classmethod
    def of(cls, chosen: Bools, scores: Floats) -> Self:
        """The chosen columns or, if there are none, the best one."""
        kept = np.flatnonzero(chosen).tolist() or [int(np.argmax(scores))]
        return cls(tuple(kept), dict(enumerate(scores.astype(float).tolist())))

    def renumbered(self, numbers: Ints) -> Self:
        """With variable j called `numbers[j]`."""
        name = numbers.tolist()
        return type(self)(
            tuple(sorted(name[j] for j in self.variables)),
            {name[j]: score for j, score in self.scores.items()},
            {name[j]: p for j, p in self.p_values.items()},
            tuple(
                move if move.variable is None else move._replace(variable=name[move.variable])
                for move in self.path
            ),
        )


def best(scores: Floats, keep: int) -> Bools:
    """Which scores are among the `keep` highest. Ties go to the earlier column."""
    return np.argsort(np.argsort(-scores, kind="stable")) < keep
