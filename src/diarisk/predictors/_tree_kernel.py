"""The compiled loop behind `Trees`."""

import numpy as np

from diarisk.arrays import Floats, Ints
from diarisk.compiled import kernel

BLOCK = 128


@kernel
def sum_leaves(
    X: Floats, roots: Ints, depths: Ints, slots: Ints, threshold: Floats, left: Ints, value: Floats
) -> Floats:
    """Move a block of rows down each tree together, so that the processor overlaps their steps.

    Indices are unsigned to spare Numba's test for negative ones.
    """
    n, d = X.shape
    total = np.zeros((n, value.shape[1]))
    block = np.empty((BLOCK, 2 * d), np.float32)
    node = np.empty(BLOCK, np.uint32)
    for start in range(0, n, BLOCK):
        size = min(BLOCK, n - start)
        for i in range(size):
            for j in range(d):
                x = X[start + i, j]
                block[i, 2 * j] = -np.inf if np.isnan(x) else x
                block[i, 2 * j + 1] = np.inf if np.isnan(x) else x
        out = total[start : start + size]
        for t in range(len(roots)):
            for i in range(size):
                node[i] = roots[t]
            for _ in range(depths[t]):
                for i in range(size):
                    at = node[i]
                    node[i] = left[at] + (block[i, slots[at]] > threshold[at])
            for k in range(value.shape[1]):
                for i in range(size):
                    out[i, k] += value[node[i], k]
    return total
