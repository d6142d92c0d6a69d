"""The one training loop: minibatch Adam on any loss.

NumPy shuffles the rows and draws the dropout noise, and hands them to compiled code in blocks of
a fixed shape. So the number of rows never causes a compilation, random numbers cost next to
nothing, and Python is back in control, for Ctrl-C, after every block.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from diarisk.arrays import Ints
from diarisk.errors import InputError
from diarisk.fitting import Sample
from diarisk.learners.networks.losses import Batch, Loss
from diarisk.learners.networks.parameters import Packing, Parameters
from diarisk.learners.networks.schedule import Schedule
from diarisk.predictors.networks import Array

BLOCK_STEPS = 32


@dataclass(frozen=True)
class Problem:
    """What to minimise, and from where."""

    loss: Loss
    start: Parameters
    packing: Packing
    """The shapes that `loss` sees. The padding stays at zero, and must then have no effect."""
    columns: int
    """The number of columns that `loss` sees, again padded with zeros."""
    constants: Parameters = field(default_factory=dict)
    noise_width: int = 0


def padded_width(columns: int) -> int:
    """Folds can differ by a missingness indicator or two, and should share compiled code."""
    return max(16, -(-columns // 8) * 8)


def descend(
    problem: Problem, sample: Sample, schedule: Schedule, rng: np.random.Generator
) -> Iterator[Parameters]:
    """Train, and yield for each epoch the mean of the parameters over its steps.

    The mean (Polyak and Juditsky, 1992) is free of the jitter of the last few batches, which
    would otherwise shift every predicted risk up or down.
    """
    from diarisk.learners.networks._adam import Optimiser  # JAX is slow to import

    X = np.zeros((len(sample), problem.columns), np.float32)
    X[:, : sample.X.shape[1]] = sample.X
    data = X, sample.y.astype(np.int32), (sample.weight / sample.weight.mean()).astype(np.float32)
    optimiser = Optimiser(problem.loss, problem.packing, problem.start, problem.constants, schedule)
    steps = -(-len(sample) // schedule.batch_size)
    for _ in range(schedule.epochs):
        # The last batch is filled up with rows from the first.
        order = np.resize(rng.permutation(len(sample)), (steps, schedule.batch_size))
        total = np.zeros(problem.packing.size)
        for first in range(0, steps, BLOCK_STEPS):
            batches = order[first : first + BLOCK_STEPS]
            total += optimiser.run(_block(data, batches, problem.noise_width, rng), len(batches))
            if not np.isfinite(total).all():
                raise InputError("The network's weights overflowed. Lower its learning_rate.")
        yield problem.packing.unpack_like(total / steps, problem.start)


def _block(
    data: tuple[Array, ...], batches: Ints, noise_width: int, rng: np.random.Generator
) -> Batch:
    """`BLOCK_STEPS` batches, of which those past `len(batches)` are never read."""
    size = batches.shape[1]
    rows = np.resize(batches, (BLOCK_STEPS, size))
    X, y, weight = (array.take(rows, axis=0) for array in data)
    # The generator's raw words give eight bytes each, and BLOCK_STEPS is a multiple of eight.
    noise = rng.bit_generator.random_raw(rows.size * noise_width // 8).view(np.uint8)
    return Batch(X, y, weight, noise.reshape(BLOCK_STEPS, size, noise_width))
