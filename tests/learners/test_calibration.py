import numpy as np
import statsmodels.api as sm
from scipy.special import expit, logit
from sklearn.isotonic import IsotonicRegression

from diarisk.learners.calibration import calibrator, fit_weights, prevalence_shift
from diarisk.predictors.links import margins_of, probabilities
from tests.synthetic import sample_of


def overconfident(n, seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.normal(-1, 1.5, (n, 1))
    return 2 * truth + 1, sample_of(truth, rng.random(n) < expit(truth[:, 0]))


def test_platt_on_many_rows_is_logistic_regression():
    margins, sample = overconfident(50_000)
    intercept, slope = sm.Logit(sample.y, sm.add_constant(margins)).fit(disp=0).params
    np.testing.assert_allclose(
        calibrator("platt", margins, sample)(margins), slope * margins + intercept, atol=0.02
    )


def test_platt_on_few_rows_is_shrunk_towards_no_change():
    margins, sample = overconfident(60)
    free = sm.Logit(sample.y, sm.add_constant(margins)).fit(disp=0).params[1]
    assert free + 0.05 < fit_weights(margins[None], sample)[0][0] < 1


def test_isotonic_agrees_with_scikit_learn():
    margins, sample = overconfident(2000)
    new = np.linspace(-4, 3, 200)[:, None]
    theirs = IsotonicRegression(out_of_bounds="clip").fit(expit(margins), sample.y)
    ours = probabilities(calibrator("isotonic", margins, sample)(new))[:, 1]
    np.testing.assert_allclose(ours, theirs.predict(expit(new)), atol=3e-4)


def test_the_prevalence_shift_is_bayes_rule():
    shifted = prevalence_shift(np.array([0.2, 0.8]), 0.1)(np.array([[logit(0.8)], [logit(0.9)]]))
    odds = 9 / 4 * (1 / 9)
    np.testing.assert_allclose(expit(shifted[:, 0]), [0.1, odds / (1 + odds)])


def test_with_three_classes_the_milder_ones_keep_their_proportions():
    shares = np.array([0.15, 0.05, 0.8])
    shifted = prevalence_shift(shares, 0.2)(margins_of(shares[None]))
    np.testing.assert_allclose(probabilities(shifted), [[0.6, 0.2, 0.2]])
