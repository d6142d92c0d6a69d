import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from diarisk.data.column import Column
from diarisk.explain.bands import decision_band

GLUCOSE = Column("Glucose", variable="glucose", unit="mg/dL")
VALUES = np.arange(50.0, 201).repeat(2)


@pytest.mark.parametrize(
    ("raises", "shown"),
    [
        (VALUES >= 126, "from 126 mg/dL"),
        (VALUES < 100, "up to 99 mg/dL"),
        ((VALUES >= 100) & (VALUES < 126), "100 to 125 mg/dL"),
        ((VALUES < 70) | (VALUES >= 126), "up to 69 mg/dL, and from 126 mg/dL"),
    ],
)
def test_each_shape_of_band_is_found_exactly(raises, shown):
    band = decision_band(VALUES, raises - raises.mean(), categorical=False)
    assert band.shown(GLUCOSE) == shown
    assert band.clarity == pytest.approx(1)


@given(st.integers(80, 170), st.integers(0, 1000))
def test_noise_and_gaps_leave_one_edge_near_the_crossing(crossing, seed):
    rng = np.random.default_rng(seed)
    contributions = VALUES - crossing + rng.normal(0, 4, len(VALUES))
    x = np.where(rng.random(len(VALUES)) < 0.1, np.nan, VALUES)
    ((low, high),) = decision_band(x, contributions, categorical=False).ranges
    assert low == pytest.approx(crossing, abs=8)
    assert high == np.inf


@pytest.mark.parametrize(
    "contributions",
    [np.random.default_rng(0).normal(size=len(VALUES)), np.zeros_like(VALUES), VALUES, -VALUES],
    ids=["noise", "unused", "always raises", "always lowers"],
)
def test_no_band_without_a_change_of_sign(contributions):
    assert decision_band(VALUES, contributions, False).shown(GLUCOSE) == "no clear band"


def test_a_category_lists_the_levels_that_raise_the_risk():
    region = Column("Region", "categorical", ("coast", "north", "south"))
    codes = np.arange(30.0) % 3
    band = decision_band(codes, np.where(codes == 1, -0.2, 0.1), categorical=True)
    assert band.shown(region) == "coast, south"
