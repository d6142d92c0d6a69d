import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from diarisk import InputError
from diarisk.data.schema import Column, Schema
from diarisk.explain.changes import apply_changes
from diarisk.explain.what_if import what_if

YES_NO = ("no", "yes")
COLUMNS = {
    column.name: column
    for column in (
        Column("age", variable="age", unit="years"),
        Column("sex", "binary", ("female", "male"), "sex"),
        Column("height", variable="height", unit="cm"),
        Column("weight", variable="weight", unit="lb"),
        Column("bmi", variable="bmi", unit="kg/m²"),
        Column("waist", variable="waist", unit="cm"),
        Column("ratio", variable="waist_to_height"),
        Column("systolic", variable="systolic", unit="mmHg"),
        Column("pressure", variable="blood_pressure", unit="mmHg", median=72),
        Column("hdl", variable="hdl", unit="mmol/L"),
        Column("ldl", variable="ldl", unit="mg/dL"),
        Column("total", variable="cholesterol", unit="mg/dL"),
        Column("active", "binary", YES_NO, "active"),
        Column("smoker", "binary", YES_NO, "smoker"),
        Column("status", "categorical", ("current", "former", "never"), "smoking_status"),
        Column("pregnant", "binary", YES_NO, "pregnant"),
        Column("score"),
    )
}


def setting(**values):
    return Schema(tuple(COLUMNS[name] for name in values)), np.array(list(values.values()), float)


def advice(risk_of, threshold, **values):
    return what_if(risk_of, *setting(**values), threshold, "risk")


def after(result):
    return {change.column.name: change.after for change in result.changes}


def test_the_smallest_loss_that_suffices_moves_every_measure_of_size():
    body = {"bmi": 30, "weight": 200, "waist": 100, "ratio": 0.58, "height": 174, "age": 50}
    result = advice(lambda X: X[:, 0] / 100, 0.28, **body)
    waist = 0.93**0.66
    expected = {"bmi": 27.9, "weight": 186, "waist": 100 * waist, "ratio": 0.58 * waist}
    assert after(result) == pytest.approx(expected)
    assert (result.verdict, result.new_risk) == ("reached", pytest.approx(0.279))
    assert "7% less weight (BMI from 30 to 27.9 kg/m², weight from 200 to 186 lb" in result.sentence
    assert "not a promise" in result.sentence


def test_a_habit_is_preferred_to_a_great_loss_of_weight_but_not_to_a_small_one():
    def risk_of(X):
        return X[:, 0] / 100 - 0.05 * X[:, 1]

    assert after(advice(risk_of, 0.26, bmi=30, active=0)) == {"active": 1}
    assert list(after(advice(risk_of, 0.295, bmi=30, active=0))) == ["bmi"]


def test_out_of_reach_says_so_and_names_only_what_helps():
    result = advice(lambda X: X[:, 0] / 50, 0.1, bmi=25, smoker=1)
    assert result.verdict == "out of reach"
    assert after(result) == {"bmi": pytest.approx(23)}
    assert result.sentence.startswith("No plausible change")


@pytest.mark.parametrize(
    "values",
    [
        {"bmi": 22, "waist": 100},
        {"weight": 130},
        {"bmi": np.nan, "age": 70},
        {"bmi": 35, "pregnant": 1},
        {"systolic": 118},
        {"pressure": 78},
        {"score": 80},
    ],
    ids=str,
)
def test_nothing_is_asked_where_nothing_should_be(values):
    result = advice(lambda X: np.nansum(X, axis=1) / 200, 0.01, **values)
    assert (result.verdict, result.new_risk) == ("nothing to change", result.risk)


def test_a_low_risk_needs_no_change():
    result = advice(lambda X: X[:, 0] / 1000, 0.1, bmi=35)
    assert result.sentence == "The risk is already under the threshold of 10.0%."


@given(st.integers(0, 10_000))
def test_no_model_can_make_it_ask_for_something_unhealthy(seed):
    rng = np.random.default_rng(seed)
    ranges = {"age": (20, 80), "bmi": (17, 45), "systolic": (95, 180), "pressure": (60, 110)}
    values = {name: rng.uniform(*ends) for name, ends in (ranges | {"hdl": (0.7, 2.2)}).items()}
    values |= {name: rng.integers(2) for name in ("sex", "active", "smoker")}
    values[rng.choice(list(values))] = np.nan
    x, slopes = np.array(list(values.values())), rng.normal(size=len(values))

    def risk_of(X):
        return expit(np.nan_to_num(X - x) @ slopes)

    result = advice(risk_of, rng.uniform(0.01, 0.5), **values)
    goals = {"bmi": 23, "systolic": 120, "pressure": 80, "smoker": 0, "hdl": 1.56, "active": 1}
    for name, value in after(result).items():
        if name in ("hdl", "active"):
            assert values[name] < value <= goals[name]
        else:
            assert goals[name] <= value < values[name]
    changed = np.array([list((values | after(result)).values())])
    assert result.new_risk == pytest.approx(risk_of(changed)[0])
    assert result.new_risk <= result.risk


def test_nothing_goes_beyond_the_range_of_training():
    schema = Schema((Column("bmi", variable="bmi", unit="kg/m²", low=30, high=60),))
    result = what_if(lambda X: X[:, 0] / 40, schema, np.array([32.0]), 0.1, "risk")
    assert after(result) == {"bmi": pytest.approx(32 * 0.94)}


@pytest.mark.parametrize(
    ("before", "changes", "expected"),
    [
        ({"weight": 200, "bmi": 30, "waist": np.nan}, {"weight": 180}, [180, 27, np.nan]),
        ({"bmi": 30, "waist": 100}, {"waist": 100 * 0.9**0.66}, [27, 100 * 0.9**0.66]),
        ({"bmi": 30, "waist": 100, "ratio": 0.6}, {"bmi": 30, "waist": 90}, [30, 90, 0.54]),
        ({"ldl": 160, "total": 240}, {"cholesterol": 210}, [130, 210]),
        ({"smoker": 1, "status": 0}, {"smoker": "No"}, [0, 1]),
        ({"smoker": 0, "status": 2}, {"smoker": False}, [0, 2]),
    ],
)
def test_a_given_change_takes_its_links_with_it(before, changes, expected):
    np.testing.assert_allclose(apply_changes(*setting(**before), changes), expected)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"age": 30}, "Age is not something that a person can change"),
        ({"waist": 90}, "Waist is missing"),
        ({"bmi": 0}, "BMI must be a number from"),
        ({"active": "often"}, "must be one of: no, yes"),
        ({"diet": 1}, "The model has no 'diet'"),
    ],
)
def test_a_change_that_cannot_be_made_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        apply_changes(*setting(age=50, bmi=30, waist=np.nan, active=0), changes)
