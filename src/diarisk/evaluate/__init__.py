"""Arrays in, statistics out. The methods are set out in docs/statistics.md."""

from diarisk.evaluate.assessment import assess
from diarisk.evaluate.censoring import HorizonOutcome, KaplanMeier, horizon_outcome, kaplan_meier
from diarisk.evaluate.correlation import Correlations, correlations
from diarisk.evaluate.delong import delong_interval, delong_test
from diarisk.evaluate.descriptives import Description, Histogram, LevelCounts, Summary, describe
from diarisk.evaluate.design import Design, Predictions
from diarisk.evaluate.folds import (
    Anova,
    FoldComparison,
    PairwiseTest,
    anova,
    compare_folds,
    corrected_t_test,
    train_test_gap,
)
from diarisk.evaluate.gains import Capacity, Workload, capacity, compare_workload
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
from diarisk.evaluate.shift import Profile, Shift, predictor_shift, profile
from diarisk.evaluate.subgroups import Subgroup, assess_subgroups
from diarisk.evaluate.thresholds import choose_threshold, classify

__all__ = [
    "Anova",
    "Band",
    "CalibrationCurve",
    "Capacity",
    "Correlations",
    "Curves",
    "DecisionCurve",
    "Description",
    "Design",
    "Difference",
    "Estimate",
    "FoldComparison",
    "Histogram",
    "HorizonOutcome",
    "KaplanMeier",
    "LevelCounts",
    "PairwiseTest",
    "Performance",
    "PrecisionRecallCurve",
    "Predictions",
    "Profile",
    "RiskDistribution",
    "RocCurve",
    "Shift",
    "Subgroup",
    "Summary",
    "Workload",
    "accuracy",
    "anova",
    "assess",
    "assess_subgroups",
    "auroc",
    "calibration_line",
    "capacity",
    "choose_threshold",
    "classify",
    "compare_folds",
    "compare_workload",
    "corrected_t_test",
    "correlations",
    "delong_interval",
    "delong_test",
    "describe",
    "horizon_outcome",
    "kaplan_meier",
    "log_loss",
    "predictor_shift",
    "profile",
    "train_test_gap",
]
