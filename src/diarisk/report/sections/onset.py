"""Risks of onset within a horizon, beside the Kaplan-Meier estimate."""

from diarisk.report.document import Cell, Paragraph, Row, Section, Table
from diarisk.report.wording import number, percent, percent_cell, sentence_case
from diarisk.studies.follow_up import OnsetGroup
from diarisk.studies.results import Evaluation


def section(evaluation: Evaluation) -> Section | None:
    if (onset := evaluation.onset) is None:
        return None
    overall = onset.overall
    lead = (
        f"The mean predicted risk is {percent(overall.mean_risk, 2)}, and the Kaplan-Meier risk "
        f"is {percent(overall.kaplan_meier.value, 2)}. Of the {overall.n:,} people tested, "
        f"{onset.censored:,} left before {onset.period} without the outcome. They are given a "
        "risk, and count here for as long as they were followed. Both this estimate and the "
        "weights assume that those who left were no more and no less at risk than those who stayed."
    )
    rows = [Row(_cells(group)) for group in onset.by_risk] + [Row(_cells(overall), "strong")]
    table = Table(
        f"Predicted and observed risk within {onset.period}, with 95% intervals",
        ["By predicted risk", "Rows", "Mean risk", "Kaplan-Meier", "Observed / expected"],
        rows,
    )
    return Section("onset", f"Onset within {onset.period}", [Paragraph(lead), table])


def _cells(group: OnsetGroup) -> list[str | Cell]:
    return [
        sentence_case(group.label),
        f"{group.n:,}",
        percent(group.mean_risk, 2),
        percent_cell(group.kaplan_meier, 2),
        number(group.kaplan_meier.value / group.mean_risk, 2),
    ]
