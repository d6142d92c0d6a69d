"""Any learner, bagged and calibrated as a study does it."""

from typing import get_args

from diarisk.fitting import FitContext, Sample
from diarisk.learners.base import Learner
from diarisk.learners.calibration import Calibration, calibrator
from diarisk.learners.crossfit import cross_fit, inner_folds
from diarisk.learners.registry import as_learner
from diarisk.predictors.step import Step
from diarisk.prepare.basic import NO_NEEDS


class CalibratedClassifier(Learner):
    """`learner` (or a model name) with Platt or isotonic calibration on out-of-fold margins."""

    needs = NO_NEEDS

    def __init__(
        self,
        learner: Learner | str = "logistic",
        method: Calibration = "platt",
        random_state: int | None = None,
    ) -> None:
        self.learner = learner
        self.method = method
        self.random_state = random_state

    def _learn(self, sample: Sample, context: FitContext) -> Step:
        if self.method not in get_args(Calibration):
            raise ValueError(f"method must be one of {get_args(Calibration)}, not {self.method!r}.")
        fit = cross_fit(as_learner(self.learner), inner_folds(sample, context), context).result()
        return fit.then(calibrator(self.method, fit.margins, sample)).predictor
