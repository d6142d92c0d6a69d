import pytest
from statsmodels.stats.power import TTestIndPower

from diarisk.data.audit.sample_size import (
    detectable_difference,
    greatest_r_squared,
    riley_criteria,
    two_group_power,
)
from tests.data.cohorts import build, clinic, finding


@pytest.mark.parametrize(
    ("parameters", "prevalence", "expected"),
    [(24, 0.174, (623, 662, 221)), (36, 0.174, (934, 992, 221)), (24, 0.25, (623, 590, 289))],
)
def test_riley_criteria_match_pmsampsize(parameters, prevalence, expected):
    assert riley_criteria(parameters, prevalence, 0.288) == expected


def test_greatest_r_squared():
    assert greatest_r_squared(0.174) == pytest.approx(0.6032, abs=5e-5)


@pytest.mark.parametrize(("first", "second", "effect"), [(64, 64, 0.5), (10, 90, 0.3), (5, 6, 1)])
def test_power_matches_statsmodels(first, second, effect):
    expected = TTestIndPower().power(effect, first, 0.05, ratio=second / first)
    assert two_group_power(first, second, effect) == pytest.approx(expected)


def test_the_detectable_difference_has_80_per_cent_power():
    assert two_group_power(268, 500, detectable_difference(268, 500)) == pytest.approx(
        0.8, abs=0.002
    )
    assert two_group_power(35_000, 200_000, 0.5) == 1


def test_too_few_people_is_a_warning():
    small = finding(build(clinic(200)), "too_few_events")
    assert small.severity == "warning"
    assert "too few for 10 parameters" in small.message
    assert finding(build(clinic(2000)), "too_few_events") is None
