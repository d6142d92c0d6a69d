"""Training rows with everything that must travel with them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from diarisk.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Layout:
    """What the columns of a matrix are. Each array has one entry per column."""

    levels: Ints
    """0 for a number; otherwise the column holds category codes from 0 to `levels - 1`."""
    variables: Ints
    """The clinical variable behind the column. Dummies and indicators share their source's."""
    scaled: bool = False
    """Whether a plan has scaled the numbers already, so that learners leave them as they are."""

    @classmethod
    def of(cls, levels: Sequence[int] | Ints) -> Self:
        """One column per clinical variable."""
        return cls(np.asarray(levels, dtype=np.int64), np.arange(len(levels)))

    def take(self, columns: Ints) -> Self:
        return replace(self, levels=self.levels[columns], variables=self.variables[columns])


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows to learn from. Missing values are NaN; a class may be absent from a subset."""

    X: Floats
    y: Ints
    """Class codes from 0 to `n_classes - 1`. With two classes, 1 is the event."""
    weight: Floats
    """Positive row weights."""
    groups: Ints
    """Rows with the same number (copies, visits of one person) are never split apart."""
    n_classes: int
    layout: Layout

    def __len__(self) -> int:
        return len(self.y)

    def take(self, rows: Ints | Bools) -> Self:
        return replace(
            self, X=self.X[rows], y=self.y[rows], weight=self.weight[rows], groups=self.groups[rows]
        )

    def with_columns(self, X: Floats, layout: Layout) -> Self:
        """The same rows, described by other columns."""
        return replace(self, X=X, layout=layout)

    def at_prevalence(self, prevalence: float | None) -> Self:
        """The same rows, weighted so that the last class has this share. None changes nothing."""
        if prevalence is None:
            return self
        share, event = self.class_shares[-1], self.y == self.n_classes - 1
        factor = np.where(event, prevalence / share, (1 - prevalence) / (1 - share))
        return replace(self, weight=self.weight * factor)

    @property
    def class_shares(self) -> Floats:
        """The weighted share of each class, kept above zero so that its logarithm is finite."""
        totals = np.bincount(self.y, self.weight, self.n_classes)
        totals = np.where(totals > 0, totals, self.weight.mean() / 2)
        return totals / totals.sum()

    @property
    def evidence_weight(self) -> Floats:
        """The weights, scaled to sum to Kish's effective number of independent groups.

        A prior set against these is not overruled by copied rows or by a few heavy weights.
        """
        per_group = np.bincount(np.unique(self.groups, return_inverse=True)[1], self.weight)
        return self.weight * per_group.sum() / (per_group @ per_group)
