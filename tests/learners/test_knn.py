import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale

from diarisk.errors import InputError
from diarisk.learners.knn import KNNClassifier
from tests.synthetic import mixed_sample


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize(("k", "p"), [(1, 2), (7, 1), (7, 2), (7, 3)])
def test_the_votes_match_scikit_learn(k, p, weights):
    sample = mixed_sample(n_classes=3)
    X, y = scale(sample.X[:300, [0, 2]]), sample.y[:300]
    new = np.vstack([sample.X[300:, [0, 2]], X[:5]])
    ours = KNNClassifier(k, weights, p, leaf_size=20).fit(X, y)
    shares = ours.predictor_.steps[-2](new)
    peer = KNeighborsClassifier(k, weights=weights, p=p).fit(X, y)
    np.testing.assert_allclose(shares, peer.predict_proba(new), atol=1e-9)


def test_a_file_sorted_by_outcome_does_not_decide_ties():
    X, y = np.zeros((1000, 1)), np.arange(1000) >= 500
    assert KNNClassifier(200).fit(X, y).predict_proba([[0]])[0, 1] == pytest.approx(0.5, abs=0.1)


def test_a_long_table_is_sampled_without_changing_the_prevalence():
    X, y = np.random.default_rng(0).normal(size=(5000, 2)), np.arange(5000) < 250
    model = KNNClassifier(100, max_rows=1000).fit(X, y)
    assert len(model.predictor_.steps[-2].rows) < 1200
    assert model.predict_proba(X[:500])[:, 1].mean() == pytest.approx(0.05, abs=0.01)


def test_a_bad_setting_is_named():
    with pytest.raises(InputError, match="n_neighbors must be at least 1, not 0"):
        KNNClassifier(0).fit([[0], [1]], [0, 1])
