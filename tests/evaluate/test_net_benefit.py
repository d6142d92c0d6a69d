import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from tests.evaluate.helpers import assess_risk, calibrated
from tests.evaluate.samples import formula_sample


def at_tenths(band):
    return [band.at(threshold).value for threshold in (0.1, 0.2, 0.3)]


def test_matches_reference_values():
    y, risk, _ = formula_sample()
    decision = assess_risk(y, risk).event_curves.decision
    assert_allclose(at_tenths(decision.model), [0.3211111, 0.26875, 0.2228571], atol=1e-7)


def test_matches_the_family_history_example_of_dcurves():
    counts = [24, 81, 91, 554]
    y, history = np.repeat([1, 1, 0, 0], counts), np.repeat([1, 0, 1, 0], counts)
    decision = assess_risk(y, history).event_curves.decision
    assert_allclose(at_tenths(decision.model), [0.0185185, 0.0016667, -0.02], atol=1e-7)
    assert_allclose(at_tenths(decision.treat_all), [0.0444444, -0.075, -0.2285714], atol=1e-7)


def test_matches_dcurves_where_risks_equal_thresholds():
    dcurves = pytest.importorskip("dcurves")
    y, risk = calibrated(300)
    risk, thresholds = risk.round(1), [0.1, 0.2, 0.3]
    table = dcurves.dca(pd.DataFrame({"y": y, "risk": risk}), "y", ["risk"], thresholds=thresholds)
    decision = assess_risk(y, risk, thresholds=thresholds).event_curves.decision
    assert_allclose(decision.model.value, table.net_benefit[table.model == "risk"])
    assert_allclose(decision.treat_all.value, table.net_benefit[table.model == "all"])
