from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from diarisk.explain.designs import design


def solved(plan, game, order=slice(None)):
    values, variances = plan.solve(game(plan.coalitions[:, order])[None, :, None])
    return values[0, order, 0], variances[0, order, 0]


def test_the_security_council():
    """Shapley and Shubik (1954): five members with a veto and six without, 76/77 and 1/77."""
    values, _ = solved(design(11, 2**11), lambda S: 1.0 * (S[:, :5].all(1) & (S.sum(1) >= 7)))
    assert [values[:5].sum(), values[5:].sum()] == pytest.approx([76 / 77, 1 / 77])


@given(st.integers(1, 40), st.integers(1, 1000))
def test_any_budget_is_exact_for_interactions_of_two(players, budget):
    pairs = np.random.default_rng(budget).normal(size=(players, players))
    plan = design(players, budget)
    values, variances = solved(plan, lambda S: ((S @ pairs) * S).sum(axis=1))
    np.testing.assert_allclose(values, (pairs.sum(axis=0) + pairs.sum(axis=1)) / 2, atol=1e-8)
    np.testing.assert_allclose(variances, 0, atol=1e-12)
    assert len(np.unique(plan.coalitions, axis=0)) == len(plan.coalitions)


def test_sampling_is_unbiased_over_the_orders_of_the_players():
    worth = np.random.default_rng(0).normal(size=64)

    def game(S):
        return worth[S @ 2 ** np.arange(6)]

    plan = design(6, 40)
    estimates = np.array([solved(plan, game, list(order))[0] for order in permutations(range(6))])
    assert estimates.std(axis=0).min() > 0.01
    np.testing.assert_allclose(estimates.mean(axis=0), solved(design(6, 64), game)[0], atol=1e-5)
