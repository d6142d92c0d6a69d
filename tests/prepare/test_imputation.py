from dataclasses import fields, replace

import numpy as np
import pytest
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer, SimpleImputer

from diarisk.prepare.imputation import impute
from tests.synthetic import sample_of


def correlated(n, seed=0):
    rng = np.random.default_rng(seed)
    X = (rng.normal(size=(n, 1)) + 0.6 * rng.normal(size=(n, 4))) * [1, 10, 100, 1] + 50
    X[:, :3][rng.random((n, 3)) < 0.15] = np.nan
    return sample_of(X, np.zeros(n))


@pytest.mark.parametrize(
    ("method", "strategy"), [("mean", "mean"), ("median", "median"), ("mode", "most_frequent")]
)
def test_simple_imputation_matches_scikit_learn(method, strategy):
    sample = correlated(300)
    sample = replace(sample, X=sample.X.round())
    peer = SimpleImputer(strategy=strategy, add_indicator=True).fit_transform(sample.X)
    np.testing.assert_allclose(impute(sample, method, True, 0)[1].X, peer)


@pytest.mark.parametrize("method", ["mean", "median", "mice"])
def test_categories_get_the_weighted_mode(method):
    sample = sample_of([[0], [0], [3], [np.nan]], [0] * 4, [1, 1, 5, 1], levels=[4])
    assert impute(sample, method, False, 0)[1].X[-1, 0] == 3


def test_mice_matches_scikit_learn_on_new_rows():
    sample, new = correlated(2000), correlated(300, seed=1).X
    low, high = np.nanmin(sample.X, axis=0), np.nanmax(sample.X, axis=0)
    peer = IterativeImputer(min_value=low, max_value=high, max_iter=50, tol=1e-5).fit(sample.X)
    difference = impute(sample, "mice", False, 0)[0](new) - peer.transform(new)
    assert np.abs(difference / np.nanstd(sample.X, axis=0)).max() < 0.02


def test_mice_uses_categories_and_fills_a_column_that_was_complete_in_training():
    category = np.arange(900) % 3
    X = np.column_stack([category, np.array([5.0, 20.0, 10.0])[category]])
    step, _ = impute(sample_of(X, 0 * category, levels=[3, 0]), "mice", False, 0)
    filled = step(np.array([[0, np.nan], [1, np.nan], [2, np.nan], [2, 99]]))
    np.testing.assert_allclose(filled[:, 1], [5, 20, 10, 99], atol=0.05)


def test_mice_follows_the_heavier_rows():
    x = np.tile(np.linspace(-1, 1, 200), 2)
    slope = np.repeat([1, -1], 200)
    sample = sample_of(np.column_stack([x, slope * x]), 0 * slope, np.where(slope > 0, 9, 1))
    step, _ = impute(sample, "mice", False, 0)
    assert step(np.array([[1, np.nan]]))[0, 1] == pytest.approx(0.8, abs=0.01)


def test_mice_keeps_no_rows():
    step, _ = impute(correlated(500), "mice", True, 0)
    arrays = [getattr(part, field.name) for part in step.walk() for field in fields(part)]
    assert max(a.size for a in arrays if isinstance(a, np.ndarray)) == 16
