"""What the networks share: their training settings, the log loss and early stopping."""

from collections import deque
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from diarisk.arrays import Floats
from diarisk.fitting import FitContext, Sample
from diarisk.learners.base import Learner
from diarisk.learners.networks import schedule
from diarisk.learners.networks.parameters import Packing, Parameters
from diarisk.learners.networks.schedule import Schedule
from diarisk.learners.networks.trainer import Batch, Problem, descend, padded_width
from diarisk.predictors.links import margins_of
from diarisk.predictors.networks import Array
from diarisk.predictors.step import Step

Auto = Literal["auto"]


@dataclass(kw_only=True, eq=False, repr=False)
class Network(Learner):
    """A network trained by Adam on the weighted log loss."""

    epochs: int | Auto = "auto"
    batch_size: int | Auto = "auto"
    learning_rate: float | Auto = "auto"
    early_stopping: bool = True
    patience: int | Auto = "auto"
    random_state: int | None = None

    small_batch_rate: ClassVar[float] = 1e-3
    row_budget: ClassVar[int] = 2_000_000

    def _learn(self, sample: Sample, context: FitContext) -> Step:
        train, held = context.stopping_split(sample) if self.early_stopping else (sample, None)
        return self._train(train, held, np.random.default_rng(context.seed))

    def _train(self, train: Sample, held: Sample | None, rng: np.random.Generator) -> Step:
        problem = self._problem(train, rng)
        epochs = descend(problem, train.X, train.y, train.weight, self._schedule(len(train)), rng)
        if held is None:
            return self._export(deque(epochs, maxlen=1).pop(), train)
        return schedule.best_epoch(
            (self._export(parameters, train) for parameters in epochs),
            lambda step: np.average(log_losses(step(held.X), held.y), weights=held.weight),
            schedule.patience_for(len(train)) if self.patience == "auto" else self.patience,
        )

    def _schedule(self, rows: int) -> Schedule:
        batch = schedule.batch_size_for(rows) if self.batch_size == "auto" else self.batch_size
        rate = self.learning_rate
        return Schedule(
            schedule.epochs_for(rows, self.row_budget) if self.epochs == "auto" else self.epochs,
            batch,
            schedule.learning_rate_for(batch, self.small_batch_rate) if rate == "auto" else rate,
            *self._penalties(rows),
        )

    def _problem(self, train: Sample, rng: np.random.Generator) -> Problem:
        prior = margins_of(train.class_shares)
        columns = padded_width(train.X.shape[1])
        packing = Packing.of(self._start(np.zeros((1, columns)), prior, np.random.default_rng(0)))
        return Problem(self._loss, self._start(train.X, prior, rng), packing, columns)

    def _penalties(self, rows: int) -> tuple[float, float]:
        raise NotImplementedError

    def _start(self, X: Floats, prior: Floats, rng: np.random.Generator) -> Parameters:
        raise NotImplementedError

    @staticmethod
    def _loss(parameters: Parameters, batch: Batch, constants: Parameters) -> Array:
        raise NotImplementedError

    def _export(self, parameters: Parameters, train: Sample) -> Step:
        raise NotImplementedError


def log_losses(margins: Array, y: Array) -> Array:
    """Each row's negative log-likelihood."""
    xp = margins.__array_namespace__()
    if margins.shape[1] == 1:
        return xp.logaddexp(0, xp.where(y == 1, -margins[:, 0], margins[:, 0]))
    shifted = margins - margins.max(axis=1, keepdims=True)
    observed = y[:, None] == xp.arange(margins.shape[1])
    return xp.log(xp.exp(shifted).sum(axis=1)) - (shifted * observed).sum(axis=1)


def batch_loss(margins: Array, batch: Batch) -> Array:
    return (batch.weight * log_losses(margins, batch.y)).mean()
