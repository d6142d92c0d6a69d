import numpy as np
import statsmodels.api as sm

from diarisk.fitting.likelihood import Logistic
from tests.synthetic import mixed_sample


def test_the_weighted_multinomial_fit_matches_statsmodels_on_repeated_rows():
    sample = mixed_sample(n_classes=3)
    Z, counts = sm.add_constant(sample.X[:, [0, 2, 3]]), 1 + np.arange(400) % 3
    peer = sm.MNLogit(np.repeat(sample.y, counts), np.repeat(Z, counts, axis=0)).fit(disp=0)
    problem = Logistic(Z, np.eye(3)[sample.y, 1:], counts.astype(float))
    for start in (None, np.full((4, 2), 5.0)):
        fit = problem.fit(start)
        np.testing.assert_allclose(fit.coef, peer.params, atol=1e-4)
        np.testing.assert_allclose(fit.log_likelihood, peer.llf, atol=1e-5)


def test_separated_classes_give_a_finite_fit():
    x = np.linspace(-1, 1, 20)
    fit = Logistic(sm.add_constant(x), (x > 0)[:, None] * 1.0, np.ones(20)).fit()
    assert np.isfinite(fit.coef).all()
    assert -0.01 < fit.log_likelihood <= 0
