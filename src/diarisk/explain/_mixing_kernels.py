"""Trees and linear maps on every coalition of a game.

A coalition is a word with a bit for each player. `slots[g, c]` is the player behind column c in
game g, or -1 where the column keeps the background row's value throughout.
"""

import numpy as np

from diarisk.arrays import Floats, Ints
from diarisk.compiled import kernel

# Up to here, a table of all coalitions is cheaper than testing each leaf against those wanted.
TABLE_PLAYERS = 14


@kernel
def mix_linear(
    X: Floats,
    Z: Floats,
    patient: Ints,
    row: Ints,
    slots: Ints,
    starts: Ints,
    bits: Ints,
    coef: Floats,
) -> Floats:
    """The products with `coef`, as (outputs, coalitions)."""
    out = np.empty((coef.shape[1], len(bits)))
    for g in range(len(patient)):
        x, z = X[patient[g]], Z[row[g]]
        for k in range(len(out)):
            worth, wanted = out[k, starts[g] : starts[g + 1]], bits[starts[g] : starts[g + 1]]
            base = 0.0
            for c in range(len(z)):
                base += z[c] * coef[c, k]
            worth[:] = base
            for c in range(len(z)):
                if slots[g, c] >= 0 and x[c] != z[c]:
                    bit = 1 << slots[g, c]
                    _add_where(worth, wanted, bit, bit, (x[c] - z[c]) * coef[c, k])
    return out


@kernel
def _add_where(worth: Floats, coalitions: Ints, tested: int, inside: int, amount: float) -> None:
    for t in range(len(worth)):
        worth[t] += amount if coalitions[t] & tested == inside else 0.0


@kernel
def mix_trees(
    X: Floats,
    Z: Floats,
    patient: Ints,
    row: Ints,
    slots: Ints,
    starts: Ints,
    bits: Ints,
    roots: Ints,
    column: Ints,
    threshold: Floats,
    left: Ints,
    value: Floats,
    queue: Ints,
) -> Floats:
    """The sums of the leaves, as (outputs, coalitions).

    `X`, `Z` and `slots` hold each column twice, with a missing value as low and then as high.
    """
    out = np.zeros((value.shape[1], len(bits)))
    player = np.empty(slots.shape[1], np.int64)
    for g in range(len(patient)):
        players = 0
        for c in range(len(player)):
            player[c] = 1 << slots[g, c] if slots[g, c] >= 0 else 0
            players = max(players, slots[g, c] + 1)
        found = _reach(X[patient[g]], Z[row[g]], player, roots, column, threshold, left, queue)
        wanted = bits[starts[g] : starts[g + 1]]
        for k in range(len(out)):
            worth = out[k, starts[g] : starts[g + 1]]
            if players <= TABLE_PLAYERS:
                table = _all_coalitions(queue, found, value, k, players)
                for t in range(len(wanted)):
                    worth[t] = table[wanted[t] & (len(table) - 1)]
            else:
                for i in range(found):
                    amount, inside = np.float64(value[queue[i, 0], k]), queue[i, 1]
                    if amount != 0:
                        _add_where(worth, wanted, inside | queue[i, 2], inside, amount)
    return out


@kernel
def _reach(
    x: Floats,
    z: Floats,
    player: Ints,
    roots: Ints,
    column: Ints,
    threshold: Floats,
    left: Ints,
    queue: Ints,
) -> int:
    """List at the head of `queue` each leaf that some coalition reaches, and count them.

    An entry is a node, the players who must be in to reach it, and those who must be out. The walk
    forks only where `x` and `z` part. Entries are always written and then kept or not, because a
    branch here would be mispredicted half the time. Indices are unsigned, as in `Trees`.
    """
    head = found = end = np.uint64(0)
    for root in roots:
        queue[end, 0], queue[end, 1], queue[end, 2] = root, 0, 0
        end += np.uint64(1)
    while head < end:
        node, inside, outside = np.uint64(queue[head, 0]), queue[head, 1], queue[head, 2]
        head += np.uint64(1)
        c, child = column[node], np.uint64(left[node])
        x_right, z_right = np.uint64(x[c] > threshold[node]), np.uint64(z[c] > threshold[node])
        fork, leaf = player[c] & -np.int64(x_right ^ z_right), np.uint64(child == node)
        queue[found, 0], queue[found, 1], queue[found, 2] = node, inside, outside
        found += leaf
        queue[end, 0], queue[end, 1], queue[end, 2] = child + z_right, inside, outside | fork
        end += np.uint64(fork & inside == 0) - leaf
        queue[end, 0], queue[end, 1], queue[end, 2] = child + x_right, inside | fork, outside
        end += np.uint64(fork & ~outside != 0)
    return np.int64(found)  # type: ignore[return-value]


@kernel
def _all_coalitions(leaves: Ints, count: int, value: Floats, k: int, players: int) -> Floats:
    """Add up each leaf's Moebius coefficients, then sum over subsets (Yates, 1937)."""
    table = np.zeros(1 << players)
    for i in range(count):
        amount, inside, outside = value[np.uint64(leaves[i, 0]), k], leaves[i, 1], leaves[i, 2]
        subset = 0
        while amount != 0:
            table[np.uint64(inside | subset)] += -amount if _odd(subset) else amount
            subset = (subset - outside) & outside
            if not subset:
                break
    for j in range(players):
        half = np.uint64(1 << j)
        for start in range(0, len(table), 2 << j):
            for t in range(np.uint64(start), np.uint64(start) + half):
                table[t + half] += table[t]
    return table


@kernel
def _odd(word: int) -> int:
    """Whether an odd number of the lowest 16 bits are set."""
    word ^= word >> 8
    word ^= word >> 4
    return 0x6996 >> (word & 15) & 1
