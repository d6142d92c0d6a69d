import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from diarisk.evaluate import Design, assess_subgroups, delong_interval, describe
from diarisk.evaluate.bootstrap import Bootstrap, Tally
from diarisk.evaluate.design import SamplingUnits
from tests.evaluate.helpers import assess_risk, binary, width
from tests.evaluate.samples import reference, survey_sample

SURVEY = reference("survey")


def resampled_weights(design, n, resamples=2000):
    bootstrap = Bootstrap(SamplingUnits.of(design, n), resamples, seed=0)
    return bootstrap.replicate([Tally.of(np.arange(n), n)])[0][:, 0, 1:]


def assert_agrees(estimate, name, freedom="degrees_of_freedom"):
    value, error = SURVEY[name]
    assert estimate.value == pytest.approx(value, abs=1e-7)
    expected = 2 * stats.t.ppf(0.975, SURVEY[freedom][0]) * error
    assert width(estimate) == pytest.approx(expected, rel=0.06)


def test_draws_are_multinomial_across_runs():
    n = 1300
    weights = resampled_weights(Design(), n)
    assert_allclose(weights.sum(axis=0), n)
    counts = np.rint(weights * (n - 1) / n).astype(int)
    seen = np.bincount(counts.ravel())[:6] / counts.size
    assert_allclose(seen, stats.binom.pmf(range(6), n - 1, 1 / n), atol=0.001)
    assert stats.chisquare(counts.sum(axis=1)).pvalue > 0.001
    assert weights[:512].sum(axis=0).var() == pytest.approx(512 * (1 - 512 / n), rel=0.1)


def test_clusters_are_drawn_whole_within_their_strata():
    design = Design(clusters=np.array([0, 0, 1, 1, 0, 2]), strata=np.array([5, 5, 5, 3, 3, 3]))
    weights = resampled_weights(design, 6)
    assert_allclose(weights[0], weights[1])
    assert_allclose(weights[1] + weights[2], 2)
    assert_allclose(weights[3:].sum(axis=0), 3)
    assert set(weights[0]) == {0, 2}


@pytest.mark.parametrize(
    ("strata", "sizes"),
    [([0, 1, 1, 2, 3, 3], [2, 2, 2]), ([0, 1, 1, 1, 2, 2], [3, 3]), ([0, 1, 2, 3, 4, 5], [6])],
)
def test_a_stratum_with_one_cluster_is_pooled(strata, sizes):
    assert SamplingUnits.of(Design(strata=np.array(strata)), 6).stratum_sizes.tolist() == sizes


def test_values_and_intervals_agree_with_r_survey():
    y, risk, design, _ = survey_sample()
    result = assess_risk(y, risk, Design(*design), resamples=5000)
    shared = SURVEY.keys() & result.metrics.keys()
    assert len(shared) == 9
    for name in shared:
        assert_agrees(result.metrics[name], name)
    assert_agrees(result.event_curves.decision.model.at(0.2), "net_benefit")
    assert_agrees(delong_interval(y, risk, Design(*design)), "auroc")
    ignoring_clusters = assess_risk(y, risk, Design(design[0])).metrics["observed_expected"]
    assert width(ignoring_clusters) < 0.7 * width(result.metrics["observed_expected"])


def test_a_domain_agrees_with_r_survey():
    y, risk, design, domain = survey_sample()
    _, inside = assess_subgroups(
        y, binary(risk), domain, Design(*design), threshold=0.2, resamples=5000
    )
    for name in ("prevalence", "brier"):
        assert_agrees(inside.metrics[name], f"domain_{name}", "domain_degrees_of_freedom")


def test_weighted_descriptives_agree_with_r_survey():
    y, risk, (weight, _, _), _ = survey_sample()
    summary = describe(risk[:, None], [0], y, 2, weight)[0].overall
    assert_allclose([summary.mean, summary.sd], SURVEY["risk_mean_sd"])
    assert_allclose([summary.q1, summary.median, summary.q3], SURVEY["risk_quartiles"])
