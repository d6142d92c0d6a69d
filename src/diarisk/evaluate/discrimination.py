"""How well risks rank events above non-events."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from diarisk.arrays import Bools, Floats, Ints
from diarisk.evaluate.bootstrap import Block
from diarisk.evaluate.results import PrecisionRecallCurve, RocCurve
from diarisk.evaluate.weighted import ratio

POINTS = 301


@dataclass(frozen=True)
class Ranking:
    """The rows from the highest risk to the lowest."""

    order: Ints
    event: Bools
    closes: Bools
    """Whether the curves turn or step after this row. They never do within a tie."""

    @classmethod
    def of(cls, event: Bools, risk: Floats) -> Self:
        order = np.argsort(-risk)
        event, risk = event[order], risk[order]
        ends = np.flatnonzero(np.append(risk[1:] != risk[:-1], True))
        has_event = np.diff(np.cumsum(event)[ends], prepend=0) > 0
        closes = np.zeros(len(risk), bool)
        closes[ends[has_event | np.append(has_event[1:], True)]] = True
        return cls(order, event, closes)

    def __call__(self, block: Block) -> Floats:
        """AUROC, and average precision as a sum of steps (Manning et al. 2008, section 8.4)."""
        from diarisk.evaluate._kernels import sweep_ranks

        state = np.zeros((6, block.counts.shape[1]))
        cluster, weight = block.cluster[self.order], block.weight[self.order]
        sweep_ranks(block.counts, cluster, weight, self.event, self.closes, state)
        non_events, events, _, _, roc_area, precision_area = state
        return np.stack([ratio(roc_area, events * non_events), ratio(precision_area, events)])

    def rates(self, weight: Floats) -> Floats:
        """False and true positive rates, evenly spaced along the ROC curve.

        The spacing is the same in every repeat, so their curves can be averaged point by point.
        """
        by_side = weight[self.order] * np.stack([~self.event, self.event])
        passed = np.pad(np.cumsum(by_side, axis=1)[:, self.closes], ((0, 0), (1, 0)))
        if not passed[:, -1].all():
            return np.full((2, POINTS), np.nan)
        rates = passed / passed[:, -1:]
        along = np.linspace(0, 2, POINTS)
        return np.stack([np.interp(along, rates.sum(axis=0), rate) for rate in rates])


def ranking_curves(rates: Floats, prevalence: float) -> tuple[RocCurve, PrecisionRecallCurve]:
    """Both curves. Precision follows from the rates (Davis and Goadrich 2006)."""
    false, true = rates
    precision = ratio(prevalence * true, prevalence * true + (1 - prevalence) * false)
    return RocCurve(false, true), PrecisionRecallCurve(true[1:], precision[1:])
