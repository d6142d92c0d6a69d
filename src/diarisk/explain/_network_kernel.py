"""A ReLU network on every coalition of a game, for a third of the usual arithmetic.

Take each first-layer unit as on or off, as it is midway between the patient and the background row.
The second layer's input is then additive in the players, apart from a correction for each unit that
a coalition switches the other way: `relu(a) = a + relu(-a)`. About a quarter are switched, and
neighbouring coalitions switch much the same ones. So coalitions go through a tile of four at a
time, and each product skips the units that are zero in all four.

All working numbers share one block of `memory`, so that the inner loops pass offsets, not arrays.
"""

from typing import Any, NamedTuple

import numpy as np

from diarisk.arrays import Floats, Ints
from diarisk.compiled import kernel
from diarisk.explain._vectors import (
    LANES,
    add_scaled,
    dot,
    load,
    lowest_bit,
    positive_lanes,
    relu,
    store,
)
from diarisk.predictors.networks import Dense

TILE = 4
WORD = 2 * LANES
Tile = tuple[Any, Any, Any, Any]


class Places(NamedTuple):
    """Sizes, and offsets into `memory`, which starts with the hidden layers' weights."""

    inputs: int
    first: int
    span: int
    """The units of the first two layers."""
    units: int
    biases: int
    origin: int
    """The first two layers' input for the background row. What each player adds follows it."""
    centre: int
    state: int
    """The tile's activations."""
    factors: int
    """Multipliers: for each coalition of the tile, 1 for a player who is in it and 0 if not."""
    end: int


