"""Plain logistic regression, the yardstick."""

from diarisk.fitting import FitContext, Sample
from diarisk.fitting.likelihood import Logistic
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
        return Logistic.of(sample, 1 / self.C).fit().linear
