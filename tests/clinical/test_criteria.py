import numpy as np
import pytest

from diarisk.clinical.criteria import stage


@pytest.mark.parametrize(
    ("test", "unit", "body", "results"),
    [
        ("fasting_glucose", "mg/dL", "ada", [99.9, 100, 125.9, 126]),
        ("fasting_glucose", "mmol/L", "ada", [5.59, 5.6, 6.99, 7.0]),
        ("fasting_glucose", "g/L", "ada", [0.99, 1.0, 1.25, 1.26]),
        ("fasting_glucose", "mmol/L", "who", [6.0, 6.1, 6.9, 7.0]),
        ("hba1c", "%", "ada", [5.6, np.float32(5.7), 6.4, 6.5]),
        ("hba1c", "mmol/mol", "ada", [38, 39, 47.6, 48]),
        ("glucose_2h", "mmol/L", "ada", [7.7, 7.8, 11.0, 11.1]),
    ],
)
def test_results_are_staged_in_the_unit_reported(test, unit, body, results):
    assert stage(test, np.array(results, dtype=float), unit, body).tolist() == [0, 1, 1, 2]


def test_who_has_no_middle_band_for_hba1c_and_no_result_has_no_stage():
    staged = stage("hba1c", np.array([6.4, 6.5, np.nan]), "%", "who")
    np.testing.assert_array_equal(staged, [0, 2, np.nan])
