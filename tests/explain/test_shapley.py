import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from diarisk.explain import Background, Shapley, summarise
from diarisk.fitting import FitContext
from diarisk.learners.calibration import calibrator
from diarisk.learners.crossfit import cross_fit, inner_folds
from diarisk.learners.networks.base import Network
from diarisk.learners.registry import LEARNERS, make_learner
from diarisk.predictors.columns import Clip, Fill, Take
from diarisk.predictors.compose import Bag, Concat, chain
from diarisk.predictors.linear import Linear
from diarisk.predictors.links import probabilities
from diarisk.predictors.networks import Dense
from diarisk.predictors.trees import Tree, Trees
from diarisk.prepare.pipeline import Preparation
from tests.explain.oracle import EVENT, brute_force
from tests.synthetic import mixed_sample, sample_of

seeds = st.integers(0, 10_000)


def quick(name, **settings):
    learner = make_learner(name, **settings)
    if hasattr(learner, "usual_members"):
        return learner.set_params(members=[quick(member) for member in learner.usual_members])
    if isinstance(learner, Network):
        return learner.set_params(epochs=3)
    few = {key: 15 for key in ("n_estimators", "iterations") if key in learner.get_params()}
    return learner.set_params(**few)


def network(rng, sizes, activation="relu"):
    shapes = pairwise(sizes)
    weights = tuple(rng.normal(size=shape) * (2 / shape[0]) ** 0.5 for shape in shapes)
    return Dense(weights, tuple(rng.normal(size=n) / 4 for n in sizes[1:]), activation)


def forest(rng, d, count=12, depth=4):
    nodes = np.arange(2 ** (depth + 1) - 1)
    left, n = np.where(nodes < 2**depth - 1, 2 * nodes + 1, -1), len(nodes)
    splits = [
        (rng.integers(d, size=n), rng.normal(size=n), rng.random(n) < 0.5) for _ in range(count)
    ]
    trees = [Tree(*split, left, left + 1, rng.normal(size=(n, 1)) / 4) for split in splits]
    return Trees.join(trees, np.zeros(1))


def blend(rng, d):
    """A model with each kind of fast path."""
    fill = Fill(np.zeros(d), np.array([0]))
    linear = Linear(rng.normal(size=(d + 1, 1)) / 2, np.zeros(1))
    nets = Bag(tuple(network(rng, [d + 1, 40, 20, 1]) for _ in range(2)))
    parts = forest(rng, d), chain(fill, nets), chain(fill, linear)
    return chain(Concat(parts), Linear(np.full((3, 1), 0.5), np.zeros(1)))


def table(rng, n, d):
    return np.where(rng.random((n, d)) < 0.1, np.nan, rng.normal(size=(n, d)).round(1))


def background_of(rng, n, d):
    return Background(table(rng, n, d), rng.dirichlet(np.full(n, 5)))


def assert_exact(predictor, background, outputs, X):
    found = Shapley(predictor, background, outputs)(X)
    expected = [brute_force(predictor, background, outputs, x) for x in X]
    assert np.abs(expected).max() > 1e-3
    np.testing.assert_allclose(found.values, expected, rtol=0, atol=1e-5)
    assert found.exact
    assert not found.errors.any()


def assert_exact_on(sample, predictor):
    X = np.vstack([sample.X[:2], sample.X[np.isnan(sample.X[:, 1])][:1]])
    background = summarise(sample.X, sample.layout.levels, size=10)
    assert np.isnan(background.rows).any()
    assert_exact(predictor, background, np.eye(sample.n_classes), X)


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("name", LEARNERS)
def test_every_learner_agrees_with_brute_force(name, n_classes):
    sample = mixed_sample(200, n_classes)
    assert_exact_on(sample, quick(name).learn(sample, FitContext()))


