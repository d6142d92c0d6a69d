import numpy as np
import pytest
from statsmodels.stats.proportion import proportion_confint

from diarisk.evaluate.intervals import Intervals
from tests.evaluate.helpers import assess_risk, triple


@pytest.mark.parametrize("found", [0, 1, 20, 39, 40])
def test_a_proportion_of_independent_rows_gets_wilsons_interval(found):
    y = np.repeat([1, 0], [40, 400])
    sensitivity = assess_risk(y, np.arange(440) < found, resamples=4000).metrics["sensitivity"]
    expected = [found / 40, *proportion_confint(found, 40, method="wilson")]
    assert triple(sensitivity) == pytest.approx(expected, abs=0.006)


@pytest.mark.parametrize("freedom", [10, 1000])
def test_the_p_value_agrees_with_the_interval(freedom):
    noise = np.append(0, np.random.default_rng(0).normal(size=20_000))
    intervals = Intervals(freedom)
    on_the_edge = intervals.paired(noise - intervals.percentile(noise).low)
    assert on_the_edge.p_value == pytest.approx(0.05, abs=0.001)
