import numpy as np
import pytest

from diarisk.explain import (
    bootstrap_instability,
    member_instability,
    mixture_instability,
    summarise,
)
from diarisk.explain.stability import MIXTURE_SIZE, patients_and_background
from diarisk.fitting import FitContext
from diarisk.learners.crossfit import cross_fit, inner_folds
from diarisk.learners.ensembles.voting import soft_vote
from diarisk.learners.registry import make_learner
from diarisk.predictors.compose import Concat, chain
from tests.explain.oracle import EVENT, brute_force
from tests.synthetic import mixed_sample

SAMPLE, CONTEXT = mixed_sample(300), FitContext()
BACKGROUND = summarise(SAMPLE.X, SAMPLE.layout.levels, size=6)


@pytest.fixture(scope="module")
def fits():
    folds = inner_folds(SAMPLE, CONTEXT)
    learners = {"steady": make_learner("logistic"), "jumpy": make_learner("decision_tree")}
    return {name: cross_fit(learner, folds, CONTEXT).result() for name, learner in learners.items()}


def test_the_bootstrap_figure_is_the_standard_error_of_a_mean_over_people():
    values = np.random.default_rng(0).normal(size=(200, 3, 2))
    expected = np.abs(values).std(axis=0) / np.sqrt(200)
    np.testing.assert_allclose(bootstrap_instability(values), expected, rtol=0.08)
    visits = bootstrap_instability(values.repeat(4, axis=0), groups=np.arange(800) // 4)
    np.testing.assert_allclose(visits, expected, rtol=0.08)


def test_member_instability_is_the_spread_between_members(fits):
    bag, X, weight = fits["jumpy"].predictor, SAMPLE.X[:2], np.array([1.0, 3.0])
    values = [[brute_force(member, BACKGROUND, EVENT, x) for x in X] for member in bag.members]
    expected = np.average(np.std(values, axis=0, ddof=1), axis=0, weights=weight)
    np.testing.assert_allclose(member_instability(bag, BACKGROUND, EVENT, X, weight), expected)
    assert np.isnan(member_instability(bag.members[0], BACKGROUND, EVENT, X)).all()


def test_a_mixtures_instability_is_that_of_the_mixed_model(fits):
    pair = tuple(fit.predictor for fit in fits.values())
    found = mixture_instability(*pair, SAMPLE, np.array([0, 0.3, 1]), CONTEXT)
    mixed = chain(Concat(pair), soft_vote(np.array([0.3, 0.7]), 2))
    X, background = patients_and_background(SAMPLE, *MIXTURE_SIZE, 0)
    assert found[1] == pytest.approx(member_instability(mixed, background, EVENT, X).mean())
    assert found[0] > found[1] > found[2] > 0


def test_the_hybrid_chooses_from_the_front(fits):
    hybrid = make_learner("hybrid", instability=mixture_instability)
    pareto = hybrid.combine(fits, SAMPLE, CONTEXT).details["pareto"]
    assert pareto["chosen"] in pareto["front"]
    assert pareto["instability"][0] > pareto["instability"][-1]
