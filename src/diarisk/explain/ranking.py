"""Shapley values as a way to choose variables."""

from typing import TYPE_CHECKING

import numpy as np

from diarisk.arrays import Floats
from diarisk.explain.shapley import Shapley
from diarisk.explain.stability import class_outputs, patients_and_background

if TYPE_CHECKING:
    from diarisk.fitting import FitContext, Sample

PATIENTS, BACKGROUND, COALITIONS = 256, 16, 64


def shap_ranking(sample: "Sample", context: "FitContext") -> Floats:
    """Each column's mean absolute Shapley value in a small XGBoost model: a `Ranker`."""
    from diarisk.learners.xgboost import XGBoostClassifier  # imports scikit-learn

    predictor = XGBoostClassifier(n_estimators=60, learning_rate=0.1).learn(sample, context)
    X, background = patients_and_background(sample, PATIENTS, BACKGROUND, context.seed)
    explain = Shapley(predictor, background, class_outputs(sample.n_classes))
    return np.abs(explain(X, coalitions=COALITIONS).values).mean(axis=(0, 2))
