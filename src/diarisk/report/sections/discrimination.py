"""How well the risks rank people."""

from functools import partial

from diarisk.report.document import Figure, Section
from diarisk.report.figures import curves
from diarisk.report.wording import number, per_class
from diarisk.studies.results import Evaluation


def section(evaluation: Evaluation) -> Section:
    metrics = evaluation.performance[evaluation.final].metrics
    each = per_class(evaluation.cohort)
    roc = Figure(
        "roc",
        "ROC curves",
        "Each point is a threshold: the share of cases found, against the share of other people "
        f"flagged. Nearer the top left is better. The area under the curve is the AUROC.{each}",
        f"ROC curves. The final model’s AUROC is {number(metrics['auroc'].value)}.",
        partial(curves.roc, evaluation),
    )
    precision = Figure(
        "precision_recall",
        "Precision-recall curves",
        "The share of those flagged who are cases, as more of the cases are found. Higher is "
        f"better. Unlike the ROC curve, it depends on how common the outcome is.{each}",
        "Precision-recall curves. The final model’s average precision is "
        f"{number(metrics['average_precision'].value)}.",
        partial(curves.precision_recall, evaluation),
    )
    return Section("discrimination", "Discrimination", [roc, precision])
