"""Whether the risks are as high as they say."""

from functools import partial

from diarisk.report.document import Figure, Row, Section, Table
from diarisk.report.figures import curves
from diarisk.report.sections.comparison import metric_rows
from diarisk.report.wording import METRICS, cell, class_labels, number, per_class
from diarisk.studies.results import Evaluation

DIGITS = {"calibration_slope": 2, "calibration_in_the_large": 2, "observed_expected": 2, "ece": 3}
NOTE = (
    "A slope under 1 means that risks are too extreme, and over 1 too close to the average. "
    "Calibration-in-the-large above 0, or observed / expected above 1, means that they are too low "
    "overall. ECE is the mean gap between predicted and observed risk over tenths of risk; chance "
    "alone keeps it above 0."
)


def section(evaluation: Evaluation) -> Section:
    final, each = evaluation.performance[evaluation.final], per_class(evaluation.cohort)
    curve = Figure(
        "calibration",
        "Calibration of the final model",
        "On the diagonal, risks come true as often as they say. Above it they are too low, and "
        f"below it too high. Points are tenths of the people, with 95% intervals.{each}",
        "Observed against predicted risk. The smooth curve lies on average "
        f"{number(100 * final.event_curves.calibration.e_avg, 1)} percentage points from the "
        "diagonal.",
        partial(curves.calibration, evaluation),
    )
    spread = Figure(
        "risk_by_outcome",
        "Risk by outcome",
        "The risks that the final model gave to cases and to other people. Where the two overlap, "
        f"no threshold can tell them apart.{each}",
        "Histograms of held-out predicted risk, in cases and in other people.",
        partial(curves.risk_by_outcome, evaluation),
    )
    return Section("calibration", "Calibration", [curve, spread, _table(evaluation)])


def _table(evaluation: Evaluation) -> Table:
    cohort, measures = evaluation.cohort, [METRICS[metric] for metric in DIGITS]
    if len(cohort.classes) == 2:
        rows = metric_rows(evaluation, DIGITS)
        return Table("Calibration, with 95% intervals", ["Model", *measures], rows, NOTE)
    by_class = evaluation.performance[evaluation.final].per_class
    rows = [
        Row([label, *(cell(by_class[name][m], digits) for m, digits in DIGITS.items())])
        for name, label in zip(cohort.classes, class_labels(cohort), strict=True)
    ]
    title = "Calibration of the final model by class, with 95% intervals"
    return Table(title, ["Class", *measures], rows, NOTE)
