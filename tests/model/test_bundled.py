import subprocess
import sys
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import diarisk
from diarisk.model.bundled import MODEL_FILE, screening_figures
from diarisk.predictors.compose import bagged_members

PATIENT = {"age": 55, "sex": "male", "bmi": 32}


@pytest.fixture(scope="module")
def model():
    return diarisk.load("screening")


def random_patients(model, rng, n):
    return np.column_stack(
        [
            rng.integers(len(column.levels), size=n)
            if column.levels
            else rng.uniform(0.5 * column.low, 1.2 * column.high, n)
            for column in model.schema.columns
        ]
    ).astype(float)


@pytest.mark.parametrize(
    ("name", "direction"),
    [
        *product(["bmi", "waist", "family_history", "systolic", "triglycerides"], [1]),
        *product(["hypertension", "gestational_diabetes", "smoker"], [1]),
        *product(["hdl", "active"], [-1]),
    ],
)
@given(seed=st.integers(0, 2**32 - 1), share_missing=st.floats(0, 1))
def test_risk_keeps_its_direction_whatever_is_missing(model, name, direction, seed, share_missing):
    rng, j = np.random.default_rng(seed), model.schema.names.index(name)
    before, other = random_patients(model, rng, 100), random_patients(model, rng, 100)
    ends = np.sort([before[:, j], other[:, j]], axis=0)[::direction]
    before[:, 3:][rng.random(before[:, 3:].shape) < share_missing] = np.nan
    after = before.copy()
    before[:, j], after[:, j] = ends
    lower, higher = model.risks(before), model.risks(after)
    assert (higher >= lower - 1e-12).all()
    assert (higher[:, 1] >= higher[:, 0]).all()


@pytest.mark.parametrize(
    ("name", "low", "high"),
    [("family_history", "no", "yes"), ("hypertension", "no", "yes"), ("waist", 95, 125)],
)
def test_an_unknown_lies_between_the_answers(model, name, low, high):
    risks = [model.predict_one(PATIENT | {name: answer})["risk"] for answer in (low, None, high)]
    assert 1.05 * risks[0] < risks[1] < risks[2] / 1.05


def test_a_man_need_not_answer_about_gestational_diabetes(model):
    answered = model.predict_one(PATIENT | {"gestational_diabetes": "no"})
    assert answered == pytest.approx(model.predict_one(PATIENT))


def test_height_and_weight_stand_for_bmi(model):
    measured = {"age": 55, "sex": "M", "height (in)": 175 / 2.54, "weight": 98}
    assert model.predict_one(measured) == pytest.approx(model.predict_one(PATIENT))


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"age": 17}, "does not apply to anyone under 18"),
        ({"age": 9, "bmi": 15}, "does not apply to anyone under 18"),
        ({"sex": "female", "pregnant": "yes"}, "does not apply in pregnancy"),
        ({"known_diabetes": True}, "does not apply to known diabetes"),
        ({"age": None}, "needs age"),
        ({"sex": "not stated"}, "needs sex"),
        ({"bmi": None, "weight": 90}, "needs bmi"),
        ({"bmi": 0}, "needs bmi"),
    ],
)
def test_no_number_where_the_model_does_not_apply(model, change, reason):
    table = model.predict(pd.DataFrame([PATIENT, PATIENT | change]))
    assert 0.03 < table["risk"][0] < 0.2
    for result in (model.predict_one(PATIENT | change), table.iloc[1]):
        assert np.isnan([result["risk"], result["risk_prediabetes_or_worse"]]).all()
        assert reason in result["flags"]


def test_the_file_is_small_and_complete(model):
    assert MODEL_FILE.stat().st_size < 2e6
    assert not model.predictor.any_rows()
    assert len(bagged_members(model.predictor)) == 5
    assert model.risks(model.background.rows)[:, 0].mean() == pytest.approx(0.055, abs=0.015)
    tested = screening_figures()["temporal_test"]["unweighted"]["without_labs"]
    assert list(model.card.performance["auroc"]) == tested["auroc"]


def test_predicting_imports_no_compiler_or_trainer():
    code = (
        f"import sys, diarisk; diarisk.load('screening').predict_one({PATIENT}); "
        "print(*{'numba', 'sklearn', 'jax', 'xgboost', 'catboost'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
