"""Fit a learner once per inner fold: bagged members, and a held-out margin for every row."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from diarisk.arrays import Floats, Ints
from diarisk.fitting import FitContext, Sample, Split
from diarisk.fitting.losses import row_losses
from diarisk.learners.base import Learner
from diarisk.predictors.compose import Bag, chain, in_blocks
from diarisk.predictors.step import Step
from diarisk.prepare.pipeline import Preparation, Prepared, Ranker, prepare


@dataclass(frozen=True)
class InnerFold:
    """Prepared training rows, and the held-out rows after the same preparation."""

    prepared: Prepared
    held: Sample
    held_rows: Ints


@dataclass(frozen=True)
class CrossFit:
    predictor: Step
    margins: Floats
    """For each row, from the members that were not trained on it."""
    details: Mapping[str, Any] = field(default_factory=dict)
    """What was decided on the way, as plain JSON values: weights, tuned settings."""

    def then(self, step: Step) -> "CrossFit":
        return CrossFit(chain(self.predictor, step), step(self.margins), self.details)

    def loss(self, sample: Sample) -> float:
        return float(np.average(row_losses(self.margins, sample.y), weights=sample.weight))


def inner_folds(
    sample: Sample,
    context: FitContext,
    preparation: Preparation | None = None,
    rankers: Mapping[str, Ranker] | None = None,
) -> list[InnerFold]:
    """Prepare each fold on its own, so that a selector never sees the rows that judge it."""
    splits = context.splitter.split(sample, context.seed)
    if len(splits) < 2:
        raise ValueError("Inner folds need at least two groups of rows.")
    arguments = preparation or Preparation(), context.for_task(), rankers
    futures = [context.executor.submit(_inner_fold, sample, s, *arguments) for s in splits]
    return [future.result() for future in futures]


def _inner_fold(
    sample: Sample,
    split: Split,
    preparation: Preparation,
    context: FitContext,
    rankers: Mapping[str, Ranker] | None,
) -> InnerFold:
    train, held = sample.take(split.train), sample.take(split.test)
    prepared = prepare(train, preparation, context, rankers)
    held = held.with_columns(prepared.step(held.X), prepared.sample.layout)
    if preparation.resamples:
        # Otherwise early stopping would punish the very shift in risk that was asked for.
        shift = prepared.sample.class_shares / train.class_shares
        held = replace(held, weight=held.weight * shift[held.y])
    return InnerFold(prepared, held, split.test)


@dataclass(frozen=True)
class PendingCrossFit:
    folds: Sequence[InnerFold]
    futures: Sequence[Future[tuple[Step, Floats]]]

    def result(self) -> CrossFit:
        members, margins = zip(*(future.result() for future in self.futures), strict=True)
        rows = np.concatenate([fold.held_rows for fold in self.folds])
        stacked = np.concatenate(margins, dtype=np.float64)
        if not np.isfinite(stacked).all():
            raise FloatingPointError("training diverged: some predictions are not finite")
        return CrossFit(Bag(members), stacked[np.argsort(rows)])


def cross_fit(learner: Learner, folds: Sequence[InnerFold], context: FitContext) -> PendingCrossFit:
    """Start one task per fold. Start several learners before asking for any `result`."""
    task = context.for_task()
    futures = [
        context.executor.submit(_fit_member, learner, fold, replace(task, seed=task.seed + k))
        for k, fold in enumerate(folds)
    ]
    return PendingCrossFit(folds, futures)


def _fit_member(learner: Learner, fold: InnerFold, context: FitContext) -> tuple[Step, Floats]:
    predictor = learner.learn(fold.prepared.sample, context.for_task(validation=fold.held))
    return chain(fold.prepared.step, predictor), in_blocks(predictor, fold.held.X)
