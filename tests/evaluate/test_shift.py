import json
from dataclasses import asdict

import numpy as np
import pytest

from diarisk.evaluate import Profile, predictor_shift, profile


def smd(old, new):
    return predictor_shift([old], [new])[0].smd


def test_numeric_and_yes_no_columns():
    old = np.array([[1, 0], [2, 0], [3, 0], [2, 1]])
    new = np.array([[2, 1], [4, 1], [6, 0], [np.nan, 0]])
    numeric, yes_no = predictor_shift(profile(old, [0, 2]), profile(new, [0, 2]))
    assert numeric.smd == pytest.approx(2 / np.sqrt((2 / 3 + 4) / 2))
    assert numeric.missing_change == 0.25
    assert yes_no.smd == pytest.approx(0.25 / np.sqrt((0.25 * 0.75 + 0.5 * 0.5) / 2))
    assert smd(yes_no.new, yes_no.development) == pytest.approx(-yes_no.smd)


def test_several_levels_give_the_mahalanobis_distance():
    old, new = np.array([0.5, 0.3, 0.2, 0, 0]), np.array([0.2, 0.3, 0.4, 0.1, 0])
    covariance = sum(np.diag(p) - np.outer(p, p) for p in (old, new))[:3, :3] / 2
    change = (new - old)[:3]
    expected = np.sqrt(change @ np.linalg.solve(covariance, change))
    assert smd(Profile(0, shares=list(old)), Profile(0, shares=list(new))) == pytest.approx(
        expected
    )


def test_profiles_survive_json_and_show_no_lone_value():
    X = np.array([[1, np.nan, 7.3, 0], [2, np.nan, np.nan, 1]])
    profiles = profile(X, [0, 0, 0, 2])
    text = json.dumps([asdict(p) for p in profiles], allow_nan=False)
    assert "7.3" not in text
    shifts = predictor_shift([Profile(**p) for p in json.loads(text)], profiles)
    np.testing.assert_equal([shift.smd for shift in shifts], [0, np.nan, np.nan, 0])


def test_cohorts_that_do_not_overlap_are_infinitely_far_apart():
    assert smd(Profile(0, shares=(1, 0)), Profile(0, shares=(0, 1))) == np.inf
    assert smd(Profile(0, 5, 0), Profile(0, 4, 0)) == -np.inf
    assert smd(Profile(0, shares=(1, 0)), Profile(0, shares=(1, 0))) == 0
