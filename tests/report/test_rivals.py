import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm
from statsmodels.stats.multitest import multipletests

from diarisk.evaluate import Difference
from diarisk.report.rivals import contests, holm

KEY = ("xgboost", "auroc")


def difference(value, error):
    half = norm.ppf(0.975) * error
    # No count of 1,000 resamples gives less than 0.002.
    return Difference(
        value, value - half, value + half, max(2 * norm.sf(abs(value / error)), 0.002)
    )


def among_duds(result, count):
    return {KEY: result} | {(f"dud{i}", "auroc"): difference(0.0, 0.01) for i in range(count)}


@given(st.lists(st.floats(0, 1), min_size=1, max_size=45))
def test_holm_agrees_with_statsmodels(p):
    assert holm(p) == pytest.approx(multipletests(p, method="holm")[1])


def test_a_test_that_could_not_be_made_finds_nothing():
    unknown = {KEY: Difference(0.1, math.nan, math.nan, math.nan)}
    assert not contests(unknown, None)[0].suggestive
    assert not contests({KEY: difference(0.1, 0.01)}, unknown)[0].clear


def test_the_p_value_from_an_interval_is_that_of_the_normal_test():
    (contest,) = contests({KEY: difference(-0.025, 0.01)}, None)
    assert contest.bootstrap_p == pytest.approx(2 * norm.sf(2.5))


def test_a_gain_must_be_found_by_both_tests():
    strong, weak = {KEY: difference(0.04, 0.01)}, {KEY: difference(0.04, 0.04)}
    assert contests(strong, strong)[0].clear
    assert not contests(strong, weak)[0].clear
    assert not contests(weak, strong)[0].clear


def test_folds_that_point_the_other_way_confirm_nothing():
    assert not contests({KEY: difference(0.04, 0.01)}, {KEY: difference(-0.04, 0.01)})[0].clear


def test_a_marginal_gain_is_lost_among_many_rivals():
    marginal = difference(0.022, 0.01)
    assert contests(among_duds(marginal, 0), None)[0].clear
    assert not contests(among_duds(marginal, 41), None)[0].clear


def test_a_large_gain_survives_many_rivals_despite_the_bootstraps_smallest_p():
    assert contests(among_duds(difference(0.06, 0.01), 41), None)[0].clear


def test_twenty_equal_rivals_seldom_yield_a_winner():
    rng = np.random.default_rng(0)
    won = [
        any(c.clear for c in contests({(str(i), "auroc"): d for i, d in enumerate(draws)}, None))
        for draws in ([difference(z, 1.0) for z in rng.normal(size=20)] for _ in range(200))
    ]
    assert 0 < np.mean(won) < 0.09


def test_a_lower_log_loss_is_a_gain():
    assert contests({("dnn", "log_loss"): difference(-0.02, 0.005)}, None)[0].gain == 0.02
