import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

from diarisk.evaluate import LevelCounts, describe


def shape(s):
    return [s.missing, s.mean, s.q1, s.median, s.q3, s.zeros, s.skewness, s.kurtosis]


def skewed(n, seed):
    rng = np.random.default_rng(seed)
    x = rng.exponential(size=n).round(1)
    x[rng.random(n) < 0.1] = np.nan
    return x, rng.integers(2, size=n)


def test_numeric_summaries_match_scipy():
    x, y = skewed(301, 0)
    (description,) = describe(x[:, None], [0], y, 2)
    summaries = [description.overall, *description.by_class]
    for summary, values in zip(summaries, [x, x[y == 0], x[y == 1]], strict=True):
        seen = values[~np.isnan(values)]
        quartiles = np.quantile(seen, [0.25, 0.5, 0.75], method="averaged_inverted_cdf")
        moments = [np.mean(seen == 0), stats.skew(seen), stats.kurtosis(seen)]
        assert_allclose(
            shape(summary), [np.isnan(values).mean(), seen.mean(), *quartiles, *moments]
        )
        assert (summary.n, summary.sd) == pytest.approx((len(seen), seen.std(ddof=1)))


@given(st.integers(0, 10**6))
def test_whole_weights_equal_repeated_rows(seed):
    x, y = skewed(40, seed)
    copies = np.random.default_rng(seed).integers(0, 4, 40)
    (weighted,) = describe(x[:, None], [0], y, 2, copies)
    (repeated,) = describe(x.repeat(copies)[:, None], [0], y.repeat(copies), 2)
    assert_allclose(shape(weighted.overall), shape(repeated.overall), atol=1e-9)
    assert_allclose(weighted.histogram.shares, repeated.histogram.shares)


def test_levels_have_plain_counts_and_weighted_shares():
    X = np.array([[0], [0], [2], [np.nan]])
    (description,) = describe(X, [3], [0, 1, 1, 1], 2, np.array([1, 1, 6, 2]))
    assert description.overall == LevelCounts(3, 0.2, (2, 0, 1), (0.25, 0, 0.75))
    assert_allclose(description.histogram.shares, [[1, 0, 0], [1 / 7, 0, 6 / 7]])


def test_whole_numbers_fill_their_bins_evenly_despite_an_outlier():
    x = np.append(np.arange(20, 80).repeat(20), 9999)
    histogram = describe(x[:, None], [0], np.zeros(len(x)), 1)[0].histogram
    assert_allclose(histogram.edges, np.arange(19.5, 80, 2))
    assert_allclose(histogram.shares[0] * len(x), [40] * 29 + [41])


def test_empty_and_constant_columns_and_an_absent_class():
    empty, constant = describe(np.tile([np.nan, 0.1], (7, 1)), [0, 0], np.zeros(7), 2)
    assert (empty.overall.n, empty.overall.missing, constant.overall.sd) == (0, 1, 0)
    assert np.isnan(
        [empty.overall.mean, constant.overall.skewness, constant.by_class[1].mean]
    ).all()
