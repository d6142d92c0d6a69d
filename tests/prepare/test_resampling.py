from dataclasses import replace

import numpy as np
import pytest
from imblearn.over_sampling import SMOTE
from sklearn.utils.class_weight import compute_sample_weight

from diarisk.prepare.resampling import balance_weights, oversample
from tests.synthetic import mixed_sample, sample_of


def imbalanced(n=200):
    return sample_of(np.random.default_rng(0).normal(size=(n, 3)), np.arange(n) % 5 == 0)


def test_class_weights_match_scikit_learn():
    sample = mixed_sample(n_classes=3)
    expected = compute_sample_weight("balanced", sample.y)
    np.testing.assert_allclose(balance_weights(sample).weight, expected)


def test_on_scaled_rows_it_is_imbalanced_learns_smote():
    sample = imbalanced()
    sample = replace(sample, layout=replace(sample.layout, scaled=True))
    X, y = SMOTE(random_state=1).fit_resample(sample.X, sample.y)
    made = oversample(sample, 5, seed=0)
    np.testing.assert_allclose(made.X, X, atol=1e-12)
    np.testing.assert_array_equal(made.y, y)


def test_units_do_not_decide_who_is_a_neighbour():
    sample, units = imbalanced(), np.array([1, 1000, 0.01])
    rescaled = oversample(replace(sample, X=sample.X * units), 5, 0)
    np.testing.assert_allclose(rescaled.X / units, oversample(sample, 5, 0).X, atol=1e-9)


@pytest.mark.parametrize("levels", [[0, 0], [0, 4]])
def test_a_synthetic_row_has_the_group_and_weight_of_its_seed(levels):
    pair = np.arange(8) // 2  # far-apart pairs, so that a row's one neighbour is in its group
    X = np.column_stack([100 * pair + np.arange(8) % 2, pair])
    sample = sample_of(
        np.vstack([np.zeros((40, 2)), X]),
        [0] * 40 + [1] * 8,
        weight=np.append(np.ones(40), pair + 1),
        groups=np.append(np.arange(10, 50), pair),
        levels=levels,
    )
    made = oversample(sample, 1, 0)
    assert np.bincount(made.y).tolist() == [40, 40]
    assert np.ptp(np.bincount(made.y, made.weight)) < 1e-9
    np.testing.assert_array_equal(made.groups[40:], made.X[40:, 0].round() // 100)
    np.testing.assert_allclose(made.weight[40:] / made.weight[40], made.groups[40:] + 1)


def test_a_table_of_categories_alone_stays_one():
    sample = mixed_sample(n_classes=3)
    made = oversample(sample_of(sample.X[:, 3:], sample.y, levels=[2, 4]), 5, 0)
    assert np.ptp(np.bincount(made.y)) == 0
    assert set(made.X.ravel()) == {0, 1, 2, 3}


def test_tiny_and_absent_classes_are_still_balanced():
    sample = sample_of(imbalanced(23).X, [0] * 20 + [2, 2, 3])
    made = oversample(sample, 5, 0)
    assert np.bincount(made.y).tolist() == [20, 0, 20, 1]
    np.testing.assert_allclose(np.bincount(made.y, made.weight), np.array([1, 0, 1, 1]) * 41 / 3)
