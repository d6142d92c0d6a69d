"""Stacked generalisation (Wolpert, Neural Networks 1992)."""

from collections.abc import Mapping

from diarisk.fitting import FitContext, Layout, Sample
from diarisk.learners.base import Learner
from diarisk.learners.crossfit import CrossFit, cross_fit, inner_folds
from diarisk.learners.ensembles.base import Ensemble, Members, side_by_side
from diarisk.learners.registry import as_learner
from diarisk.predictors.compose import chain
from diarisk.predictors.links import ToProbabilities


class StackingClassifier(Ensemble):
    """A meta-learner on the members' out-of-fold probabilities.

    `meta` is a learner or a model name, usually "logistic", "random_forest" or "xgboost".
    """

    usual_members = ("random_forest", "knn", "dnn")

    def __init__(
        self,
        members: Members = None,
        meta: Learner | str = "logistic",
        random_state: int | None = None,
    ) -> None:
        self.members = members
        self.meta = meta
        self.random_state = random_state

    def combine(
        self, fits: Mapping[str, CrossFit], sample: Sample, context: FitContext
    ) -> CrossFit:
        below = side_by_side(fits).then(ToProbabilities(len(fits)))
        votes = sample.with_columns(below.margins, Layout.of([0] * below.margins.shape[1]))
        meta = as_learner(self.meta)
        # Cross-fitted too: a forest's fit to its own rows would mislead calibration and threshold.
        above = cross_fit(meta, inner_folds(votes, context), context).result()
        return CrossFit(chain(below.predictor, above.predictor), above.margins)
