"""How far a patient's risk might move if the model were fitted to another cohort of the same size.

Bagged member k never saw inner fold k, so the members are the replicates of a delete-a-group
jackknife (Kott, Journal of Official Statistics 17:521, 2001), taken here on the log-odds.
"""

from collections.abc import Sequence

import numpy as np

from diarisk.arrays import Floats
from diarisk.predictors.compose import in_blocks
from diarisk.predictors.links import margins_of, probabilities
from diarisk.predictors.step import Step

LEVEL = 0.95


def risk_interval(
    members: Sequence[Step], outputs: Floats, X: Floats, risk: Floats
) -> tuple[Floats, Floats]:
    """Lower and upper limits around `risk`, which has shape (patients, outputs)."""
    from scipy.special import expit, stdtrit  # slow to import, and predicting does not need it

    freedom = len(members) - 1
    replicates = [_log_odds(probabilities(in_blocks(m, X)) @ outputs) for m in members]
    margin = stdtrit(freedom, (1 + LEVEL) / 2) * np.sqrt(freedom * np.var(replicates, axis=0))
    centre = _log_odds(risk)
    return np.minimum(expit(centre - margin), risk), np.maximum(expit(centre + margin), risk)


def _log_odds(risk: Floats) -> Floats:
    return margins_of(np.stack([1 - risk, risk], axis=-1))[..., 0]
