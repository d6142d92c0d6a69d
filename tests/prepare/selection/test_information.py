import numpy as np
import pytest
from sklearn.metrics import mutual_info_score

from diarisk.prepare.selection.information import mrmr, mutual_information, relevance
from tests.synthetic import mixed_sample, sample_of


def test_matches_scikit_learn_before_the_bias_correction():
    sample, counts = mixed_sample(n_classes=3), 1 + np.arange(400) % 3
    a, b = sample.X[:, 4].astype(int), sample.y
    expected = mutual_info_score(np.repeat(a, counts), np.repeat(b, counts))
    assert mutual_information(a, b, counts, np.inf) == pytest.approx(expected)


def test_sees_a_u_shape_and_is_not_swayed_by_many_levels():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=1000), np.arange(1000) % 2
    x = np.where(y, 2 * x, x)
    X = np.column_stack([x, rng.integers(60, size=1000)])
    curved, noise = relevance(sample_of(X, y, levels=[0, 60]))
    assert curved > 0.05
    assert noise < 0.015


def test_mrmr_passes_over_a_near_copy_that_relevance_alone_would_keep():
    rng = np.random.default_rng(0)
    strong, weak, jitter, error = rng.normal(size=(4, 1000))
    X = np.column_stack([strong, strong + 0.2 * jitter, weak])
    sample = sample_of(X, 2 * strong + weak + error > 0)
    assert relevance(sample).argmin() == 2
    assert mrmr(sample, 2).variables == (0, 2)
