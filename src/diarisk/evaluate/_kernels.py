"""The compiled loops of the bootstrap.

`counts[cluster, lane]` is how often a cluster was drawn in one resample. Resamples lie side by
side, so that a row is fetched once for all of them and the inner loops become vector
instructions. Callers allocate the arrays, which keeps compilation short.
"""

import numpy as np

from diarisk.arrays import Bools, Floats, Ints
from diarisk.compiled import kernel

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_MIX_1, _MIX_2 = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)
_27, _30, _31, _32 = np.uint64(27), np.uint64(30), np.uint64(31), np.uint64(32)


@kernel
def scatter_draws(starts: Ints, draws: Ints, keys: Ints, picks: Ints, counts: Ints) -> None:
    """Share `draws[run, lane]` at random among a run of clusters.

    The generator is SplitMix64 (Steele, Lea and Flood 2014), whose outputs do not wait on one
    another; each run and lane has its own key.
    """
    for run in range(len(starts) - 1):
        start, size = np.uint64(starts[run]), np.uint64(starts[run + 1] - starts[run])
        for lane in range(draws.shape[1]):
            key = keys[run, lane]
            for i in range(draws[run, lane]):
                z = key + np.uint64(i) * _GOLDEN
                z = (z ^ (z >> _30)) * _MIX_1
                z = (z ^ (z >> _27)) * _MIX_2
                picks[i] = start + ((((z ^ (z >> _31)) >> _32) * size) >> _32)
            for i in range(draws[run, lane]):
                counts[picks[i], lane] += 1


@kernel
def add_to_cells(
    counts: Ints, cluster: Ints, weight: Floats, cell: Ints, values: Floats, sums: Floats
) -> None:
    """Add each row's weighted values to `sums[cell, value, lane]`."""
    for i in range(len(cell)):
        drawn, into = cluster[i], cell[i]
        for j in range(values.shape[1]):
            amount = weight[i] * values[i, j]
            for lane in range(counts.shape[1]):
                sums[into, j, lane] += amount * counts[drawn, lane]


@kernel
def sweep_ranks(
    counts: Ints, cluster: Ints, weight: Floats, event: Bools, closes: Bools, state: Floats
) -> None:
    """Walk down from the highest risk, adding to both areas wherever a step of the curves closes.

    The rows of `state`: non-events and events so far, the same at the last step, and the
    unscaled areas under the ROC and precision-recall curves.
    """
    for i in range(len(cluster)):
        drawn, side, amount = cluster[i], np.uint8(event[i]), weight[i]
        for lane in range(counts.shape[1]):
            state[side, lane] += amount * counts[drawn, lane]
        if closes[i]:
            for lane in range(counts.shape[1]):
                false, true = state[0, lane], state[1, lane]
                state[4, lane] += (false - state[2, lane]) * (true + state[3, lane]) / 2
                state[5, lane] += (true - state[3, lane]) * true / (true + false + 1e-300)
                state[2, lane], state[3, lane] = false, true
