import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from diarisk.errors import InputError
from diarisk.explain import summarise
from tests.synthetic import mixed_sample

LEVELS = [0, 0, 0, 2, 4]


@given(st.integers(10, 700), st.integers(0, 100), st.booleans())
def test_rows_are_valid_made_up_and_independent_of_order(n, seed, weighted):
    rng = np.random.default_rng(seed)
    X, weight = mixed_sample(n, seed=seed).X, rng.lognormal(size=n) if weighted else np.ones(n)
    background, order = summarise(X, LEVELS, weight), rng.permutation(n)
    assert background.weights.sum() == pytest.approx(1)
    assert background.weights.min() * n >= 10 - 1e-9
    assert set(background.rows[:, 3]) <= {0, 1}
    assert set(background.rows[:, 4]) <= {0, 1, 2, 3}
    assert not np.isin(background.rows[:, :3], X).any()
    np.testing.assert_array_equal(summarise(X[order], LEVELS, weight[order]).rows, background.rows)


def test_each_number_is_the_mean_of_a_slice():
    rows = summarise(np.arange(40.0)[:, None], [0]).rows
    assert sorted(rows[:, 0]) == [4.5, 14.5, 24.5, 34.5]


def test_visits_of_one_person_count_once():
    X = mixed_sample(600).X
    assert len(summarise(X, LEVELS, groups=np.arange(600) // 20).rows) == 3


def test_a_heavy_weight_does_not_expose_its_owner():
    weight = np.append(np.ones(99), 1000)
    assert summarise(np.arange(100.0)[:, None], [0], weight).rows.max() == 94.5


def test_a_value_known_for_few_people_is_left_out():
    X = np.where(np.arange(100) < 9, np.arange(100.0), np.nan)[:, None]
    assert np.isnan(summarise(X, [0]).rows).all()


def test_no_row_is_that_of_a_few_people():
    rng = np.random.default_rng(0)
    X = 1.0 * (rng.normal(size=(2000, 12)) + rng.normal(size=(2000, 1)) > 0.5)
    matches = (summarise(X, [2] * 12).rows[:, None] == X).all(axis=2).sum(axis=1)
    assert np.all((matches == 0) | (matches >= 10))


def test_shares_follow_the_weights():
    X = mixed_sample(4000).X
    weight = np.where(X[:, 3] == 1, 3.0, 1.0) * np.where(np.isnan(X[:, 1]), 2, 1)
    rows = summarise(X, LEVELS, weight).rows
    for trait in (lambda A: A[:, 3] == 1, lambda A: A[:, 4] == 2, lambda A: np.isnan(A[:, 1])):
        assert trait(rows).mean() == pytest.approx(np.average(trait(X), weights=weight), abs=1 / 32)


def test_values_that_are_missing_together_stay_so():
    X = np.random.default_rng(0).normal(size=(1000, 4))
    X[:250, :2] = np.nan
    missing = np.isnan(summarise(X, [0] * 4).rows)
    assert missing[:, 0].sum() == missing[:, :2].all(axis=1).sum() == 8


def test_correlations_and_mean_risk_are_the_cohorts():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(5000, 10)) + rng.normal(size=(5000, 1)) * np.linspace(-1, 1, 10)
    rows, coef = summarise(X, [0] * 10).rows, rng.normal(size=(10, 20)) / 3
    np.testing.assert_allclose(np.corrcoef(rows.T), np.corrcoef(X.T), atol=0.06)
    ratio = expit(rows @ coef - 2).mean(axis=0) / expit(X @ coef - 2).mean(axis=0)
    assert np.abs(ratio - 1).mean() < 0.03


def test_a_model_brings_the_mean_risk_closer_where_correlations_cannot():
    X = np.random.default_rng(0).normal(size=(3000, 6))

    def risk(rows):
        return expit(3 * rows[:, :3].prod(axis=1))

    def miss(**given):
        means = [risk(summarise(X, [0] * 6, seed=seed, **given).rows).mean() for seed in range(5)]
        return np.abs(means - risk(X).mean()).mean()

    assert miss(risk=risk) < min(0.01, miss() / 3)


def test_constant_and_empty_columns():
    X = np.tile([0.1, np.nan, np.nan, 1], (50, 1))
    np.testing.assert_array_equal(summarise(X, [0, 0, 3, 2]).rows, X[:5])


def test_too_few_people_are_refused():
    with pytest.raises(InputError, match="at least 10 people, and there are 9"):
        summarise(np.zeros((90, 2)), [0, 0], groups=np.arange(90) % 9)
