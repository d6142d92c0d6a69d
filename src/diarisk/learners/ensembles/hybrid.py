"""A weighted pair of learners with a logistic refinement, chosen for accuracy and stability."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from diarisk.arrays import Floats
from diarisk.fitting import FitContext, Sample
from diarisk.learners.calibration import calibrator
from diarisk.learners.crossfit import CrossFit
from diarisk.learners.ensembles.base import Ensemble, Members, side_by_side
from diarisk.learners.ensembles.pareto import knee, pareto_front
from diarisk.learners.ensembles.voting import soft_vote
from diarisk.predictors.links import probabilities
from diarisk.predictors.step import Step

Instability = Callable[[Step, Step, Sample, Floats, FitContext], Floats]
"""Given two bagged members, their rows and weights for the first, each mixture's instability."""

WEIGHTS = np.linspace(0, 1, 21)


class HybridClassifier(Ensemble):
    """`sigmoid(slope * logit(a * p1 + (1 - a) * p2) + b)`, by default of a DNN and XGBoost.

    `weight` fixes `a`. Otherwise it is chosen on inner held-out predictions: by log loss or, given
    `instability` (`diarisk.explain.mixture_instability`), from the Pareto front of balanced
    accuracy and Shapley instability. There the choice is the most accurate point with instability
    under `max_instability` and sensitivity over `min_sensitivity`, or else the knee.
    """

    platt_scaled = True
    usual_members = ("dnn", "xgboost")

    def __init__(
        self,
        members: Members = None,
        weight: float | None = None,
        instability: Instability | None = None,
        max_instability: float = 0.02,
        min_sensitivity: float = 0.92,
        random_state: int | None = None,
    ) -> None:
        self.members = members
        self.weight = weight
        self.instability = instability
        self.max_instability = max_instability
        self.min_sensitivity = min_sensitivity
        self.random_state = random_state

    def combine(
        self, fits: Mapping[str, CrossFit], sample: Sample, context: FitContext
    ) -> CrossFit:
        if len(fits) != 2:
            raise ValueError(f"A hybrid has two members, not {len(fits)}.")
        if self.weight is not None and not 0 <= self.weight <= 1:
            raise ValueError(f"weight must be between 0 and 1, not {self.weight}.")
        pair = side_by_side(fits)
        grid = WEIGHTS if self.weight is None else np.array([self.weight])
        mixtures = [_refined(pair, a, sample) for a in grid]
        details: dict[str, Any] = {}
        if self.instability is None or self.weight is not None:
            best = int(np.argmin([mixture.loss(sample) for mixture in mixtures]))
        else:
            first, second = (fit.predictor for fit in fits.values())
            instability = self.instability(first, second, sample, grid, context)
            best, details["pareto"] = self._choose(mixtures, instability, sample)
        details["weights"] = dict(
            zip(fits, (float(grid[best]), float(1 - grid[best])), strict=True)
        )
        return CrossFit(mixtures[best].predictor, mixtures[best].margins, details)

    def _choose(
        self, mixtures: list[CrossFit], instability: Floats, sample: Sample
    ) -> tuple[int, dict[str, Any]]:
        recalls = np.array([_recalls(mixture.margins, sample) for mixture in mixtures])
        accuracy, sensitivity = recalls.mean(axis=1), recalls[:, -1]
        front = pareto_front(accuracy, instability)
        stable = instability[front] < self.max_instability
        eligible = front[stable & (sensitivity[front] > self.min_sensitivity)]
        best = int(
            eligible[-1] if eligible.size else front[knee(accuracy[front], instability[front])]
        )
        return best, {
            "weight": WEIGHTS.tolist(),
            "balanced_accuracy": accuracy.tolist(),
            "sensitivity": sensitivity.tolist(),
            "instability": instability.tolist(),
            "front": front.tolist(),
            "chosen": best,
            "rule": "constraints" if eligible.size else "knee",
        }


def _refined(pair: CrossFit, weight: float, sample: Sample) -> CrossFit:
    mixed = pair.then(soft_vote(np.array([weight, 1 - weight]), sample.n_classes))
    return mixed.then(calibrator("platt", mixed.margins, sample))


def _recalls(margins: Floats, sample: Sample) -> Floats:
    """Each class's recall under the rule that maximises their mean: risk over prevalence."""
    called = (probabilities(margins) / sample.class_shares).argmax(axis=1)
    found = np.bincount(sample.y, sample.weight * (called == sample.y), sample.n_classes)
    return found / (sample.class_shares * sample.weight.sum())
