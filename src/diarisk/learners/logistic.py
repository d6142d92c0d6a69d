"""Plain logistic regression, the yardstick."""

import numpy as np

from diarisk.fitting import FitContext, Sample
from diarisk.learners._regression import Regression
from diarisk.learners.base import Learner
from diarisk.predictors.step import Step


class LogisticClassifier(Learner):
    """Logistic (or multinomial) regression on standardised columns.

    `C` is the inverse of the ridge penalty, as in scikit-learn. The default barely moves a
    well-determined coefficient, and keeps one finite when a rare category separates the classes.
    """

    def __init__(self, C: float = 1.0) -> None:
        self.C = C

    def _learn(self, sample: Sample, context: FitContext) -> Step:
        if not self.C > 0:
            raise ValueError(f"C must be positive, not {self.C}.")
        regression = Regression.start(sample.X, sample.y, sample.weight, sample.n_classes)
        regression.solve(np.full(sample.X.shape[1], 1 / self.C))
        return regression.linear
