"""The reference values are those of pROC 1.18."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from diarisk.evaluate import Design, delong_interval, delong_test
from diarisk.evaluate.intervals import Z
from tests.evaluate.helpers import triple, width
from tests.evaluate.samples import formula_sample


def variance(estimate):
    return (width(estimate) / 2 / Z) ** 2


def test_areas_and_variances_match_proc():
    y, risk, rival = formula_sample()
    assert_allclose(
        triple(delong_interval(y, risk)), [0.8274617997, 0.7692641, 0.8856595], atol=1e-7
    )
    assert variance(delong_interval(y, risk)) == pytest.approx(0.0008816888, abs=1e-10)
    assert delong_interval(y, rival).value == pytest.approx(0.7559953311, abs=1e-10)
    assert variance(delong_interval(y, rival)) == pytest.approx(0.0011368218, abs=1e-10)


def test_the_paired_test_matches_proc():
    difference = delong_test(*formula_sample())
    assert difference.value / variance(difference) ** 0.5 == pytest.approx(2.6602485560, abs=1e-9)
    assert difference.p_value == pytest.approx(0.0078083005, abs=1e-10)


def test_the_wfns_grade_of_the_asah_study_matches_proc():
    counts = [37, 20, 3, 8, 4, 2, 12, 1, 8, 18]
    y, grade = np.repeat([0, 1], 5).repeat(counts), np.tile(np.arange(5), 2).repeat(counts)
    assert_allclose(
        triple(delong_interval(y, grade)), [0.8236788618, 0.7485349, 0.8988228], atol=1e-7
    )


def test_copies_of_a_person_add_no_precision():
    y, risk, _ = formula_sample()
    person = np.arange(200).repeat(3)
    copied = delong_interval(y[person], risk[person], Design(clusters=person))
    assert width(copied) == pytest.approx(width(delong_interval(y, risk)), rel=0.01)


def test_one_class_is_not_estimable():
    assert np.isnan(triple(delong_interval(np.zeros(5, int), np.arange(5)))).all()
