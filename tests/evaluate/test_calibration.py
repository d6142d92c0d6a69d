import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy.special import logit
from sklearn.calibration import calibration_curve

from diarisk.evaluate import Design, calibration_line
from diarisk.evaluate.bootstrap import Bootstrap, Tally
from diarisk.evaluate.calibration import Calibration
from diarisk.evaluate.design import SamplingUnits
from diarisk.evaluate.lowess import lowess
from diarisk.evaluate.recalibration import log_odds
from tests.evaluate.helpers import assess_risk, calibrated
from tests.evaluate.samples import expit, formula_sample


def test_matches_rms_val_prob():
    y, risk, _ = formula_sample()
    result = assess_risk(y, risk, resamples=0)
    expected = {
        "brier": 0.1671158467,
        "observed_expected": 1.0166407,
        "calibration_slope": 0.676870,
        "calibration_in_the_large": 0.050026,
    }
    assert {k: result.metrics[k].value for k in expected} == pytest.approx(expected, abs=1e-6)
    assert calibration_line(y, risk) == pytest.approx((-0.045382, 0.676870), abs=1e-6)
    curve = result.event_curves.calibration
    assert_allclose(
        [curve.e_avg, curve.e_90, curve.e_max], [0.060160, 0.098578, 0.109706], atol=1e-6
    )
    assert curve.spiegelhalter_z == pytest.approx(3.190040, abs=1e-6)


@pytest.mark.parametrize(("shift", "stretch"), [(0, 1), (4, 0.05), (-6, 4), (1, -1)])
def test_fits_match_statsmodels_however_wrong_the_risks(shift, stretch):
    y, risk = calibrated(400)
    risk = expit(shift + stretch * logit(risk))
    x, weight = log_odds(risk), np.random.default_rng(1).uniform(0.2, 3, 400)
    options = {"family": sm.families.Binomial(), "var_weights": weight}
    line = sm.GLM(y, sm.add_constant(x), **options).fit().params
    offset = sm.GLM(y, np.ones(400), offset=x, **options).fit(start_params=[-shift]).params
    assert_allclose(calibration_line(y, risk, weight), line, atol=1e-6)
    metrics = assess_risk(y, risk, Design(weight), resamples=0).metrics
    assert metrics["calibration_in_the_large"].value == pytest.approx(offset[0], abs=1e-6)


@pytest.mark.parametrize(("n", "certain"), [(60, 0), (3000, 0), (3000, 30)])
def test_binned_resamples_are_close_to_exact_refits(n, certain):
    y, risk = calibrated(n)
    risk[:certain] = risk[:certain].round()
    calibration = Calibration.of(y == 1, risk, np.ones(n))
    bootstrap = Bootstrap(SamplingUnits.of(Design(), n), 100, seed=0)
    sums, weights = bootstrap.replicate([calibration.knot_tally(), Tally.of(np.arange(n), n)])
    exact = np.array([calibration_line(y, risk, weight)[1] for weight in weights[:, 0].T])
    error = calibration.coefficients(sums)["calibration_slope"] - exact
    assert np.sqrt(np.mean(error**2)) < 0.02 * exact.std()


@pytest.mark.parametrize("digits", [8, 2])
def test_lowess_matches_statsmodels(digits):
    y, risk = calibrated(1500)
    order = np.argsort(risk)
    y, risk = y[order].astype(float), risk[order].round(digits)
    expected = sm.nonparametric.lowess(y, risk, 2 / 3, it=0, delta=0.01 * np.ptp(risk))[:, 1]
    assert_allclose(lowess(risk, y, np.ones(1500)), expected, atol=1e-6)


def test_the_band_is_as_wide_as_the_curve_varies():
    samples = [calibrated(800, seed) for seed in range(100)]
    curves = [assess_risk(*sample, resamples=128).event_curves.calibration for sample in samples]
    for risk in (0.1, 0.4, 0.8):
        bands = [(c.smooth.x[abs(c.smooth.x - risk).argmin()], c.smooth.at(risk)) for c in curves]
        assert 87 <= sum(band.low <= x <= band.high for x, band in bands) <= 99


def test_groups_and_ece_match_scikit_learn():
    y, risk = calibrated(1000)
    observed, predicted = calibration_curve(y, risk**2, n_bins=10, strategy="quantile")
    result = assess_risk(y, risk**2)
    grouped = result.event_curves.calibration.grouped
    assert_allclose([grouped.value, grouped.x], [observed, predicted])
    assert result.metrics["ece"].value == pytest.approx(abs(observed - predicted).mean())
    assert result.metrics["ece"].low > 0.05
    assert assess_risk(y, risk).metrics["ece"].low == 0


@pytest.mark.parametrize("risk", [[0.1, 0.2, 0.3, 0.4], [0.1, 0.2, 0.2, 0.4], [0.4, 0.3, 0.2, 0.1]])
def test_separated_outcomes_have_no_line(risk):
    assert np.isnan(calibration_line([0, 0, 1, 1], risk)).all()
