import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import simpson
from scipy.interpolate import CubicSpline
from scipy.special import expit

from diarisk.learners import SplineLogisticClassifier
from diarisk.learners._spline_basis import Bends, as_step

GRID = np.linspace(-1.8, 1.8, 50)


def fitted_curve(truth, n):
    rng = np.random.default_rng(0)
    X = rng.uniform(-2, 2, size=(n, 2))
    model = SplineLogisticClassifier().fit(X, rng.random(n) < expit(truth(X[:, 0])))
    return model.predictor_(np.column_stack([GRID, 0 * GRID]))[:, 0]


def test_recovers_a_known_curve():
    curve = fitted_curve(lambda x: np.sin(2 * x), 20_000)
    assert np.abs(curve - np.sin(2 * GRID)).max() < 0.15


def test_a_straight_line_stays_straight():
    curve = fitted_curve(lambda x: x, 1000)
    assert np.abs(curve - np.polyval(np.polyfit(GRID, curve, 1), GRID)).max() < 0.1


def test_copies_of_rows_are_no_more_evidence():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(150, 3)), rng.integers(2, size=150)
    copy = np.tile(np.arange(150), 8)
    once = SplineLogisticClassifier().fit(X, y).predict_proba(X)
    copied = SplineLogisticClassifier().fit(X[copy], y[copy], groups=copy).predict_proba(X)
    assert np.abs(copied - once).max() < 0.02


def test_the_ridge_penalty_is_the_integrated_squared_curvature():
    rng = np.random.default_rng(0)
    bends = Bends.learn(0, rng.gamma(2, size=500), 7)
    x = np.linspace(bends.knots[0], bends.knots[-1], 4001)
    ratios = [
        simpson(CubicSpline(bends.knots, bends.heights @ c, bc_type="natural")(x, 2) ** 2, x=x)
        / (c @ c)
        for c in rng.normal(size=(4, 5))
    ]
    np.testing.assert_allclose(ratios, ratios[0], rtol=1e-4)


@given(st.integers(0, 1000), st.integers(3, 10))
def test_the_saved_curves_are_the_fitted_ones_inside_and_beyond_the_knots(seed, n_knots):
    rng = np.random.default_rng(seed)
    X = np.column_stack([rng.normal(size=200), rng.integers(4, size=200)])
    bends = [Bends.learn(j, X[:, j], n_knots) for j in range(2)]
    coefs = [rng.normal(size=(bend.heights.shape[1], 3)) for bend in bends]
    new = rng.normal(scale=4, size=(50, 2))
    expected = np.hstack([bend(new) @ coef for bend, coef in zip(bends, coefs, strict=True)])
    np.testing.assert_allclose(as_step(bends, coefs)(new), expected, atol=1e-8)
