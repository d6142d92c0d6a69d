import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from diarisk.clinical.scores import SCORES, code, published_scores
from diarisk.clinical.scores_items import levels
from diarisk.clinical.variables import CATALOGUE
from diarisk.errors import InputError

KEYS = sorted({key for score in SCORES.values() for key in score.inputs})
LOWEST = {key: "no" for key in KEYS if levels(key) == ("no", "yes")} | {
    **{"age": 30, "sex": "female", "ethnicity": "white", "bmi": 22, "waist": 70},
    **{"active": "yes", "fruit_or_vegetables": "yes", "smoking_status": "never"},
    **{"fasting_glucose": 85, "hdl": 60, "triglycerides": 90, "systolic": 110, "diastolic": 70},
}
HIGHEST = {key: "yes" for key in KEYS if levels(key) == ("no", "yes")} | {
    **{"age": 75, "sex": "male", "ethnicity": "black", "bmi": 42, "waist": 120},
    **{"active": "no", "fruit_or_vegetables": "no", "smoking_status": "current"},
    **{"fasting_glucose": 115, "hdl": 30, "triglycerides": 300, "systolic": 150, "diastolic": 95},
}


def span(name, patient):
    result = published_scores(patient)[name]
    return float(result.low), float(result.high)


@pytest.mark.parametrize(
    ("name", "most"), [("ada", 10), ("findrisc", 26), ("leicester", 47), ("framingham", 28)]
)
def test_scores_run_from_zero_to_their_published_maximum(name, most):
    assert span(name, LOWEST) == (0, 0)
    assert span(name, HIGHEST) == (most, most)
    assert span(name, {}) == (0, most)


@pytest.mark.parametrize(
    ("name", "key", "points"),
    [
        ("ada", "age", {39.9: 0, 40: 1, 50: 2, 60: 3}),
        ("ada", "bmi", {24.9: 0, 25: 1, 30: 2, 39.9: 2, 40: 3}),
        ("findrisc", "age", {44: 0, 45: 2, 55: 3, 64: 3, 65: 4}),
        ("findrisc", "bmi", {24.9: 0, 25: 1, 30: 1, 30.1: 3}),
        ("findrisc", "waist", {79.9: 0, 80: 3, 88: 3, 88.1: 4}),
        ("leicester", "age", {49: 0, 50: 5, 60: 9, 70: 13}),
        ("leicester", "waist", {89.9: 0, 90: 4, 100: 6, 110: 9}),
        ("leicester", "bmi", {25: 3, 30: 5, 35: 8}),
        ("framingham", "hdl", {49: 5, 50: 0}),
        ("framingham", "fasting_glucose", {99: 0, 100: 10}),
        ("framingham", "triglycerides", {149: 0, 150: 3}),
    ],
)
def test_bands(name, key, points):
    result = published_scores(LOWEST | {key: list(points)})[name]
    assert result.low.tolist() == result.high.tolist() == list(points.values())


def test_cambridge_matches_a_worked_example():
    man = LOWEST | {"age": 60, "sex": "male", "bmi": 30}
    assert span("cambridge", man) == pytest.approx((0.494, 0.494), abs=5e-4)


def test_unknown_ethnicity_matters_to_the_ada_test_only_between_bmi_23_and_25():
    result = published_scores(LOWEST | {"ethnicity": None, "bmi": [22.9, 23, 25]})["ada"]
    assert (result.high - result.low).tolist() == [0, 1, 0]
    assert result.unknown["ethnicity"].tolist() == [False, True, False]


def test_other_answers_settle_an_unknown():
    patient = LOWEST | {"sex": "male", "gestational_diabetes": None, "antihypertensives": None}
    patient |= {"bmi": None, "height": 180, "weight": 81}
    assert span("ada", patient) == (2, 2)
    assert span("findrisc", patient) == (1, 1)


def test_a_range_across_the_cutoff_is_neither_positive_nor_negative():
    result = published_scores(LOWEST | {"age": [30, 60, 60], "bmi": [22, 26, 30], "active": None})
    assert result["ada"].positive.tolist() == [False, False, True]
    assert result["ada"].negative.tolist() == [True, False, False]


@given(st.integers(0, 2**32 - 1), st.sets(st.sampled_from(KEYS)))
def test_the_range_holds_the_score_with_every_answer_known(seed, hidden):
    rng = np.random.default_rng(seed)
    people = {
        key: rng.integers(len(levels(key)), size=50)
        if levels(key)
        else rng.uniform(*np.clip(CATALOGUE[key].usual, 18, 100 if key == "age" else 200), 50)
        for key in KEYS
    }
    people["gestational_diabetes"] *= 1 - people["sex"]
    people["high_glucose_history"] |= people["gestational_diabetes"]
    people["antihypertensives"] *= people["hypertension"]
    people["family_history"] |= people["parental_history"] | people["sibling_history"]
    people["smoker"] = people["smoking_status"] == code("smoking_status", "current")
    partial = published_scores(people | dict.fromkeys(hidden))
    for name, whole in published_scores(people).items():
        assert (whole.low == whole.high).all()
        assert (partial[name].low <= whole.low + 1e-12).all()
        assert (whole.high <= partial[name].high + 1e-12).all()


def test_every_input_is_in_the_catalogue():
    assert set(KEYS) <= set(CATALOGUE)


def test_an_unknown_category_is_refused():
    with pytest.raises(InputError, match="sex must be one of female, male"):
        published_scores({"sex": "m"})
