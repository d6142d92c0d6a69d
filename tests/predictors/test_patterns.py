import numpy as np
import pytest
from scipy.special import expit

from diarisk.predictors.links import probabilities
from diarisk.predictors.patterns import ContinuationRatio, PatternLinear, RampProducts


def test_ramp_products_are_centred_and_vanish_with_a_missing_input():
    # A ramp from 10 to 20 in the first input, and a peak at 1 in the second.
    step = RampProducts(
        columns=np.array([0, 1]),
        slopes=np.array([[0.1, 1], [0, -1]]),
        offsets=np.array([[-1, 0], [1, 2]]),
        pairs=np.array([[0, 1], [1, 1]]),
        centre=np.array([0.25, 0]),
    )
    X = np.array([[15, 1], [30, 1], [15, 2], [np.nan, 1]])
    expected = [[0.25, 1, 0, 0], [0.75, 1, 0, 0], [-0.25, 0, 0, 0], [0, 1, 1, 0]]
    np.testing.assert_allclose(step(X), expected)


def test_missing_inputs_shift_coefficients_but_not_below_their_floor():
    step = PatternLinear(
        coef=np.array([[1.0, 1.0]]), shifts=np.array([[[-3.0, -3.0]]]), floor=np.array([0, -np.inf])
    )
    assert step(np.array([[1.0, 10, 0], [1, 10, 1]])).tolist() == [[11], [-20]]


def test_continuation_ratio_keeps_both_log_odds():
    logits = np.random.default_rng(0).normal(0, 4, (50, 2))
    proba = probabilities(ContinuationRatio()(logits))
    assert proba[:, 2] == pytest.approx(expit(logits[:, 0]))
    assert proba[:, 1] / proba[:, :2].sum(axis=1) == pytest.approx(expit(logits[:, 1]))
