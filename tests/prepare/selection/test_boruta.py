import numpy as np

from diarisk.fitting import FitContext
from diarisk.prepare.selection.boruta import boruta
from tests.synthetic import sample_of


def test_keeps_all_that_is_relevant_redundant_or_not_and_little_noise():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(600, 24))
    X[:, 1] = X[:, 0] + 0.1 * X[:, 1]
    X[:, 3] = X[:, 3] > 0
    y = 2 * X[:, 0] + 1.5 * X[:, 2] ** 2 + 2 * X[:, 3] + rng.logistic(size=600) > 2
    kept = boruta(sample_of(X, y), FitContext()).variables
    assert kept[:4] == (0, 1, 2, 3)
    assert len(kept) <= 5
