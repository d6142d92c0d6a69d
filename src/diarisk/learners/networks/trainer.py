"""The one training loop: minibatch Adam on any loss.

NumPy shuffles the rows and draws the dropout noise, and hands them to compiled code in blocks of
a fixed shape. So the number of rows never causes a compilation, random numbers cost next to
nothing, and Python is back in control, for Ctrl-C, after every block.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from diarisk.arrays import Floats
from diarisk.errors import InputError
from diarisk.learners.networks.parameters import Packing, Parameters
from diarisk.learners.networks.schedule import Schedule
from diarisk.predictors.networks import Array

BLOCK_STEPS = 32


class Batch(NamedTuple):
    X: Array
    y: Array
    weight: Array
    """Row weights, scaled to a mean of 1 over the training rows."""
    noise: Array
    """Random bytes, one for each row and each unit that may be dropped."""


Loss = Callable[[Parameters, Batch, Parameters], Array]
"""A batch's mean loss, from the parameters, the batch and the constants of the `Problem`. It is
compiled once for all fits, so it must be a module-level function or compare equal across them."""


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
    problem: Problem,
    X: Floats,
    y: Array,
    weight: Floats,
    schedule: Schedule,
    rng: np.random.Generator,
) -> Iterator[Parameters]:
    """Train, and yield for each epoch the mean of the parameters over its steps.

    The mean (Polyak and Juditsky, 1992) is free of the jitter of the last few batches, which
    would otherwise shift every predicted risk up or down.
    """
    from diarisk.learners.networks import _adam  # JAX is slow to import

    rows = np.zeros((len(X), problem.columns), np.float32)
    rows[:, : X.shape[1]] = X
    data = rows, y.astype(np.int32), (weight / weight.mean()).astype(np.float32)
    optimiser = _adam.Optimiser(
        problem.loss, problem.packing, problem.start, problem.constants, schedule
    )
    steps = -(-len(X) // schedule.batch_size)
    for _ in range(schedule.epochs):
        # The last batch is filled up with rows from the first.
        order = np.resize(rng.permutation(len(X)), (steps, schedule.batch_size))
        total = np.zeros(1)
        for first in range(0, steps, BLOCK_STEPS):
            batches = order[first : first + BLOCK_STEPS]
            total = total + optimiser.run(
                _block(data, batches, problem.noise_width, rng), len(batches)
            )
        if not np.isfinite(total).all():
            raise InputError("The network's weights overflowed. Lower its learning_rate.")
        yield problem.packing.unpack_like(total / steps, problem.start)


def _block(
    data: tuple[Array, ...], batches: Array, noise_width: int, rng: np.random.Generator
) -> Batch:
    """`BLOCK_STEPS` batches, of which those past `len(batches)` are never read."""
    steps, size = batches.shape
    rows = np.resize(batches, (BLOCK_STEPS, size))
    X, y, weight = (array.take(rows, axis=0) for array in data)
    noise = np.empty((BLOCK_STEPS, size, noise_width), np.uint8)
    count = steps * size * noise_width
    noise.reshape(-1)[:count] = rng.bit_generator.random_raw(count // 8 + 1).view(np.uint8)[:count]
    return Batch(X, y, weight, noise)
