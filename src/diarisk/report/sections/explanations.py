"""What drives the final model's risks."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from diarisk.evaluate import Estimate
from diarisk.explain.background import SIZE
from diarisk.explain.wording import in_sentence, joined, subject
from diarisk.report.document import Block, Figure, Paragraph, Row, Section, Table
from diarisk.report.figures import explanations as draw
from diarisk.report.figures.waterfall import waterfalls
from diarisk.report.wording import number, predictor_labels, sentence_case
from diarisk.studies.explanations import Explanations
from diarisk.studies.results import Evaluation, Study

MAX_VARIABLES, MAX_BANDS, MAX_PANELS = 12, 24, 6


def section(study: Evaluation) -> Section | None:
    if not isinstance(study, Study) or study.explanations is None:
        return None
    found = study.explanations
    blocks: list[Block] = [
        _opening(study, found),
        _overview(found),
        _bands(found),
        _dependence(found),
        _examples(found),
        _firmness(found),
    ]
    return Section("explanations", "What drives the risk", blocks)


def _opening(study: Study, found: Explanations) -> Paragraph:
    whom = f"{len(found.sample):,} rows drawn at random"
    if len(found.sample) == study.n:
        whom = f"all {study.n:,} rows"
    return Paragraph(
        "A contribution is a Shapley value: how many percentage points a variable adds to one "
        f"patient’s risk, or takes from it, against the average. These are for {whom}, in the "
        "final model as it is saved. They show what the model relies on, not what causes disease, "
        "and variables that go together share the credit.",
        lead=f"The model relies most on {_leaders(found)}.",
    )


def _leaders(found: Explanations) -> str:
    sizes = found.importance.sum(axis=1)
    leaders = [j for j in found.ranking[:3] if sizes[j] >= 0.1 * sizes.max()]
    return joined([in_sentence(found.sample.schema.columns[j]) for j in leaders])


def _capped(found: Explanations, shown: int) -> str:
    count = len(found.ranking)
    return f" Shown: the leading {shown} of {count:,} variables." if shown < count else ""


def _overview(found: Explanations) -> Figure:
    return Figure(
        "importance",
        "The importance of each variable, and the direction of its effect",
        "Left: the mean size of the contribution, with a 95% interval from resampling patients. "
        "Right: a dot for each of a sample of patients. Where the orange dots lie to the right, "
        "high values raise the risk. Grey is a missing value, or a category with no order."
        + _capped(found, MAX_VARIABLES),
        f"Bars of importance beside a beeswarm. The longest are for {_leaders(found)}.",
        partial(draw.overview, found, found.ranking[:MAX_VARIABLES].tolist()),
    )


def _bands(found: Explanations) -> Table:
    schema, outputs = found.sample.schema, found.sample.outputs.names
    labels, rows = predictor_labels(schema), []
    shown = found.material[: max(MAX_BANDS // len(outputs), 1)]
    for k, output in enumerate(outputs):
        if len(outputs) > 1:
            rows.append(Row([sentence_case(subject(output))], "heading"))
        for j in shown:
            size = _points(found.estimate(j, k))
            band = found.band(j, k).shown(schema.columns[j])
            rows.append(Row([labels[j], band, size], "indented" if len(outputs) > 1 else "plain"))
    return Table(
        "Decision bands: where each variable raises the risk",
        ["Variable", "Raises the risk", "Importance in points (95% CI)"],
        rows,
        "Inside its band a variable mostly raises the risk above the average, and outside it "
        "mostly lowers it. Bands depend on this cohort’s average, and are not diagnostic cut-offs."
        + _capped(found, len(shown)),
        text_columns=2,
    )


def _points(estimate: Estimate) -> str:
    value, low, high = (number(100 * v, 1) for v in (estimate.value, estimate.low, estimate.high))
    return f"{value} ({low} to {high})"


def _dependence(found: Explanations) -> Figure:
    shown = found.material[: max(MAX_PANELS // len(found.sample.outputs.names), 1)]
    return Figure(
        "dependence",
        "How the contribution changes with the value",
        "A dot is a patient whose value is known, and the decision band is shaded. Dots spread up "
        "and down where the effect depends on other variables. Each panel has its own scale."
        + _capped(found, len(shown)),
        "Scatter plots of contribution against value, for the leading variables.",
        partial(draw.dependence, found, shown),
    )


def _examples(found: Explanations) -> Figure:
    examples = found.examples
    return Figure(
        "waterfalls",
        "From the average risk to one patient’s",
        "The patients are made up from summaries of the cohort. Each bar is a contribution in "
        "percentage points. The command “diarisk explain” draws this for any patient.",
        " ".join(examples.sentence(row) for row in range(len(examples))),
        partial(waterfalls, examples),
    )


def _firmness(found: Explanations) -> Table:
    budget = found.budget
    note = (
        "Instabilities are means over the variables. The first is only the standard error of a "
        "mean, and shrinks as more patients are explained; the second shows what another fit would "
        f"change. Members and folds explain the same {budget.refitted} patients. LIME is fitted "
        f"for {found.lime.patients}, and its figures are means over them."
    )
    if budget.background < SIZE:
        note += (
            f" To save time, patients were compared with a summary of {budget.background} rows, "
            "which is coarser than the saved model’s."
        )
    if (error := float(np.sqrt(np.mean(found.sample.errors**2)))) > 0:
        note += (
            " Contributions were estimated from a sample of coalitions, with a typical standard "
            f"error of {100 * error:.2g} points."
        )
    rows = list(_firmness_rows(found))
    return Table("How firm the explanations are", ["Measure", "Value"], rows, note)


def _firmness_rows(found: Explanations) -> Iterator[Row]:
    folds, lime = found.fold_agreement, found.lime
    leading = min(len(found.ranking), 3)
    groups = {
        "Shapley instability (points of risk)": {
            "SD of importance, resampling patients": 100 * found.bootstrap_instability.mean(),
            "SD of a patient’s contribution, across bagged members": (
                100 * found.member_instability.mean()
            ),
        },
        "Agreement of importance ranks between folds": {
            "Mean Spearman correlation": folds.spearman,
            "Kendall’s W": folds.kendall_w,
        },
        "LIME beside SHAP": {
            "Spearman correlation of the variables’ ranks": lime.rank_correlation,
            f"Share of the leading {leading} variables that both name": lime.top_overlap,
            "Share of SHAP’s leading variables that LIME pushes the same way": lime.sign_agreement,
            "LIME’s local fit (R²)": lime.r_squared,
        },
    }
    for heading, figures in groups.items():
        if defined := {name: value for name, value in figures.items() if math.isfinite(value)}:
            yield Row([heading], "heading")
            yield from (
                Row([name, number(value, 2)], "indented") for name, value in defined.items()
            )
