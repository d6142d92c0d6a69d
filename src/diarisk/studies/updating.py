"""Recalibrating a model to a new population: a new intercept and slope for its log odds."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from diarisk.arrays import Floats
from diarisk.errors import InputError
from diarisk.evaluate import Predictions, calibration_line, classify
from diarisk.fitting import Sample
from diarisk.learners.calibration import fit_weights, weighted_sum
from diarisk.model.risk_model import RiskModel
from diarisk.predictors.compose import chain
from diarisk.predictors.links import margins_of, probabilities
from diarisk.predictors.step import Step
from diarisk.studies.arranged import Arranged
from diarisk.studies.background import background_of
from diarisk.studies.nested import HeldOut
from diarisk.studies.plan import Plan
from diarisk.studies.population import population_of
from diarisk.studies.splits import outer_splits


@dataclass(frozen=True)
class Recalibration:
    """New log odds = intercept + slope × old (Cox 1958; Steyerberg et al. 2004)."""

    intercept: tuple[float, ...]
    """One for each margin: a single number, unless there are three classes."""
    slope: float

    @classmethod
    def fit(cls, sample: Sample) -> Self:
        """`sample.X` holds the model's margins."""
        if sample.n_classes == 2:
            risk = probabilities(sample.X)[:, 1]
            intercept, slope = calibration_line(sample.y == 1, risk, sample.weight)
            intercepts = np.array([intercept])
        else:
            (slope,), intercepts = fit_weights(sample.X[None], sample)
        if not slope > 0:
            cause = (
                "its risks separate cases from non-cases completely, or do not vary"
                if np.isnan(slope)
                else "its risks do not rise with the outcome"
            )
            raise InputError(
                f"The model cannot be recalibrated: in this cohort, or in part of it, {cause}. "
                "Validate it without --recalibrate, and check the outcome and the predictors."
            )
        return cls(tuple(intercepts.tolist()), float(slope))

    @property
    def step(self) -> Step:
        return weighted_sum(np.array([self.slope]), np.array(self.intercept))

    def moved(self, threshold: float | None) -> float | None:
        """The threshold that flags the same people as before."""
        if threshold is None or len(self.intercept) > 1:
            return threshold
        margin = margins_of(np.array([[1 - threshold, threshold]]))
        return float(probabilities(self.step(margin))[0, 1])


def recalibrate(
    model: RiskModel, margins: Floats, arranged: Arranged, plan: Plan, original: HeldOut
) -> tuple[RiskModel, Recalibration, HeldOut]:
    """The updated model, and `original` with that model's cross-validated predictions added.

    `margins` are the model's, for the arranged sample's rows.
    """
    everyone = np.arange(len(margins))
    weight = arranged.test_design(everyone, plan.prevalence).weight
    sample = replace(arranged.sample, X=margins)
    sample = sample if weight is None else replace(sample, weight=weight)
    before = original.predictions[model.card.name]
    proba, fold = np.empty_like(before.proba), np.empty_like(original.fold)
    for split in outer_splits(arranged, plan):
        test = split.rows.test
        step = Recalibration.fit(split.parts(sample)[0]).step
        proba[0, test], fold[0, test] = probabilities(step(margins[test])), split.fold

    line, name = Recalibration.fit(sample), f"{model.card.name}_recalibrated"
    threshold = line.moved(model.card.threshold)
    # Each fold's threshold moves with its own line, so the calls stay as they were.
    same_calls = threshold is not None and sample.n_classes == 2
    after = Predictions(proba, before.predicted if same_calls else classify(proba, None))
    facts = population_of(arranged, plan, "on which the model was recalibrated")
    updated = replace(
        model,
        predictor=chain(model.predictor, line.step),
        card=model.card.model_copy(update=facts | {"name": name, "threshold": threshold}),
        background=background_of(arranged, plan) or model.background,
    )
    return updated, line, HeldOut(everyone, fold, original.predictions | {name: after})
