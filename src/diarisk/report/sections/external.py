"""How a new cohort differs from a model's own, and what recalibration changed."""

import math
from functools import partial

from diarisk.data.schema import Column
from diarisk.evaluate import Estimate, Profile
from diarisk.report.document import Block, Figure, Paragraph, Row, Section, Table
from diarisk.report.figures import validation
from diarisk.report.sections.comparison import metric_rows
from diarisk.report.wording import METRICS, cell, digits_for, number, percent, predictor_labels
from diarisk.studies.external import LARGE_SHIFT
from diarisk.studies.results import Evaluation, ExternalValidation

DIGITS = {"auroc": 3, "log_loss": 3, "brier": 3, "observed_expected": 2, "calibration_slope": 2}
MOST_DRAWN = 30


def shift(evaluation: Evaluation) -> Section | None:
    if not isinstance(evaluation, ExternalValidation):
        return None
    card, cohort = evaluation.original.card, evaluation.cohort
    here = evaluation.performance[evaluation.final].event_curves.prevalence
    lead = (
        f"The model was calibrated to {card.population}, where {percent(card.prevalence)} had the "
        f"outcome ({card.outcome} = {card.classes[-1]}). Here {percent(here)} have it "
        f"({cohort.outcome} = {cohort.classes[-1]})."
    )
    blocks: list[Block] = [Paragraph(lead)]
    if card.performance and len(card.classes) == len(cohort.classes):
        blocks.append(_then_and_now(evaluation))
    if evaluation.shift:
        blocks += [_shift_table(evaluation), _shift_figure(evaluation)]
    return Section("shift", "This cohort and the model’s own", blocks)


def _then_and_now(evaluation: ExternalValidation) -> Table:
    card = evaluation.original.card
    shown = {metric: digits for metric, digits in DIGITS.items() if metric in card.performance}
    now = evaluation.performance[card.name].metrics
    rows = [
        Row(
            [
                "Its own, held out",
                *(cell(Estimate(*card.performance[m]), d) for m, d in shown.items()),
            ]
        ),
        Row(["This one", *(cell(now[m], d) for m, d in shown.items())], "strong"),
    ]
    return Table(
        "The model as it was given, in each cohort, with 95% intervals",
        ["Cohort", *(METRICS[metric] for metric in shown)],
        rows,
        "AUROC also depends on how varied the people are, and log loss and the Brier score on how "
        "common the outcome is.",
    )


def _shift_table(evaluation: ExternalValidation) -> Table:
    schema = evaluation.cohort.schema
    rows = [
        Row(
            [
                f"{label}, {column.unit}" if column.unit else label,
                *(_summary(column, profile) for profile in (s.development, s.new)),
                "no overlap" if math.isinf(s.smd) else number(s.smd, 2, signed=True),
                *(percent(profile.missing, 0) for profile in (s.development, s.new)),
            ],
            "strong" if abs(s.smd) > LARGE_SHIFT else "plain",
        )
        for label, column, s in zip(
            predictor_labels(schema), schema.columns, evaluation.shift, strict=True
        )
    ]
    return Table(
        "The shift in each predictor",
        [
            "Predictor",
            "Model’s cohort",
            "This cohort",
            "Difference",
            "Missing there",
            "Missing here",
        ],
        rows,
        "Numbers are means (standard deviations). A category shows its last level or, of three or "
        "more, the commonest. The difference is in standard deviations, and has no direction for "
        "three or more levels.",
    )


def _summary(column: Column, profile: Profile) -> str:
    if shares := list(profile.shares):
        k = 1 if len(shares) == 2 else shares.index(max(shares))
        return f"{percent(shares[k], 0)} {column.levels[k]}"
    if profile.mean is None or profile.sd is None:
        return "not recorded"
    digits = digits_for(profile.sd)
    return f"{number(profile.mean, digits)} ({number(profile.sd, digits)})"


def _shift_figure(evaluation: ExternalValidation) -> Figure:
    pairs = zip(predictor_labels(evaluation.cohort.schema), evaluation.shift, strict=True)
    known = {label: s.smd for label, s in pairs if not math.isnan(s.smd)}
    names = sorted(known, key=lambda label: -abs(known[label]))[:MOST_DRAWN]
    return Figure(
        "shift",
        "The predictors that have shifted most",
        f"This cohort minus the model’s own. The dashed lines are at {LARGE_SHIFT} standard "
        "deviations. A shift is no fault, but a large one may come from another way of measuring.",
        "A bar for each predictor’s standardised difference. The table before it gives values.",
        partial(validation.shift, names, [known[name] for name in names], LARGE_SHIFT),
    )


def recalibration(evaluation: Evaluation) -> Section | None:
    if not isinstance(evaluation, ExternalValidation) or evaluation.recalibration is None:
        return None
    line, before, after = evaluation.recalibration, evaluation.original.card, evaluation.model.card
    intercepts = ", ".join(number(value, 3, signed=True) for value in line.intercept)
    text = (
        f"The old log odds are multiplied by {number(line.slope, 3)} and moved by {intercepts}"
        f"{' for the classes in turn' * (len(line.intercept) > 1)}. "
    )
    if before.threshold is not None and after.threshold is not None:
        text += (
            f"People keep their order, and the threshold moves with them, from "
            f"{percent(before.threshold)} to {percent(after.threshold)}, so the same people are "
            "flagged. "
        )
    text += "The rest of this report describes the recalibrated model."
    table = Table(
        "Before and after recalibration, with 95% intervals",
        ["Model", *(METRICS[metric] for metric in DIGITS)],
        metric_rows(evaluation, DIGITS),
        f"The recalibrated figures come from {evaluation.plan.validation.folds}-fold "
        "cross-validation: no one’s risk uses a line fitted to their own outcome. AUROC differs "
        "only because each fold has its own line.",
    )
    return Section("recalibration", "Recalibration", [Paragraph(text), table])
