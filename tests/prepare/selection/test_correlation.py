import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.weightstats import DescrStatsW

from diarisk.prepare import Selector
from diarisk.prepare.selection.correlation import by_correlation
from tests.synthetic import mixed_sample, sample_of


@pytest.mark.parametrize(
    ("method", "peer"), [("pearson", stats.pearsonr), ("spearman", stats.spearmanr)]
)
def test_matches_scipy_on_the_rows_that_have_the_variable(method, peer):
    sample = mixed_sample(n_classes=3)
    chosen = by_correlation(sample, Selector(method=method))
    for j in range(4):
        known = ~np.isnan(sample.X[:, j])
        expected = tuple(peer(sample.X[known, j], sample.y[known]))
        np.testing.assert_allclose((chosen.scores[j], chosen.p_values[j]), expected, rtol=1e-7)


def test_a_category_is_tested_by_analysis_of_variance():
    sample = mixed_sample()
    expected = stats.f_oneway(*(sample.y[sample.X[:, 4] == level] for level in range(4))).pvalue
    found = by_correlation(sample, Selector(method="pearson")).p_values[4]
    np.testing.assert_allclose(found, expected, rtol=1e-7)


def test_weighted_correlations_match_statsmodels_and_repeated_rows():
    base, counts = mixed_sample(), 1 + np.arange(400) % 4
    x, y = base.X[:, 0], base.y
    sample = sample_of(x[:, None], y, counts)
    pearson = DescrStatsW(np.column_stack([x, y]), counts).corrcoef[0, 1]
    spearman = stats.spearmanr(np.repeat(x, counts), np.repeat(y, counts)).statistic
    assert by_correlation(sample, Selector(method="pearson")).scores[0] == pytest.approx(pearson)
    assert by_correlation(sample, Selector(method="spearman")).scores[0] == pytest.approx(spearman)


def test_the_rules():
    rng = np.random.default_rng(0)
    y = np.arange(300) % 2
    sample = sample_of(rng.normal(size=(300, 40)) + y[:, None] * np.linspace(-0.6, 0.6, 40), y)

    def kept(**rules):
        return list(by_correlation(sample, Selector(method="pearson", **rules)).variables)

    r, p = stats.pearsonr(sample.X, y[:, None], axis=0)
    assert kept() == np.flatnonzero(p <= 0.05).tolist()
    corrected = multipletests(p, 0.01, "bonferroni")[0]
    assert kept(p_value=0.01, bonferroni=True) == np.flatnonzero(corrected).tolist()
    assert kept(threshold=0.2) == np.flatnonzero(abs(r) > 0.2).tolist()
    assert kept(keep=3) == sorted(np.argsort(-abs(r))[:3])
    assert kept(threshold=0.99) == [np.argmax(abs(r))]
