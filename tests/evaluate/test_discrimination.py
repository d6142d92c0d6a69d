import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import metrics as sk

from diarisk.evaluate import Design
from diarisk.evaluate.bootstrap import Bootstrap, Tally
from diarisk.evaluate.design import SamplingUnits
from diarisk.evaluate.discrimination import Ranking
from tests.evaluate.helpers import assess_risk, calibrated


@pytest.mark.parametrize("digits", [1, 2, 8])
def test_each_resample_matches_scikit_learn(digits):
    y, risk = calibrated(150)
    risk = risk.round(digits)
    bootstrap = Bootstrap(SamplingUnits.of(Design(), 150), 20, seed=0)
    areas, weights = bootstrap.replicate([Ranking.of(y == 1, risk), Tally.of(np.arange(150), 150)])
    for area, score in zip(areas, (sk.roc_auc_score, sk.average_precision_score), strict=True):
        assert_allclose(area, [score(y, risk, sample_weight=w) for w in weights[:, 0].T])


def test_thinned_curves_keep_their_areas():
    y, risk = calibrated(20_000)
    result = assess_risk(y, risk, resamples=0)
    roc, precision_recall = result.event_curves.roc, result.event_curves.precision_recall
    assert len(roc.sensitivity) < 400
    area = np.trapezoid(roc.sensitivity, roc.false_positive_rate)
    assert area == pytest.approx(result.metrics["auroc"].value, abs=1e-4)
    area = precision_recall.precision @ np.diff(precision_recall.recall, prepend=0)
    assert area == pytest.approx(result.metrics["average_precision"].value, abs=0.005)


def test_the_risk_distribution_is_a_histogram_of_each_outcome():
    y, risk = calibrated(500)
    distribution = assess_risk(y, risk / 3, resamples=0).event_curves.distribution
    assert distribution.edges[-1] == pytest.approx(0.35)
    for outcome, shares in enumerate([distribution.non_events, distribution.events]):
        counts, _ = np.histogram(risk[y == outcome] / 3, distribution.edges)
        assert_allclose(shares, counts / np.sum(y == outcome))
