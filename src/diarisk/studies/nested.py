"""Fit the whole recipe inside each outer fold, and predict the rows that it never saw."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from diarisk.arrays import Floats, Ints
from diarisk.evaluate import Predictions, accuracy, auroc, classify, log_loss
from diarisk.fitting import FitContext, Sample
from diarisk.predictors.compose import in_blocks
from diarisk.predictors.links import probabilities
from diarisk.predictors.step import Step
from diarisk.prepare.pipeline import Selection
from diarisk.studies.recipe import FittedModel, Recipe
from diarisk.studies.splits import OuterSplit

FOLD_METRICS = ("auroc", "log_loss", "accuracy")
# The train-test gap needs no more training rows than this to be seen.
MAX_TRAINING_ROWS_SCORED = 20_000


class Scored(NamedTuple):
    """One model on one fold."""

    proba: Floats
    called: Ints
    test: dict[str, float]
    train: dict[str, float]


@dataclass(frozen=True)
class FoldResult:
    split: OuterSplit
    scored: dict[str, Scored]
    failures: dict[str, str]
    selections: list[dict[str, Selection]]
    final: Step | None
    """This fold's fit of the final model."""


def run_fold(
    recipe: Recipe,
    sample: Sample,
    split: OuterSplit,
    context: FitContext,
    tick: Callable[[], None] = lambda: None,
) -> FoldResult:
    train, test = split.parts(sample)
    fitted = recipe.fit(train, context, tick)
    seen = train.take(np.random.default_rng(0).permutation(len(train))[:MAX_TRAINING_ROWS_SCORED])
    # Risks for a stated prevalence are judged on rows weighted to it, as the pooled figures are.
    seen, test = (part.at_prevalence(recipe.plan.prevalence) for part in (seen, test))
    scoring = {
        name: context.executor.submit(_score, model, seen, test)
        for name, model in fitted.models.items()
    }
    final = fitted.models.get(recipe.lineup.final)
    scored = {name: future.result() for name, future in scoring.items()}
    return FoldResult(
        split, scored, fitted.failures, fitted.selections, final.predictor if final else None
    )


def _score(model: FittedModel, train: Sample, test: Sample) -> Scored:
    def scores(part: Sample) -> tuple[Floats, Ints, dict[str, float]]:
        proba = probabilities(in_blocks(model.predictor, part.X))
        called = classify(proba, model.threshold)
        values = (
            auroc(part.y, proba, part.weight),
            log_loss(part.y, proba, part.weight),
            accuracy(part.y, called, part.weight),
        )
        return proba, called, dict(zip(FOLD_METRICS, values, strict=True))

    return Scored(*scores(test), train=scores(train)[2])


@dataclass(frozen=True)
class HeldOut:
    """One prediction per model, repeat and held-out row."""

    rows: Ints
    """The rows of the sample that were held out, in ascending order."""
    fold: Ints
    """Shape (repeats, rows)."""
    predictions: dict[str, Predictions]

    @classmethod
    def gather(cls, folds: Sequence[FoldResult], names: Sequence[str]) -> "HeldOut":
        folds = _poolable(folds)
        repeats = 1 + max(fold.split.repeat for fold in folds)
        tested = np.concatenate([fold.split.rows.test for fold in folds]).reshape(repeats, -1)
        order = np.argsort(tested, axis=1)

        def joined(parts: list[np.ndarray]) -> np.ndarray:
            stacked = np.concatenate(parts).reshape(*tested.shape, *parts[0].shape[1:])
            return stacked[np.arange(repeats)[:, None], order]

        predictions = {
            name: Predictions(
                joined([fold.scored[name].proba for fold in folds]),
                joined([fold.scored[name].called for fold in folds]),
            )
            for name in names
        }
        numbers = [np.full(len(fold.split.rows.test), fold.split.fold) for fold in folds]
        return cls(tested[0, order[0]], joined(numbers), predictions)


def _poolable(folds: Sequence[FoldResult]) -> Sequence[FoldResult]:
    """Repeated holdout splits test different people, so the first stands for them all here."""
    return folds if any(fold.split.fold for fold in folds) else folds[:1]
