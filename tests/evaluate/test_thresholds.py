import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from diarisk.errors import InputError
from diarisk.evaluate import choose_threshold, classify
from tests.evaluate.helpers import calibrated


@given(st.integers(0, 10**6), st.sampled_from([0.1, 0.5, 0.8, 1.0]))
def test_the_threshold_is_the_highest_that_reaches_the_sensitivity(seed, sensitivity):
    y, risk = calibrated(80, seed)
    risk, copies = risk.round(2), np.random.default_rng(seed).integers(0, 4, 80)
    threshold = choose_threshold(y, risk, copies, sensitivity)
    cases = risk.repeat(copies * y)
    assert np.mean(cases >= threshold) >= sensitivity > np.mean(cases > threshold)


def test_classify():
    two, three = np.array([[0.8, 0.2], [0.9, 0.1], [0.4, 0.6]]), np.array([[0.3, 0.3, 0.4]])
    assert classify(two, 0.2).tolist() == [1, 0, 1]
    assert classify(two, None).tolist() == [0, 0, 1]
    assert classify(three, 0.2).tolist() == [2]


def test_bad_input_is_named():
    with pytest.raises(InputError, match=r"Write 80 % as 0\.8"):
        choose_threshold([0, 1], [0.1, 0.2], None, 80)
    with pytest.raises(InputError, match="without events"):
        choose_threshold([0, 0], [0.1, 0.2])
