"""Validate an existing model on a new cohort."""

from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd

from diarisk.data.findings import Finding, listing
from diarisk.data.participants import select_participants
from diarisk.data.sheet import Sheet
from diarisk.errors import InputError
from diarisk.evaluate import Predictions, Shift, classify, predictor_shift, profile
from diarisk.learners.registry import LEARNERS
from diarisk.model.card import ModelCard
from diarisk.model.risk_model import HOLDS_ROWS, RiskModel
from diarisk.parallel.progress import Progress, no_progress, ticker
from diarisk.predictors.compose import in_blocks
from diarisk.predictors.links import probabilities
from diarisk.studies.appraisal import appraise, with_figures
from diarisk.studies.arranged import Arranged
from diarisk.studies.external_cohort import external_cohort
from diarisk.studies.matching import matched, with_model_classes
from diarisk.studies.nested import HeldOut
from diarisk.studies.plan import Plan
from diarisk.studies.results import ExternalValidation
from diarisk.studies.splits import with_effort
from diarisk.studies.structure import structured
from diarisk.studies.updating import recalibrate
from diarisk.studies.workers import running

LARGE_SHIFT = 0.5
"""A standardised difference that Cohen (1988) would call medium."""
LARGE_LOSS = 0.2
"""A rise in the share of people whose value is missing."""
_OF_FITTING = (
    *("models", "model", "final", "preparation", "bagging", "calibration", "sensitivity"),
    *("threshold", "keep", "drop", "predictors", "leaks"),
)


def check_settings(given: Collection[str]) -> None:
    """A study's plan may hold these, to no effect. To ask for one outright is a mistake."""
    if idle := [name for name in _OF_FITTING if name in given]:
        raise InputError(
            f"{listing(idle)} cannot be set in a validation, which takes the model as it is. "
            "To build another model, run a study."
        )


def run_validation(
    original: RiskModel,
    table: pd.DataFrame,
    plan: Plan,
    update: bool = False,
    progress: Progress = no_progress,
) -> ExternalValidation:
    """With `update`, the final model is the recalibrated one, judged by cross-validation."""
    tick = ticker(progress, "Validating", 1)
    plan = _completed(plan, original.card, len(table))
    sheet = Sheet.of(table, plan)
    participants = select_participants(sheet, with_model_classes(plan, original.card, sheet))
    model = matched(original, participants.outcome, plan)
    cohort = external_cohort(table, participants, model, plan)
    arranged = Arranged.of(*structured(cohort, table, plan))
    shift, line = _shift(model, arranged), None
    findings = [*_on_shift(model, shift), *_on_horizon(model.card, plan)]
    name = model.card.name
    labels = {name: LEARNERS[name].label if name in LEARNERS else name}
    with running(plan) as context:
        margins = in_blocks(model.predictor, arranged.cohort.X[arranged.rows]).astype(np.float64)
        held_out = _as_it_is(model, probabilities(margins))
        if update:
            model, line, held_out = recalibrate(model, margins, arranged, plan, held_out)
            labels[model.card.name] = f"{labels[name]}, recalibrated"
            findings += _on_saving(original, model, plan)
        parts = table, plan, arranged, model, held_out, context.executor
        evaluation = appraise(*parts, labels=labels, findings=findings)
    tick()
    fields = vars(with_figures(evaluation) if update else evaluation)
    return ExternalValidation(**fields, original=original, shift=shift, recalibration=line)


def _completed(plan: Plan, card: ModelCard, n_rows: int) -> Plan:
    """The model's outcome and horizon, unless others are given, and one set of random folds."""
    changes = {
        "outcome": plan.outcome or card.outcome,
        "horizon": plan.horizon or (card.horizon if plan.time else None),
        "validation": plan.validation.model_copy(update={"split": "folds", "repeats": 1}),
        "leaks": (),
        "provenance": None,  # a study's plan may be reused, but these are meant to be other data
    }
    return with_effort(plan.model_copy(update=changes), n_rows)


def _as_it_is(model: RiskModel, proba: np.ndarray) -> HeldOut:
    predictions = Predictions(proba[None], classify(proba, model.card.threshold)[None])
    rows = np.arange(len(proba))
    return HeldOut(rows, np.zeros_like(rows)[None], {model.card.name: predictions})


def _shift(model: RiskModel, arranged: Arranged) -> tuple[Shift, ...]:
    if not model.card.profiles:
        return ()
    new = profile(arranged.cohort.X, model.schema.levels, arranged.sampling_weight)
    return predictor_shift(model.card.profiles, new)


def _on_shift(model: RiskModel, shift: tuple[Shift, ...]) -> Iterator[Finding]:
    pairs = list(zip(model.schema.columns, shift, strict=False))
    known = [abs(s.smd) for s in shift if not np.isnan(s.smd)]
    if known and max(known) < 1e-9:
        message = (
            "Every predictor has the same mean as in the model's own cohort, so these are very "
            "likely the people to whom it was fitted. If so, every figure here flatters it."
        )
        yield Finding("same_cohort", (), message, "warning")
    if moved := tuple(column.name for column, s in pairs if abs(s.smd) > LARGE_SHIFT):
        message = (
            f"This cohort differs from the model's own by over {LARGE_SHIFT} standard deviations "
            f"in {listing(moved)}. Check that they were measured in the same way."
        )
        yield Finding("predictor_shift", moved, message, "warning")
    if lost := tuple(column.name for column, s in pairs if s.missing_change > LARGE_LOSS):
        message = f"Far more people lack {listing(lost)} here than in the model's own cohort."
        required = any(column.required for column, _ in pairs if column.name in lost)
        yield Finding("predictor_missing", lost, message, "warning" if required else "note")


def _on_horizon(card: ModelCard, plan: Plan) -> Iterator[Finding]:
    if card.horizon is not None and plan.horizon is None:
        message = (
            f"The model predicts onset within {card.period}. These figures hold only if "
            f"{plan.outcome} says just that, for everyone. If not, give the follow-up with --time."
        )
        yield Finding("horizon_not_given", (), message, "warning")
    elif card.horizon is not None and plan.horizon != card.horizon:
        message = (
            f"The model predicts onset within {card.period}, and is judged at {plan.horizon:g} in "
            f"the unit of {plan.time}. Unless those are the same, its risks cannot be calibrated."
        )
        yield Finding("other_horizon", (), message, "warning")


def _on_saving(original: RiskModel, updated: RiskModel, plan: Plan) -> Iterator[Finding]:
    if updated.predictor.any_rows() and not plan.save_rows:
        yield Finding("model_not_saved", (), f"No model was saved. {HOLDS_ROWS}", "warning")
    if lost := [name for name in original.card.outputs if name not in updated.card.outputs]:
        message = (
            f"The recalibrated model gives `risk` alone, without {listing(lost)}: an outcome of "
            "two classes cannot recalibrate three."
        )
        yield Finding("outputs_dropped", (), message, "note")
