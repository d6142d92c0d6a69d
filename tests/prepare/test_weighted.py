import numpy as np
import pytest

from diarisk.prepare.weighted import effective_size, thin
from tests.synthetic import sample_of


def test_effective_size_counts_groups_and_discounts_uneven_weights():
    X, y = np.zeros((4, 1)), np.zeros(4)
    assert effective_size(sample_of(X, y, groups=[0, 0, 7, 7])) == 2
    assert effective_size(sample_of(X, y, weight=[1, 1, 1, 3])) == pytest.approx(36 / 12)


def test_thinning_spares_a_rare_class_and_keeps_the_class_totals():
    y = 2 * (np.arange(10_000) < 30)
    sample = sample_of(np.zeros((10_000, 1)), y, np.linspace(1, 2, 10_000))
    thinned = thin(sample, 500, np.random.default_rng(0))
    assert np.bincount(thinned.y).tolist() == [498, 0, 30]
    np.testing.assert_allclose(
        np.bincount(thinned.y, thinned.weight), np.bincount(y, sample.weight)
    )
