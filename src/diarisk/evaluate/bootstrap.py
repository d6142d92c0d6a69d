"""The rescaled bootstrap of Rao and Wu (1988), as weights on the original rows.

A statistic's *replicates* are an array whose last axis holds its value in the sample, followed
by its value in each resample.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from diarisk.arrays import Floats, Ints
from diarisk.evaluate.design import SamplingUnits

LANES = 64
"""Resamples made at once: a cluster's counts fill one cache line."""
RUN = 512
"""Clusters among which draws are scattered at once, so that their counts stay in the cache."""


@dataclass(frozen=True)
class Block:
    """Some resamples. Row `i` weighs `weight[i] * counts[cluster[i], lane]` in each."""

    counts: Ints
    cluster: Ints
    weight: Floats


Statistic = Callable[[Block], Floats]


@dataclass(frozen=True)
class Tally:
    """Weighted sums of the rows' values by cell, with shape (cells, values, resamples)."""

    cell: Ints
    n_cells: int
    values: Floats

    @classmethod
    def of(cls, cell: Ints, n_cells: int, *values: Floats) -> "Tally":
        """Value 0 is the weight itself; the given values follow."""
        return cls(cell.astype(np.uint32), n_cells, np.column_stack([np.ones(len(cell)), *values]))

    def __call__(self, block: Block) -> Floats:
        from diarisk.evaluate._kernels import add_to_cells

        sums = np.zeros((self.n_cells, self.values.shape[1], block.counts.shape[1]))
        add_to_cells(block.counts, block.cluster, block.weight, self.cell, self.values, sums)
        return sums


@dataclass(frozen=True)
class Bootstrap:
    """A fixed set of resamples. Each use draws the same ones, so all results are paired."""

    units: SamplingUnits
    resamples: int
    seed: int

    def replicate(self, statistics: Sequence[Statistic]) -> list[Floats]:
        """The replicates of each statistic."""
        by_block = [[statistic(block) for statistic in statistics] for block in self._blocks()]
        return [np.concatenate(parts, axis=-1) for parts in zip(*by_block, strict=True)]

    def _blocks(self) -> Iterator[Block]:
        from diarisk.evaluate._kernels import scatter_draws

        sizes, cluster = self.units.stratum_sizes, self.units.cluster.astype(np.uint32)
        yield Block(np.ones((sizes.sum(), 1), np.uint8), cluster, self.units.weight)
        # Drawing one cluster too few, and scaling up, makes the variance unbiased in small strata.
        rescaled = self.units.weight * np.repeat(ratio_up(sizes), sizes)[cluster]
        rng = np.random.default_rng(self.seed)
        starts = _run_starts(sizes)
        for done in range(0, self.resamples, LANES):
            draws = _draws_per_run(sizes, min(LANES, self.resamples - done), rng)
            keys = rng.integers(2**64, size=draws.shape, dtype=np.uint64)
            counts = np.zeros((starts[-1], draws.shape[1]), np.uint8)
            scatter_draws(starts, draws, keys, np.empty(draws.max(), np.uint64), counts)
            yield Block(counts, cluster, rescaled)


def ratio_up(sizes: Ints) -> Floats:
    """The small-sample factor n / (n - 1); 1 for a single cluster."""
    return sizes / np.maximum(sizes - 1, 1)


def _run_starts(sizes: Ints) -> Ints:
    ends = np.cumsum(sizes)
    starts = [np.arange(end - size, end, RUN) for size, end in zip(sizes, ends, strict=True)]
    return np.concatenate([*starts, ends[-1:]])


def _draws_per_run(sizes: Ints, lanes: int, rng: np.random.Generator) -> Ints:
    """Split each stratum's draws among its runs. The whole is still exactly multinomial."""
    draws = []
    for size in sizes:
        lengths = np.diff(np.arange(0, size, RUN), append=size)
        draws.append(rng.multinomial(size - 1, lengths / size, size=lanes).T)
    return np.ascontiguousarray(np.concatenate(draws))
