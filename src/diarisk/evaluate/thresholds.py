"""From a risk to a call."""

import numpy as np

from diarisk.arrays import Floats, Ints
from diarisk.errors import InputError
from diarisk.evaluate.design import events_of, row_weights


def choose_threshold(
    y: Ints, risk: Floats, weight: Floats | None = None, sensitivity: float = 0.8
) -> float:
    """The highest threshold at which `risk >= threshold` finds that share of the events."""
    if not 0 < sensitivity <= 1:
        raise InputError(
            f"The sensitivity must be above 0 and at most 1, not {sensitivity:g}. "
            "Write 80 % as 0.8."
        )
    weight = row_weights(weight, len(y))
    cases = events_of(y) & (weight > 0)
    if not cases.any():
        raise InputError("A threshold cannot be chosen from rows without events. Add some.")
    risk, weight = np.asarray(risk, float)[cases], weight[cases]
    order = np.argsort(-risk)
    found = np.cumsum(weight[order])
    return float(risk[order[np.searchsorted(found / found[-1], sensitivity - 1e-12)]])


def classify(proba: Floats, threshold: float | None) -> Ints:
    """The event where its risk reaches the threshold. Without a threshold, or with more than two
    classes, the likeliest class. Classes are on the last axis."""
    if threshold is None or proba.shape[-1] > 2:
        return proba.argmax(axis=-1)
    return (proba[..., 1] >= threshold).astype(np.int64)
