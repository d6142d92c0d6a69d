"""What all ensembles share."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from diarisk.fitting import FitContext, Sample
from diarisk.learners.base import Learner
from diarisk.learners.crossfit import CrossFit, cross_fit, inner_folds
from diarisk.learners.registry import as_learner
from diarisk.predictors.compose import Concat
from diarisk.predictors.step import Step
from diarisk.prepare.basic import NO_NEEDS

Members = Sequence[Learner | str] | None
"""Learners, or model names. None stands for the ensemble's usual members."""


class Ensemble(Learner):
    """Cross-fits its members, then lets `combine` join them.

    A study calls `combine` directly, so that a member shared by several ensembles is fitted once.
    """

    needs = NO_NEEDS
    usual_members: ClassVar[tuple[str, ...]]
    members: Members

    def _learn(self, sample: Sample, context: FitContext) -> Step:
        folds = inner_folds(sample, context)
        members = self.usual_members if self.members is None else self.members
        learners = [as_learner(member) for member in members]
        pending = [cross_fit(learner, folds, context) for learner in learners]
        fits = {f"member {k}": fit.result() for k, fit in enumerate(pending)}
        return self.combine(fits, sample, context).predictor

    def combine(
        self, fits: Mapping[str, CrossFit], sample: Sample, context: FitContext
    ) -> CrossFit:
        raise NotImplementedError


def side_by_side(fits: Mapping[str, CrossFit], **details: Any) -> CrossFit:
    """One fit whose output is the margins of all of these."""
    predictors = tuple(fit.predictor for fit in fits.values())
    return CrossFit(Concat(predictors), np.hstack([fit.margins for fit in fits.values()]), details)
