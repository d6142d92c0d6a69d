import numpy as np
import pytest
from sklearn import ensemble, tree

from diarisk.fitting import FitContext
from diarisk.learners.forests import (
    DecisionTreeClassifier,
    ExtraTreesClassifier,
    RandomForestClassifier,
    export_tree,
    mean_shares,
)
from diarisk.prepare.bagging import grow
from tests.synthetic import mixed_sample, sample_of


@pytest.mark.parametrize("peer", [ensemble.RandomForestRegressor, ensemble.ExtraTreesRegressor])
def test_exported_trees_predict_as_scikit_learn_does(peer):
    sample = mixed_sample(n_classes=3)
    # Neighbouring float32 values leave no float32 between them for a threshold.
    sample.X[:, 2] = 1024 + 2.0**-13 * (sample.y + np.arange(400) % 3)
    sample.X[(sample.y == 2) & (np.arange(400) % 2 == 0), 0] = np.nan
    forest = peer(20, max_features=2, random_state=0).fit(sample.X, np.eye(3)[sample.y])
    gappy = np.where(np.random.default_rng(0).random((400, 5)) < 0.2, np.nan, sample.X)
    new = np.vstack([sample.X, gappy, mixed_sample(seed=1).X])
    ours = mean_shares([export_tree(member.tree_) for member in forest.estimators_])
    np.testing.assert_allclose(ours(new), forest.predict(new), atol=1e-6)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_single_tree_is_scikit_learns_classifier(n_classes):
    sample, weight = mixed_sample(n_classes=n_classes), np.linspace(1, 3, 400)
    ours = DecisionTreeClassifier(3, min_samples_leaf=20).fit(sample.X, sample.y, weight)
    peer = tree.DecisionTreeClassifier(max_depth=3, min_samples_leaf=20)
    expected = peer.fit(sample.X, sample.y, weight).predict_proba(sample.X)
    shares = sample.X
    for step in ours.predictor_.steps[:-1]:
        shares = step(shares)
    np.testing.assert_allclose(shares, expected, atol=1e-6)


@pytest.mark.parametrize(
    ("ours", "peer"),
    [
        (RandomForestClassifier, ensemble.RandomForestClassifier),
        (ExtraTreesClassifier, ensemble.ExtraTreesClassifier),
    ],
)
def test_forests_agree_with_scikit_learns_up_to_chance(ours, peer):
    sample, new = mixed_sample(), mixed_sample(seed=1).X
    settings = {"min_samples_leaf": 5, "max_features": 2, "random_state": 0}
    first, second = (
        kind(300, **settings).fit(sample.X, sample.y).predict_proba(new) for kind in (ours, peer)
    )
    assert np.abs(first - second).mean() < 0.02


def test_threads_do_not_change_the_forest():
    sample = mixed_sample()
    one, two = (RandomForestClassifier(20).learn(sample, FitContext(threads=n)) for n in (1, 2))
    np.testing.assert_array_equal(one(sample.X), two(sample.X))


def test_a_bootstrap_takes_groups_whole():
    sample = sample_of(np.arange(90)[:, None], np.arange(90) % 2, groups=np.arange(90) // 3)
    for grown in grow(sample, "bootstrap", 5, seed=0):
        assert set(np.bincount(sample.groups[grown.rows])) == {0, 3}


@pytest.mark.parametrize(
    "learner", [DecisionTreeClassifier(), RandomForestClassifier(1), ExtraTreesClassifier(1)]
)
def test_no_leaf_gives_away_the_outcome_of_one_patient_with_many_rows(learner):
    groups = np.repeat(np.arange(6), 40)
    X, y = groups[:, None], groups == 5
    assert learner.fit(X, y).predict_proba([[5]])[0, 1] > 0.99
    assert learner.fit(X, y, groups=groups).predict_proba([[5]])[0, 1] < 0.9
