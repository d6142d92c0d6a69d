"""Growing scikit-learn's trees on resamples of whole groups.

Its own forests draw rows, which would count a patient's copies or visits as separate people.
"""

from concurrent.futures import ThreadPoolExecutor
from typing import Any, Literal, NamedTuple

import numpy as np

from diarisk.arrays import Floats, Ints
from diarisk.fitting import Sample

# Beyond this, more rows a tree cost time and file size, and the forest sees them all in any case.
MAX_ROWS_PER_TREE = 50_000

Kind = Literal["single", "bootstrap", "extra"]
"""One tree on all rows; Breiman's (2001) forest; the extra trees of Geurts et al. (2006)."""


class Grown(NamedTuple):
    tree: Any
    """The `tree_` of a scikit-learn regression tree."""
    rows: Ints
    """Those it was grown on."""


def grow(
    sample: Sample, kind: Kind, count: int, seed: int, threads: int = 1, **settings: Any
) -> list[Grown]:
    """Regression trees on class indicators, whose squared error is the Gini impurity.

    With two classes the one output is the event's share; with more there is one for each class.
    """
    from sklearn import config_context
    from sklearn.tree import DecisionTreeRegressor, ExtraTreeRegressor

    X = sample.X.astype(np.float32)
    targets = np.eye(sample.n_classes)[sample.y][:, int(sample.n_classes == 2) :]
    groups = np.unique(sample.groups, return_inverse=True)[1]
    has_gaps = bool(np.isnan(X).any())  # the input check is also what finds missing values
    make = ExtraTreeRegressor if kind == "extra" else DecisionTreeRegressor
    make(**settings)._validate_params()

    def one(stream: np.random.SeedSequence) -> Grown:
        rng = np.random.default_rng(stream)
        weight = sample.weight * _draws(groups, kind, rng)
        rows = np.flatnonzero(weight)
        tree = make(random_state=np.random.RandomState(rng.bit_generator), **settings)
        with config_context(skip_parameter_validation=True):
            tree.fit(X[rows], targets[rows], weight[rows], check_input=has_gaps)
        return Grown(tree.tree_, rows)

    streams = np.random.SeedSequence(seed).spawn(count)
    if threads == 1:
        return [one(stream) for stream in streams]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(one, streams))


def _draws(groups: Ints, kind: Kind, rng: np.random.Generator) -> Ints | Floats:
    """How many times each row is drawn."""
    count = int(groups.max()) + 1
    size = max(1, min(count, count * MAX_ROWS_PER_TREE // len(groups)))
    if kind == "single" or (kind == "extra" and size == count):
        return np.ones(len(groups))
    drawn = rng.choice(count, size, replace=kind == "bootstrap")
    return np.bincount(drawn, minlength=count)[groups]
