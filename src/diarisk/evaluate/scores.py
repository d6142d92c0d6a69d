"""Point values without intervals, quick enough for the inner loops of fitting."""

import numpy as np

from diarisk.arrays import Bools, Floats, Ints
from diarisk.evaluate.design import events_of, row_weights
from diarisk.evaluate.weighted import ratio, weight_below

EPSILON = float(np.finfo(float).eps)


def log_loss(y: Ints, proba: Floats, weight: Floats | None = None) -> float:
    """The mean negative log probability of the observed class (Good 1952).

    `proba` has a column for each class, or is the risk of the event.
    """
    return _mean(row_log_loss(y, proba), weight)


def accuracy(y: Ints, predicted: Ints, weight: Floats | None = None) -> float:
    """The share of rows that were called correctly."""
    return _mean(np.equal(y, predicted), weight)


def auroc(y: Ints, proba_or_score: Floats, weight: Floats | None = None) -> float:
    """The chance that an event outranks a non-event, ties counting half (Hanley and McNeil 1982).

    For more than two classes it is the mean of each class against the rest. It is NaN if a class
    is absent.
    """
    weight = row_weights(weight, len(y))
    areas = [_area(event, score, weight) for event, score in one_versus_rest(y, proba_or_score)]
    return float(np.mean(areas))


def row_log_loss(y: Ints, proba: Floats) -> Floats:
    """Each row's loss. A certain, wrong prediction costs 36 rather than infinity."""
    y, proba = np.asarray(y, int), np.asarray(proba, float)
    given = np.where(y, proba, 1 - proba) if proba.ndim == 1 else proba[np.arange(len(y)), y]
    return -np.log(np.maximum(given, EPSILON))


def scored_classes(n_classes: int) -> range:
    """The classes whose risks are assessed. Of two, the first only mirrors the event."""
    return range(1, 2) if n_classes == 2 else range(n_classes)


def one_versus_rest(y: Ints, proba_or_score: Floats) -> list[tuple[Bools, Floats]]:
    """Who belongs to each scored class, and their score for it."""
    score = np.asarray(proba_or_score, float)
    if score.ndim == 1:
        return [(events_of(y), score)]
    return [(np.equal(y, k), score[:, k]) for k in scored_classes(score.shape[1])]


def _area(event: Bools, score: Floats, weight: Floats) -> float:
    if np.isnan(score).any():
        return np.nan
    cases, controls = weight * event, weight * ~event
    return float(ratio(cases @ weight_below(score, controls), cases.sum() * controls.sum()))


def _mean(values: Floats | Bools, weight: Floats | None) -> float:
    weight = row_weights(weight, len(values))
    return float(ratio(weight @ values, weight.sum()))