@pytest.mark.parametrize("meta", ["random_forest", "xgboost"])
def test_trees_on_top_of_a_stack(meta):
    sample = mixed_sample(200, 3)
    assert_exact_on(sample, quick("stacking", meta=quick(meta)).learn(sample, FitContext()))


@pytest.mark.parametrize("impute", ["mice", "median"])
def test_preparation_and_calibration_are_explained_too(impute):
    sample, context = mixed_sample(200), FitContext()
    folds = inner_folds(sample, context, Preparation(impute=impute, select=["mrmr"]))
    fit = cross_fit(quick("xgboost"), folds, context).result()
    assert_exact_on(sample, fit.then(calibrator("isotonic", fit.margins, sample)).predictor)


@given(seeds, st.integers(1, 7), st.lists(st.integers(8, 140), min_size=2, max_size=4))
def test_networks_of_any_shape(seed, d, hidden):
    rng = np.random.default_rng(seed)
    background = Background(rng.normal(size=(3, d)), np.full(3, 1 / 3))
    assert_exact(network(rng, [d, *hidden, 3]), background, np.eye(3), rng.normal(size=(3, d)))


def test_trees_that_share_nodes():
    rng = np.random.default_rng(0)
    trees = forest(rng, 4, count=1)
    repeated = replace(trees, roots=np.zeros(3, np.int32), depths=trees.depths.repeat(3))
    assert_exact(repeated, background_of(rng, 4, 4), EVENT, table(rng, 2, 4))


@pytest.mark.parametrize(("d", "exact"), [(12, True), (13, False)])
def test_values_are_exact_up_to_twelve_variables(d, exact):
    rng = np.random.default_rng(0)
    background = Background(rng.normal(size=(1, d)), np.ones(1))
    assert Shapley(blend(rng, d), background, EVENT)(table(rng, 1, d)).exact == exact


@given(seeds, st.sampled_from([1, 2, 6, 15, 30, 63, 70]), st.sampled_from([None, 1, 100]))
def test_values_sum_to_the_risk(seed, d, coalitions):
    rng = np.random.default_rng(seed)
    model, background, X = blend(rng, d), background_of(rng, 3, d), table(rng, 2, d)
    found = Shapley(model, background, EVENT)(X, coalitions=coalitions)
    risk, base = (probabilities(model(rows))[:, 1:] for rows in (X, background.rows))
    np.testing.assert_allclose(found.risk, risk, atol=1e-14)
    np.testing.assert_allclose(found.base, background.weights @ base, atol=1e-14)
    np.testing.assert_allclose(found.base + found.values.sum(axis=1), risk, rtol=0, atol=1e-12)


def ignoring_the_last(how, rng, d):
    if how == "dropped":
        return chain(Take(np.arange(d - 1)), blend(rng, d - 1))
    if how == "never split":
        return forest(rng, d - 1, count=40)
    if how == "held constant":
        limit = np.append(np.full(d - 1, 6.0), 0)
        return chain(Fill(np.zeros(d), np.array([], int)), Clip(-limit, limit), blend(rng, d))
    net = network(rng, [d, 8, 8, 1], how)
    net.weights[0][-1] = 0
    return chain(Fill(np.zeros(d), np.array([], int)), net)


@pytest.mark.parametrize("how", ["dropped", "never split", "held constant", "relu", "sigmoid"])
@given(seed=seeds, d=st.sampled_from([5, 16]))
def test_an_unused_variable_gets_exactly_zero(how, seed, d):
    rng = np.random.default_rng(seed)
    found = Shapley(ignoring_the_last(how, rng, d), background_of(rng, 4, d), EVENT)(
        table(rng, 2, d)
    )
    assert not found.values[:, -1].any()
    assert not found.errors[:, -1].any()
    assert np.count_nonzero(found.values) > d


