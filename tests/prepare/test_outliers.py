import numpy as np
from scipy import stats

from diarisk.prepare.outliers import inliers
from tests.synthetic import sample_of


def test_the_rules_match_scipy():
    X = np.random.default_rng(0).standard_t(3, (500, 3))
    X[::7, 0] = np.nan
    sample = sample_of(X, np.arange(500) % 2)
    by_z = ~(np.abs(stats.zscore(X, nan_policy="omit")) > 3).any(axis=1)
    reach = 1.5 * stats.iqr(X, axis=0, nan_policy="omit")
    first, third = np.nanpercentile(X, [25, 75], axis=0)
    by_iqr = ~((first - reach > X) | (third + reach < X)).any(axis=1)
    assert by_iqr.sum() < by_z.sum() < 500
    np.testing.assert_array_equal(inliers(sample, ["zscore"], 3, 1.5), by_z)
    np.testing.assert_array_equal(inliers(sample, ["iqr"], 3, 1.5), by_iqr)
    np.testing.assert_array_equal(inliers(sample, ["iqr", "zscore"], 3, 1.5), by_z & by_iqr)


def test_rare_categories_and_mostly_zero_counts_are_not_outliers():
    rare = (np.arange(100) < 2)[:, None]
    assert inliers(sample_of(rare, np.zeros(100), levels=[2]), ["zscore"], 3, 1.5).all()
    assert inliers(sample_of(rare, np.zeros(100)), ["iqr"], 3, 1.5).all()


def test_a_class_is_never_removed_whole():
    y = np.arange(100) < 3
    X = (np.linspace(0, 1, 100) + 100 * y)[:, None]
    assert inliers(sample_of(X, y), ["iqr"], 3, 1.5).all()
    assert inliers(sample_of(X, 0 * y), ["iqr"], 3, 1.5).sum() == 97