def packed(network: Dense) -> tuple[Places, Ints, Floats, Floats]:
    """The last four arguments of `mix_network`, with layers padded to whole vectors."""
    widths = [-(-len(bias) // LANES) * LANES for bias in network.biases[:-1]]
    sizes = [len(network.weights[0]), *widths, len(network.biases[-1])]
    *weights, last = (
        np.pad(weight, [(0, sizes[i] - weight.shape[0]), (0, sizes[i + 1] - weight.shape[1])])
        for i, weight in enumerate(network.weights)
    )
    biases = [np.pad(b, (0, w - len(b))) for b, w in zip(network.biases, widths, strict=False)]
    span, units = widths[0] + widths[1], sum(widths)
    lengths = sum(w.size for w in weights), units, WORD * span, widths[0], TILE * units, TILE * WORD
    return (
        Places(sizes[0], widths[0], span, units, *np.cumsum(lengths).tolist()),
        np.array(widths),
        np.concatenate([part.ravel() for part in (*weights, *biases)], dtype=np.float32),
        np.ascontiguousarray(last.T, np.float32),
    )


@kernel
def mix_network(
    X: Floats,
    Z: Floats,
    patient: Ints,
    row: Ints,
    slots: Ints,
    starts: Ints,
    bits: Ints,
    at: Places,
    widths: Ints,
    parameters: Floats,
    last: Floats,
) -> Floats:
    """The outputs, less their bias, as (outputs, coalitions)."""
    spare = np.zeros(at.end + 16, np.float32)
    memory = spare[(-np.int64(spare.ctypes.data) % 64) // 4 :]  # loads within one cache line
    for i in range(len(parameters)):
        memory[i] = parameters[i]
    live = np.zeros(at.units // LANES + 1, np.int64)
    out = np.zeros((len(last), len(bits)))
    top, width = at.state + at.units - widths[-1], widths[-1]
    for g in range(len(patient)):
        players = _first_layer(memory, at, X[patient[g]], Z[row[g]], slots[g])
        _fold_units_that_are_on(memory, at, players)
        for t in range(starts[g], starts[g + 1], TILE):
            size = min(TILE, starts[g + 1] - t)
            _additive_part(memory, at, live, bits, t, size)
            _later_layers(memory, at, live, widths)
            for k in range(len(last)):
                for r in range(size):
                    for u in range(0, width, LANES):
                        hidden = load(memory, top + r * at.units + u)
                        out[k, t + r] += dot(hidden, load(last, k * width + u))
    return out


@kernel
def _first_layer(memory: Floats, at: Places, x: Floats, z: Floats, slots: Ints) -> int:
    """Set the origin, the centre and each player's line, and count the players."""
    players = 0
    for slot in slots:
        players = max(players, slot + 1)
    memory[at.origin : at.origin + (players + 1) * at.span] = 0
    for u in range(0, at.span, LANES):
        store(memory, at.origin + u, load(memory, at.biases + u))
    for u in range(0, at.first, LANES):
        store(memory, at.centre + u, load(memory, at.biases + u))
    for c in range(at.inputs):
        change = x[c] - z[c] if slots[c] >= 0 else 0.0
        line = at.origin + (slots[c] + 1) * at.span
        for target, amount in (at.origin, z[c]), (at.centre, z[c] + change / 2), (line, change):
            for u in range(0, at.first, LANES):
                weights = load(memory, c * at.first + u)
                store(memory, target + u, add_scaled(load(memory, target + u), weights, amount))
    return players


@kernel
def _fold_units_that_are_on(memory: Floats, at: Places, players: int) -> None:
    """Pass them linearly to the second layer, and negate them: what is left is the correction."""
    second = at.span - at.first
    for u in range(at.first):
        if memory[at.centre + u] > 0:
            for line in range(at.origin, at.origin + (players + 1) * at.span, at.span):
                amount = memory[line + u]
                memory[line + u] = -amount
                for v in range(0, second, LANES):
                    weights = load(memory, at.inputs * at.first + u * second + v)
                    target = line + at.first + v
                    store(memory, target, add_scaled(load(memory, target), weights, amount))


@kernel
def _additive_part(memory: Floats, at: Places, live: Ints, bits: Ints, t: int, size: int) -> None:
    common, present = -1, 0
    for r in range(size):
        common &= bits[t + r]
        present |= bits[t + r]
    varying = left = present & ~common
    while left:
        j = lowest_bit(left)
        left &= left - 1
        for r in range(size):
            memory[at.factors + r * WORD + j] = bits[t + r] >> j & 1
    for u in range(0, at.span, LANES):
        shared, lines, left = load(memory, at.origin + u), at.origin + at.span + u, common
        while left:
            shared = add_scaled(shared, load(memory, lines + lowest_bit(left) * at.span), 1.0)
            left &= left - 1
        tile = shared, shared, shared, shared
        tile = _product(tile, memory, varying, at.factors, WORD, lines, at.span)
        live[u // LANES] = _keep(tile, memory, at.state + u, at.units, u < at.first)


@kernel
def _later_layers(memory: Floats, at: Places, live: Ints, widths: Ints) -> None:
    """`live` has a bit for each unit that is above zero somewhere in the tile."""
    below, matrix = 0, at.inputs * at.first
    for layer in range(1, len(widths)):
        above, width = below + widths[layer - 1], widths[layer]
        for v in range(above, above + width, LANES):
            start, step = (at.state + v, at.units) if layer == 1 else (at.biases + v, 0)
            tile = (
                load(memory, start),
                load(memory, start + step),
                load(memory, start + 2 * step),
                load(memory, start + 3 * step),
            )
            for u in range(below, above, WORD):
                word = live[u // LANES] | (live[u // LANES + 1] << LANES) * (u + LANES < above)
                part = matrix + (u - below) * width + v - above
                tile = _product(tile, memory, word, at.state + u, at.units, part, width)
            live[v // LANES] = _keep(tile, memory, at.state + v, at.units, v >= at.first)
        below, matrix = above, matrix + widths[layer - 1] * width


@kernel
def _product(
    tile: Tile, memory: Floats, chosen: int, factors: int, step: int, matrix: int, width: int
) -> Tile:
    """Add the `chosen` rows of a matrix, times each coalition's factors (`step` apart)."""
    a, b, c, d = tile
    while chosen:
        u = lowest_bit(chosen)
        chosen &= chosen - 1
        line = load(memory, matrix + u * width)
        a = add_scaled(a, line, memory[np.uint64(factors + u)])
        b = add_scaled(b, line, memory[np.uint64(factors + step + u)])
        c = add_scaled(c, line, memory[np.uint64(factors + 2 * step + u)])
        d = add_scaled(d, line, memory[np.uint64(factors + 3 * step + u)])
    return a, b, c, d


@kernel
def _keep(tile: Tile, memory: Floats, start: int, step: int, rectify: bool) -> int:
    """Store a tile, and say which of its lanes are live."""
    a, b, c, d = tile
    if rectify:
        a, b, c, d = relu(a), relu(b), relu(c), relu(d)
    store(memory, start, a)
    store(memory, start + step, b)
    store(memory, start + 2 * step, c)
    store(memory, start + 3 * step, d)
    return positive_lanes(a, b, c, d)
