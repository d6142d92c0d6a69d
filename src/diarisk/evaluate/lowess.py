"""Cleveland's (1979) smoother with row weights, as R's `lowess(iter = 0)` computes it.

`x` is always sorted.
"""

import numpy as np

from diarisk.arrays import Floats
from diarisk.evaluate.weighted import ratio

SPAN = 2 / 3
DELTA = 0.01
CHUNK = 512


def lowess(x: Floats, y: Floats, weight: Floats) -> Floats:
    """The fitted value at each point."""
    anchors = _anchors(x)
    radius = bandwidths(x, weight, anchors)
    fitted = local_lines(x, (weight * y)[:, None], weight[:, None], anchors, radius)
    return np.interp(x, anchors, fitted[:, 0])


def bandwidths(x: Floats, weight: Floats, at: Floats) -> Floats:
    """The radius about each point that takes in the span's share of the weight, by bisection."""
    passed = np.append(0, np.cumsum(weight))
    unit = min(weight.min(), 1.0)  # Cleveland rounds the span down to whole rows
    wanted = (max(np.floor(SPAN * passed[-1] / unit + 1e-7), 1) - 1e-7) * unit
    low, high = np.zeros(len(at)), np.maximum(abs(at - x[0]), abs(at - x[-1]))
    for _ in range(44):
        radius = (low + high) / 2
        inside = passed[x.searchsorted(at + radius, "right")] - passed[x.searchsorted(at - radius)]
        enough = inside >= wanted
        low, high = np.where(enough, low, radius), np.where(enough, radius, high)
    return np.maximum(high, 1e-100)


def local_lines(x: Floats, sums: Floats, total: Floats, at: Floats, radius: Floats) -> Floats:
    """The tricube-weighted line at each point, for each column of weights and weighted sums."""
    moments = np.zeros((5, len(at), total.shape[1]))
    for start in range(0, len(x), CHUNK):
        rows = slice(start, start + CHUNK)
        offset = x[rows] - at[:, None]
        u = abs(offset) / radius[:, None]
        u[u > 0.999] = 1
        kernel = 1 - u * u * u
        kernel *= kernel * kernel
        for power in range(3):
            moments[power] += kernel @ total[rows]
            if power < 2:
                moments[3 + power] += kernel @ sums[rows]
                kernel *= offset
    mean_x, mean_xx, mean_y, mean_xy = ratio(moments[1:], moments[0])
    variance = mean_xx - mean_x**2
    spread = variance > (0.001 * (x[-1] - x[0])) ** 2
    return mean_y - np.where(spread, ratio(mean_xy - mean_x * mean_y, variance), 0) * mean_x


def _anchors(x: Floats) -> Floats:
    """The points that are fitted. Those between, within 1 % of the range, are interpolated."""
    delta = DELTA * (x[-1] - x[0])
    anchors = [x[0]]
    while anchors[-1] < x[-1]:
        furthest = x.searchsorted(anchors[-1] + delta, "right") - 1
        anchors.append(x[max(furthest, x.searchsorted(anchors[-1], "right"))])
    return np.array(anchors)
