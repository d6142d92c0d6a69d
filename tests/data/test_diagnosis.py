import numpy as np
import pandas as pd
import pytest

from diarisk.errors import InputError
from tests.data.cohorts import build, clinic

PEOPLE = pd.DataFrame(
    [
        (5.5, "5.6", "no", "no"),
        (5.6, "5.0", "no", "no"),
        (6.99, None, "no", "no"),
        (7.0, "5.0", "no", "no"),
        (None, ">14", None, "no"),
        (5.0, "5.0", "yes", "no"),
        (0, None, "no", "no"),
        (8.0, "7.0", "no", "yes"),
        (5.0, "<5.7", "no", "no"),
    ],
    columns=["Fasting glucose", "HbA1c", "Diagnosed diabetes", "Pregnant"],
).assign(Age=range(40, 49))


@pytest.mark.parametrize(
    ("outcome", "rows", "y"),
    [
        ("ada:stage", [0, 1, 2, 3, 4, 5, 8], [0, 1, 1, 2, 2, 2, 0]),
        ("ADA:diabetes", [0, 1, 2, 3, 4, 5, 8], [0, 0, 0, 1, 1, 1, 0]),
        ("who:diabetes", [0, 1, 2, 3, 4, 5, 8], [0, 0, 0, 1, 1, 1, 0]),
        ("ada:prediabetes", [0, 1, 2, 8], [0, 1, 1, 0]),
    ],
)
def test_the_worst_result_decides_and_its_columns_leave(outcome, rows, y):
    cohort = build(PEOPLE, outcome=outcome)
    assert (cohort.rows.tolist(), cohort.y.tolist(), cohort.schema.names) == (rows, y, ("Age",))
    assert sum(step.removed for step in cohort.flow) == len(PEOPLE) - len(rows)


def test_a_coded_diagnosis_is_never_guessed():
    table = PEOPLE.assign(**{"Diagnosed diabetes": np.where(PEOPLE.index == 5, 1, 2)})
    with pytest.raises(InputError, match=r"are not yes and no.*labels"):
        build(table, outcome="ada:diabetes")
    plan = {"Diagnosed diabetes": {"labels": {"1": "yes", "2": "no"}}}
    assert build(table, outcome="ada:diabetes", columns=plan).y.tolist() == [0, 0, 0, 1, 1, 1, 0]


def test_glucose_of_unknown_state_cannot_diagnose():
    with pytest.raises(InputError, match='variable = "fasting_glucose"'):
        build(clinic().rename(columns={"FPG": "Glucose"}), outcome="ada:diabetes")


def with_hba1c(header, cells):
    table = clinic().drop(columns="Outcome").assign(FPG=np.resize([90, 90, 90, 130], 400))
    return build(table.assign(**{header: np.resize(cells, 400)}), outcome="ada:diabetes")


def test_a_percentage_that_a_spreadsheet_stored_as_a_fraction():
    assert with_hba1c("HbA1c", [0.055, 0.064, 0.065, 0.05]).y[:4].tolist() == [0, 0, 1, 1]


def test_a_header_that_names_the_wrong_scale_is_refused():
    with pytest.raises(InputError, match="in mmol/mol; they look like %"):
        with_hba1c("HbA1c (IFCC)", [5.5, 6.4, 6.5, 5.0])


@pytest.mark.parametrize(
    ("header", "cells", "said"),
    [
        ("last_a1c", [5.5, 6.4, 6.5], "plays no part in the outcome"),
        ("Doctor said diabetes", ["no", "no", "yes"], "plays no part in the outcome"),
        ("HbA1c", [5.5, 6.4, 50], "Check whether those rows are in another unit"),
    ],
)
def test_results_that_the_outcome_does_not_use_are_named(header, cells, said):
    findings = with_hba1c(header, cells).findings
    assert any(each.columns == (header,) and said in each.message for each in findings)
