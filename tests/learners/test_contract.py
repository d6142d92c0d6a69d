"""What every learner promises."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from diarisk import learners
from diarisk.fitting import FitContext
from diarisk.learners.registry import LEARNERS, make_learner
from diarisk.learners.search import USUAL_SPACES, Range
from diarisk.model import archive
from diarisk.predictors.links import probabilities
from tests.synthetic import mixed_sample

# Rows repeated and rows weighted differ wherever rows are drawn at random, split into folds or
# counted towards a quantile or a size, as they do for scikit-learn's own forests and boosters.
WEIGHTS_ARE_NOT_COPIES = {"check_sample_weight_equivalence_on_dense_data": "weights are not copies"}
CHEAP_MEMBERS = ("logistic", "naive_bayes")
WRAPPERS = {
    "calibrated": lambda: learners.CalibratedClassifier("naive_bayes"),
    "tuned": lambda: learners.TunedClassifier("logistic", method="grid", trials=2),
}
NAMES = [*LEARNERS, *WRAPPERS]


def learner_named(name):
    """Ensembles get cheap members here. Their usual ones are tested in whole studies."""
    learner = WRAPPERS[name]() if name in WRAPPERS else make_learner(name)
    if "members" in learner.get_params():
        learner.set_params(members=CHEAP_MEMBERS)
    return learner


@pytest.mark.parametrize("name", NAMES)
def test_scikit_learn_estimator_checks(name):
    check_estimator(
        learner_named(name), expected_failed_checks=WEIGHTS_ARE_NOT_COPIES, on_skip=None
    )


@pytest.mark.parametrize("name", NAMES)
def test_works_in_a_pipeline_under_grid_search(name):
    sample = mixed_sample(200)
    search = GridSearchCV(
        make_pipeline(StandardScaler(), learner_named(name)),
        {"standardscaler__with_std": [True, False]},
        cv=2,
        scoring="roc_auc",
        error_score="raise",
    )
    assert search.fit(sample.X, np.array(["healthy", "ill"])[sample.y]).best_score_ > 0.6
    assert set(search.predict(sample.X)) == {"healthy", "ill"}


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("name", NAMES)
def test_learns_repeatably_and_survives_saving(name, n_classes, tmp_path):
    train, test = mixed_sample(400, n_classes), mixed_sample(1000, n_classes, seed=1)
    learner, context = learner_named(name), FitContext(seed=3)
    predictor = learner.learn(train, context)
    margins = predictor(test.X)
    assert roc_auc_score(test.y == n_classes - 1, probabilities(margins)[:, -1]) > 0.7
    np.testing.assert_array_equal(clone(learner).learn(train, context)(test.X), margins)

    archive.write(tmp_path / "model", {"predictor": predictor})
    with archive.reading(tmp_path / "model") as content:
        loaded = content["predictor"]
    np.testing.assert_array_equal(loaded(test.X), margins)


@pytest.mark.parametrize("name", NAMES)
def test_row_weights_decide_between_contradictory_rows(name):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 2))
    trusted = np.arange(400) % 2 == 0
    y = (X[:, 0] > 0) == trusted
    learner = learner_named(name).fit(X, y, sample_weight=np.where(trusted, 2.0, 0.02))
    assert roc_auc_score(X[:, 0] > 0, learner.predict_proba(X)[:, 1]) > 0.9


@pytest.mark.parametrize("name", USUAL_SPACES)
def test_every_value_of_a_usual_search_space_is_a_setting(name):
    space = USUAL_SPACES[name]
    last = {k: (v.points() if isinstance(v, Range) else v)[-1] for k, v in space.items()}
    sample = mixed_sample(200)
    assert np.isfinite(make_learner(name, **last).learn(sample, FitContext())(sample.X)).all()


def test_every_model_name_is_exported():
    assert {entry.class_name for entry in LEARNERS.values()} <= set(learners.__all__)
