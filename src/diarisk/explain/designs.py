"""Which coalitions to evaluate, and how their worth becomes Shapley values.

Shapley values solve a weighted least-squares problem over all coalitions (Charnes et al., 1988;
Lundberg and Lee, NeurIPS 2017). Coalitions come with their complements, which cancels every
interaction of two variables (Covert and Lee, AISTATS 2021). Sizes are strata: those that the budget
covers are listed whole, and the others are sampled without replacement.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations
from math import comb

import numpy as np

from diarisk.arrays import Bools, Floats, Ints

WORD_PLAYERS = 63
"""How many players fit in a signed word."""
MIN_PAIRS = 4
"""Of each size."""
MAX_REWEIGHTINGS = 30


@dataclass(frozen=True, eq=False)
class Design:
    coalitions: Bools
    """Shape (2 * pairs, players). Each pair's first half, from the empty one; then complements."""
    solution: Floats
    """Shape (players, pairs): takes the gaps in worth within pairs to Shapley values."""
    signs: Floats
    """Shape (pairs, players): takes values to the gaps that they would explain."""
    noise: Floats | None
    """Shape (players, pairs): takes squared residuals to variances. None if nothing is sampled."""

    @property
    def players(self) -> int:
        return self.coalitions.shape[1]

    @property
    def complete(self) -> bool:
        return self.noise is None

    @cached_property
    def bits(self) -> Ints:
        return self.coalitions @ (1 << np.arange(self.players))

    def solve(self, worth: Floats) -> tuple[Floats, Floats]:
        """Values and variances (games, players, outputs), from (games, coalitions, outputs)."""
        gaps = worth[:, : len(self.signs)] - worth[:, len(self.signs) :]
        values = self.solution @ gaps
        if self.noise is None:
            return values, np.zeros_like(values)
        return values, self.noise @ (gaps - self.signs @ values) ** 2


def design(players: int, budget: int) -> Design:
    """About `budget` coalitions, and at least enough to estimate the errors."""
    pairs = max(budget // 2, 3 * players)
    return _sampled(players, pairs) if pairs < 2 ** (players - 1) else _complete(players)


@lru_cache(maxsize=32)
def _complete(players: int) -> Design:
    half = (np.arange(2 ** (players - 1))[:, None] >> np.arange(players) & 1).astype(bool)
    # The chance that a given coalition of each size is just those who come before a given player.
    chance = np.array([1 / (players * comb(players - 1, s)) for s in range(players)])
    size = half.sum(axis=1, keepdims=True)
    solution = np.where(half, chance[size - 1], -chance[size]).T
    return Design(np.vstack([half, ~half]), solution.copy(), 2.0 * half - 1, None)


@lru_cache(maxsize=32)
def _sampled(players: int, pairs: int) -> Design:
    rng = np.random.default_rng(players)
    sizes = np.arange(1, players // 2 + 1)
    halved = np.where(2 * sizes == players, 2, 1)
    available = np.array([float(comb(players, int(s))) for s in sizes]) / halved
    mass = 1 / (sizes * (players - sizes) * halved)
    counts = _allocate(pairs - 1, mass, available)
    half = np.vstack([_stratum(players, size, n, rng) for size, n in enumerate(counts, 1)])
    stratum, unseen = np.repeat(sizes - 1, counts), np.repeat(1 - counts / available, counts)

    # Regressing on centred signs leaves the sum of the values free, to be set to the whole gain.
    signs = 2.0 * half - 1
    tilt = signs.mean(axis=1)
    slopes, leverage = _unbiased(signs - tilt[:, None], stratum, mass / counts, 2 / halved)
    noise = slopes**2 * unseen / np.maximum(1 - leverage, 0.1) ** 2
    half = np.vstack([np.zeros(players, bool), half])
    return Design(
        coalitions=np.vstack([half, ~half]),
        solution=np.column_stack([slopes @ tilt - 1 / players, slopes]),
        signs=2.0 * half - 1,
        noise=np.column_stack([np.zeros(players), noise]),
    )


def _unbiased(centred: Floats, stratum: Ints, weight: Floats, due: Floats) -> tuple[Floats, Floats]:
    """The least-squares solution and its leverages, once each stratum has the leverage `due` to it.

    Averaged over random orders of the players, the estimate depends on the design only through each
    stratum's total leverage. With the totals of the complete design, it is therefore unbiased.
    """
    for _ in range(MAX_REWEIGHTINGS):
        weighted = centred.T * (weight / weight.max())[stratum]
        slopes = np.linalg.solve(weighted @ centred + 1, weighted)
        leverage = np.einsum("pj,jp->p", centred, slopes)
        shortfall = due / np.bincount(stratum, leverage)
        if np.abs(shortfall - 1).max() < 1e-6:
            break
        weight = weight * shortfall
    return slopes, leverage


def _allocate(pairs: int, mass: Floats, available: Floats) -> list[int]:
    """Pairs for each size, in proportion to `mass`. Single players are always listed whole."""
    counts = [int(available[0])]
    for s in range(1, len(mass)):
        due = (pairs - sum(counts)) * mass[s] / mass[s:].sum()
        counts.append(int(min(available[s], max(round(due), MIN_PAIRS))))
    return counts


def _stratum(players: int, size: int, count: int, rng: np.random.Generator) -> Bools:
    """`count` coalitions of this size, none equal to another or to its complement."""
    last_out = 2 * size == players
    pool = players - last_out
    if comb(pool, size) <= 4 * count:
        members = np.array(list(combinations(range(pool), size)))
        members = members if size == 1 else rng.permutation(members)[:count]
    else:
        members = np.empty((0, size), np.intp)
        while len(members) < count:
            drawn = np.sort(rng.random((2 * count, pool)).argsort(axis=1)[:, :size], axis=1)
            members = np.unique(np.vstack([members, drawn]), axis=0)
        members = rng.permutation(members)[:count]
    coalitions = np.zeros((count, players), bool)
    np.put_along_axis(coalitions, members, True, axis=1)
    return coalitions
