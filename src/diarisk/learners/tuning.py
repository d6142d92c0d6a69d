"""Choose a learner's settings by inner held-out log loss."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.model_selection import ParameterGrid

from diarisk.fitting import FitContext, Sample
from diarisk.learners.base import Learner
from diarisk.learners.crossfit import CrossFit, InnerFold, cross_fit, inner_folds
from diarisk.learners.registry import as_learner
from diarisk.learners.search import Range, Search, Space
from diarisk.predictors.step import Step
from diarisk.prepare.basic import NO_NEEDS

Settings = dict[str, Any]


class TunedClassifier(Learner):
    """`learner` (or a model name) with the settings that a search over inner folds finds best.

    The other arguments are those of `Search`. The result is the bag of the best trial's members.
    """

    needs = NO_NEEDS

    def __init__(
        self,
        learner: Learner | str = "logistic",
        space: Mapping[str, Any] | None = None,
        method: str = "bayes",
        trials: int = 20,
        seconds: float | None = None,
        random_state: int | None = None,
    ) -> None:
        self.learner = learner
        self.space = space
        self.method = method
        self.trials = trials
        self.seconds = seconds
        self.random_state = random_state

    def _learn(self, sample: Sample, context: FitContext) -> Step:
        learner = as_learner(self.learner)
        limits = {"method": self.method, "trials": self.trials, "seconds": self.seconds}
        search = Search.model_validate(limits | {"space": self.space or {}})
        return tune(learner, search, inner_folds(sample, context), sample, context).predictor


def tune(
    learner: Learner,
    search: Search,
    folds: Sequence[InnerFold],
    sample: Sample,
    context: FitContext,
) -> CrossFit:
    """The best trial's fit, with its `settings` and the number of `trials` in its details."""
    deadline = time.monotonic() + (search.seconds or np.inf)
    losses: list[float] = []
    best: list[CrossFit] = []

    def score(settings: Settings) -> float:
        fit = cross_fit(learner.with_settings(settings), folds, context).result()
        loss = fit.loss(sample)
        if loss < min(losses, default=np.inf):
            best[:] = [replace(fit, details={"settings": settings})]
        losses.append(loss)
        return loss

    def spent() -> bool:
        return len(losses) >= search.trials or (bool(losses) and time.monotonic() > deadline)

    run = _grid if search.method == "grid" else _bayes
    run(search.space_for(learner), score, spent, context.seed)
    return replace(best[0], details={**best[0].details, "trials": len(losses)})


def _grid(
    space: Space, score: Callable[[Settings], float], spent: Callable[[], bool], seed: int
) -> None:
    """Every point, in a shuffled order so that a budget cuts off no corner of the grid."""
    grid = ParameterGrid({k: v.points() if isinstance(v, Range) else v for k, v in space.items()})
    for index in np.random.default_rng(seed).permutation(len(grid)):
        if spent():
            break
        score(grid[index])


def _bayes(
    space: Space, score: Callable[[Settings], float], spent: Callable[[], bool], seed: int
) -> None:
    """Tree-structured Parzen estimation (Bergstra and others, NeurIPS 2011), by Optuna."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed, n_startup_trials=5))
    while not spent():
        trial = study.ask()
        study.tell(trial, score({name: _suggest(trial, name, v) for name, v in space.items()}))


def _suggest(trial: Any, name: str, values: Range | list[Any]) -> Any:
    if not isinstance(values, Range):  # by position, since Optuna's choices cannot be lists
        return values[trial.suggest_categorical(name, range(len(values)))]
    suggest = trial.suggest_int if values.whole else trial.suggest_float
    return suggest(name, values.low, values.high, log=values.log)
