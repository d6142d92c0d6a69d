"""Arrays in, statistics out. The methods are set out in docs/statistics.md."""

from diarisk.evaluate.assessment import assess
from diarisk.evaluate.delong import delong_interval, delong_test
from diarisk.evaluate.design import Design, Predictions
from diarisk.evaluate.recalibration import calibration_line
from diarisk.evaluate.results import (
    Band,
    CalibrationCurve,
    Curves,
    DecisionCurve,
    Difference,
    Estimate,
    Performance,
    PrecisionRecallCurve,
    RiskDistribution,
    RocCurve,
)
from diarisk.evaluate.scores import accuracy, auroc, log_loss
from diarisk.evaluate.thresholds import choose_threshold, classify

__all__ = [
    "Band",
    "CalibrationCurve",
    "Curves",
    "DecisionCurve",
    "Design",
    "Difference",
    "Estimate",
    "Performance",
    "PrecisionRecallCurve",
    "Predictions",
    "RiskDistribution",
    "RocCurve",
    "accuracy",
    "assess",
    "auroc",
    "calibration_line",
    "choose_threshold",
    "classify",
    "delong_interval",
    "delong_test",
    "log_loss",
]
