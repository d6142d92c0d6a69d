"""The whole recipe, fitted to one set of training rows and to nothing else."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from diarisk.evaluate import choose_threshold
from diarisk.fitting import FitContext, Sample
from diarisk.learners.calibration import Calibration, calibrator, prevalence_shift
from diarisk.learners.crossfit import CrossFit, InnerFold, cross_fit, inner_folds
from diarisk.learners.ensembles.base import Ensemble
from diarisk.learners.tuning import tune
from diarisk.predictors.compose import chain
from diarisk.predictors.links import probabilities
from diarisk.predictors.step import Step
from diarisk.prepare.pipeline import Prepared, Ranker, Selection, prepare
from diarisk.studies.lineup import Entrant, Lineup
from diarisk.studies.plan import Plan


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

    def fit(
        self, sample: Sample, context: FitContext, tick: Callable[[], None] = lambda: None
    ) -> FittedRecipe:
        """Fit every model of the line-up, calling `tick` as each one ends."""
        run = _Run(self, sample, context)
        # Everything that can start is queued first, so that no worker waits for this thread.
        finishers = {name: run.start(entrant) for name, entrant in self.lineup.entrants.items()}
        models, failures = {}, {}
        for name, finish in finishers.items():
            try:
                run.fits[name] = finish()
                models[name] = run.finished(self.lineup.entrants[name], run.fits[name])
            except Exception as error:  # noqa: BLE001 (any library's failure is shown, with its cause)
                failures[name] = f"{type(error).__name__}: {error}".splitlines()[0]
            tick()
        preparations = [fold.prepared for fold in run.folds] if self.plan.bagging else [run.whole]
        return FittedRecipe(models, failures, [p.selections for p in preparations if p.selections])

    @property
    def calibration(self) -> Calibration:
        """Resampling distorts risk, so it is always followed by calibration on untouched rows."""
        if self.plan.calibration == "none" and self.plan.preparation.resamples:
            return "platt"
        return self.plan.calibration


@dataclass
class _Run:
    """The state of one `Recipe.fit`."""

    recipe: Recipe
    sample: Sample
    context: FitContext
    fits: dict[str, CrossFit] = field(default_factory=dict)

    @cached_property
    def folds(self) -> list[InnerFold]:
        preparation = self.recipe.plan.preparation
        return inner_folds(self.sample, self.context, preparation, self.recipe.rankers)

    @cached_property
    def whole(self) -> Prepared:
        return prepare(self.sample, self.recipe.plan.preparation, self.context, self.recipe.rankers)

    def start(self, entrant: Entrant) -> Callable[[], CrossFit]:
        learner, search = entrant.learner, entrant.search
        if isinstance(learner, Ensemble):
            return lambda: learner.combine(self._members(entrant), self.sample, self.context)
        if search is not None:
            inner = self.folds
            return lambda: self._refit(
                entrant, tune(learner, search, inner, self.sample, self.context)
            )
        pending = cross_fit(learner, self.folds, self.context)
        return lambda: self._refit(entrant, pending.result())

    def _members(self, entrant: Entrant) -> dict[str, CrossFit]:
        """A blend does without a member that failed. Other ensembles would not be themselves."""
        fitted = {name: self.fits[name] for name in entrant.members if name in self.fits}
        failed = [name for name in entrant.members if name not in fitted]
        if failed and not (entrant.kind == "blend" and fitted):
            raise RuntimeError(f"its member {failed[0]} failed")
        return fitted

    def _refit(self, entrant: Entrant, fit: CrossFit) -> CrossFit:
        """Without bagging, one fit to all the rows replaces the inner folds' members."""
        if self.recipe.plan.bagging:
            return fit
        learner = entrant.learner.with_settings(fit.details.get("settings", {}))
        task = self.context.executor.submit(
            learner.learn, self.whole.sample, self.context.for_task()
        )
        return replace(fit, predictor=chain(self.whole.step, task.result()))

    def finished(self, entrant: Entrant, fit: CrossFit) -> FittedModel:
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
