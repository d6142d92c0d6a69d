import numpy as np
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from diarisk.errors import InputError
from diarisk.fitting import Splitter
from diarisk.learners.svm import SVMClassifier
from tests.synthetic import sample_of


def ring(n, seed=0):
    rng = np.random.default_rng(seed)
    X = scale(rng.normal(size=(n, 3)))
    risk = 1 / (1 + np.exp(4 - 1.5 * (X[:, 0] ** 2 + X[:, 1] ** 2)))
    return X, rng.random(n) < risk, risk


def test_matches_scikit_learns_platt_scaled_machine_on_the_same_folds():
    X, y, _ = ring(400)
    folds = Splitter().split(sample_of(X, y), 0)
    peer = CalibratedClassifierCV(SVC(C=2, gamma=1 / 3), cv=folds, ensemble=False).fit(X, y)
    ours = SVMClassifier(C=2, balanced=False).fit(X, y)
    np.testing.assert_allclose(ours.predict_proba(X), peer.predict_proba(X), atol=2e-3)


@pytest.mark.parametrize("max_exact_rows", [3000, 0])
def test_both_forms_recover_a_curved_risk(max_exact_rows):
    X, y, _ = ring(2000)
    new, _, risk = ring(1000, seed=1)
    predicted = SVMClassifier(max_exact_rows=max_exact_rows).fit(X, y).predict_proba(new)[:, 1]
    assert np.abs(predicted - risk).mean() < 0.07
    assert predicted.mean() == pytest.approx(risk.mean(), abs=0.03)


def test_copies_do_not_make_it_sure_of_noise():
    groups = np.repeat(np.arange(100), 4)
    X, y = np.random.default_rng(0).normal(size=(100, 10))[groups], groups % 2

    def confidence(**given):
        return SVMClassifier(C=10, gamma=1).fit(X, y, **given).predict_proba(X + 0.3).std()

    assert confidence(groups=groups) < confidence() / 2


def test_a_bad_setting_is_named():
    with pytest.raises(InputError, match="gamma must be above 0, not 0"):
        SVMClassifier(gamma=0).fit([[0], [1]], [0, 1])
