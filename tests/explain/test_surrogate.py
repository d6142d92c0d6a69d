import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

from diarisk.explain import lime, summarise
from diarisk.fitting import FitContext
from diarisk.learners.registry import make_learner
from diarisk.predictors.columns import Fill, OneHot
from diarisk.predictors.compose import chain
from diarisk.predictors.linear import Linear
from diarisk.predictors.links import ToMargins, probabilities
from tests.explain.oracle import EVENT
from tests.synthetic import mixed_sample

SAMPLE = mixed_sample(2000)
LEVELS = SAMPLE.layout.levels
BACKGROUND = summarise(SAMPLE.X, LEVELS)


@pytest.fixture(scope="module")
def model():
    return make_learner("spline_logistic").learn(SAMPLE, FitContext())


def test_a_risk_made_of_rules_is_recovered():
    """0.1, plus 0.2 for a gap in column 1, plus 0.4 for level 2 of column 4."""
    rules = chain(Fill(np.zeros(5), np.array([1])), OneHot(np.array([5, 4]), np.array([1, 2])))
    risk = Linear(np.array([[-0.2, 0.2], [-0.4, 0.4]]), np.array([0.9, 0.1]))
    x = np.array([0.3, np.nan, 9.0, 1, 2])
    fit = lime(chain(rules, risk, ToMargins()), x, BACKGROUND, LEVELS, EVENT)
    np.testing.assert_allclose(fit.weights[:, 0], [0, 0.2, 0, 0, 0.4], atol=1e-6)
    np.testing.assert_allclose([fit.intercept, fit.prediction, fit.r_squared], [[0.1], [0.7], [1]])
    median, upper = np.nanquantile(SAMPLE.X, [0.5, 0.75], axis=0)
    np.testing.assert_allclose(fit.low, [median[0], np.nan, upper[2], 1, 2], atol=0.01)
    np.testing.assert_allclose(fit.high, [upper[0], np.nan, np.inf, 1, 2], atol=0.01)


def test_a_rule_that_no_background_row_meets_still_gets_its_weight():
    gap = chain(Fill(np.zeros(5), np.array([0])), Linear(np.eye(6)[:, 5:], np.zeros(1)))
    fit = lime(gap, np.array([np.nan, 0, 0, 0, 0]), BACKGROUND, LEVELS, EVENT)
    assert fit.weights[0, 0] == pytest.approx(1 / (1 + np.exp(-1)) - 0.5, abs=1e-6)


def test_the_seed_fixes_the_fit_and_matters_little(model):
    first, again, other = (
        lime(model, SAMPLE.X[0], BACKGROUND, LEVELS, np.eye(2), seed).weights for seed in (0, 0, 1)
    )
    np.testing.assert_array_equal(first, again)
    assert 0 < np.abs(first - other).max() < 0.02


def test_weights_match_a_weighted_regression_on_draws_from_the_cohort(model):
    rng, x = np.random.default_rng(0), SAMPLE.X[0]
    fit = lime(model, x, BACKGROUND, LEVELS, EVENT)
    Z = np.column_stack([rng.choice(column, 100_000) for column in SAMPLE.X.T])
    met = (fit.low < Z) & (fit.high >= Z) | (x == Z) | np.isnan(Z) & np.isnan(x)
    kernel = np.sqrt(np.exp(-(~met).sum(axis=1) / (0.75**2 * 5)))
    expected = LinearRegression().fit(met, probabilities(model(Z))[:, 1], kernel)
    np.testing.assert_allclose(fit.weights[:, 0], expected.coef_, atol=0.015)


def test_weights_are_near_those_of_the_lime_package(model):
    """It draws from a truncated normal within each quarter, so the two differ a little."""
    peer = pytest.importorskip("lime.lime_tabular")
    X = SAMPLE.X[~np.isnan(SAMPLE.X[:, 1])]
    explainer = peer.LimeTabularExplainer(X, categorical_features=[3, 4], random_state=0)
    for x in X[:3]:
        theirs = explainer.explain_instance(
            x, lambda Z: probabilities(model(Z)), num_samples=20_000
        )
        ours = lime(model, x, summarise(X, LEVELS), LEVELS, EVENT)
        expected = [weight for _, weight in sorted(theirs.local_exp[1])]
        np.testing.assert_allclose(ours.weights[:, 0], expected, atol=0.04)
        assert ours.r_squared[0] == pytest.approx(theirs.score, abs=0.05)


def test_more_variables_than_strata():
    X = np.random.default_rng(0).normal(size=(400, 45))
    last = Linear(np.eye(45)[:, -1:], np.zeros(1))
    sizes = np.abs(lime(last, np.full(45, 2.0), summarise(X, [0] * 45), [0] * 45, EVENT).weights)
    assert sizes[:-1].max() < sizes[-1, 0] / 20
