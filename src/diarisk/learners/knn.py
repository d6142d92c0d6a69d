"""k nearest neighbours (Cover and Hart 1967)."""

from typing import Literal

import numpy as np

from diarisk.errors import InputError
from diarisk.fitting import FitContext, Sample
from diarisk.learners.base import Learner
from diarisk.predictors.compose import chain
from diarisk.predictors.links import ToMargins
from diarisk.predictors.neighbours import Neighbours
from diarisk.predictors.step import Step
from diarisk.prepare.weighted import thin


class KNNClassifier(Learner):
    """The class shares among the nearest rows. The model holds those rows, which are patient data.

    `n_neighbors` defaults to the square root of the number of rows. `p` is 1 for Manhattan
    distance and 2 for Euclidean. Predicting slows with every row held, so a table longer than
    `max_rows` is sampled down to it.
    """

    def __init__(
        self,
        n_neighbors: int | None = None,
        weights: Literal["uniform", "distance"] = "uniform",
        p: float = 2,
        leaf_size: int = 30,
        max_rows: int = 20_000,
        random_state: int | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.weights = weights
        self.p = p
        self.leaf_size = leaf_size
        self.max_rows = max_rows
        self.random_state = random_state

    def _learn(self, sample: Sample, context: FitContext) -> Step:
        self._check_settings()
        rng = np.random.default_rng(context.seed)
        held = thin(sample, self.max_rows, rng)
        # Ties in distance go by position, which in a file sorted by outcome would favour a class.
        held = held.take(rng.permutation(len(held)))
        k = int(min(self.n_neighbors or round(len(held) ** 0.5), len(held)))
        vote = Neighbours(
            rows=held.X,
            labels=held.y,
            weight=held.weight,
            n_classes=int(held.n_classes),
            k=k,
            p=float(self.p),
            by_distance=self.weights == "distance",
            leaf_size=int(self.leaf_size),
        )
        # A class with no vote is unlikely, not impossible: it gets its share of one more neighbour.
        return chain(vote, ToMargins(float(sample.class_shares.min()) / (k + 1)))

    def _check_settings(self) -> None:
        if self.weights not in ("uniform", "distance"):
            raise InputError(f"knn: weights must be 'uniform' or 'distance', not {self.weights!r}.")
        for name, least in (("n_neighbors", 1), ("p", 1), ("leaf_size", 1), ("max_rows", 100)):
            if (value := getattr(self, name)) is not None and not value >= least:
                raise InputError(f"knn: {name} must be at least {least}, not {value}.")
