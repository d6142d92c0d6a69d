"""Every model's held-out performance, side by side."""

import math
from collections.abc import Sequence
from functools import partial

from diarisk.report.document import Block, Cell, Figure, Row, Section, Table
from diarisk.report.figures.models import forest
from diarisk.report.wording import METRICS, cell, number
from diarisk.studies.results import Evaluation, Study

DIGITS = {"auroc": 3, "average_precision": 3, "log_loss": 3, "brier": 3, "calibration_slope": 2}


def section(evaluation: Evaluation) -> Section:
    note = (
        "Higher is better for AUROC and average precision, and lower for log loss and the Brier "
        "score, which also judge whether the risks are right. The ideal slope is 1."
    )
    if len(evaluation.cohort.classes) > 2:
        note += (
            " AUROC and average precision are means over the classes; the slope is that of the "
            "most severe class."
        )
    several, rows = len(evaluation.performance) > 1, metric_rows(evaluation, DIGITS)
    if isinstance(evaluation, Study):
        failures = evaluation.failures.items()
        rows += [Row([evaluation.labels[name], f"Failed: {cause}"]) for name, cause in failures]
        note += several * (
            " Models are ranked by AUROC. The final one was named before any was tested: picking "
            "the top of this table would flatter it."
        )
    columns = ["Model", *(METRICS[metric] for metric in DIGITS)]
    blocks: list[Block] = [Table("Held-out performance, with 95% intervals", columns, rows, note)]
    if several:
        blocks.append(_forest(evaluation))
    return Section("models", "Models compared" if several else "Overall performance", blocks)


def ranked(evaluation: Evaluation) -> list[str]:
    """The models by falling AUROC: the order of every table."""
    areas = {name: p.metrics["auroc"].value for name, p in evaluation.performance.items()}
    return sorted(areas, key=lambda name: math.inf if math.isnan(areas[name]) else -areas[name])


def model_row(evaluation: Evaluation, name: str, cells: Sequence[str | Cell]) -> Row:
    if name == evaluation.final:
        return Row([f"{evaluation.labels[name]} (final)", *cells], "strong")
    return Row([evaluation.labels[name], *cells])


def metric_rows(evaluation: Evaluation, digits: dict[str, int]) -> list[Row]:
    """A row for each model, with these metrics to these decimal places."""
    rows = []
    for name in ranked(evaluation):
        metrics = evaluation.performance[name].metrics
        rows.append(model_row(evaluation, name, [cell(metrics[m], d) for m, d in digits.items()]))
    return rows


def _forest(evaluation: Evaluation) -> Figure:
    names = ranked(evaluation)
    areas = [number(evaluation.performance[name].metrics["auroc"].value) for name in names]
    caption = "Lines are 95% intervals, and the final model is shaded."
    if any(performance.versus_reference for performance in evaluation.performance.values()):
        caption += (
            " Differences are from logistic regression in the same people, which is why they are "
            "more precise than the AUROCs themselves. A line that crosses zero shows no clear "
            "difference. The intervals are not widened for the number of models; the verdict "
            "allows for that."
        )
    return Figure(
        "comparison",
        "The models side by side",
        caption,
        f"A forest plot of {len(names)} models, whose AUROC runs from {areas[-1]} to {areas[0]}.",
        partial(forest, evaluation, names),
    )
