import numpy as np
import pytest
from numpy.testing import assert_allclose

from diarisk.errors import InputError
from diarisk.evaluate import Design, capacity, compare_workload
from tests.evaluate.helpers import calibrated, triple, width


def test_cases_found_are_those_at_the_top_of_the_list():
    y, risk = calibrated(3000)
    tests = np.array([7, 333, 3000])
    found = np.cumsum(y[np.argsort(-risk)])[tests - 1]
    result = capacity(y, risk, tests=tests)
    assert_allclose(result.cases_found.value, found)
    assert_allclose(result.share_found.value, found / y.sum())
    assert_allclose(result.tests_per_case.value, tests / found)
    binomial = 2 * 1.96 * np.sqrt(3000 * y.var())
    assert width(result.cases_found.at(3000)) == pytest.approx(binomial, rel=0.1)


def test_ties_are_shared_and_weights_scale_to_the_population():
    design = Design(np.array([1, 3, 2, 4]))
    result = capacity([1, 0, 1, 0], [2, 2, 1, 0], design, tests=[200, 500], population=1000)
    assert_allclose(result.cases_found.value, [50, 200])


def test_workload_at_a_cutoff_matches_a_plain_bootstrap():
    y, risk = calibrated(2000)
    rng = np.random.default_rng(1)
    points = np.round(8 * risk + rng.normal(0, 1.5, 2000))

    def reduction(rows):
        found = np.cumsum(y[rows][np.argsort(-risk[rows])])
        sent = points[rows] >= 3
        return 1 - (found.searchsorted(y[rows][sent].sum()) + 1) / sent.sum()

    resampled = [reduction(rng.integers(2000, size=2000)) for _ in range(2000)]
    result = compare_workload(y, risk, points, cutoff=3, resamples=2000)
    assert result.sensitivity.value == pytest.approx(np.mean(points[y == 1] >= 3))
    assert result.reduction.value == pytest.approx(reduction(np.arange(2000)))
    assert_allclose(
        triple(result.reduction)[1:], np.quantile(resampled, [0.025, 0.975]), atol=0.008
    )
    assert result.difference.high < 0


def test_a_tied_score_is_interpolated_and_equals_itself():
    y, points = np.tile([1, 0, 1, 0, 0, 0], 20), np.tile([2, 2, 1, 1, 1, 0], 20)
    result = compare_workload(y, points, points, sensitivity=0.75)
    assert result.rival.value == pytest.approx((2 + 1.5) / 6)
    assert [*triple(result.difference), result.difference.p_value] == [0, 0, 0, 1]
    assert triple(compare_workload(y, points, points, cutoff=2).reduction) == pytest.approx([0] * 3)


def test_no_events_are_not_estimable():
    y, risk = np.zeros(20, int), np.arange(20)
    assert np.isnan(compare_workload(y, risk, risk).model.value)
    assert np.isnan(capacity(y, risk).share_found.value).all()


def test_bad_input_is_named():
    with pytest.raises(InputError, match="at most the 2 people"):
        capacity([0, 1], [0.1, 0.2], tests=[3])
    with pytest.raises(InputError, match="Each of the 2 rows needs a score"):
        compare_workload([0, 1], [0.1, 0.2], [1, np.nan])
