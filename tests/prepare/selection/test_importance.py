import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import RFE
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from diarisk.fitting import FitContext
from diarisk.prepare.selection.importance import DEPTH, eliminate, forest_importance
from tests.synthetic import sample_of


def cohort(width=8):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(500, width)) + 0.5 * rng.normal(size=(500, 1))
    y = X[:, :4] @ [2, -1.5, 1, 0.5] + rng.logistic(size=500) > 0
    return sample_of(X * np.geomspace(0.01, 100, width), y)


def test_logistic_elimination_matches_scikit_learn():
    sample = cohort()
    peer = RFE(LogisticRegression(tol=1e-8), n_features_to_select=1).fit(scale(sample.X), sample.y)
    chosen = eliminate(sample, "logistic", 1, FitContext())
    assert list(chosen.scores.values()) == (8 - peer.ranking_).tolist()


def test_a_wide_table_is_cut_to_exactly_the_number_asked():
    assert eliminate(cohort(60), "logistic", 3, FitContext()).variables == (0, 1, 2)
    assert len(eliminate(cohort(60), "logistic", 57, FitContext()).variables) == 57


def test_forest_importance_is_close_to_scikit_learns():
    sample = cohort()
    peer = RandomForestClassifier(300, max_depth=DEPTH, min_samples_leaf=5, random_state=0)
    expected = peer.fit(sample.X, sample.y).feature_importances_
    np.testing.assert_allclose(forest_importance(sample, FitContext(), 300), expected, atol=0.02)
