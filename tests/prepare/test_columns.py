import numpy as np
import pytest
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler

from diarisk.errors import InputError
from diarisk.prepare.columns import dense_columns, scale
from tests.synthetic import mixed_sample, sample_of


@pytest.mark.parametrize(
    ("method", "peer"),
    [("minmax", MinMaxScaler), ("standard", StandardScaler), ("robust", RobustScaler)],
)
def test_scaling_matches_scikit_learn_and_spares_categories(method, peer):
    sample, new = mixed_sample(), mixed_sample(seed=1).X
    scaled = scale(sample, method)[0](new)
    np.testing.assert_allclose(scaled[:, :3], peer().fit(sample.X[:, :3]).transform(new[:, :3]))
    np.testing.assert_array_equal(scaled[:, 3:], new[:, 3:])


def test_weighted_standardising_matches_scikit_learn():
    X, weight = mixed_sample().X[:, :3], np.arange(1.0, 401)
    _, scaled = scale(sample_of(X, np.zeros(400), weight), "standard")
    np.testing.assert_allclose(scaled.X, StandardScaler().fit_transform(X, sample_weight=weight))


@pytest.mark.parametrize("method", ["minmax", "standard", "robust"])
def test_units_vanish_even_from_constant_and_nearly_constant_columns(method):
    X = np.column_stack([np.full(30, 0.1), np.arange(30) == 0, np.full(30, np.nan)])
    small, large = (scale(sample_of(X * unit, np.zeros(30)), method)[1].X for unit in (1, 1000))
    np.testing.assert_allclose(small, large)
    assert not small[:, 0].any()


def test_sparse_columns_go_by_weighted_share_and_kind():
    X = np.zeros((10, 3))
    X[0] = X[1, 1] = np.nan
    sample = sample_of(X, np.zeros(10), levels=[0, 0, 2])
    assert dense_columns(sample, 0.1, 1).tolist() == [0, 2]
    assert dense_columns(sample, 1, 0.05).tolist() == [0, 1]
    with pytest.raises(InputError, match=r"the fullest lacks 50%\. Raise max_missing"):
        dense_columns(sample_of(X, np.zeros(10), [9] + 9 * [1]), 0.3, 1)
