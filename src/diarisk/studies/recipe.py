"""The whole recipe, fitted to one set of training rows and to nothing else."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from diarisk.evaluate import choose_threshold
from diarisk.fitting import FitContext, Sample, Splitter
from diarisk.learners.base import Learner
from diarisk.learners.calibration import Calibration, calibrator, prevalence_shift
from diarisk.learners.crossfit import CrossFit, cross_fit
from diarisk.learners.ensembles.base import Ensemble
from diarisk.learners.tuning import tune
from diarisk.parallel.stoppage import first_line, raise_if_stoppage
from diarisk.predictors.compose import chain
from diarisk.predictors.links import margin_width, probabilities
from diarisk.predictors.step import Step
from diarisk.prepare.pipeline import Prepared, Ranker, Selection
from diarisk.studies.lineup import DEFAULT, Entrant, Lineup, line_up
from diarisk.studies.plan import Plan
from diarisk.studies.training_rows import TrainingRows, prepare_columns

# What the default recipe takes from a plan: how its calls are made, and for whom.
_SHARED_WITH_DEFAULT = ("prevalence", "sensitivity", "threshold")


@dataclass(frozen=True)
class FittedModel:
    predictor: Step
    threshold: float | None
    """None with three classes, where the likeliest is called."""
    details: Mapping[str, Any]


@dataclass(frozen=True)
class FittedRecipe:
    models: dict[str, FittedModel]
    failures: dict[str, str]
    """Why each model that is missing from `models` could not be fitted."""
    selections: list[dict[str, Selection]]
    """What the selectors chose, each time that they ran."""


@dataclass(frozen=True)
class Recipe:
    plan: Plan
    lineup: Lineup
    rankers: Mapping[str, Ranker] = field(default_factory=dict)
    everyone: Sample | None = None
    """All the rows, held-out ones too. Only the leak `prepare_before_split` reads them."""

    def fit(
        self, sample: Sample, context: FitContext, tick: Callable[[], None] = lambda: None
    ) -> FittedRecipe:
        """Fit every model of the line-up, calling `tick` as each one ends."""
        rows = TrainingRows(sample, self.plan, context, self.rankers, self.leaked)
        run = _Run(self, sample, context, rows)
        # Everything that can start is queued first, so that no worker waits for this thread.
        finishers = {name: run.start(name) for name in self.lineup.entrants}
        models, failures = {}, {}
        for name, finish in finishers.items():
            try:
                models[name] = finish()
            except Exception as error:  # noqa: BLE001 (any library's failure is shown, with its cause)
                raise_if_stoppage(error)
                failures[name] = first_line(error)
            tick()
        return FittedRecipe(models, failures, rows.selections())

    @property
    def calibration(self) -> Calibration:
        """Resampling distorts risk, so it is followed by calibration on untouched rows."""
        plan = self.plan
        distorted = plan.preparation.resamples and "no_recalibration" not in plan.leaks
        return "platt" if plan.calibration == "none" and distorted else plan.calibration

    @cached_property
    def leaked(self) -> Prepared | None:
        """The columns' preparation, if the plan has it learned before any split."""
        if "prepare_before_split" not in self.plan.leaks:
            return None
        assert self.everyone is not None
        context = FitContext(Splitter(self.plan.validation.inner_folds or 5), seed=self.plan.seed)
        return prepare_columns(self.everyone, self.plan.preparation, context, self.rankers)


@dataclass
class _Run:
    """The state of one `Recipe.fit`."""

    recipe: Recipe
    sample: Sample
    context: FitContext
    rows: TrainingRows
    fits: dict[str, CrossFit] = field(default_factory=dict)

    def start(self, name: str) -> Callable[[], FittedModel]:
        """Queue a model's fits, and return the function that waits for them."""
        entrant = self.recipe.lineup.entrants[name]
        if entrant.kind == DEFAULT:
            return self._default_recipe
        wait = self._start_fit(name, entrant)

        def finish() -> FittedModel:
            self.fits[name] = wait()
            return self._finished(entrant, self.fits[name])

        return finish

    def _start_fit(self, name: str, entrant: Entrant) -> Callable[[], CrossFit]:
        learner, search = entrant.learner, entrant.search
        if isinstance(learner, Ensemble):
            return lambda: learner.combine(self._members(entrant), self.sample, self.context)
        if search is not None:
            inner = self.rows.folds
            return lambda: self._refit(
                entrant, tune(learner, search, inner, self.sample, self.context)
            )
        if self.recipe.plan.bagging:
            return cross_fit(learner, self.rows.folds, self.context).result
        single = self._start_single(learner)
        if self._needs_inner_predictions(name):
            pending = cross_fit(learner, self.rows.folds, self.context)
            return lambda: replace(pending.result(), predictor=single())
        return lambda: CrossFit(single(), np.empty((0, margin_width(self.sample.n_classes))))

    def _needs_inner_predictions(self, name: str) -> bool:
        recipe = self.recipe
        return (
            recipe.calibration != "none"
            or (self.sample.n_classes == 2 and recipe.plan.threshold is None)
            or any(name in entrant.members for entrant in recipe.lineup.entrants.values())
        )

    def _start_single(self, learner: Learner) -> Callable[[], Step]:
        whole = self.rows.whole
        task = self.context.executor.submit(_learn_once, learner, whole, self.context.for_task())
        return task.result

    def _default_recipe(self) -> FittedModel:
        plan = Plan(**{key: getattr(self.recipe.plan, key) for key in _SHARED_WITH_DEFAULT})
        lineup = line_up(plan, len(self.sample)).only_final()
        fitted = Recipe(plan, lineup).fit(self.sample, self.context)
        if lineup.final in fitted.failures:
            raise RuntimeError(fitted.failures[lineup.final])
        return replace(fitted.models[lineup.final], details={})

    def _members(self, entrant: Entrant) -> dict[str, CrossFit]:
        """A blend does without a member that failed. Other ensembles would not be themselves."""
        fitted = {name: self.fits[name] for name in entrant.members if name in self.fits}
        failed = [name for name in entrant.members if name not in fitted]
        if failed and not (entrant.kind == "blend" and fitted):
            raise RuntimeError(f"its member {failed[0]} failed")
        return fitted

    def _refit(self, entrant: Entrant, tuned: CrossFit) -> CrossFit:
        """Without bagging, one fit to all the rows replaces the inner folds' members."""
        if self.recipe.plan.bagging:
            return tuned
        single = self._start_single(entrant.learner.with_settings(tuned.details["settings"]))
        return replace(tuned, predictor=single())

    def _finished(self, entrant: Entrant, fit: CrossFit) -> FittedModel:
        """Calibrate, move to the stated prevalence, and choose the threshold."""
        plan, sample, method = self.recipe.plan, self.sample, self.recipe.calibration
        if not (method == "platt" and entrant.learner.platt_scaled):
            fit = fit.then(calibrator(method, fit.margins, sample))
        if plan.prevalence is not None:
            fit = fit.then(prevalence_shift(sample.class_shares, plan.prevalence))
        threshold = None
        if sample.n_classes == 2:
            risk = probabilities(fit.margins)[:, 1]
            threshold = plan.threshold or choose_threshold(
                sample.y, risk, sample.weight, plan.sensitivity
            )
        return FittedModel(fit.predictor, threshold, fit.details)


def _learn_once(learner: Learner, prepared: Prepared, context: FitContext) -> Step:
    predictor = learner.learn(prepared.sample, context)
    if not np.isfinite(predictor(prepared.sample.X[:1])).all():
        raise FloatingPointError("training diverged: some predictions are not finite")
    return chain(prepared.step, predictor)
