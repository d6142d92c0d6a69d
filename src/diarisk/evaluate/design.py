"""The inputs of an assessment: how the rows were sampled, and what a model said of them."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from diarisk.arrays import Bools, Floats, Ints
from diarisk.errors import InputError


@dataclass(frozen=True)
class Design:
    """Row weights, and the clusters that are resampled whole within strata.

    A cluster is a person with several rows or a survey's primary sampling unit. Its number need
    only be unique within its stratum.
    """

    weight: Floats | None = None
    clusters: Ints | None = None
    strata: Ints | None = None

    def within(self, rows: Ints, n: int) -> Self:
        """A subpopulation. The other rows stay, without weight, so that no stratum shrinks."""
        weight = np.zeros(n)
        weight[rows] = row_weights(self.weight, n)[rows]
        return replace(self, weight=weight)


UNWEIGHTED = Design()


@dataclass(frozen=True)
class Predictions:
    """One model's predictions for every row, in each repeat of the validation."""

    proba: Floats
    """Shape (repeats, rows, classes)."""
    predicted: Ints
    """Shape (repeats, rows): the class called, at thresholds chosen in training."""


@dataclass(frozen=True)
class SamplingUnits:
    """A design with its clusters numbered from zero, stratum by stratum."""

    rows: Ints
    """The rows that have weight. `weight` and `cluster` describe these alone."""
    weight: Floats
    cluster: Ints
    stratum_sizes: Ints
    """The number of clusters in each stratum."""

    @classmethod
    def of(cls, design: Design, n: int) -> Self:
        weight = row_weights(design.weight, n)
        rows = np.flatnonzero(weight)
        if not len(rows):
            raise InputError("There are no rows with a weight above zero to assess.")
        labels = np.arange(n) if design.clusters is None else design.clusters
        if design.strata is None:
            cluster = _codes(_one_per_row(labels, n, "clusters")[rows])
            return cls(rows, weight[rows], cluster, np.array([cluster.max() + 1]))
        stratum = _codes(_one_per_row(design.strata, n, "strata"))
        nested = stratum * n + _codes(_one_per_row(labels, n, "clusters"))
        keys, cluster = np.unique(nested, return_inverse=True)
        stratum_of = _pool_lonely(keys // n)
        position = np.argsort(np.argsort(stratum_of, kind="stable"))
        return cls(rows, weight[rows], position[cluster[rows]], np.bincount(stratum_of))

    @property
    def degrees_of_freedom(self) -> int:
        """Clusters less strata, counting those that have weight (Korn and Graubard 1999)."""
        used = np.flatnonzero(self.totals(self.weight))
        strata = np.cumsum(self.stratum_sizes).searchsorted(used, "right")
        return len(used) - len(np.unique(strata))

    def totals(self, values: Floats) -> Floats:
        """The sum of the values in each cluster."""
        return np.bincount(self.cluster, values, self.stratum_sizes.sum()).astype(float)

    def effective_size(self, members: Bools) -> float:
        """Kish's (1965) effective number of clusters among the members."""
        totals = self.totals(self.weight * members)
        return float(totals.sum() ** 2 / (totals @ totals)) if totals.any() else 0.0


def row_weights(weight: Floats | None, n: int) -> Floats:
    """Checked weights; ones if there are none."""
    if weight is None:
        return np.ones(n)
    weight = _one_per_row(np.asarray(weight, float), n, "weights")
    bad = np.flatnonzero(~np.isfinite(weight) | (weight < 0))
    if len(bad):
        raise InputError(
            f"The weight of row {bad[0] + 1} is {weight[bad[0]]:g}. Weights must be zero or more."
        )
    return weight


def events_of(y: Ints | Bools) -> Bools:
    """A checked yes/no outcome."""
    event = np.equal(y, 1)
    if not (event | np.equal(y, 0)).all():
        raise InputError("This needs an outcome of 0 or 1. Compare one class with the rest.")
    return event


def label_rows(labels: ArrayLike, n: int) -> list[tuple[str, Ints]]:
    """The rows that bear each label, in order of label, with "missing" last."""
    import pandas as pd

    codes, names = pd.factorize(pd.Series(labels), sort=True, use_na_sentinel=False)
    order = np.argsort(_one_per_row(codes, n, "labels"), kind="stable")
    rows = np.split(order, np.cumsum(np.bincount(codes))[:-1])
    shown = [
        "missing" if pd.isna(name) else f"{name:.12g}" if isinstance(name, float) else str(name)
        for name in names
    ]
    return list(zip(shown, rows, strict=True))


def _one_per_row(values: np.ndarray, n: int, name: str) -> np.ndarray:
    if np.shape(values) != (n,):
        raise InputError(f"There are {np.size(values)} {name} for {n} rows. Give one for each row.")
    return np.asarray(values)


def _codes(labels: Ints) -> Ints:
    return np.unique(labels, return_inverse=True)[1]


def _pool_lonely(stratum: Ints) -> Ints:
    """Collapse strata of one cluster, which show no variance (Wolter 2007, section 2.5).

    They form one stratum together. If there is only one, it joins the smallest of the others.
    """
    sizes = np.bincount(stratum)
    lonely = np.flatnonzero(sizes == 1)
    if not len(lonely) or len(sizes) == 1:
        return stratum
    host = lonely[0] if len(lonely) > 1 else np.where(sizes > 1, sizes, np.inf).argmin()
    return _codes(np.where(sizes[stratum] == 1, host, stratum))
