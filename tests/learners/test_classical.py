"""What holds for naive Bayes, neighbours, the SVM and the tree learners alike."""

import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_score

from diarisk.fitting import FitContext
from diarisk.learners.forests import (
    DecisionTreeClassifier,
    ExtraTreesClassifier,
    RandomForestClassifier,
)
from diarisk.learners.knn import KNNClassifier
from diarisk.learners.naive_bayes import NaiveBayesClassifier
from diarisk.learners.svm import SVMClassifier
from diarisk.predictors.links import probabilities
from tests.synthetic import mixed_sample

LEARNERS = {
    "naive_bayes": NaiveBayesClassifier(),
    "knn": KNNClassifier(),
    "svm": SVMClassifier(),
    "svm_fourier": SVMClassifier(max_exact_rows=0),
    "decision_tree": DecisionTreeClassifier(),
    "random_forest": RandomForestClassifier(),
    "extra_trees": ExtraTreesClassifier(),
}
every_learner = pytest.mark.parametrize("name", LEARNERS)


def proba(name, sample, X):
    return probabilities(LEARNERS[name].learn(sample, FitContext())(X))


@every_learner
@pytest.mark.parametrize("n_classes", [2, 3])
def test_learns_and_treats_rows_independently(name, n_classes):
    step = LEARNERS[name].learn(mixed_sample(600, n_classes), FitContext())
    new = mixed_sample(500, n_classes, seed=1)
    margins = step(new.X)
    assert roc_auc_score(new.y == n_classes - 1, probabilities(margins)[:, -1]) > 0.72
    np.testing.assert_allclose(step(new.X[3:4]), margins[3:4], atol=1e-9)
    assert step(new.X[:0]).shape == (0, margins.shape[1])
    assert np.isfinite(step(np.full((1, 5), np.nan))).all()
    assert any(part.holds_rows for part in step.walk()) == (name in ("knn", "svm"))


@every_learner
@pytest.mark.parametrize(("n_classes", "absent"), [(2, 0), (2, 1), (3, 0), (3, 1), (3, 2)])
def test_an_absent_class_is_unlikely_but_possible(name, n_classes, absent):
    sample = mixed_sample(300, n_classes)
    sample = sample.take(sample.y != absent)
    predicted = proba(name, sample, sample.X)
    assert predicted.shape == (len(sample), n_classes)
    assert 0 < predicted[:, absent].mean() < 0.05


@every_learner
def test_weights_move_the_risk_and_their_unit_does_not(name):
    sample = mixed_sample()
    weight = np.where(sample.y, 4.0, 1.0)
    heavy = proba(name, replace(sample, weight=weight), sample.X)
    assert heavy[:, 1].mean() > proba(name, sample, sample.X)[:, 1].mean() + 0.1
    rescaled = proba(name, replace(sample, weight=1024 * weight), sample.X)
    np.testing.assert_allclose(rescaled, heavy, atol=1e-6)


def test_predicting_imports_no_training_library():
    sample = mixed_sample()
    steps = [learner.learn(sample, FitContext()) for learner in LEARNERS.values()]
    code = (
        "import pickle, sys; steps, X = pickle.load(sys.stdin.buffer); [s(X) for s in steps];"
        "print({'sklearn', 'imblearn', 'xgboost'} & set(sys.modules))"
    )
    sent = pickle.dumps((steps, sample.X))
    assert subprocess.check_output([sys.executable, "-c", code], input=sent).strip() == b"set()"


@pytest.mark.parametrize("name", [name for name in LEARNERS if name != "decision_tree"])
def test_discriminates_on_pima(name, public_data):
    table = pd.read_csv(public_data / "pima" / "diabetes.csv").to_numpy(float, copy=True)
    measured = table[:, 1:6]
    measured[measured == 0] = np.nan
    folds = StratifiedKFold(shuffle=True, random_state=0)
    scores = cross_val_score(LEARNERS[name], table[:, :8], table[:, 8], cv=folds, scoring="roc_auc")
    assert scores.mean() >= 0.77
