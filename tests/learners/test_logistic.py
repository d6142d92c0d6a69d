import numpy as np
import pytest
import statsmodels.api as sm
from sklearn.linear_model import LogisticRegression

from diarisk.learners import LogisticClassifier


def standard_rows(n_classes):
    rng = np.random.default_rng(0)
    X = rng.uniform(size=(500, 3))
    weight = rng.uniform(0.2, 2, 500)
    X -= np.average(X, axis=0, weights=weight)
    X /= np.sqrt(np.average(X**2, axis=0, weights=weight))
    y = np.digitize(X @ [1, -0.5, 0] + rng.logistic(size=500), [0.0, 1.0][: n_classes - 1])
    return X, y, weight


@pytest.mark.parametrize("n_classes", [2, 3])
def test_agrees_with_scikit_learn(n_classes):
    X, y, weight = standard_rows(n_classes)
    theirs = LogisticRegression(C=0.1, tol=1e-10).fit(X, y, weight).predict_proba(X)
    ours = LogisticClassifier(C=0.1).fit(X, y, weight).predict_proba(X)
    np.testing.assert_allclose(ours, theirs, atol=1e-5)


def test_without_a_penalty_it_is_maximum_likelihood():
    X, y, _ = standard_rows(2)
    theirs = sm.Logit(y, sm.add_constant(X)).fit(disp=0).predict()
    np.testing.assert_allclose(
        LogisticClassifier(1e9).fit(X, y).predict_proba(X)[:, 1], theirs, 1e-4
    )
