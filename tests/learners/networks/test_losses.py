import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.special import log_softmax
from scipy.stats import entropy

from diarisk.learners.networks.losses import bernoulli_divergence, log_losses, weight_penalty


@given(arrays(float, (6, 3), elements=st.floats(-1e3, 1e3)))
def test_log_losses_match_scipy(margins):
    rows = np.arange(6)
    expected = -log_softmax(margins, axis=1)[rows, rows % 3]
    np.testing.assert_allclose(log_losses(margins, rows % 3), expected, atol=1e-9)
    expected = -log_softmax(margins[:, :2] * [0, 1], axis=1)[rows, rows % 2]
    np.testing.assert_allclose(log_losses(margins[:, 1:2], rows % 2), expected, atol=1e-9)


@given(st.floats(0.01, 0.99), st.floats(0.01, 0.99))
def test_divergence_matches_scipy(target, observed):
    expected = entropy([target, 1 - target], [observed, 1 - observed])
    assert bernoulli_divergence(target, np.array(observed)) == pytest.approx(expected, abs=1e-12)


def test_the_penalty_surface_runs_from_ridge_to_lasso():
    surface = weight_penalty(np.array([-2.0, 0.0, 0.5]), 2.0, np.array([[0.0], [0.5], [1.0]]))
    np.testing.assert_allclose(surface, [[8, 0, 0.5], [6, 0, 0.75], [4, 0, 1]])
