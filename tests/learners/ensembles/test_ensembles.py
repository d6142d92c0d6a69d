import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from diarisk.fitting import FitContext
from diarisk.learners import (
    BlendClassifier,
    HybridClassifier,
    StackingClassifier,
    VotingClassifier,
)
from diarisk.learners.crossfit import CrossFit
from diarisk.learners.ensembles.pareto import knee, pareto_front
from diarisk.predictors.columns import Take
from diarisk.predictors.links import probabilities
from tests.synthetic import mixed_sample, sample_of


def opinions(n, errors):
    """Members whose margins are the true log-odds plus noise of these sizes."""
    rng = np.random.default_rng(0)
    truth = rng.normal(0, 1.5, n)
    X = truth[:, None] + rng.normal(size=(n, len(errors))) * errors
    fits = {f"m{j}": CrossFit(Take(np.array([j])), X[:, [j]]) for j in range(len(errors))}
    return fits, sample_of(X, rng.random(n) < expit(truth)), FitContext()


def test_a_blend_drops_a_poor_member_and_beats_the_rest():
    fits, sample, context = opinions(5000, [0.6, 0.6, 3.0])
    blend = BlendClassifier().combine(fits, sample, context)
    assert list(blend.details["weights"]) == ["m0", "m1"]
    assert blend.loss(sample) < min(fit.loss(sample) for fit in fits.values())
    np.testing.assert_allclose(blend.predictor(sample.X), blend.margins)


def test_blend_weights_leave_equal_shares_only_on_evidence():
    def lead(n):
        weights = BlendClassifier().combine(*opinions(n, [0.1, 0.3])).details["weights"]
        return weights["m0"] - weights.get("m1", 0)

    assert abs(lead(200)) < 0.1
    assert lead(100_000) > 0.6


@pytest.mark.parametrize("allow_rows", [False, True])
def test_a_blend_takes_members_that_hold_rows_only_when_allowed(allow_rows):
    blend = BlendClassifier(["svm", "logistic"], allow_rows=allow_rows)
    assert blend.learn(mixed_sample(), FitContext()).any_rows() == allow_rows


def test_voting_is_the_weighted_mean_of_probabilities():
    fits, sample, context = opinions(50, [1.0, 1.0, 1.0])
    vote = VotingClassifier(weights=[1, 2, 2]).combine(fits, sample, context)
    risk = probabilities(vote.predictor(sample.X))[:, 1]
    np.testing.assert_allclose(risk, expit(sample.X) @ [0.2, 0.4, 0.4])


@pytest.mark.parametrize("meta", ["logistic", "random_forest", "xgboost"])
def test_stacking_learns_which_member_to_trust(meta):
    fits, sample, context = opinions(2000, [0.1, 20.0])
    stack = StackingClassifier(meta=meta).combine(fits, sample, context)
    assert stack.loss(sample) < 1.08 * fits["m0"].loss(sample)


def test_a_hybrid_leans_on_the_better_member():
    hybrid = HybridClassifier().combine(*opinions(5000, [0.1, 3.0]))
    assert hybrid.details["weights"]["m0"] >= 0.9


@pytest.mark.parametrize(("sensitivity", "rule"), [(0.5, "constraints"), (0.99, "knee")])
def test_a_hybrid_gives_up_accuracy_for_stability(sensitivity, rule):
    def instability(first, second, sample, grid, context):
        return 0.039 * grid

    learner = HybridClassifier(instability=instability, min_sensitivity=sensitivity)
    details = learner.combine(*opinions(5000, [0.1, 3.0])).details
    assert details["pareto"]["rule"] == rule
    assert details["pareto"]["chosen"] in details["pareto"]["front"]
    assert 0.3 <= details["weights"]["m0"] <= (0.5 if rule == "constraints" else 0.8)


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), min_size=1, unique=True))
def test_the_front_is_the_points_that_nothing_dominates(points):
    gain, cost = np.array(points, float).T
    free = [i for i in range(len(points)) if ((gain >= gain[i]) & (cost <= cost[i])).sum() == 1]
    assert sorted(pareto_front(gain, cost)) == free


def test_the_knee_is_where_more_cost_stops_paying():
    assert knee(np.array([0, 0.9, 0.95, 1]), np.array([0, 0.1, 0.5, 1])) == 1
