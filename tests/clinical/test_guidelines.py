import pytest

from diarisk.clinical.guidelines import whom_to_test

HEALTHY = {
    **{"age": 30, "sex": "male", "bmi": 27, "ethnicity": "white", "active": 1},
    **{"family_history": 0, "cardiovascular_disease": 0, "hypertension": 0},
    **{"high_glucose_history": 0, "systolic": 115, "diastolic": 70},
    **{"hdl": 50, "triglycerides": 100},
}


def verdict(name, patient):
    advice = whom_to_test(patient)[name]
    return {(True, False): "due", (False, True): "not due", (False, False): "open"}[
        bool(advice.due), bool(advice.not_due)
    ]


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, "not due"),
        ({"age": 35, "bmi": 20}, "due"),
        ({"family_history": 1}, "due"),
        ({"family_history": 1, "bmi": 24.9}, "not due"),
        ({"family_history": 1, "age": 17}, "not due"),
        ({"family_history": None}, "open"),
        ({"ethnicity": "asian", "bmi": 23}, "due"),
        ({"ethnicity": "black", "bmi": 23}, "not due"),
        ({"ethnicity": "other"}, "open"),
        ({"diastolic": 80}, "due"),
        ({"hdl": 34}, "due"),
        ({"triglycerides": 250}, "not due"),
        ({"bmi": 40}, "due"),
        ({"sex": "female", "gestational_diabetes": 1, "bmi": 20}, "due"),
    ],
)
def test_ada(change, expected):
    assert verdict("ada", HEALTHY | change) == expected


@pytest.mark.parametrize(
    ("patient", "expected"),
    [
        ({"age": 35, "bmi": 25}, "due"),
        ({"age": 70.5, "bmi": 25}, "due"),
        ({"age": 71, "bmi": 35}, "not due"),
        ({"age": 34}, "not due"),
        ({"age": 50, "bmi": 24}, "open"),
        ({"age": 50, "bmi": 24, "ethnicity": "white"}, "not due"),
        ({"bmi": 30}, "open"),
    ],
)
def test_uspstf(patient, expected):
    assert verdict("uspstf", patient) == expected


def test_reasons_are_given_for_each_patient():
    reasons = whom_to_test(HEALTHY | {"age": [30, 40], "active": [0, 1]})["ada"].reasons
    assert {reason: met.tolist() for reason, met in reasons.items() if met.any()} == {
        "age 35 or over": [False, True],
        "overweight with physical inactivity": [True, False],
    }
