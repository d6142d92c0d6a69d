"""What the networks share: their training settings and early stopping."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from diarisk.arrays import Floats
from diarisk.fitting import FitContext, Sample
from diarisk.learners.base import Learner
from diarisk.learners.networks import schedule
from diarisk.learners.networks.losses import Batch, log_losses
from diarisk.learners.networks.parameters import Packing, Parameters
from diarisk.learners.networks.schedule import Auto, Schedule, chosen
from diarisk.learners.networks.settings import check_settings
from diarisk.learners.networks.trainer import Problem, descend, padded_width
from diarisk.predictors.links import margins_of
from diarisk.predictors.networks import Array
from diarisk.predictors.step import Step


@dataclass(kw_only=True, eq=False, repr=False)
class Network(Learner):
    """A network trained by Adam on the weighted mean log loss plus a penalty on its weights.

    The penalty is `penalty * (l1_ratio * L1 + (1 - l1_ratio) * L2)`. Settings left on "auto"
    follow the number of rows. With `early_stopping`, the epoch of least loss on the context's
    stopping rows is kept; without it, all `epochs` are run on all rows.

    An architecture says where its parameters `_start`, gives a batch's `_loss`, and can `_export`
    its parameters as a step.
    """

    epochs: int | Auto = "auto"
    batch_size: int | Auto = "auto"
    learning_rate: float | Auto = "auto"
    penalty: float | Auto = "auto"
    l1_ratio: float = 0.0
    early_stopping: bool = True
    patience: int | Auto = "auto"
    random_state: int | None = None

    small_batch_rate: ClassVar[float] = 1e-3
    row_budget: ClassVar[int] = 3_000_000
    """About how many rows a fit on a large table may see, which bounds its time."""
    prior_strength: ClassVar[float] = 3.0
    """The automatic penalty times the number of rows: a fixed prior, which data outweigh."""

    def _learn(self, sample: Sample, context: FitContext) -> Step:
        check_settings(type(self).__name__, self.get_params())
        train, held = context.stopping_split(sample) if self.early_stopping else (sample, None)
        return self._train(train, held, np.random.default_rng(context.seed))

    def _train(self, train: Sample, held: Sample | None, rng: np.random.Generator) -> Step:
        epochs = descend(self._problem(train, rng), train, self._schedule(len(train)), rng)
        if held is None:
            return self._export(schedule.last_epoch(epochs), train)
        return schedule.best_epoch(
            (self._export(parameters, train) for parameters in epochs),
            lambda step: np.average(log_losses(step(held.X), held.y), weights=held.weight),
            chosen(self.patience, schedule.patience_for(len(train))),
        )

    def _schedule(self, rows: int) -> Schedule:
        batch_size = chosen(self.batch_size, schedule.batch_size_for(rows))
        rate = schedule.learning_rate_for(batch_size, self.small_batch_rate)
        return Schedule(
            epochs=chosen(self.epochs, schedule.epochs_for(rows, self.row_budget)),
            batch_size=batch_size,
            learning_rate=chosen(self.learning_rate, rate),
            penalty=chosen(self.penalty, self.prior_strength / max(rows, schedule.FEW_ROWS)),
            l1_ratio=self.l1_ratio,
        )

    def _problem(self, train: Sample, rng: np.random.Generator) -> Problem:
        prior = margins_of(train.class_shares)
        columns = padded_width(train.X.shape[1])
        padded = self._start(np.zeros((1, columns)), prior, np.random.default_rng(0))
        return Problem(self._loss, self._start(train.X, prior, rng), Packing.of(padded), columns)

    def _start(self, X: Floats, prior: Floats, rng: np.random.Generator) -> Parameters:
        """Starting values for these columns, given the margins of the classes' shares."""
        raise NotImplementedError

    @staticmethod
    def _loss(parameters: Parameters, batch: Batch, constants: Parameters) -> Array:
        raise NotImplementedError

    def _export(self, parameters: Parameters, train: Sample) -> Step:
        raise NotImplementedError
