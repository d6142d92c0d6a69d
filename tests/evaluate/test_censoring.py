import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from diarisk.errors import InputError
from diarisk.evaluate import Design, horizon_outcome, kaplan_meier
from tests.evaluate.helpers import assess_risk, triple
from tests.evaluate.samples import follow_up, reference


def test_kaplan_meier_matches_r_survival():
    time, event, _ = follow_up()
    expected = reference("survey")
    assert_allclose(triple(kaplan_meier(time, event).risk_by(4)), expected["kaplan_meier"])
    weighted = kaplan_meier(time, event, 0.5 + np.arange(1, 401) % 7).risk_by(4)
    assert weighted.value == pytest.approx(expected["weighted_kaplan_meier"][0])
    assert_allclose(triple(weighted), expected["weighted_kaplan_meier"], atol=0.002)


def test_censored_metrics_match_scikit_survival():
    (time, event, risk), expected = follow_up(), reference("censored")
    outcome = horizon_outcome(time, event, expected["horizon"])
    result = assess_risk(outcome.y, risk, Design(outcome.weight), resamples=0)
    assert result.event_curves.prevalence == pytest.approx(expected["risk"])
    assert result.metrics["auroc"].value == pytest.approx(expected["auroc"])
    assert result.metrics["brier"].value == pytest.approx(expected["brier"])


@given(st.integers(0, 10**6), st.sampled_from([1, 4, 4.1, 7.5]), st.sampled_from([2, 20]))
def test_the_weighted_share_of_events_is_the_kaplan_meier_risk(seed, horizon, max_weight):
    time, event, _ = follow_up()
    weight = np.random.default_rng(seed).uniform(0.1, 3, 400)
    outcome = horizon_outcome(time, event, horizon, weight, max_weight=max_weight)
    risk = kaplan_meier(time, event, weight).risk_by(horizon).value
    assert np.average(outcome.y, weights=outcome.weight) == pytest.approx(risk)
    assert outcome.weight.sum() == pytest.approx(weight.sum())


def test_someone_who_left_early_is_not_a_non_case():
    outcome = horizon_outcome([1, 2, 3, 4, 5], [1, 0, 1, 0, 1], horizon=4)
    assert (outcome.y.tolist(), outcome.censored) == ([1, 0, 1, 0, 0], 1)
    assert_allclose(outcome.weight, [1, 0, 4 / 3, 4 / 3, 4 / 3])


def test_sites_are_weighted_apart_and_extreme_weights_are_cut():
    time = np.repeat([5, 1, 5, 2], [100, 99, 1, 10])
    site = np.repeat(["complete", "sparse", "short"], [100, 100, 10])
    outcome = horizon_outcome(time, np.isin(np.arange(210), [0, 205]), 4, groups=site)
    assert outcome.not_estimable == {"short": "no one was followed for as long as 4"}
    assert not outcome.weight[site == "short"].any()
    assert outcome.truncated == 1
    assert outcome.weight[199] / outcome.weight[1] == pytest.approx(20)


def test_a_horizon_past_all_follow_up_is_not_estimable():
    assert np.isnan(kaplan_meier([1, 2], [1, 0]).risk_by(3).value)
    assert kaplan_meier([1, 2], [1, 0]).risk_by(0.5).value == 0
    with pytest.raises(InputError, match="not estimable: the longest follow-up is 2"):
        horizon_outcome([1, 2], [1, 0], 3)
    with pytest.raises(InputError, match="time of row 2 is missing or negative"):
        horizon_outcome([1, np.nan], [1, 0], 1)
