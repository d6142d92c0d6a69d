import doctest
from math import nan
from types import SimpleNamespace

import pytest

from diarisk.data.schema import Column, Schema
from diarisk.evaluate import Estimate
from diarisk.report import wording
from diarisk.report.document import Cell


def test_the_examples_run():
    failed, attempted = doctest.testmod(wording)
    assert attempted and not failed


def test_what_is_unknown_is_said_in_words():
    assert wording.cell(Estimate(nan, nan, nan)) == Cell("not estimable")
    assert wording.cell(Estimate(0.5, nan, nan)) == Cell("0.500")
    assert wording.percent(nan) == wording.p_value(nan) == "not estimable"


@pytest.mark.parametrize(("spread", "digits"), [(119, 0), (30.5, 1), (0.33, 3), (0, 1), (nan, 1)])
def test_decimal_places_follow_the_spread(spread, digits):
    assert wording.digits_for(spread) == digits


def test_two_columns_of_one_variable_keep_their_headers():
    first, second = (Column(name, variable="bmi", unit="kg/m²") for name in ("bmi_0", "bmi_1"))
    assert wording.predictor_labels(Schema((first,))) == ["BMI"]
    assert wording.predictor_labels(Schema((first, second))) == ["bmi_0", "bmi_1"]


@pytest.mark.parametrize(
    ("classes", "event"),
    [
        (("0", "1"), "status = 1"),
        (("Negative", "Positive"), "status = Positive"),
        (("normal", "prediabetes", "diabetes"), "diabetes"),
    ],
)
def test_a_class_is_named_so_that_it_stands_alone(classes, event):
    assert wording.class_labels(SimpleNamespace(outcome="status", classes=classes))[-1] == event
