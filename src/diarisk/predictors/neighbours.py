"""Class shares among the nearest training rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from diarisk.arrays import Floats, Ints
from diarisk.predictors.compose import in_blocks
from diarisk.predictors.step import Step


@dataclass(frozen=True, eq=False)
class Neighbours(Step, kind="neighbours"):
    """One probability per class, from the `k` nearest of `rows` by Minkowski distance.

    Each votes with its `weight`, divided by its distance if `by_distance`; in that case rows that
    match exactly, if any do, decide alone.
    """

    holds_rows: ClassVar[bool] = True

    rows: Floats
    labels: Ints
    weight: Floats
    n_classes: int
    k: int
    p: float
    by_distance: bool
    leaf_size: int

    def __post_init__(self) -> None:
        if not 1 <= self.k <= len(self.rows) == len(self.labels) == len(self.weight):
            raise ValueError("the neighbours' arrays do not fit together")

    @cached_property
    def _index(self) -> Any:
        from scipy.spatial import KDTree  # slow to import

        return KDTree(self.rows, self.leaf_size)

    def __call__(self, X: Floats) -> Floats:
        return in_blocks(self._shares, X, self.k)

    def _shares(self, X: Floats) -> Floats:
        distance, near = (a.reshape(-1, self.k) for a in self._index.query(X, self.k, p=self.p))
        votes = self.weight[near]
        if self.by_distance:
            # Relative to the nearest, so that a distance of zero needs no infinity.
            same = np.ones_like(distance)
            votes = votes * np.divide(distance[:, :1], distance, out=same, where=distance > 0)
        labels = self.labels[near]
        totals = np.column_stack([(votes * (labels == c)).sum(1) for c in range(self.n_classes)])
        return totals / totals.sum(axis=1, keepdims=True)
