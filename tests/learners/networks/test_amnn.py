import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import minmax_scale

from diarisk.learners.networks import AMNNClassifier


def test_learns_a_pure_product_that_logistic_regression_cannot():
    X = np.random.default_rng(0).normal(size=(5000, 4))
    y = X.prod(axis=1) > 0

    def accuracy(model):
        return model.fit(X[:3000], y[:3000]).score(X[3000:], y[3000:])

    assert accuracy(AMNNClassifier()) > 0.95
    assert accuracy(LogisticRegression()) < 0.55


def test_the_published_unit_is_the_product_of_the_min_max_scaled_inputs():
    X = np.random.default_rng(0).uniform(20, 90, size=(200, 3))
    model = AMNNClassifier(products="published", epochs=5, early_stopping=False)
    *preparation, network = model.fit(X, X[:, 0] > 50).predictor_.steps
    rows = X
    for step in preparation:
        rows = step(rows)
    factors = rows * network.slopes.T + network.intercepts.T
    np.testing.assert_allclose(factors, minmax_scale(X), atol=1e-6)


def test_a_product_of_hundreds_of_columns_stays_finite():
    X = np.random.default_rng(0).standard_t(2, size=(300, 200))
    proba = AMNNClassifier().fit(X, X[:, 0] > 0).predict_proba(np.vstack([X, 1e6 * X]))
    assert np.isfinite(proba).all()
