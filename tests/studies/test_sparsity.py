import numpy as np
import pytest

from diarisk.errors import InputError
from diarisk.studies.leaks import planned_cohort
from diarisk.studies.plan_file import make_plan
from tests.synthetic import clinic_table


def columns(**blank):
    plan = make_plan(outcome="Diabetes", blank={"columns": ["age", "Glucose"]} | blank)
    cohort = planned_cohort(clinic_table(2000), plan)
    return dict(zip(cohort.schema.names, cohort.X.T, strict=True))


def test_zeros_stay_zeros_and_fall_independently_in_each_column():
    zeroed = columns(share=0.7, to="zero")
    age, glucose = zeroed["Age"] == 0, zeroed["Glucose"] == 0
    assert (age.mean(), (age & glucose).mean()) == pytest.approx((0.7, 0.49), abs=0.035)
    np.testing.assert_array_equal(zeroed["BMI"], columns(share=0)["BMI"])


def test_the_same_cells_go_whether_as_zeros_or_gaps_and_a_greater_share_adds_to_them():
    gaps = np.isnan(columns(share=0.3)["Age"])
    np.testing.assert_array_equal(columns(share=0.3, to="zero")["Age"] == 0, gaps)
    assert np.isnan(columns(share=0.6)["Age"][gaps]).all()


@pytest.mark.parametrize(
    ("name", "message"), [("Region", "'Region' is not a number"), ("Pulse", "no column 'Pulse'")]
)
def test_only_numbers_that_exist_can_be_zeroed(name, message):
    with pytest.raises(InputError, match=message):
        columns(columns=[name], share=0.5, to="zero")
