"""Decision curve analysis (Vickers and Elkin 2006)."""

import numpy as np

from diarisk.arrays import Bools, Floats
from diarisk.evaluate.bootstrap import Tally
from diarisk.evaluate.weighted import ratio

THRESHOLDS = np.append([0.002, 0.005], np.arange(1, 100) / 100)


def threshold_tally(event: Bools, risk: Floats, thresholds: Floats) -> Tally:
    """Non-events and events by the number of thresholds that their risk reaches."""
    reached = np.searchsorted(thresholds, risk, side="right")
    return Tally.of(2 * reached + event, 2 * len(thresholds) + 2)


def net_benefit(sums: Floats, thresholds: Floats) -> tuple[Floats, Floats]:
    """The replicates at each threshold: of acting on the model, and of treating everyone."""
    cells = sums.reshape(len(thresholds) + 1, 2, -1)
    at_or_above = np.cumsum(cells[::-1], axis=0)[::-1]
    false, true = ratio(at_or_above, at_or_above[0].sum(axis=0)).swapaxes(0, 1)
    odds = (thresholds / (1 - thresholds))[:, None]
    return true[1:] - odds * false[1:], true[0] - odds * false[0]
