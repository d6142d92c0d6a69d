"""Whether any model beats logistic regression by more than noise.

The paired bootstrap allows for the luck of who was tested, and the corrected t-test on folds for
that of who was trained on. A difference is clear only if both find it, each after Holm's
adjustment for every rival and measure.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from diarisk.evaluate import Difference
from diarisk.studies.results import Evaluation, Study

ALPHA = 0.05
DIRECTIONS = {"auroc": 1, "log_loss": -1}
"""The measures on which rivals are judged, each with the sign of an improvement."""

Key = tuple[str, str]
"""A model and a measure."""


@dataclass(frozen=True)
class Contest:
    """One model against logistic regression on one measure. The p-values are adjusted."""

    model: str
    metric: str
    difference: Difference
    bootstrap_p: float
    folds_p: float | None
    """None after a single split, where the bootstrap is all there is."""

    @property
    def gain(self) -> float:
        return DIRECTIONS[self.metric] * self.difference.value

    @property
    def suggestive(self) -> bool:
        return self.bootstrap_p < ALPHA

    @property
    def clear(self) -> bool:
        return self.suggestive and (self.folds_p is None or self.folds_p < ALPHA)


def contests_of(evaluation: Evaluation) -> list[Contest]:
    paired = {
        (name, metric): performance.versus_reference[metric]
        for name, performance in evaluation.performance.items()
        if performance.versus_reference
        for metric in DIRECTIONS
    }
    if not isinstance(evaluation, Study) or evaluation.plan.validation.single:
        return contests(paired, None)
    tests = evaluation.folds.versus_yardstick
    return contests(paired, {(name, m): tests[m][name].corrected for name, m in paired})


def contests(
    paired: Mapping[Key, Difference], by_fold: Mapping[Key, Difference] | None
) -> list[Contest]:
    """Judge differences from the bootstrap, and the same differences from the folds."""
    bootstrap = holm([_normal_p(difference) for difference in paired.values()])
    folds: Sequence[float | None] = [None] * len(paired)
    if by_fold is not None:
        # Folds that point the other way confirm nothing, however small their p-value.
        agree = {key: by_fold[key].value * paired[key].value > 0 for key in paired}
        folds = holm([by_fold[key].p_value if agree[key] else 1.0 for key in paired])
    return [
        Contest(*key, paired[key], p, q) for key, p, q in zip(paired, bootstrap, folds, strict=True)
    ]


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's (1979) adjustment. A test that could not be made counts as finding nothing."""
    p = np.nan_to_num(np.asarray(p_values, float), nan=1.0)
    order = np.argsort(p)
    adjusted = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)
    return adjusted[np.argsort(order)].tolist()


def _normal_p(difference: Difference) -> float:
    """From the interval (Altman and Bland, BMJ 2011), by its arm on the side of zero.

    Counting 1,000 resamples gives nothing under 0.002, which could never survive the adjustment
    for twenty rivals.
    """
    value = difference.value
    arm = value - difference.low if value > 0 else difference.high - value
    if not arm > 0:
        return difference.p_value
    return math.erfc(NormalDist().inv_cdf(0.975) * abs(value) / arm / math.sqrt(2))
