"""Synthetic rows from imbalanced-learn, each traced to the row that it grew from."""

from typing import Any

import numpy as np
from imblearn.over_sampling import SMOTE, SMOTENC
from scipy.sparse import issparse
from sklearn.neighbors import NearestNeighbors

from diarisk.arrays import Bools, Floats, Ints


class _DenseNeighbours(NearestNeighbors):
    """SMOTE-NC hands over a sparse matrix, in which the search is many times slower."""

    def fit(self, X: Any, y: None = None) -> Any:
        return super().fit(X.toarray() if issparse(X) else X)

    def kneighbors(self, X: Any = None, *rest: Any, **named: Any) -> Any:
        return super().kneighbors(X.toarray() if issparse(X) else X, *rest, **named)


def synthesise(
    points: Floats, nominal: Bools, count: int, neighbours: int, seed: int
) -> tuple[Floats, Ints]:
    """`count` new rows of one class, and the row that each started from."""
    n, width = points.shape
    if nominal.all():
        # SMOTE-NC needs a number. A random one only shuffles the order of near neighbours.
        points = np.column_stack([points, np.random.default_rng(seed).random(n)])
    settings = {
        "sampling_strategy": {1: n + count},
        "k_neighbors": _DenseNeighbours(n_neighbors=min(neighbours + 1, n)),
        "random_state": seed % 2**32,
    }
    categories = np.flatnonzero(nominal).tolist()
    sampler = SMOTENC(categories, **settings) if categories else SMOTE(**settings)
    seeds = []
    generate = sampler._generate_samples

    # imbalanced-learn does not publish which row each new one came from.
    def record(X: Any, data: Any, near: Any, rows: Ints, *rest: Any, **named: Any) -> Any:
        seeds.append(rows)
        return generate(X, data, near, rows, *rest, **named)

    sampler._generate_samples = record
    # It also insists on a second class, for which a copy of one row will do.
    made, _ = sampler.fit_resample(np.vstack([points, points[:1]]), np.append(np.ones(n, int), 0))
    return made[n + 1 :, :width], np.concatenate(seeds)
