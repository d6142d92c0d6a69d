"""Numbers and names as a journal prints them."""

import math
from collections import Counter

from diarisk.data.cells import yes_no
from diarisk.data.cohort import Cohort
from diarisk.data.schema import Schema
from diarisk.evaluate import Estimate
from diarisk.report.document import Cell

NOT_ESTIMABLE = "not estimable"

METRICS = {
    "auroc": "AUROC",
    "average_precision": "Average precision",
    "log_loss": "Log loss",
    "brier": "Brier score",
    "calibration_slope": "Calibration slope",
    "calibration_in_the_large": "Calibration-in-the-large",
    "observed_expected": "Observed / expected",
    "ece": "Calibration error (ECE)",
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "PPV",
    "npv": "NPV",
    "f1": "F1",
    "hamming_loss": "Hamming loss",
}


def number(value: float, digits: int = 3, signed: bool = False) -> str:
    """
    >>> number(-0.0004), number(-1234.5, 1), number(0.02, signed=True), number(math.nan)
    ('0.000', '−1,234.5', '+0.020', 'not estimable')
    """
    if not math.isfinite(value):
        return NOT_ESTIMABLE
    sign = "+" if signed and round(value, digits) else ""
    return f"{value:{sign}z,.{digits}f}".replace("-", "−")


def percent(share: float, digits: int = 1) -> str:
    return f"{number(100 * share, digits)}%" if math.isfinite(share) else NOT_ESTIMABLE


def p_value(p: float) -> str:
    """
    >>> p_value(0.0004), p_value(0.0496), p_value(0.31), p_value(1)
    ('<0.001', '0.050', '0.31', '>0.99')
    """
    if p < 0.001:
        return "<0.001"
    return ">0.99" if p > 0.99 else number(p, 3 if p < 0.1 else 2)


def interval(estimate: Estimate, digits: int = 3) -> str:
    """Empty where there is none."""
    if not all(map(math.isfinite, (estimate.value, estimate.low, estimate.high))):
        return ""
    return f"{number(estimate.low, digits)} to {number(estimate.high, digits)}"


def cell(estimate: Estimate, digits: int = 3, signed: bool = False) -> Cell:
    """A value and its interval, with one more place if the limits would otherwise look alike.

    >>> cell(Estimate(0.8301, 0.8282, 0.8321), 2)
    Cell(text='0.830', aside='0.828 to 0.832')
    """
    low, high = estimate.low, estimate.high
    digits += low < high and round(low, digits) == round(high, digits)
    return Cell(number(estimate.value, digits, signed), interval(estimate, digits))


def percent_cell(share: Estimate, digits: int = 0) -> Cell:
    limits = f"{percent(share.low, digits)} to {percent(share.high, digits)}"
    return Cell(percent(share.value, digits), limits if share.low < share.high else "")


def bracketed(estimate: Estimate, digits: int = 2, signed: bool = False) -> str:
    """An estimate in a sentence.

    >>> bracketed(Estimate(0.836, 0.807, 0.864))
    '0.84 (95% CI 0.81 to 0.86)'
    """
    shown = cell(estimate, digits, signed)
    return f"{shown.text} (95% CI {shown.aside})" if shown.aside else shown.text


def quoted(estimate: Estimate) -> str:
    """An estimate that is already inside brackets.

    >>> quoted(Estimate(0.836, 0.807, 0.864))
    '0.84, 95% CI 0.81 to 0.86'
    """
    shown = cell(estimate, 2)
    return f"{shown.text}, 95% CI {shown.aside}" if shown.aside else shown.text


def digits_for(spread: float) -> int:
    """The decimal places that show two or three figures of a quantity's spread."""
    if not math.isfinite(spread) or spread <= 0:
        return 1
    return min(max(1 - math.floor(math.log10(spread / 5)), 0), 8)


def class_labels(cohort: Cohort) -> list[str]:
    """A code such as 1 or "yes" means nothing without the name of the outcome."""
    if all(len(name) > 4 and yes_no(name.casefold()) is None for name in cohort.classes):
        return list(cohort.classes)
    return [f"{cohort.outcome} = {name}" for name in cohort.classes]


def predictor_labels(schema: Schema) -> list[str]:
    """Clinical names, but the table's own headers for two columns that share one."""
    uses = Counter(column.label for column in schema.columns)
    return [c.label if uses[c.label] == 1 else c.name for c in schema.columns]


def sentence_case(text: str) -> str:
    return text[:1].upper() + text[1:]


def per_class(cohort: Cohort) -> str:
    """The end of a caption, where a figure has a panel for each class."""
    return " Each panel sets one class against the rest." if len(cohort.classes) > 2 else ""
