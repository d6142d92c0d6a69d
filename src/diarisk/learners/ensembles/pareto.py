"""Choosing between a gain and a cost."""

import numpy as np

from diarisk.arrays import Floats, Ints


def pareto_front(gain: Floats, cost: Floats) -> Ints:
    """The points that no other matches on both and beats on one, from cheapest to best."""
    order = np.lexsort((-gain, cost))
    best_so_far = np.maximum.accumulate(gain[order])
    return order[np.diff(best_so_far, prepend=-np.inf) > 0]


def knee(gain: Floats, cost: Floats) -> int:
    """The point of a front that stands furthest above the line between its ends.

    Where none stands above it, the one of most gain.
    """
    if len(gain) == 1:
        return 0
    height = (gain - gain[0]) / np.ptp(gain) - (cost - cost[0]) / np.ptp(cost)
    return int(height.argmax()) if height.max() > 0 else len(gain) - 1
