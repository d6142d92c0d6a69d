import numpy as np
import pytest
from sklearn.naive_bayes import CategoricalNB, GaussianNB

from diarisk.learners.naive_bayes import NaiveBayesClassifier
from tests.synthetic import mixed_sample


@pytest.mark.parametrize("n_classes", [2, 3])
def test_numbers_match_scikit_learn(n_classes):
    sample, weight = mixed_sample(n_classes=n_classes), np.linspace(1, 5, 400)
    X = sample.X[:, [0, 2, 4]]
    ours = NaiveBayesClassifier(smoothing=1e-9).fit(X, sample.y, weight)
    peer = GaussianNB().fit(X, sample.y, weight)
    np.testing.assert_allclose(ours.predict_proba(X), peer.predict_proba(X), atol=1e-7)


def test_categories_match_scikit_learn():
    sample = mixed_sample(n_classes=3)
    X = sample.X[:, 3:]
    ours = NaiveBayesClassifier().fit(X, sample.y, levels=[2, 4])
    peer = CategoricalNB().fit(X, sample.y)
    np.testing.assert_allclose(ours.predict_proba(X), peer.predict_proba(X))


def test_a_missing_value_is_no_evidence():
    sample = mixed_sample()
    full = NaiveBayesClassifier().fit(sample.X, sample.y, levels=sample.layout.levels)
    alone = NaiveBayesClassifier().fit(sample.X[:, :1], sample.y)
    only_first = np.where(np.arange(5) == 0, sample.X, np.nan)
    np.testing.assert_allclose(full.predict_proba(only_first), alone.predict_proba(sample.X[:, :1]))


def test_a_class_with_one_value_is_not_certain_of_it():
    X, y = np.append(np.zeros(5), np.linspace(-1, 1, 50))[:, None], np.arange(55) < 5
    assert NaiveBayesClassifier().fit(X, y).predict_proba([[0]])[0, 1] < 0.5
