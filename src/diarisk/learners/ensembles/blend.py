"""The default final model."""

from collections.abc import Mapping

import numpy as np

from diarisk.fitting import FitContext, Sample
from diarisk.fitting.losses import row_losses
from diarisk.learners.calibration import fit_weights, weighted_sum
from diarisk.learners.crossfit import CrossFit
from diarisk.learners.ensembles.base import Ensemble, Members, side_by_side

# A member this close to the best may still help, however sure we are that it is worse alone.
CLOSE_ENOUGH = 0.05
# Below this share of the largest weight, a member costs more to run than it adds.
MIN_SHARE = 0.1


class BlendClassifier(Ensemble):
    """A calibrated weighted sum of the margins of the members that earn their place.

    A member earns it when its inner held-out log loss is within two standard errors, or 5 %, of
    the best member's. Weights are shrunk towards equal shares that sum to one. Members that keep
    patient rows are passed over, unless `allow_rows` is set or there are no others.
    """

    platt_scaled = True
    usual_members = ("logistic", "spline_logistic", "xgboost", "catboost", "dnn")

    def __init__(
        self, members: Members = None, allow_rows: bool = False, random_state: int | None = None
    ) -> None:
        self.members = members
        self.allow_rows = allow_rows
        self.random_state = random_state

    def combine(
        self, fits: Mapping[str, CrossFit], sample: Sample, context: FitContext
    ) -> CrossFit:
        rowless = {name: fit for name, fit in fits.items() if not fit.predictor.any_rows()}
        kept = _contenders(fits if self.allow_rows or not rowless else rowless, sample)
        while True:
            weights, intercept = fit_weights(np.stack([f.margins for f in kept.values()]), sample)
            if weights.min() >= MIN_SHARE * weights.max():
                break
            del kept[list(kept)[weights.argmin()]]
        joined = side_by_side(kept, weights=dict(zip(kept, weights.tolist(), strict=True)))
        return joined.then(weighted_sum(weights, intercept))


def _contenders(fits: Mapping[str, CrossFit], sample: Sample) -> dict[str, CrossFit]:
    weight = sample.evidence_weight
    losses = np.stack([row_losses(fit.margins, sample.y) for fit in fits.values()])
    means = np.average(losses, axis=1, weights=weight)
    excess = means - means.min()
    deviations = losses - losses[means.argmin()] - excess[:, None]
    error = np.sqrt(np.average(deviations**2, axis=1, weights=weight) / weight.sum())
    close = excess <= np.maximum(2 * error, CLOSE_ENOUGH * means.min())
    return {name: fit for (name, fit), keep in zip(fits.items(), close, strict=True) if keep}
