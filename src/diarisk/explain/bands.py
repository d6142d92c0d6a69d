"""A variable's decision band: the values at which it raises the risk."""

from dataclasses import dataclass

import numpy as np

from diarisk.arrays import Bools, Floats
from diarisk.data.column import Column, figure

LEAST_PATIENTS = 5
"""On each side of an edge."""
SECOND_EDGE_GAIN = 0.02
CLEAR = 0.5


@dataclass(frozen=True)
class DecisionBand:
    ranges: tuple[tuple[float, float], ...]
    """Closed ranges of values, or of one category's code. Empty if there is no clear band."""
    clarity: float
    """1 if every contribution has the sign that the band says, and 0 if by size only half do."""

    def shown(self, column: Column) -> str:
        parts = [_shown(column, low, high) for low, high in self.ranges]
        return (", " if column.levels else ", and ").join(parts) or "no clear band"


NO_BAND = DecisionBand((), 0.0)


def decision_band(x: Floats, contributions: Floats, categorical: bool) -> DecisionBand:
    """The values that hold as much of the raising, and as little of the lowering, as they can.

    A number's band has one edge, or two if that makes it clearer by `SECOND_EDGE_GAIN`. Its ends
    are the outermost values seen inside it. Patients whose value is missing are left out.
    """
    known = ~np.isnan(x)
    values, place, counts = np.unique(x[known], return_inverse=True, return_counts=True)
    size = np.abs(contributions[known]).sum()
    if len(values) < 2 or size < 1e-9:
        return NO_BAND
    net = np.bincount(place, contributions[known]) / size
    inside = (net > 0) & (counts >= LEAST_PATIENTS) if categorical else _best_run(net, counts)
    clarity = float(net[inside].sum() - net[~inside].sum())
    if clarity < CLEAR or net[inside].sum() <= 0 or net[~inside].sum() >= 0:
        return NO_BAND
    if categorical:
        return DecisionBand(tuple((code, code) for code in values[inside].tolist()), clarity)
    edges = np.flatnonzero(np.diff(inside, prepend=False, append=False)).reshape(-1, 2)
    lows, highs = np.append(-np.inf, values[1:]), np.append(values[:-1], np.inf)
    return DecisionBand(tuple((float(lows[a]), float(highs[b - 1])) for a, b in edges), clarity)


def _best_run(net: Floats, counts: np.ndarray) -> Bools:
    """Of all runs `start:stop` of the sorted values, and their complements, the clearest."""
    sums, seen = np.append(0, net.cumsum()), np.append(0, counts.cumsum())
    cuts = np.flatnonzero((seen >= LEAST_PATIENTS) & (seen <= seen[-1] - LEAST_PATIENTS))
    start, stop = np.append(0, cuts)[:, None], cuts[None, :]
    if not cuts.size:
        return np.zeros(len(net), bool)
    lead = 2 * (sums[stop] - sums[start]) - sums[-1]
    score = np.abs(lead) - SECOND_EDGE_GAIN * (start > 0)
    score[seen[stop] - seen[start] < LEAST_PATIENTS] = -np.inf
    a, b = np.unravel_index(score.argmax(), score.shape)
    position = np.arange(len(net))
    return ((position >= start[a, 0]) & (position < stop[0, b])) == (lead[a, b] > 0)


def _shown(column: Column, low: float, high: float) -> str:
    if low == high:
        return column.show(low)
    if np.isinf(low):
        return f"up to {column.show(high)}"
    return f"from {column.show(low)}" if np.isinf(high) else f"{figure(low)} to {column.show(high)}"
