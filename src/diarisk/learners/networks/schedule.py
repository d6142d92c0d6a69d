"""How long and how fast a network is trained, and when it stops."""

from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal, TypeVar

import numpy as np

Auto = Literal["auto"]
Model = TypeVar("Model")
Number = TypeVar("Number", int, float)

SMALL_BATCH = 32
# The automatic penalty grows no further below this many rows, lest it silence the whole network.
FEW_ROWS = 300
# An improvement in log loss smaller than this is kept, but is no reason to go on.
TOLERANCE = 1e-4


@dataclass(frozen=True)
class Schedule:
    """The optimiser's settings for one fit, with nothing left on "auto"."""

    epochs: int
    batch_size: int
    learning_rate: float
    penalty: float
    l1_ratio: float = 0.0


def chosen(setting: Number | Auto, automatic: Number) -> Number:
    return automatic if isinstance(setting, str) else setting


def batch_size_for(rows: int) -> int:
    """Larger batches are quicker per row. There are few sizes, since each needs compiling."""
    return SMALL_BATCH if rows < 4_000 else 128 if rows < 40_000 else 512


def learning_rate_for(batch_size: int, small_batch_rate: float) -> float:
    """Adam's rate grows with the square root of the batch size (Malladi et al., 2022)."""
    return small_batch_rate * float(np.sqrt(batch_size / SMALL_BATCH))


def epochs_for(rows: int, row_budget: int) -> int:
    """Enough epochs to see about `row_budget` rows."""
    return int(np.clip(row_budget // rows, 3, 200))


def patience_for(rows: int) -> int:
    """A long epoch makes more progress and its stopping loss is less noisy."""
    return 10 if rows < 4_000 else 5 if rows < 40_000 else 3


def last_epoch(models: Iterable[Model]) -> Model:
    return deque(models, maxlen=1).pop()


def best_epoch(models: Iterable[Model], loss: Callable[[Model], float], patience: int) -> Model:
    """The model of least loss, giving up after `patience` in a row that gain next to nothing."""
    to_beat, least, waited = np.inf, np.inf, 0
    for model in models:
        current = loss(model)
        if current <= least:
            best, least = model, current
        if current < to_beat:
            to_beat, waited = current - TOLERANCE, 0
        elif (waited := waited + 1) >= patience:
            break
    return best
