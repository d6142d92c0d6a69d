"""Weighted soft voting."""

from collections.abc import Mapping, Sequence

import numpy as np

from diarisk.arrays import Floats
from diarisk.fitting import FitContext, Sample
from diarisk.learners.calibration import weighted_sum
from diarisk.learners.crossfit import CrossFit
from diarisk.learners.ensembles.base import Ensemble, Members, side_by_side
from diarisk.predictors.compose import chain
from diarisk.predictors.links import ToMargins, ToProbabilities
from diarisk.predictors.step import Step


class VotingClassifier(Ensemble):
    """The weighted mean of the members' probabilities. Weights are equal unless given."""

    usual_members = ("dnn", "knn", "random_forest")

    def __init__(
        self,
        members: Members = None,
        weights: Sequence[float] | None = None,
        random_state: int | None = None,
    ) -> None:
        self.members = members
        self.weights = weights
        self.random_state = random_state

    def combine(
        self, fits: Mapping[str, CrossFit], sample: Sample, context: FitContext
    ) -> CrossFit:
        votes = np.ones(len(fits)) if self.weights is None else np.asarray(self.weights, float)
        if votes.shape != (len(fits),) or votes.min() < 0 or not votes.any():
            raise ValueError(f"weights must be {len(fits)} numbers, none negative, not all zero.")
        shares = votes / votes.sum()
        joined = side_by_side(fits, weights=dict(zip(fits, shares.tolist(), strict=True)))
        return joined.then(soft_vote(shares, sample.n_classes))


def soft_vote(shares: Floats, n_classes: int) -> Step:
    """From members' margins side by side to the margins of their mean probability."""
    mean = weighted_sum(shares, np.zeros(n_classes))
    return chain(ToProbabilities(len(shares)), mean, ToMargins())
