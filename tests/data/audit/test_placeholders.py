import numpy as np
import pytest

from tests.data.cohorts import build, clinic, codes, values

TABLE = clinic(500)
U = np.random.default_rng(0).random(500)


@pytest.mark.parametrize(
    ("cells", "reported"),
    [
        (np.where(U < 0.2, 0.73, U), True),
        (np.where(U < 0.02, -1, 50 * U), True),
        (np.where(U.max() == U, 88, 20 * U), True),
        (np.array([0, 3, 9])[(3 * U).astype(int)], False),
        (np.where(U < 0.5, 0, 40 * U), False),
        ((99.4 * U).round(), False),
        ((3 * U).astype(int) - 1, False),
    ],
)
def test_stand_ins_are_reported_and_left_as_they_are(cells, reported):
    cohort = build(TABLE.assign(x=cells))
    assert ("placeholder" in codes(cohort, "x")) == reported
    np.testing.assert_array_equal(values(cohort, "x"), cells)


@pytest.mark.parametrize(
    ("name", "real", "code"),
    [
        ("x", 50 * U, 999),
        ("x", 50 * U, -9),
        ("x", np.ceil(5 * U), 9),
        ("BMI", 18 + 25 * U, 99.9),
        ("FPG", TABLE.FPG, 999),
    ],
)
def test_a_code_far_from_the_rest_is_missing_in_training_and_after(name, real, code):
    coded = np.arange(500) % 25 == 0
    table = TABLE.drop(columns="Weight").assign(**{name: np.where(coded, code, real)})
    cohort = build(table)
    assert "placeholder" in codes(cohort, name)
    np.testing.assert_array_equal(values(cohort, name), np.where(coded, np.nan, real))
    np.testing.assert_array_equal(cohort.schema.encode(table).X, cohort.X)


def test_a_code_does_not_diagnose():
    table = TABLE.drop(columns="Outcome").assign(FPG=np.resize([90, 95, 140, 999], 500))
    cohort = build(table, outcome="ada:diabetes")
    assert (len(cohort.y), cohort.events) == (375, 125)


def test_a_code_is_a_result_in_another_unit():
    table = TABLE.assign(FPG=np.where(U < 0.1, 99, TABLE.FPG / 18))
    schema = build(table).schema
    encoded = schema.encode(table.head(1).assign(FPG=99), {"FPG": "mg/dL"})
    assert encoded.X[0, schema.names.index("FPG")] == pytest.approx(5.495, abs=1e-3)
