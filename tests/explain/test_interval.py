import numpy as np
from scipy import stats
from scipy.special import expit

from diarisk.explain.interval import risk_interval
from diarisk.predictors.linear import Linear


def test_for_a_mean_it_is_students_interval_on_the_folds():
    folds = np.array([-1.2, -0.7, -1.0, -0.4, -1.5])
    members = [Linear(np.zeros((1, 1)), np.delete(folds, k).mean(keepdims=True)) for k in range(5)]
    risk = expit([[folds.mean()]])
    limits = risk_interval(members, np.array([[0.0], [1.0]]), np.zeros((1, 1)), risk)
    expected = expit(stats.ttest_1samp(folds, 0).confidence_interval())
    np.testing.assert_allclose(np.ravel(limits), expected)
