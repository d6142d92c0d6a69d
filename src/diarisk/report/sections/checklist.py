"""The TRIPOD+AI checklist (Collins et al. 2024, BMJ 385:e078378), filled in from the run.

The numbers are the statement's. The topics are short reminders in our own words.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from diarisk.data.findings import counted, listing
from diarisk.report.document import Paragraph, Row, Section, Table
from diarisk.report.sections.methods import design_of
from diarisk.report.wording import bracketed, class_labels, percent
from diarisk.studies.results import Evaluation, ExternalValidation, Study

Status = Literal["Filled", "Confirm", "Open", "Not applicable"]

TOPICS = {
    "1": "Title",
    "2": "Abstract",
    "3a": "Why the model is needed",
    "3b": "For whom, for what, and used by whom",
    "3c": "Known inequalities in health",
    "4": "Aims",
    "5a": "Where the data came from",
    "5b": "When they were gathered",
    "6a": "Setting and centres",
    "6b": "Who was eligible",
    "6c": "Treatments received",
    "7": "Cleaning and checks",
    "8a": "The outcome and its horizon",
    "8b": "Who judged the outcome",
    "8c": "Whether they were blinded",
    "9a": "How predictors were chosen",
    "9b": "What the predictors are",
    "9c": "Who judged the predictors",
    "10": "Whether the sample is large enough",
    "11": "Missing values",
    "12a": "How the data were split",
    "12b": "How predictors were prepared",
    "12c": "Models, tuning and internal validation",
    "12d": "Differences between centres: method",
    "12e": "Measures and plots",
    "12f": "Updating: method",
    "12g": "How risks were computed",
    "13": "Class imbalance",
    "14": "Fairness",
    "15": "Output and thresholds",
    "16": "Training and test data compared",
    "17": "Ethical approval and consent",
    "18a": "Funding",
    "18b": "Conflicts of interest",
    "18c": "Protocol",
    "18d": "Registration",
    "18e": "Access to the data",
    "18f": "Access to the code",
    "19": "Involvement of patients and the public",
    "20a": "Flow of participants",
    "20b": "Their characteristics",
    "20c": "Compared with the development data",
    "21": "People and events in each analysis",
    "22": "The model itself",
    "23a": "Performance",
    "23b": "Differences between centres: results",
    "24": "Updating: results",
    "25": "What the results mean",
    "26": "Limitations",
    "27a": "Poor or absent inputs in use",
    "27b": "What users must do and know",
    "27c": "Further research",
}
DEVELOPMENT_ONLY = ("9a", "12a", "12b", "12c", "15", "22", "27a", "27b")
EVALUATION_ONLY = ("12f", "12g", "20c", "24")


@dataclass(frozen=True)
class Answer:
    status: Status
    text: str = ""


Answers = Iterator[tuple[str, Answer]]


def checklist(evaluation: Evaluation) -> dict[str, Answer]:
    """Every item, by number. Whatever the run cannot know is open."""
    answers = dict.fromkeys(TOPICS, Answer("Open"))
    other = EVALUATION_ONLY if isinstance(evaluation, Study) else DEVELOPMENT_ONLY
    answers |= dict.fromkeys(other, Answer("Not applicable"))
    for part in (_data, _analysis, _results):
        answers |= part(evaluation)
    if isinstance(evaluation, Study):
        answers |= _development(evaluation)
    elif isinstance(evaluation, ExternalValidation):
        answers |= _external(evaluation)
    return answers


def section(evaluation: Evaluation) -> Section:
    answers = checklist(evaluation)
    statuses = [answer.status for answer in answers.values()]
    lead = (
        f"Of the {len(answers)} items that journals ask for, the run fills "
        f"{statuses.count('Filled')} and drafts {statuses.count('Confirm')} for you to confirm. "
        f"Only the authors can answer the {statuses.count('Open')} that are open. The full wording "
        "is in Collins et al., BMJ 2024;385:e078378."
    )
    rows = [
        Row(
            [f"{item}. {TOPICS[item]}", a.status, a.text],
            "strong" if a.status == "Open" else "plain",
        )
        for item, a in answers.items()
    ]
    table = Table("TRIPOD+AI", ["Item", "Status", "From this run"], rows, text_columns=3)
    return Section("checklist", "Reporting checklist", [Paragraph(lead), table])


def _data(evaluation: Evaluation) -> Answers:
    cohort, plan, structure = evaluation.cohort, evaluation.plan, evaluation.structure
    if plan.title:
        yield "1", Answer("Confirm", plan.title)
    if structure.periods is not None:
        span = f"{plan.period} runs from {structure.periods.min()} to {structure.periods.max()}."
        yield "5b", Answer("Confirm", span)
    steps = [f"{step.reason} ({step.removed:,})" for step in cohort.flow[1:]]
    left = f"Left out: {'; '.join(steps)}." if steps else "No row of the table was left out."
    yield "6b", Answer("Confirm", f"{left} Add how people came to be in the table.")
    findings = counted(len(evaluation.findings), "finding")
    yield "7", Answer("Filled", f"An automatic audit, with {findings}: see Participants and audit.")
    outcome = class_labels(cohort)[-1]
    if evaluation.onset:
        outcome += f", within {evaluation.onset.period}"
    yield "8a", Answer("Confirm", f"{outcome}. Add how and when it was ascertained.")
    names = listing(cohort.schema.names, 30)
    yield "9b", Answer("Confirm", f"{names}. Add how and when they were measured.")
    sizes = (f for f in evaluation.findings if f.code in {"sample_size", "too_few_events"})
    if size := next(sizes, None):
        yield "10", Answer("Filled", size.message)
    gaps = np.isnan(cohort.X).any(axis=1).mean()
    handling = "They were kept, and the model dealt with the gaps itself."
    text = f"{percent(gaps)} of rows lack a predictor. {handling}"
    yield "11", Answer("Filled", text if gaps else "No predictor has a missing value.")
    if plan.provenance:
        yield (
            "18f",
            Answer("Confirm", f"diarisk {plan.provenance.versions['diarisk']}: see Methods."),
        )


def _analysis(evaluation: Evaluation) -> Answers:
    measures = (
        "AUROC, log loss, Brier score, calibration slope and curve, net benefit and calls at a "
        f"threshold, with intervals from {evaluation.plan.validation.resamples:,} resamples."
    )
    yield "12e", Answer("Filled", measures)
    if evaluation.sites:
        yield "12d", Answer("Filled", f"Performance in each of {len(evaluation.sites)} sites.")
        areas = [site.metrics["auroc"].value for site in evaluation.sites if site.metrics]
        spread = (
            f"AUROC runs from {min(areas):.2f} to {max(areas):.2f}" if areas else "Not estimable"
        )
        yield "23b", Answer("Filled", f"{spread}: see Sites.")
    if evaluation.subgroups:
        text = f"Performance by {listing(evaluation.subgroups)}: see Subgroups. Add what follows."
        yield "14", Answer("Confirm", text)


def _results(evaluation: Evaluation) -> Answers:
    cohort, rows = evaluation.cohort, evaluation.held_out.rows
    metrics = evaluation.performance[evaluation.final].metrics
    flow = f"{counted(cohort.flow[0].remaining, 'row')} in the table, {evaluation.n:,} analysed."
    yield "20a", Answer("Filled", flow)
    yield "20b", Answer("Filled", "By outcome, with missing values: see the table of predictors.")
    events = np.sum(cohort.y[rows] == len(cohort.classes) - 1)
    sizes = f"{counted(evaluation.n, 'row')}, with {counted(evaluation.events, 'event')}."
    if len(rows) < evaluation.n:
        sizes += f" The test set had {len(rows):,}, with {events:,}."
    yield "21", Answer("Filled", sizes)
    figures = (
        f"AUROC {bracketed(metrics['auroc'])}, calibration slope "
        f"{bracketed(metrics['calibration_slope'])}, observed/expected "
        f"{bracketed(metrics['observed_expected'])}."
    )
    yield "23a", Answer("Filled", figures)
    yield "26", Answer("Confirm", "The verdict lists those that the data show. Add the rest.")


def _development(study: Study) -> Answers:
    plan, card = study.plan, study.model.card
    chosen = "The columns that the plan allowed and the audit passed"
    chosen += ", then selected within each training set." if plan.preparation.select else "."
    yield "9a", Answer("Confirm", chosen)
    yield "12a", Answer("Filled", f"By {design_of(study)}.")
    yield "12b", Answer("Filled", "See Methods, under Preparation.")
    models = (
        f"{counted(len(study.performance), 'model')}; the final one is {study.labels[study.final]}"
    )
    yield "12c", Answer("Filled", f"{models}. See Methods, under Models.")
    balance = f"Resampled ({plan.preparation.resample}): see Methods."
    yield "13", Answer("Filled", balance if plan.preparation.resamples else "Not rebalanced.")
    call = "the likeliest class is called"
    if card.threshold is not None:
        call = f"people are flagged from {percent(card.threshold)}"
    yield "15", Answer("Confirm", f"A risk from 0 to 1; {call}. Add why that suits its use.")
    sides = {"site": "came from other sites", "time": "came from an earlier period"}
    side = sides.get(plan.validation.split or "", "were drawn at random from the same table")
    yield "16", Answer("Confirm", f"Training rows {side}.")
    saved = "model.diarisk, with plan.toml to rebuild it. Add where they can be had."
    yield "22", Answer("Confirm", saved) if study.saves_model else Answer("Open")
    inputs = "An impossible value or unseen category is flagged and treated as missing."
    yield "27a", Answer("Confirm", f"{inputs} A value outside the training range is flagged.")


def _external(validation: ExternalValidation) -> Answers:
    card, line = validation.original.card, validation.recalibration
    yield "12g", Answer("Filled", f"By the saved model, {card.name}, from its file.")
    yield "13", Answer("Filled", "Not rebalanced.")
    yield "16", Answer("Confirm", f"The model was calibrated to {card.population}.")
    if validation.shift:
        yield "20c", Answer("Filled", "See the shift in each predictor.")
    if line is None:
        yield from dict.fromkeys(("12f", "24"), Answer("Not applicable")).items()
    else:
        yield "12f", Answer("Filled", "A new intercept and slope, judged by cross-validation.")
        yield "24", Answer("Filled", f"The slope is {line.slope:.2f}: see Recalibration.")