@given(seeds)
def test_interchangeable_variables_get_equal_values(seed):
    rng = np.random.default_rng(seed)
    half, swap = blend(rng, 5), np.array([1, 0, 2, 3, 4])
    rows, X = table(rng, 3, 5), table(rng, 2, 5)
    X[:, 1] = X[:, 0]
    background = Background(np.vstack([rows, rows[:, swap]]), np.full(6, 1 / 6))
    values = Shapley(Bag((half, chain(Take(swap), half))), background, EVENT)(X).values
    np.testing.assert_allclose(values[:, 0], values[:, 1], atol=1e-7)


@pytest.mark.parametrize("d", [6, 18])
def test_a_patients_values_depend_on_nothing_else(d):
    rng = np.random.default_rng(1)
    model, background, X = blend(rng, d), background_of(rng, 5, d), table(rng, 70, d)
    explain = Shapley(model, background, EVENT)
    together = explain(X)
    with ThreadPoolExecutor(3) as pool:
        np.testing.assert_array_equal(explain(X, executor=pool).values, together.values)
    alone = Shapley(model, background, EVENT)(X[40:41])
    np.testing.assert_allclose(alone.values, together.values[40:41], rtol=0, atol=1e-13)
    np.testing.assert_allclose(alone.errors, together.errors[40:41], rtol=0, atol=1e-13)


@pytest.fixture(scope="module")
def sixteen():
    """Trees and a network on 16 variables that interact, and eight patients' exact values."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1000, 16)) + rng.normal(size=(1000, 1)) / 2
    score = X @ rng.normal(size=16) / 2 + X[:, 0] * X[:, 1] + np.sin(2 * X[:, 2])
    sample = sample_of(X, score + rng.logistic(size=1000) > 1)
    learners = make_learner("xgboost", n_estimators=60), make_learner("dnn", epochs=20)
    model = Bag(tuple(learner.learn(sample, FitContext()) for learner in learners))
    explain = Shapley(model, summarise(X, [0] * 16), EVENT)
    return model, explain, X[:8], explain(X[:8], coalitions=2**16).values


def test_a_full_budget_is_exact_on_sixteen_variables(sixteen):
    model, _, X, _ = sixteen
    background = Background(X[1:3], np.array([0.3, 0.7]))
    found = Shapley(model, background, EVENT)(X[:1], coalitions=2**16).values[0]
    np.testing.assert_allclose(found, brute_force(model, background, EVENT, X[0]), atol=1e-6)


def test_sampled_values_are_within_two_per_cent(sixteen):
    _, explain, X, exact = sixteen
    miss = np.linalg.norm(explain(X).values - exact, axis=1) / np.linalg.norm(exact, axis=1)
    assert 0 < miss.min() <= miss.max() < 0.02


@pytest.mark.parametrize("coalitions", [None, 200, 4000])
def test_standard_errors_are_honest(sixteen, coalitions):
    _, explain, X, exact = sixteen
    found = explain(X, coalitions=coalitions)
    z = (found.values - exact) / found.errors
    assert 0.7 < np.sqrt(np.mean(z**2)) < 1.3
    assert np.mean(np.abs(z) < 1.96) > 0.88


def test_no_patients_and_a_patient_who_is_the_background():
    rng = np.random.default_rng(0)
    background = background_of(rng, 1, 4)
    explain = Shapley(blend(rng, 4), background, EVENT)
    assert explain(np.empty((0, 4))).values.shape == (0, 4, 1)
    np.testing.assert_array_equal(explain(background.rows).values, np.zeros((1, 4, 1)))


def test_rows_of_the_wrong_width_are_refused():
    rng = np.random.default_rng(0)
    with pytest.raises(ValueError, match=r"shape \(patients, 4\), not \(1, 3\)"):
        Shapley(blend(rng, 4), background_of(rng, 2, 4), EVENT)(np.zeros((1, 3)))


def test_importing_brings_in_no_heavy_library():
    heavy = {"sklearn", "jax", "xgboost", "catboost", "numba", "scipy"}
    code = f"import sys, diarisk.explain; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
