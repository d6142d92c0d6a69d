from dataclasses import replace

import numpy as np
from sklearn.metrics import roc_auc_score

from diarisk.fitting import FitContext
from diarisk.learners import LogisticClassifier
from diarisk.learners.crossfit import cross_fit, inner_folds
from diarisk.prepare.settings import Preparation
from tests.synthetic import mixed_sample, sample_of


def test_each_margin_comes_from_the_member_that_never_saw_the_row():
    sample, context = mixed_sample(200), FitContext()
    folds = inner_folds(sample, context)
    fit = cross_fit(LogisticClassifier(), folds, context).result()
    for fold in folds:
        alone = LogisticClassifier().learn(
            sample.take(np.setdiff1d(range(200), fold.held_rows)), context
        )
        np.testing.assert_allclose(fit.margins[fold.held_rows], alone(sample.X[fold.held_rows]))


def test_groups_reach_the_inner_folds():
    sample = replace(mixed_sample(200), groups=np.arange(200) // 4)
    for fold in inner_folds(sample, FitContext()):
        assert not set(fold.held.groups) & set(fold.prepared.sample.groups)


def test_a_selector_cannot_flatter_the_inner_margins():
    rng, context = np.random.default_rng(0), FitContext()
    sample = sample_of(rng.normal(size=(200, 300)), rng.integers(2, size=200))
    preparation = Preparation(select={"method": "pearson", "keep": 10})
    fit = cross_fit(
        LogisticClassifier(), inner_folds(sample, context, preparation), context
    ).result()
    assert roc_auc_score(sample.y, fit.margins) < 0.62  # selecting first would give about 0.75
