"""Mutual information, from weighted tables of binned values."""

import numpy as np

from diarisk.arrays import Floats, Ints
from diarisk.fitting import Sample
from diarisk.prepare.selection.result import Selection
from diarisk.prepare.weighted import effective_size

MIN_BINS, MAX_BINS = 3, 16


def relevance(sample: Sample) -> Floats:
    """Each variable's mutual information with the outcome, in nats."""
    size = effective_size(sample)
    return _information_with(sample.y, _binned(sample, size), sample.weight, size)


def mrmr(sample: Sample, keep: int) -> Selection:
    """Greedily maximise relevance less mean redundancy (Peng, Long and Ding 2005).

    A variable's score is that difference when it was chosen, or in the last round.
    """
    size = effective_size(sample)
    codes = _binned(sample, size)
    gain = _information_with(sample.y, codes, sample.weight, size)
    scores, redundancy = gain.copy(), np.zeros(len(gain))
    chosen = np.zeros(len(gain), bool)
    # A constant is redundant with nothing, which must not count in its favour.
    eligible = np.ptp(codes, axis=1) > 0
    for turn in range(min(keep, eligible.sum())):
        scores[~chosen] = (gain - redundancy / max(turn, 1))[~chosen]
        pick = np.argmax(np.where(eligible & ~chosen, scores, -np.inf))
        chosen[pick] = True
        redundancy[~chosen] += _information_with(codes[pick], codes[~chosen], sample.weight, size)
    return Selection.of(chosen, scores)


def mutual_information(a: Ints, b: Ints, weight: Floats, size: float) -> float:
    """Less the bias that `size` rows give any table, which favours big ones (Miller 1955)."""
    width = int(b.max()) + 1
    cells = np.bincount(a * width + b, weight, (int(a.max()) + 1) * width)
    joint = cells.reshape(-1, width) / cells.sum()
    rows, columns = joint.sum(axis=1), joint.sum(axis=0)
    seen = joint > 0
    observed = joint[seen] @ np.log(joint[seen] / np.outer(rows, columns)[seen])
    bias = (np.count_nonzero(rows) - 1) * (np.count_nonzero(columns) - 1) / (2 * size)
    return max(float(observed - bias), 0.0)


def _information_with(target: Ints, codes: Ints, weight: Floats, size: float) -> Floats:
    return np.array([mutual_information(row, target, weight, size) for row in codes])


def _binned(sample: Sample, size: float) -> Ints:
    """Shape (variables, rows). Numbers go in bins of equal weight; code 0 is a missing value."""
    bins = int(np.clip(round(size ** (1 / 3)), MIN_BINS, MAX_BINS))
    codes = np.zeros(sample.X.shape[::-1], np.int64)
    for j, column in enumerate(sample.X.T):
        known = ~np.isnan(column)
        distinct, code = np.unique(column[known], return_inverse=True)
        if not sample.layout.levels[j] and len(distinct) > bins:
            totals = np.bincount(code, sample.weight[known])
            middle = (np.cumsum(totals) - totals / 2) / totals.sum()
            code = (middle * bins).astype(np.int64)[code]
        codes[j, known] = code + 1
    return codes
