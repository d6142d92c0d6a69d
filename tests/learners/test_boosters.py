"""The exported trees against the libraries' own predictions."""

from dataclasses import replace

import numpy as np
import pytest
from xgboost import DMatrix

from diarisk.fitting import FitContext, Layout
from diarisk.learners import CatBoostClassifier, XGBoostClassifier, catboost, xgboost
from diarisk.predictors.links import margins_of
from tests.synthetic import mixed_sample


@pytest.mark.parametrize("rounds", [None, 25])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_xgboost(n_classes, rounds):
    sample = mixed_sample(500, n_classes)  # its training values lie exactly on the thresholds
    prior = margins_of(sample.class_shares)
    booster = XGBoostClassifier(n_estimators=rounds).boost(sample, FitContext(), prior)
    rows = DMatrix(sample.X, base_margin=np.tile(prior, (len(sample), 1)))
    theirs = booster.predict(rows, output_margin=True).reshape(len(sample), -1)
    np.testing.assert_allclose(xgboost.export(booster, prior)(sample.X), theirs, atol=1e-5)


@pytest.mark.parametrize("one_hot_max_size", [2, 20])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_catboost_with_its_own_categories(n_classes, one_hot_max_size):
    sample, rng = mixed_sample(800, n_classes), np.random.default_rng(0)
    ward = (4 * sample.y + rng.integers(9, size=800)) % 12
    sample = replace(
        sample, X=np.column_stack([ward, sample.X]), layout=Layout.of([13, 0, 0, 0, 2, 4])
    )
    prior, levels = margins_of(sample.class_shares), sample.layout.levels
    model = CatBoostClassifier(one_hot_max_size=one_hot_max_size).boost(sample, FitContext(), prior)
    X = sample.X.copy()
    X[:20, 0] = 12  # a level that training never showed
    theirs = model.predict(catboost.pool(X, levels), "RawFormulaVal").reshape(800, -1) + prior
    predictor = catboost.export(model, levels, prior)
    assert any(step.kind == "lookup" for step in predictor.walk())
    np.testing.assert_allclose(predictor(X), theirs, atol=1e-5)


@pytest.mark.parametrize("learner", [XGBoostClassifier(), CatBoostClassifier()])
def test_a_gap_that_training_never_showed_is_scored_as_typical(learner):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(600, 1))
    learner.fit(X, 2 * X[:, 0] + rng.logistic(size=600) > 0)
    missing, typical = learner.predict_proba([[np.nan], [np.median(X)]])
    np.testing.assert_allclose(missing, typical)


def test_catboost_leaves_no_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    CatBoostClassifier().learn(mixed_sample(100), FitContext())
    assert not list(tmp_path.iterdir())
