"""Balancing classes. A model fitted to balanced rows overstates risk until it is recalibrated."""

from dataclasses import replace

import numpy as np

from diarisk.arrays import Bools, Floats
from diarisk.fitting import Sample
from diarisk.prepare.columns import scale
from diarisk.prepare.weighted import with_class_totals


def balance_weights(sample: Sample) -> Sample:
    """Give every class the same total weight, leaving the overall total as it was."""
    each = sample.weight.sum() / len(np.unique(sample.y))
    return with_class_totals(sample, np.full(sample.n_classes, each))


def oversample(sample: Sample, neighbours: int, seed: int) -> Sample:
    """SMOTE, or with categories SMOTE-NC (Chawla et al. 2002), on rows without gaps.

    Synthetic rows follow the real ones, each with the group and weight of the row it grew from.
    Neighbours are found among scaled numbers, so that units do not decide who is near.
    """
    from diarisk.prepare.smote import synthesise  # imbalanced-learn is slow to import

    counts = np.bincount(sample.y)
    # A class of one row has no neighbour to move towards, and is balanced by weight alone.
    short = np.flatnonzero((counts > 1) & (counts < counts.max()))
    if not short.size:
        return balance_weights(sample)
    points = sample.X if sample.layout.scaled else scale(sample, "standard")[1].X
    nominal = sample.layout.levels > 0
    rows, values = [np.arange(len(sample))], [sample.X]
    for k in short:
        members = np.flatnonzero(sample.y == k)
        extra = counts.max() - counts[k]
        made, seeds = synthesise(points[members], nominal, extra, neighbours, seed + int(k))
        rows.append(members[seeds])
        values.append(_in_units(made, points, sample.X, nominal))
    return balance_weights(replace(sample.take(np.concatenate(rows)), X=np.vstack(values)))


def _in_units(made: Floats, points: Floats, X: Floats, nominal: Bools) -> Floats:
    """Undo the linear map that took each number of `X` to `points`."""
    span = np.ptp(points, axis=0)
    restored = X.min(axis=0) + (made - points.min(axis=0)) * (
        np.ptp(X, axis=0) / np.where(span > 0, span, 1)
    )
    return np.where(nominal, made, restored)
