import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from diarisk.predictors.columns import Fill, OneHot, Take
from diarisk.predictors.compose import Bag, Concat, bagged_members, chain, in_blocks
from diarisk.predictors.linear import Linear
from diarisk.predictors.links import margins_of, probabilities


def times(factor):
    return Linear(np.array([[factor]]), np.zeros(1))


def test_each_member_takes_its_own_part_of_every_bag():
    bags = Bag((times(1.0), times(3.0))), Bag((times(10.0), times(30.0)))
    model, one = chain(Concat(bags), Linear(np.ones((2, 1)), np.zeros(1))), np.ones((1, 1))
    assert model(one) == 22
    assert [member(one) for member in bagged_members(model)] == [11, 33]
    assert bagged_members(times(1.0)) == ()


def test_sources_follow_columns_through_a_chain():
    step = chain(
        Take(np.array([2, 0])),
        OneHot(np.array([0, 1, 1]), np.array([-1, 0, 1])),
        Fill(np.zeros(3), np.array([0])),
    )
    assert step.sources(3).tolist() == [2, 0, 0, 2]
    assert step(np.array([[1, 9, np.nan]])).tolist() == [[0, 0, 1, 1]]
    assert chain(step, times(1.0)).sources(3) is None


def test_blocks_change_nothing():
    X = np.arange(1000.0)[:, None]
    assert in_blocks(times(2.0), X, width=1000).tolist() == (2 * X).tolist()


@given(st.lists(st.floats(0.001, 1), min_size=2, max_size=4))
def test_margins_and_probabilities_are_inverses(odds):
    proba = np.array([odds]) / sum(odds)
    assert probabilities(margins_of(proba)) == pytest.approx(proba)
