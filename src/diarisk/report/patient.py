"""One patient's page: the risk, its reasons, and whose risk it is."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from diarisk.explain.wording import percent, points, subject
from diarisk.model.case import Case
from diarisk.report.document import (
    Block,
    Cell,
    Figure,
    KeyFigures,
    Notice,
    Page,
    Paragraph,
    Row,
    Section,
    Table,
)
from diarisk.report.wording import number, sentence_case

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Drawing

MAX_VARIABLES = 15
PURPOSE = "This estimate supports decisions and does not diagnose."


def patient_page(case: Case, subtitle: str) -> Page:
    """The page as plain data, with nothing drawn yet."""
    sections = [
        Section("risk", "The risk", list(_risk(case))),
        Section("reasons", "The reasons", [_waterfall(case), _reasons(case)]),
        Section("what-if", "What if", [Paragraph(case.what_if.sentence)]),
        Section("population", "Whose risk this is", list(_population(case))),
    ]
    return Page("Risk and reasons", f"{subtitle} · Outcome: {case.model.card.outcome}", sections)


def _risk(case: Case) -> Iterator[Block]:
    figures = {}
    for output, risk in case.risks.items():
        limits = case.intervals.get(output)
        aside = f"95% interval {percent(limits[0])} to {percent(limits[1])}" if limits else ""
        figures[sentence_case(subject(output))] = Cell(percent(risk), aside)
    if len(figures) == 1:
        figures["Average"] = Cell(percent(case.base))
        if (threshold := case.model.card.threshold) is not None:
            figures["Threshold"] = Cell(percent(threshold))
    yield KeyFigures(figures)
    yield Paragraph(case.explanation.sentence(0, case.output))
    if flags := case.explanation.flags[0]:
        yield Notice("Check these values", flags.split("; "))


def _waterfall(case: Case) -> Figure:
    def draw() -> "Drawing":
        from diarisk.report.figures.waterfall import waterfalls  # the terminal needs no Matplotlib

        return waterfalls(case.explanation, case.output)

    return Figure(
        "waterfall",
        "From the average risk to this patient’s",
        "Each bar is what one variable adds or takes away, in percentage points (its SHAP value).",
        case.explanation.sentence(0, case.output),
        draw,
    )


def _reasons(case: Case) -> Table:
    names, reasons = case.model.schema.names, case.explanation.reasons(0, case.output)
    rules, weights = case.rules.rules(), case.rules.weights(case.output)[0]
    named = reasons if len(reasons) <= MAX_VARIABLES + 1 else reasons[:MAX_VARIABLES]
    rows = []
    for reason in named:
        j = names.index(reason.column.name)
        shap = points(reason.contribution)
        if reason.error >= 0.0005:
            shap += f" ± {100 * reason.error:.1f}"
        rows.append(Row([reason.column.label, reason.shown, rules[j], shap, points(weights[j])]))
    if rest := reasons[len(named) :]:
        total = points(sum(reason.contribution for reason in rest))
        rows.append(Row([f"{len(rest)} other variables", "", "", total, ""]))
    columns = ["Variable", "Value", "LIME’s rule", "SHAP", "LIME"]
    return Table("Points of risk, by two methods", columns, rows, _comparison(case), text_columns=3)


def _comparison(case: Case) -> str:
    agreement, leading = case.agreement, min(len(case.model.schema.columns), 3)
    note = (
        "SHAP values add up to the gap between this risk and the average. LIME gives the risk that "
        "goes with meeting each rule, among similar patients; its rules account for "
        f"{case.rules.r_squared(case.output)[0]:.0%} of the variation nearby. The two share "
        f"{round(agreement.top_overlap[0] * leading)} of their leading {leading} variables"
    )
    if np.isfinite(correlation := agreement.rank_correlation[0]):
        note += f", with a rank correlation of {number(correlation, 2)}"
    sampled = case.explanation.errors[0, :, case.model.outputs.index(case.output)].max() >= 0.0005
    return f"{note}.{' ± is the standard error from sampling.' * bool(sampled)}"


def _population(case: Case) -> Iterator[Paragraph]:
    card = case.model.card
    text = (
        f"The model ({card.name}) predicts {card.outcome}, and was built from {card.n:,} records "
        f"with {card.events:,} events. {card.calibration_statement} For people unlike those, the "
        "risk may be too high or too low."
    )
    if case.intervals:
        text += (
            " The interval shows how far the estimate might move if the model were built from "
            "another such sample. It does not allow for what the model leaves out."
        )
    yield Paragraph(text)
    yield Paragraph("", lead=PURPOSE)
