"""What the outer folds say about the models, fold by fold."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from diarisk.arrays import Floats
from diarisk.evaluate import Anova, Difference, FoldComparison, anova, compare_folds, train_test_gap
from diarisk.studies.lineup import YARDSTICK
from diarisk.studies.nested import FOLD_METRICS, FoldResult


@dataclass(frozen=True)
class FoldStatistics:
    """Each mapping goes by metric (AUROC, log loss, accuracy), then by model."""

    scores: dict[str, dict[str, Floats]]
    gaps: dict[str, dict[str, Difference]]
    """The score on training rows minus that on held-out rows."""
    versus_yardstick: dict[str, dict[str, FoldComparison]]
    anova: dict[str, Anova]
    """Empty with one model or one split."""

    @classmethod
    def of(cls, folds: Sequence[FoldResult], names: Sequence[str]) -> Self:
        ratio = float(np.mean([fold.split.test_ratio for fold in folds]))
        statistics = cls({}, {}, {}, {})
        for metric in FOLD_METRICS:
            test = {n: np.array([f.scored[n].test[metric] for f in folds]) for n in names}
            train = {n: [f.scored[n].train[metric] for f in folds] for n in names}
            rivals = [name for name in names if name != YARDSTICK and YARDSTICK in names]
            statistics.scores[metric] = test
            statistics.gaps[metric] = {n: train_test_gap(train[n], test[n], ratio) for n in names}
            statistics.versus_yardstick[metric] = {
                name: compare_folds(test[name], test[YARDSTICK], ratio) for name in rivals
            }
            if len(names) > 1 and len(folds) > 1:
                statistics.anova[metric] = anova(test)
        return statistics


def selection_shares(
    folds: Sequence[FoldResult], variables: Sequence[str]
) -> dict[str, dict[str, float]]:
    """By selector, then by variable: the share of training sets in which it was chosen."""
    runs = [selections for fold in folds for selections in fold.selections]
    shares = {}
    for selector in runs[0] if runs else ():
        counts = Counter(j for selections in runs for j in selections[selector].variables)
        shares[selector] = {name: counts[j] / len(runs) for j, name in enumerate(variables)}
    return shares
